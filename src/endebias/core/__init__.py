"""What every part shares. Nothing here imports torch."""
