"""The fold plan, and the learners that run on it."""
