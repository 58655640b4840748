"""Learning from inputs that were measured with error."""
