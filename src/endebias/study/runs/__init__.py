"""Train a method on a prepared data set, and store what evaluation needs."""
