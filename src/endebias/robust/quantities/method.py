"""The method: an anchor, a second fit to the repaired values, and a referee between them."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import stats

from endebias.crossfit.features import Features
from endebias.robust.quantities import referee
from endebias.robust.quantities.belief import Belief, Rows
from endebias.robust.quantities.inference import Inference, infer
from endebias.robust.quantities.learners import Design, Learner, Predictor

COVERED = 0.99  # of the right values, by their plausible ranges
SUSPICION = 0.1  # of a surprise: it is believed, but is the first place to look for an error


@dataclass(frozen=True)
class Outcome:
    """The model, and all that an audit may read. Arrays have an entry for each row."""

    predictor: Predictor
    learner: str
    rows: Rows
    belief: Belief
    held_out: np.ndarray  # the model's predictions, from fits that have not seen the row's fold
    plain: np.ndarray  # the anchor's
    plausible: np.ndarray  # rows × (low, high); NaN if there were too few rows to judge
    unit: np.ndarray  # shared by a person's rows, and by copies
    placeholders: list[float]
    share: float  # of the way from the sceptic's belief to the full one
    moved: bool  # whether the model is any other than the anchor
    reads: type | None = None  # a frame or a series, if the user's estimator learnt from that
    group_names: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)

    @property
    def judged(self) -> bool:
        return not np.isnan(self.plausible).any()

    @property
    def wrong(self) -> np.ndarray:
        """The chance that each row's value is wrong. A check settles it."""
        rows, doubt = self.rows, self.belief.wrong + SUSPICION * self.belief.surprise
        return np.where(np.isnan(rows.checked), doubt.clip(0, 1), rows.checked != rows.y)


def fit(
    X: Any, own: Any, given: Rows, groups: np.ndarray, learner: Learner, trusted: bool, seed: int
) -> Outcome:
    """`own` is the user's own frame or texts, for the user's own estimator."""
    # In an order of their own, so that the file's changes nothing.
    order = np.lexsort([groups, given.attribute, np.asarray(X.sum(axis=1)).ravel(), given.y])
    X, rows, back, rng = X[order], given.take(order), order.argsort(), np.random.default_rng(seed)
    features = Features(X, own=None if own is None else own.iloc[order])
    design = Design.of(features, rows.y, groups[order], None, rng)
    unit, fold = design.folds.unit, design.folds.fold

    inference = infer(rows, design, learner, trusted, rng)
    *by_fold, share = inference.shares
    belief = inference.belief(share)
    balancing = referee.balance(design, *belief.repaired(rows), rows.attribute)
    discount = referee.discounts(design, *belief.repaired(rows), belief.surprise)

    face_value = rows.given, rows.weights * balancing
    anchor, fits = learner(design, *face_value), {}
    for each in np.unique(inference.shares):
        held = inference.belief(each)
        doubt = np.isnan(rows.checked) * (held.wrong + discount * held.surprise)
        y, weights = held.repaired(rows)
        weights *= balancing * (1 - discount * held.surprise * np.isnan(rows.checked))
        moves = doubt.sum() > 0.5
        fits[each] = (learner(design, y, weights), (y, weights)) if moves else (anchor, face_value)
    held_out = np.choose(fold, [fits[each][0].held_out for each in by_fold])
    final = fits[share][0]
    return Outcome(
        final.predictor(), final.fit.name, given, belief.take(back), held_out[back],
        anchor.held_out[back], _plausible(inference, belief, rows)[back], unit[back],
        inference.placeholders, share, final is not anchor,
    )  # fmt: skip


def _plausible(inference: Inference, belief: Belief, rows: Rows) -> np.ndarray:
    """Set by the believed values' held-out residuals, so that it holds if the family does not."""
    right, forecast, tail = inference.right, inference.forecast, (1 - COVERED) / 2
    if right is None:
        return np.full((len(forecast), 2), np.nan)
    weights = belief.chances[0] * ~np.isin(rows.y, inference.heaps)
    ends = np.quantile(
        right.residual(rows.y, forecast), [tail, 1 - tail], weights=weights, method="inverted_cdf"
    )
    low, high = (right.value(end, forecast) for end in ends)
    fifth = ((stats.rankdata(forecast) - 0.5) * 5 / len(forecast)).astype(int)
    for heap in inference.heaps:  # It is plausible among the rows where it occurs.
        occurs = (np.bincount(fifth, rows.y == heap) > tail * np.bincount(fifth))[fifth]
        low, high = (
            np.where(occurs, low.clip(max=heap), low),
            np.where(occurs, high.clip(heap), high),
        )
    believed = rows.y[belief.chances[0] >= min(0.5, belief.chances[0].max())]
    return np.column_stack([low, high]).clip(0 if believed.min() >= 0 else -np.inf)
