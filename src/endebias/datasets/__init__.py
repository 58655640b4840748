"""A file a data set, each with `fetch` and `load`, loaded by name."""
