"""The benchmark: our method and its peers, on real data and in random worlds."""
