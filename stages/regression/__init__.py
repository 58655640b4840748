"""END's Table 2: a quantity, with folds in the place of noise rates."""
