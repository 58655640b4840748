"""Measurements outside the DVC pipeline."""
