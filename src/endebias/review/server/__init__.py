"""`endebias review`: serve the page, keep each decision on disk, and learn as they come."""
