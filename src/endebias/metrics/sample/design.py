"""Which rows to check: a stratified random sample, in random order.

A stratum is the rows that share a group, a label and each model's answer. The strata are laid end
to end, like beside like, and sampled at even steps from a random start (Madow's systematic
sampling). So each gets its due to within one check, neighbours that are due less than one are in
effect merged, and every row's chance is known and above zero. For a quantity, the rows of
a group are laid out by the size of their errors.
"""

import numpy as np

from endebias.metrics.eval_set import EvalSet, numbered
from endebias.metrics.scores import FEWEST_ROWS

NEITHER = 0.2  # the guessed share of rows whose class is any class at all
EVEN = 1 / 3  # the share of a quantity's checks that take no heed of the errors


def draw(
    data: EvalSet, open_rows: np.ndarray, budget: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Some of `open_rows`, and the chance that each had of being drawn."""
    if data.classes:
        strata = numbered(agreement(data.opinions), data.groups, *data.opinions.T)
        stratum = strata[open_rows]
        worth = _worth_of_classes(data, strata)[stratum]
    else:
        worth = _worth_of_values(data, open_rows, budget)
        stratum = numbered(data.groups[open_rows], np.unique(worth, return_inverse=True)[1])
    chances = _capped(worth, budget)
    order = np.lexsort((rng.random(len(open_rows)), stratum))
    ends = np.cumsum(chances[order])
    steps = rng.uniform(1e-6, 1 - 1e-6) + np.arange(min(budget, len(open_rows)))
    drawn = rng.permutation(order[np.searchsorted(ends, steps)])
    return open_rows[drawn], chances[drawn]


def agreement(opinions: np.ndarray) -> np.ndarray:
    """A number for each way in which a row's label and predicted classes can agree."""
    return numbered(*(opinions[:, :, None] == opinions[:, None, :]).argmax(axis=2).T)


def _worth_of_values(data: EvalSet, open_rows: np.ndarray, budget: int) -> np.ndarray:
    """Most checks follow the squared errors as given, and the rest go evenly.

    A large one is either a wrong value or much of the true score, and only a check can say which.
    """
    given = ((data.opinions[:, 1:] - data.labels[:, None]) ** 2).sum(axis=1)[open_rows]
    # Large groups matter to the overall score, and small ones as much as any to the worst.
    even = np.bincount(data.groups).clip(FEWEST_ROWS)[data.groups[open_rows]] ** -0.5
    by_size = even * (given + (np.median(given) or given.mean() or 1))
    return _capped(even, EVEN * budget) + _capped(by_size, (1 - EVEN) * budget)


def _worth_of_classes(data: EvalSet, stratum: np.ndarray) -> np.ndarray:
    """Neyman's allocation: how far a row's unknown class may move the cells' accuracies.

    It guesses that the label is as likely to be right as the models are. A poor guess widens the
    intervals, and biases nothing.
    """
    _, first, sizes = np.unique(stratum, return_index=True, return_counts=True)
    groups = data.groups[first]
    label, *answers = data.opinions[first].T[:, :, None] == np.arange(len(data.classes))
    guess = (1 - NEITHER) * (label + np.mean(answers, axis=0)) / 2 + NEITHER / len(data.classes)

    def in_cells(shares: np.ndarray) -> np.ndarray:
        np.add.at(rows := np.zeros(data.shape), groups, sizes[:, None] * shares)
        return rows[groups]

    rows = in_cells(guess)
    pull = sum((hit - (in_cells(guess * hit) + 1) / (rows + 2)) ** 2 for hit in answers)
    return np.sqrt((guess * (1 - guess) * pull / np.maximum(rows, FEWEST_ROWS) ** 2).sum(axis=1))


def _capped(worth: np.ndarray, budget: float) -> np.ndarray:
    """Chances in proportion to `worth` that add up to the budget, with none above 1."""
    chances, free = np.ones(len(worth)), np.ones(len(worth), bool)
    while budget < len(worth):
        chances[free] = worth[free] * (budget - (~free).sum()) / worth[free].sum()
        if chances.max() <= 1:
            break
        free &= chances < 1
        chances[~free] = 1
    return chances
