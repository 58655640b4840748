"""END on synthetic data: the 2-D experiment and the model behind its theorems."""
