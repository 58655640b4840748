"""The audit of a quantity, read off a fitted `RobustRegressor`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from endebias.core.errors import EndebiasError
from endebias.core.notices import counted, listed, notice
from endebias.data.labels import MOST_NUMBERED_CLASSES, rarely_repeats
from endebias.metrics.by_sample import sample_scores
from endebias.review import naming
from endebias.review.findings import figure, wrong_share
from endebias.review.picks import Picker
from endebias.review.traits import Columns, traits
from endebias.robust.quantities import doubts
from endebias.robust.quantities.method import Outcome
from endebias.robust.quantities.regressor import trained
from endebias.robust.quantities.slips import OTHER_UNITS, checked_factors, slip_name
from endebias.robust.quantities.suspects import PLACEHOLDER

ACCUSED, SUSPECT = 0.75, 0.25  # chances of a wrong value, for the verdicts mislabelled and check
MOST_SEARCHED = 20_000  # rows, among which groups are looked for
BY_LUCK = 1e-7  # Thousands of groups are tried, and few wrong values are far from normal.
GROUP_FIELDS = ["kind", "description", "rows", "noise", "before", "after", "examples"]


def is_quantity(y: Any, task: str | None) -> bool:
    """Without a `task`: if there are fractions, or many whole numbers that rarely repeat."""
    if task not in (None, "classification", "regression"):
        raise EndebiasError(f"task must be 'classification' or 'regression', not {task!r}.")
    values = np.squeeze(np.asarray(y, object))
    if task or values.ndim != 1 or isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
        return task == "regression"
    numbers = pd.Series(values).dropna().infer_objects()
    if numbers.dtype.kind not in "iuf":
        return False
    if (numbers % 1 > 0).any() or rarely_repeats(numbers):
        return True
    if (distinct := numbers.nunique()) > MOST_NUMBERED_CLASSES:
        notice(
            f"y's {distinct} numbers are read as classes. For a quantity, give task='regression'."
        )
    return False


def quantity_audit(outcome: Outcome, columns: Columns, seed: int) -> dict[str, Any]:
    """The fields of an `Audit`."""
    rows, found, wrong = _verdicts(outcome), list(_groups(outcome, columns)), outcome.wrong
    lines: list[tuple[Any, ...]] = [
        (kind, text, members.sum(), wrong[members].mean(), *_errors(outcome, members), [])
        for kind, text, members in found
    ]
    everyone, model = _errors(outcome, np.ones(len(rows), bool)), trained(outcome)
    ambiguity = (
        f"{doubts.ambiguity(outcome)} Run endebias review to check them, or give --trust-labels "
        "if every value is right."
        if outcome.ambiguous
        else ""
    )
    by_sample, order = (
        sample_scores(outcome.dataset, model.held_out),
        doubts.checking_order(outcome),
    )

    def choose(size: int, taken: np.ndarray) -> np.ndarray:
        return order[~np.isin(order, taken)][:size]

    return {
        "rows": rows,
        "flip_rates": pd.Series(name="flip_rate", dtype=float),
        "cue_found": False,
        "groups": pd.DataFrame(lines, columns=GROUP_FIELDS),
        "scores": pd.DataFrame({"mse": everyone}, ["plain", "robust"]),
        "cautions": [*filter(None, [ambiguity]), *doubts.cautions(outcome)],
        "ambiguity": ambiguity,
        "held_out": model.scores(outcome.dataset, by_sample),
        "wrong_share": by_sample and by_sample.wrong_share,
        "findings": [wrong_share(by_sample, "values"), *_findings(outcome, rows)],
        "_trained": model,
        "_members": [members for *_, members in found],
        "_picker": Picker(outcome.dataset, outcome.held_out, choose, seed),
    }


def _findings(outcome: Outcome, rows: pd.DataFrame) -> Iterator[str]:
    unchecked = rows[~outcome.dataset.is_checked & (rows.slip != "")]
    for (verdict, name), some in unchecked.groupby(["verdict", "slip"]):
        values = [int(value) if value.is_integer() else value for value in some.label.unique()]
        which = f": {listed(values)}" if name == PLACEHOLDER else ""
        what = "Likely slip" if verdict == "mislabelled" else "Worth a check"
        yield f"{what} in {counted(len(some), 'row')}: {name}{which}."
    if np.array_equal(outcome.plain, outcome.held_out):
        yield "No unchecked value was set aside, so the model is the plain one, and gained nothing."
    else:
        plain, robust = map(figure, _errors(outcome, np.ones(len(rows), bool)))
        yield (
            "Squared error on the values as given favours a model that learns the wrong ones. On "
            f"the inferred true values, it is {plain} for the plain model and {robust} for ours."
        )


def _verdicts(outcome: Outcome) -> pd.DataFrame:
    y, wrong, (low, high) = outcome.dataset.y, outcome.wrong, outcome.plausible.T
    unjudged = ~outcome.dataset.is_checked & (not outcome.judged)
    kinds = [wrong > ACCUSED, wrong > SUSPECT, unjudged, (y < low) | (y > high)]
    slips, suggested = _slips(outcome)
    return pd.DataFrame(
        {
            "row": np.arange(len(y)),
            "label": y,
            "verdict": np.select(kinds, ["mislabelled", "check", "not_judged", "rare"], "typical"),
            "suggested_label": suggested,
            "p_mislabelled": wrong,
            "slip": slips,
            "expected": outcome.held_out,
            "plausible_low": low,
            "plausible_high": high,
        }
    )


def _slips(outcome: Outcome) -> tuple[np.ndarray, np.ndarray]:
    """Each suspect's likeliest slip, and the value without it: NaN if that cannot be told."""
    y, checked = outcome.dataset.y, outcome.dataset.checked
    names, suggested = np.full(len(y), "", object), y.copy()
    shown, doubt = checked_factors(y, checked, 0), np.array([kind.doubt for kind in outcome.kinds])
    for row in np.flatnonzero(outcome.wrong > SUSPECT):
        if np.isnan(checked[row]):
            kind = outcome.kinds[doubt[:, row].argmax()]
            digits = 4 if kind.factor in OTHER_UNITS else 12
            names[row], suggested[row] = kind.name, float(f"{y[row] / kind.factor:.{digits}g}")
        else:
            names[row], suggested[row] = slip_name(shown[row]) if shown[row] else "", checked[row]
    return names, suggested


