"""What learns scores from features: a linear model, boosted trees, or a user's estimator."""
