"""Tables and image folders as users save them."""
