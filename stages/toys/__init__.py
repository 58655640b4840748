"""END on synthetic data: its Figures 2, 3 and 6, and its theorems."""
