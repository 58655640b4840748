"""Suspect values, sorted into kinds. One ruling covers all the rows of a kind.

Values are believed. A kind is wrong only if it is beyond doubt, or if checks say so.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import sparse
from sklearn.tree import DecisionTreeRegressor

from endebias.crossfit.design import Design
from endebias.crossfit.fit import sample
from endebias.crossfit.folds import FOLDS
from endebias.robust.quantities import heaps
from endebias.robust.quantities.mixture import MOST_ROWS, Values, best_mixture
from endebias.robust.quantities.skewed import Skewed, spread
from endebias.robust.quantities.slips import (
    DECIMAL,
    OTHER_UNITS,
    WRONG_SIGN,
    checked_factors,
    extra_zero,
    slip_name,
)

FEWEST_TO_JUDGE, FEWEST_VALUES = 50, 4  # rows and different values, apart from heaps
MANY_VALUES = 20  # Fewer may be a list of prices, such as 5, 10, 50 and 100.
FINEST = 0.03  # of the values' spread: no error below it is gross, however exact the forecasts
FAR_OUT = 1.5  # standard deviations of the right values
CLEAR = 0.9  # the mean chance of a kind, among its own rows
LEAD = 3  # checks more on one side than on the other, to settle a kind
COVERED = 0.99  # of the right values, by their plausible ranges
PLACEHOLDER = "a placeholder"

Ruling = Literal["wrong", "open", "believed"]


@dataclass(frozen=True)
class Kind:
    name: str
    members: np.ndarray  # each row's chance of being of this kind
    ruling: Ruling  # An open kind is believed too, until checks settle it.
    factor: float = np.nan  # the value over the true one, if the slip leaves a trace of that

    @property
    def doubt(self) -> np.ndarray:
        """Each row's chance of being wrong in this way."""
        unlikely = 0.0 if self.name == PLACEHOLDER else 0.05
        return self.members * {"wrong": 1.0, "open": 0.5, "believed": unlikely}[self.ruling]


@dataclass(frozen=True)
class Rows:
    design: Design
    y: np.ndarray
    checked: np.ndarray  # the true value, or NaN
    weights: np.ndarray
    times: np.ndarray | None


def sort_out(
    rows: Rows, forecast: np.ndarray, heaped: list[float], rng: np.random.Generator
) -> tuple[list[Kind], np.ndarray]:
    """The kinds with their rulings, and each row's plausible range: NaN if rows are too few."""
    y, judged = rows.y, ~np.isin(rows.y, heaped)
    shown = checked_factors(y, rows.checked, spread((y - forecast)[judged]) if judged.any() else 0)
    kinds = [_rule([kind], rows, forecast, shown)[0] for kind in _heaps(y, forecast, heaped)]
    if judged.sum() < FEWEST_TO_JUDGE or len(np.unique(y[judged])) < FEWEST_VALUES:
        return kinds, np.full((len(y), 2), np.nan)

    given = y[judged]
    blur = _resolution(given) * rng.uniform(-0.5, 0.5, len(given))
    values = Values(
        given, forecast[judged], blur, shown[judged], extra_zero(given), rows.weights[judged]
    )
    units = [factor for factor in OTHER_UNITS if factor in values.checked]
    mixture, sure = best_mixture(values.sample(rng), [*DECIMAL, WRONG_SIGN, *units])
    chances = np.zeros((len(mixture.odds) + 1, len(y)))
    chances[:, judged] = mixture.explain(replace(values, blur=0 * blur))[0]

    real = [y[kind.members.argmax()] for kind in kinds if kind.ruling == "believed"]
    far = np.abs(y - forecast) > FAR_OUT * np.sqrt(np.cov(y, aweights=chances[0], ddof=0))
    sure &= len(np.unique(given)) >= MANY_VALUES
    kinds += _rule([*_scattered(mixture.factors, sure, chances[1:], far)], rows, forecast, shown)
    return kinds, _plausible(mixture.right, y, forecast, chances[0], real)


def _heaps(y: np.ndarray, forecast: np.ndarray, heaped: list[float]) -> Iterator[Kind]:
    """A code is beyond doubt, unless it sits where its rows' peers do. Zero is always believed."""
    codes, others = heaps.codes(y), y[~np.isin(y, heaped)]
    for value in heaped:
        apart = value != 0 and heaps.apart(value, others) and (y == value).mean() < 0.5
        coded = value in codes and (apart or not heaps.among_peers(value, y, forecast))
        ruling: Ruling = "wrong" if coded else "open" if apart else "believed"
        yield Kind(PLACEHOLDER, (y == value).astype(float), ruling)


