"""The real-world benchmark: our method and its peers on tables, texts and images."""
