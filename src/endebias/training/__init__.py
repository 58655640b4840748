"""The one training loop, and the networks, optimisers and losses that it runs."""
