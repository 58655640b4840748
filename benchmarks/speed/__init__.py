"""Training speed beside a plain PyTorch loop: `python -m benchmarks.speed --help`."""
