"""The method: forecast each value, rule on the suspects, and fit without the wrong ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from endebias.crossfit.design import Design
from endebias.crossfit.features import Features
from endebias.crossfit.fit import Fit, Learner, best_fit
from endebias.crossfit.folds import file_order
from endebias.crossfit.learners.linear import Linear
from endebias.crossfit.model import Model
from endebias.crossfit.target import Target
from endebias.data.dataset import Dataset
from endebias.metrics.scores import FEWEST_ROWS
from endebias.robust.quantities import heaps
from endebias.robust.quantities.suspects import Kind, Rows, sort_out

NEGLIGIBLE = 1e-3  # a chance, which times an absurd value would still drag the mean
END_ROWS = 11  # with the highest or lowest forecasts
VERY_DIFFERENT = 0.2  # standard deviations of the unsuspected values, between two models


@dataclass(frozen=True)
class Outcome:
    """The model, and all that an audit may read. Arrays have an entry for each row."""

    dataset: Dataset
    model: Model
    learner: str
    kinds: list[Kind]
    values: np.ndarray  # what the model learnt: checked, undone, or as given
    kept: np.ndarray  # from 1, down to 0 for a value that was left out
    held_out: np.ndarray  # the model's predictions, from fits that have not seen the row's fold
    plain: np.ndarray  # the plain model's
    plausible: np.ndarray  # rows × (low, high); NaN if there were too few rows to judge
    design: Design
    position: np.ndarray  # of each row in the design
    ambiguous: bool  # whether leaving the open kinds out would give a very different model

    @property
    def judged(self) -> bool:
        return not np.isnan(self.plausible).any()

    @property
    def wrong(self) -> np.ndarray:
        """The chance that each row's value is wrong. A check settles it."""
        data, doubt = self.dataset, sum(kind.doubt for kind in self.kinds)
        return np.where(data.is_checked, data.checked != data.y, np.minimum(doubt, 1.0))


def fit(
    dataset: Dataset, features: Features, learners: Sequence[Learner], trusted: bool, seed: int
) -> Outcome:
    rng, attribute = np.random.default_rng(seed), dataset.attribute_codes()[0]
    # In an order of their own, so that the file's changes nothing.
    sums = np.asarray(features.X.sum(axis=1)).ravel()
    order = np.lexsort([dataset.groups, attribute, sums, dataset.y])
    rows = _rows(dataset, features, order, rng)
    kinds, plausible = _find(rows, learners, trusted, rng)

    values, kept = mended(rows, kinds)
    weights = rows.weights * _balance(rows.design, values, rows.weights * kept, attribute[order])
    plain = final = _fit(learners, rows.design, mended(rows, [])[0], weights)
    if any(kind.ruling == "wrong" for kind in kinds):
        final = _fit(learners, rows.design, values, weights * kept)
    back = order.argsort()
    return Outcome(
        dataset,
        final.model(),
        final.name,
        [] if trusted else [replace(kind, members=kind.members[back]) for kind in kinds],
        values[back],
        kept[back],
        final.held_out[0, back],
        plain.held_out[0, back],
        plausible[back],
        rows.design,
        back,
        _is_ambiguous(rows, kinds),
    )


