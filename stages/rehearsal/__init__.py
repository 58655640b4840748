"""Try the identifiers of the profile `paper` for a few epochs, before a long run."""