def _groups(outcome: Outcome, columns: Columns) -> Iterator[tuple[str, str, np.ndarray]]:
    """The given ones, those in which wrong values gather, and those that are predicted worst."""
    codes, names = outcome.dataset.attribute_codes()
    for code, name in enumerate(names):
        yield "given", name, codes == code
    if not outcome.judged:
        return
    size, wrong = len(outcome.held_out), outcome.wrong > 0.5
    sample = np.sort(np.random.default_rng(0).permutation(size)[:MOST_SEARCHED])
    known, errors = traits(columns, sample), np.abs(outcome.held_out - outcome.values)
    missed = errors > np.quantile(errors[outcome.wrong <= np.median(outcome.wrong)], 0.8)
    for kind, marked, among in (("noisy", wrong, sample), ("weak", missed, sample[~wrong[sample]])):
        within = [replace(trait, rows=trait.rows[among]) for trait in known]
        for chosen in naming.weak_groups(within, np.ones((1, len(among))), marked[among]):
            text = " and ".join(known[at].text for at in chosen)
            members = np.all([known[at].rows for at in chosen], axis=0)
            count, usual = outcome.wrong[members].sum(), outcome.wrong.mean()
            if kind == "weak" or stats.binom.sf(count - 1, members.sum(), usual) < BY_LUCK:
                yield kind, text, members


def _errors(outcome: Outcome, members: np.ndarray) -> list[float]:
    """The plain and the robust model's squared errors, on the inferred true values."""
    weights = outcome.dataset.weights * outcome.kept * members
    if not weights.any():
        return [np.nan, np.nan]
    models = outcome.plain, outcome.held_out
    return [np.average((each - outcome.values) ** 2, weights=weights) for each in models]
