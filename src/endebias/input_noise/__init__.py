"""Binary classification from inputs that were measured with error."""
