"""What the leaderboard adds to Table 1."""
