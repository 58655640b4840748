"""What each column is, and how each kind becomes features."""
