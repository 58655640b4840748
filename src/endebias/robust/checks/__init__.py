"""What checked rows teach about the others."""
