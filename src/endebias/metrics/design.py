"""Which rows to check: a stratified random sample, in random order.

A stratum is the rows that share a group, a label and each model's answer. The strata are laid end
to end, like beside like, and sampled at even steps from a random start (Madow's systematic
sampling). So each gets its due to within one check, neighbours that are due less than one are in
effect merged, and every row's chance is known and above zero.
"""

import numpy as np

from endebias.metrics.exam import Exam, agreement, numbered
from endebias.metrics.scores import FEWEST_ROWS

NEITHER = 0.2  # the guessed share of rows whose class is any class at all


def draw(
    exam: Exam, open_rows: np.ndarray, budget: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Some of `open_rows`, and the chance that each had of being drawn."""
    stratum = numbered(agreement(exam.opinions), exam.groups, *exam.opinions.T)
    chances = _capped(_worth(exam, stratum)[stratum[open_rows]], budget)
    order = np.lexsort((rng.random(len(open_rows)), stratum[open_rows]))
    ends = np.cumsum(chances[order])
    steps = rng.uniform(1e-6, 1 - 1e-6) + np.arange(min(budget, len(open_rows)))
    drawn = rng.permutation(order[np.searchsorted(ends, steps)])
    return open_rows[drawn], chances[drawn]


def _worth(exam: Exam, stratum: np.ndarray) -> np.ndarray:
    """Neyman's allocation: how far a row's unknown class may move the cells' accuracies.

    It guesses that the label is as likely to be right as the models are. A poor guess widens the
    intervals, and biases nothing.
    """
    _, first, sizes = np.unique(stratum, return_index=True, return_counts=True)
    groups = exam.groups[first]
    label, *answers = exam.opinions[first].T[:, :, None] == np.arange(len(exam.classes))
    guess = (1 - NEITHER) * (label + np.mean(answers, axis=0)) / 2 + NEITHER / len(exam.classes)

    def in_cells(shares: np.ndarray) -> np.ndarray:
        np.add.at(rows := np.zeros(exam.shape), groups, sizes[:, None] * shares)
        return rows[groups]

    rows = in_cells(guess)
    pull = sum((hit - (in_cells(guess * hit) + 1) / (rows + 2)) ** 2 for hit in answers)
    return np.sqrt((guess * (1 - guess) * pull / np.maximum(rows, FEWEST_ROWS) ** 2).sum(axis=1))


def _capped(worth: np.ndarray, budget: int) -> np.ndarray:
    """Chances in proportion to `worth` that add up to the budget, with none above 1."""
    chances, free = np.ones(len(worth)), np.ones(len(worth), bool)
    while budget < len(worth):
        chances[free] = worth[free] * (budget - (~free).sum()) / worth[free].sum()
        if chances.max() <= 1:
            break
        free &= chances < 1
        chances[~free] = 1
    return chances
