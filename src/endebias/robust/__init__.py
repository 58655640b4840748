"""Worst-group accuracy from noisy labels alone, and the audit built on it. Needs no torch."""
