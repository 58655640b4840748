"""One HTML file that needs no network, in which a person reviews rows."""
