"""What a cell says, however it is spelt: a number, a category or nothing."""
