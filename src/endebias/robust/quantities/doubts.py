"""What a fit left in doubt: the rows to check first, and what to tell the user."""

from collections.abc import Iterator

import numpy as np

from endebias.core.notices import listed
from endebias.data.columns.roles import no_signal_advice
from endebias.robust.quantities.method import Outcome
from endebias.robust.quantities.suspects import FEWEST_TO_JUDGE, FEWEST_VALUES, LEAD, Kind


def checking_order(outcome: Outcome) -> np.ndarray:
    """The unchecked rows, best first.

    A few of each open kind come first, in turn. Then comes one of each kind that no check has
    seen, the rest of the open kinds, and all other rows by their chance of being wrong.
    """
    data = outcome.dataset
    turn = np.full(len(data), np.inf)
    for kind in outcome.kinds:
        rows = _witnesses(kind, outcome)
        if kind.ruling == "open":
            turn[rows] = np.where(np.arange(len(rows)) < LEAD, np.arange(len(rows)), LEAD + 1)
        elif kind.members @ data.is_checked < 0.5:
            turn[rows[:1]] = LEAD
    order = np.lexsort([-np.abs(data.y - outcome.held_out), -outcome.wrong.round(3), turn])
    return order[~data.is_checked[order]]


def ambiguity(outcome: Outcome) -> str:
    data, table = outcome.dataset, outcome.dataset.table.cells
    found = [(k, _witnesses(k, outcome)) for k in outcome.kinds if k.ruling == "open"]
    found = [(kind, rows) for kind, rows in found if len(rows)]
    kinds = "; ".join(f"{kind.name}: {len(rows):,}" for kind, rows in found)
    first = np.concatenate([rows[:LEAD] for _, rows in found])
    return (
        f"Some values of {data.target!r} may be errors or may be real ({kinds}), and the model "
        f"depends on which. Checking these {table.index.name}s would settle it: "
        f"{listed(table.index[first], len(first))}."
    )


def cautions(outcome: Outcome) -> Iterator[str]:
    y, weights = outcome.values, outcome.dataset.weights * outcome.kept
    error = np.average((outcome.held_out - y) ** 2, weights=weights)
    if not outcome.judged:
        yield (
            f"Too few rows to judge: {FEWEST_TO_JUDGE} with {FEWEST_VALUES} different values are "
            "needed, apart from zeros and other heaps. All but placeholders are believed."
        )
    elif error >= np.cov(y, aweights=weights) and not outcome.ambiguous:
        yield (
            "The inputs do not predict the value on held-out rows, so the model is no better than "
            "a constant. Is an informative column missing? "
            f"{no_signal_advice(outcome.dataset.roles.inputs)}"
        ).strip()


def _witnesses(kind: Kind, outcome: Outcome) -> np.ndarray:
    """Its unchecked rows: the farthest, and then the others at random, the clear ones first."""
    rows = np.flatnonzero((kind.members > 0.5) & ~outcome.dataset.is_checked)
    distance = np.abs(outcome.dataset.y - outcome.held_out)[rows]
    lots = np.random.default_rng(0).random(len(rows))
    return rows[np.lexsort([lots, kind.members[rows] < 0.9, distance < distance.max(initial=0)])]
