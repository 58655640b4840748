"""An earlier name, until its caller has moved."""

from endebias.metrics.intervals import Interval

__all__ = ["Interval"]
