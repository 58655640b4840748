"""What END's identifier finds, as its depth, temperature and λ change."""
