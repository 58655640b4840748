"""The benchmark: our method and its peers, on real cases and in random worlds."""
