"""How labels were flipped, and what each row's true class probably is."""
