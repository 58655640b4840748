"""The `endebias` command."""
