"""The tables and figures of the input-noise experiments."""
