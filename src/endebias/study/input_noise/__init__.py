"""The experiments of the paper on noisy inputs."""
