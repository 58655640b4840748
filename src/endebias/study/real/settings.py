"""The params of the real-world benchmark."""

from endebias.study.benchmark.settings import Benchmark

__all__ = ["Benchmark"]
