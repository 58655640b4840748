"""Whether some rows are flipped more often than others, and which."""

import numpy as np

from endebias.crossfit.design import Design
from endebias.crossfit.learners.linear import softmax_path
from endebias.crossfit.softmax import calibrate, logits, soft_label_loss
from endebias.robust.cue.mixture import Classes

RIDGE = np.array([3e-3])


def flip_risk(design: Design, labels: np.ndarray, guesses: np.ndarray) -> np.ndarray | None:
    """What each row's features add to its log-odds of a flip, if they add anything.

    Labels dispute held-out `guesses` where they were flipped, and where a row is hard. Hard rows
    lie towards another class, so only a direction that holds in most classes counts as risk.
    """
    classes = Classes.of(np.unique(guesses, return_inverse=True)[1])
    disputed = np.array([labels == guesses, labels != guesses], dtype="f4")
    offset = np.log(classes.averager @ disputed.T + 1e-3)[classes.labels].T
    mass = disputed * classes.weights * len(labels)
    trains = design.folds.trains[:, None]
    loss = soft_label_loss((mass * trains / trains.sum(axis=2, keepdims=True)).astype("f4"))
    [theta], _ = softmax_path(design, loss, offset, lambda _: 0.0, RIDGE)
    kept, flipped = design.folds.held_out(logits(design.Z, theta))
    score = classes.centred(flipped - kept)
    products = score * classes.centred(disputed[1])
    errors = np.sqrt(classes.averager**2 @ products**2) + 1e-12
    significance = np.sort(classes.averager @ products / errors)
    if len(significance) < 2 or significance[(len(significance) - 1) // 2] < 3:
        return None
    factor, _, _ = calibrate(np.array([0 * score, score]), mass, offset)
    return (factor * score).clip(-5, 5)
