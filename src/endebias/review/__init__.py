"""The audit: a verdict on each row, the groups that matter, and which rows to check."""
