"""With `methods` and `datasets`, the experiment. It imports the library, never the reverse."""
