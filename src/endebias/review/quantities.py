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
from endebias.review import naming
from endebias.review.findings import figure
from endebias.review.traits import Columns, traits
from endebias.robust.quantities.claims import held_out_scores
from endebias.robust.quantities.method import Outcome
from endebias.robust.quantities.regressor import trained
from endebias.robust.quantities.slips import OTHER_UNITS, Slip, checked_slips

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


def quantity_audit(outcome: Outcome, columns: Columns) -> dict[str, Any]:
    """The fields of an `Audit`."""
    rows, found = _verdicts(outcome), list(_groups(outcome, columns))
    lines: list[tuple[Any, ...]] = [
        (kind, text, members.sum(), outcome.wrong[members].mean(), *_errors(outcome, members), [])
        for kind, text, members in found
    ]
    distance = np.abs(outcome.rows.y - outcome.held_out)
    order = np.lexsort([-distance, -outcome.wrong.round(12)])
    everyone = _errors(outcome, np.ones(len(rows), bool))
    return {
        "rows": rows,
        "flip_rates": pd.Series(name="flip_rate", dtype=float),
        "cue_found": False,
        "groups": pd.DataFrame(lines, columns=GROUP_FIELDS),
        "scores": pd.DataFrame({"mse": everyone}, ["plain", "robust"]),
        "cautions": outcome.cautions,
        "held_out": held_out_scores(outcome),
        "findings": list(_findings(outcome, rows, everyone)),
        "_trained": trained(outcome),
        "_members": [members for *_, members in found],
        "_order": order[np.isnan(outcome.rows.checked[order])],
    }


def _findings(outcome: Outcome, verdicts: pd.DataFrame, errors: list[float]) -> Iterator[str]:
    accused = verdicts[verdicts.slip != ""]
    if outcome.wrong.sum() > 0.5:
        yield f"An estimated {outcome.wrong.mean():.1%} of the values are wrong."
    for name, rows in sorted(accused.groupby("slip"), key=lambda each: -len(each[1])):
        values = [int(value) if value.is_integer() else value for value in outcome.placeholders]
        which = f": {listed(values)}" if name == "a placeholder" else ""
        yield f"Likely slip in {counted(len(rows), 'row')}: {name}{which}."
    if outcome.moved:
        plain, robust = map(figure, errors)
        yield (
            "Squared error on the values as given favours a model that learns the wrong ones. On "
            f"the inferred true values, it is {plain} for the plain model and {robust} for ours."
        )
    else:
        yield "No unchecked value was set aside, so the model is the plain one, and gained nothing."


def _verdicts(outcome: Outcome) -> pd.DataFrame:
    y, wrong, (low, high) = outcome.rows.y, outcome.wrong, outcome.plausible.T
    unchecked, outside = np.isnan(outcome.rows.checked), (y < low) | (y > high)
    suspect = (wrong > SUSPECT) | (unchecked & outside & (outcome.belief.surprise > 0.5))
    kinds = [wrong > ACCUSED, suspect, unchecked & (not outcome.judged), outside]
    slips, suggested = _slips(outcome)
    return pd.DataFrame(
        {
            "row": np.arange(len(y)),
            "label": y,
            "verdict": np.select(kinds, ["mislabelled", "check", "not_judged", "rare"], "typical"),
            "suggested_label": np.where(wrong > SUSPECT, suggested, y),
            "p_mislabelled": wrong,
            "slip": np.where(wrong > SUSPECT, slips, ""),
            "expected": outcome.held_out,
            "plausible_low": low,
            "plausible_high": high,
        }
    )


def _slips(outcome: Outcome) -> tuple[np.ndarray, np.ndarray]:
    """Each row's likeliest slip, and the value without it: NaN if that cannot be told."""
    belief, y, checked = outcome.belief, outcome.rows.y, outcome.rows.checked
    likeliest = np.vstack([np.zeros(len(y)), belief.chances[1:]]).argmax(axis=0)
    factors = np.array([slip.factor for slip in belief.slips])[likeliest]
    factors = np.where(np.isnan(checked), factors, checked_slips(y, checked, 0))
    coded, names = np.isin(y, outcome.placeholders), np.full(len(y), "", object)
    suggested = np.where(coded | (factors == 0), np.nan, y / np.where(factors, factors, 1))
    for row in np.flatnonzero((outcome.wrong > SUSPECT) & ~coded):
        factor, side = factors[row], np.sign(y[row] - outcome.held_out[row])
        names[row] = Slip(factor, side).name if factor or np.isnan(checked[row]) else ""
        suggested[row] = float(f"{suggested[row]:.{4 if factor in OTHER_UNITS else 12}g}")
    names[coded] = "a placeholder"
    return names, np.where(np.isnan(checked), suggested, checked)


def _groups(outcome: Outcome, columns: Columns) -> Iterator[tuple[str, str, np.ndarray]]:
    """The given ones, those in which wrong values gather, and those that are predicted worst."""
    for code, name in enumerate(outcome.group_names):
        yield "given", name, outcome.rows.attribute == code
    if not outcome.judged:
        return
    size, wrong = len(outcome.held_out), outcome.wrong > 0.5
    sample = np.sort(np.random.default_rng(0).permutation(size)[:MOST_SEARCHED])
    known, errors = traits(columns, sample), np.abs(outcome.held_out - outcome.rows.given)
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
    y, weights = outcome.belief.repaired(outcome.rows)
    weights = weights * members
    if not weights.any():
        return [np.nan, np.nan]
    return [
        np.average((each - y) ** 2, weights=weights) for each in (outcome.plain, outcome.held_out)
    ]