def mended(rows: Rows, kinds: list[Kind], wary: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Each row's expected true value, and how far to keep it. If `wary`, open kinds are left out.

    A slip by a factor is undone, any other wrong value is left out, and a check replaces a value.
    """
    wrong = [kind for kind in kinds if kind.ruling == "wrong" or (wary and kind.ruling == "open")]
    undone = [kind for kind in kinds if kind.ruling == "wrong" and not np.isnan(kind.factor)]
    believed = np.ones(len(rows.y)) - sum(kind.members for kind in wrong)
    chances = np.array([believed, *(kind.members for kind in undone)])
    chances[chances < NEGLIGIBLE] = 0
    kept, checked = chances.sum(axis=0), ~np.isnan(rows.checked)
    scale = np.array([1, *(1 / kind.factor for kind in undone)]) @ chances
    values = np.where(checked, rows.checked, rows.y * scale / kept.clip(NEGLIGIBLE))
    kept[checked] = 1
    return np.where(kept > 0, values, np.median(values[kept > 0])), kept


def _rows(
    dataset: Dataset, features: Features, order: np.ndarray, rng: np.random.Generator
) -> Rows:
    y, times = dataset.y[order], dataset.times
    if times is None:
        times = file_order(features.X, stats.rankdata(dataset.y, "min") // 20)
    times = None if times is None else times[order]
    design = Design.of(features.take(order), y, dataset.groups[order], times, rng)
    return Rows(
        design, y, dataset.checked[order], dataset.weights[order] / dataset.weights.mean(), times
    )


def _find(
    rows: Rows, learners: Sequence[Learner], trusted: bool, rng: np.random.Generator
) -> tuple[list[Kind], np.ndarray]:
    """A line makes the first forecasts. The learners make better ones, without its suspects."""
    codes = heaps.codes(rows.y)
    uncoded = ~np.isin(rows.y, codes)
    heaped = [*codes, *heaps.other_heaps(rows.y[uncoded], rows.checked[uncoded])]
    measured = ~np.isin(rows.y, heaped)
    measured = measured if measured.sum() >= FEWEST_ROWS else uncoded
    kinds: list[Kind] = []
    for each in ([Linear()], learners):
        values, kept = mended(rows, kinds, wary=True)
        forecast = _forecast(each, rows.design, values, rows.weights * kept * measured)
        kinds, plausible = sort_out(rows, forecast, heaped, rng)
    return [] if trusted else kinds, plausible


def _forecast(
    learners: Sequence[Learner], design: Design, y: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """From the values' ranks, which no wild value can drag far; or a plain line, if closer."""
    used = np.sort(y[weights > 0])
    # Above zero, for the learners that need it.
    scores = 10 + stats.norm.ppf((stats.rankdata(used) - 0.5) / len(used))
    target = np.interp(y, used, scores)
    held_out = _fit(learners, design, target, weights).held_out[0]
    # The ranks at either end may be those of wrong values, so the rows forecast there set limits.
    ordered = y[weights > 0][held_out[weights > 0].argsort()]
    ends = np.sort([np.median(ordered[:END_ROWS]), np.median(ordered[-END_ROWS:])])
    ranked = np.interp(held_out, scores, used).clip(*ends)
    line = _fit([Linear()], design, y, weights).held_out[0].clip(used[0], used[-1])
    return min(ranked, line, key=lambda f: np.abs(np.interp(f, used, scores) - target) @ weights)


def _is_ambiguous(rows: Rows, kinds: list[Kind]) -> bool:
    """By a line, whose predictions show the suspects' pull and nothing else."""
    unchecked = np.isnan(rows.checked)
    if not any((kind.members[unchecked] > 0.5).any() for kind in kinds if kind.ruling == "open"):
        return False
    lines = []
    for wary in (False, True):
        values, kept = mended(rows, kinds, wary)
        lines.append(_fit([Linear()], rows.design, values, rows.weights * kept).held_out[0])
    variance = np.cov(values, aweights=rows.weights * kept, ddof=0)
    gap = np.average((lines[0] - lines[1]) ** 2, weights=rows.weights)
    return bool(gap > VERY_DIFFERENT**2 * variance)


def _balance(design: Design, y: np.ndarray, weights: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Weights that even the groups out not at all, half or wholly: whichever does best held out."""
    group = np.unique(group, return_inverse=True)[1]
    if not group.any():
        return np.ones(len(y))
    sizes = np.bincount(group, weights).clip(FEWEST_ROWS)

    def loss(balancing: np.ndarray) -> float:
        errors = weights * (_fit([Linear()], design, y, weights * balancing).held_out[0] - y) ** 2
        return errors.sum() / weights.sum() + (np.bincount(group, errors) / sizes).max()

    options = [sizes[group] ** -power for power in (0, 0.5, 1)]
    return min((option / option.mean() for option in options), key=loss)


def _fit(learners: Sequence[Learner], design: Design, y: np.ndarray, weights: np.ndarray) -> Fit:
    return best_fit(learners, design, Target.quantity(y, weights))
