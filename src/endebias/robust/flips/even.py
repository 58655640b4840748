"""The share of flips that is the same for every pair of classes.

It fills a rare class with other classes' rows, and so understates that class's recall. Unlike a
confusion between neighbouring classes, it shows even where the model is sure.
"""

import numpy as np

from endebias.crossfit.softmax import TIE, forward_loss, rescale
from endebias.robust.rows import Rows

RATES = np.arange(0, 0.7, 0.05)  # of labels that are drawn at random
ONE_ERROR = 0.5  # a standard error, in log-likelihood


def without_even_flips(rows: Rows, chances: np.ndarray) -> np.ndarray:
    """Labels whose sums are unbiased under the fewest such flips that the data allow.

    That is backward correction (Patrini et al. 2017). `chances` are the labels' held-out ones.
    """
    sample, kept = rows.sample
    scores, weights = np.log(chances[:, kept] + 1e-9), sample.weights / len(sample)
    scores, losses = scores - scores.mean(axis=0), []
    for rate in RATES:
        likelihood = (1 - rate) * sample.shares + rate / rows.classes + 1e-9
        losses.append(rescale(scores, forward_loss(likelihood, weights))[2] * len(sample))
        if losses[-1] > min(losses) + TIE:
            break
    rate = RATES[np.argmax(losses <= np.min(losses) + ONE_ERROR)]
    rate = min(rate, 0.9 * rows.classes * np.average(sample.shares, 1, sample.weights).min())
    return (rows.shares - np.float32(rate / rows.classes)) / np.float32(1 - rate)
