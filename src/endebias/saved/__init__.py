"""Models to ship: their folder in every released format, their predictions and their reasons."""
