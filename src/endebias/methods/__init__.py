"""A file a method, each with `Settings` and `fit`, loaded by name."""
