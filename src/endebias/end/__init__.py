"""END, entropy-based debiasing: its three steps, its estimators, and helpers for users' loops."""
