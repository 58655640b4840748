"""Experiments on simulated inputs, whose precise values are known."""
