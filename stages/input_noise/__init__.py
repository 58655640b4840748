"""The paper on noisy inputs."""
