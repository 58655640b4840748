"""Whether some rows are flipped more often than others, and which."""

import numpy as np

from endebias.robust.crossfit import Folds
from endebias.robust.mixture import Classes
from endebias.robust.softmax import calibrate, soft_label_loss

RIDGE = 3e-3
CHANCE_ERRORS = 3.0


def flip_risk(folds: Folds, labels: np.ndarray, guesses: np.ndarray) -> np.ndarray:
    """The factor by which each row's features raise its odds of a flip; all 1 if they do not.

    Labels dispute held-out `guesses` where they were flipped, and where a row is hard. Hard rows
    lie towards another class, so only a direction that holds in every class counts as risk.
    """
    classes = Classes.of(np.unique(guesses, return_inverse=True)[1])
    disputed = np.array([labels == guesses, labels != guesses], dtype="f4")
    offset = np.log(classes.averager @ disputed.T + 1e-3)[classes.labels].T
    mass = disputed * classes.weights
    _, scores = folds.fit(soft_label_loss(mass * folds.weights * len(labels)), offset, RIDGE)
    score = classes.centred(scores[1] - scores[0])
    products = score * classes.centred(disputed[1])
    errors = np.sqrt(classes.averager**2 @ products**2) + 1e-12
    significance = np.sort(classes.averager @ products / errors)
    if significance[(len(significance) - 1) // 2] < CHANCE_ERRORS:
        return np.ones(len(labels))
    factor, _, _ = calibrate(np.array([0 * score, score]), mass, offset)
    return np.exp((factor * score).clip(-5, 5))
