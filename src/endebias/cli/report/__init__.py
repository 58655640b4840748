"""The audit as one HTML file that needs no network, in which a person reviews the rows."""
