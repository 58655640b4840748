"""The learners, each of which serves classes and quantities."""

from endebias.crossfit.fit import Learner

__all__ = ["Learner"]
