"""Our method for a quantity: an anchor, a mixture of right and wrong values, and a referee."""
