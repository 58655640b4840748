"""A file a contestant, each with `fit(seen, ...privileges)`, loaded by name."""