def _scattered(
    factors: np.ndarray, sure: np.ndarray, chances: np.ndarray, far: np.ndarray
) -> Iterator[Kind]:
    """Rows that are neither far out nor clearly apart from their peers are just hard to predict.

    Once one decimal slip is beyond doubt, so is any other that stands out.
    """
    slipping = np.isin(factors[sure], DECIMAL).any()
    names = ["far too high", "far too low", *map(slip_name, factors)]
    for name, members, factor in zip(names, chances, [np.nan, np.nan, *factors], strict=True):
        stands_out = members @ far > members.sum() / 2 or members @ members > CLEAR * members.sum()
        beyond_doubt = factor in DECIMAL and (factor in factors[sure] or (slipping and stands_out))
        ruling: Ruling = "wrong" if beyond_doubt else "open" if stands_out else "believed"
        yield Kind(name, members, ruling, factor)


def _rule(kinds: list[Kind], rows: Rows, forecast: np.ndarray, shown: np.ndarray) -> list[Kind]:
    """Checks have the first word, and the inputs the second."""
    doubted = np.sum([kind.members * (kind.ruling != "believed") for kind in kinds], axis=0)
    foreseen = _foreseen(doubted > 0.5, rows, forecast)
    votes = np.select([shown == 1, ~np.isnan(shown)], [-1, 1], 0)

    def ruling(kind: Kind) -> Ruling:
        lead, own = kind.members @ votes, kind.members > 0.5
        if abs(lead) > LEAD - 0.5:
            return "wrong" if lead > 0 else "believed"
        if abs(lead) > 0.5 and (lead > 0) != (kind.ruling == "wrong"):
            return "open"
        if kind.ruling == "believed" or foreseen @ own <= own.sum() / 2:
            return kind.ruling
        # A code that the inputs predict may be a cap, or a site that never measures.
        return "open" if (kind.name, kind.ruling) == (PLACEHOLDER, "wrong") else "believed"

    return [replace(kind, ruling=ruling(kind)) for kind in kinds]


def _foreseen(members: np.ndarray, rows: Rows, forecast: np.ndarray) -> np.ndarray:
    """Each member's chance of being one, from a small tree on other rows' inputs and times."""
    found = np.zeros(len(members))
    if members.sum() < FOLDS or members.all():
        return found
    kept, weights = sample(1 / np.bincount(members)[members.astype(int)], 2 * MOST_ROWS)

    def inputs(some: np.ndarray) -> np.ndarray:
        X, times = rows.design.features.X[some], [] if rows.times is None else [rows.times[some]]
        return np.column_stack([forecast[some], *times, *([] if sparse.issparse(X) else [X])])

    # Not the plan's folds, which would hold a whole period out.
    fold = members.argsort(kind="stable").argsort() % FOLDS
    for each in range(FOLDS):
        train, test = fold[kept] != each, members & (fold == each)
        tree = DecisionTreeRegressor(max_depth=4, min_samples_leaf=3, random_state=0)
        tree.fit(inputs(kept[train]), members[kept[train]], weights[train])
        found[test] = tree.predict(inputs(test))
    return found


def _resolution(y: np.ndarray) -> np.ndarray:
    """The usual step between neighbouring values, or the least error that could be gross."""
    values, counts = np.unique(y, return_counts=True)
    step = np.median(np.repeat(np.diff(values), np.minimum(counts[1:], counts[:-1])))
    return (FINEST * np.abs(y).clip(max=spread(y))).clip(step)


def _plausible(
    right: Skewed, y: np.ndarray, forecast: np.ndarray, trust: np.ndarray, heaped: list[float]
) -> np.ndarray:
    """Set by the right values' held-out residuals, so that it holds if their family does not."""
    tail, fifth = (1 - COVERED) / 2, heaps.fifths(forecast)
    residuals = right.residual(y, forecast)
    ends = np.quantile(residuals, [tail, 1 - tail], weights=trust, method="inverted_cdf")
    low, high = (right.value(end, forecast) for end in ends)
    for value in heaped:  # It is plausible among the rows where it occurs.
        occurs = (np.bincount(fifth, y == value) > tail * np.bincount(fifth))[fifth]
        low[occurs], high[occurs] = low[occurs].clip(max=value), high[occurs].clip(value)
    floor = 0 if trust @ (y < 0) < 0.5 and min(heaped, default=0) >= 0 else -np.inf
    return np.column_stack([low, high]).clip(floor)
