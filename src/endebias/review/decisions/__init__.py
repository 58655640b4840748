"""What reviewers decided: the file, the rows that it means, and the corrected copy."""
