"""A random sample of checked rows: how it is drawn, and what it says of the other rows."""
