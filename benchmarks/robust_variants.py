"""`RobustClassifier` with one part taken out. Patching keeps such switches out of the library."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from unittest.mock import patch

import numpy as np

from endebias.robust.crossfit import Folds
from endebias.robust.inference import noise_given_cue
from endebias.robust.noise import Labels, Noise


def _believed(folds: Folds, observed: np.ndarray, neighbours: object) -> tuple[Labels, Noise]:
    same = np.eye(observed.max() + 1)
    return Labels(observed, np.ones(len(observed))), Noise(same, same[observed].T, -np.inf, [])


def _unrevised(folds: Folds, labels: Labels, first: Noise, cue: np.ndarray) -> Noise:
    """The first posterior, but the revised likelihood, which the check for a core reads."""
    return replace(first, surprise=noise_given_cue(folds, labels, first, cue).surprise)


VARIANTS: dict[str, dict[str, object]] = {
    "The whole method": {},
    "Labels believed": {
        "inference.first_noise": _believed,
        "inference.noise_given_cue": lambda folds, labels, first, cue: first,
    },
    "No risk from the input": {"inference.flip_risk": lambda _, y, guesses: np.ones(len(y))},
    "No search for a cue": {"inference.possible_cues": lambda *_: []},
    "No lenient labels": {"cue.SURELY_WRONG": np.inf},
    "Best candidate always believed": {
        "cue.MIN_EVIDENCE": 0.0,
        "inference._leaves_a_core": lambda *_: True,
    },
    "Flips not revised given the cue": {"inference.noise_given_cue": _unrevised},
}


@contextmanager
def variant(name: str) -> Iterator[None]:
    with ExitStack() as stack:
        for target, replacement in VARIANTS[name].items():
            stack.enter_context(patch(f"endebias.robust.{target}", replacement))
        yield
