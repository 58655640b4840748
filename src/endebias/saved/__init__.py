"""The folder that `endebias fit` writes, in every format that was ever released."""
