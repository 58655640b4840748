"""END for users' own arrays, and for their own torch models."""
