"""Linear classifiers, and their corrections. Arrays have a leading axis of problems."""
