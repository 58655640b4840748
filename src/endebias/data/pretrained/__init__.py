"""Frozen networks for images and texts, and the cache of their features."""
