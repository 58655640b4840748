"""What a user must be told about a fit, in plain words."""

from collections.abc import Iterator

import numpy as np

from endebias.core.notices import listed
from endebias.crossfit.rows import FEWEST_TO_INFER
from endebias.robust import referee
from endebias.robust.inference import FEWEST_IN_CLASS
from endebias.robust.outcome import Outcome

MANY_FLIPS = 0.15  # of all labels: several times the rows of a rare group


def unjudged(outcome: Outcome, distinct_rows: int, advice: str) -> Iterator[str]:
    judged, small = outcome.judged, outcome.rows.shares.sum(axis=1) < FEWEST_IN_CLASS
    if distinct_rows < FEWEST_TO_INFER:
        yield (
            f"Too few rows to infer label noise or a cue: {distinct_rows}, and {FEWEST_TO_INFER} "
            "are needed. Fitting a plain balanced logistic regression."
        )
    elif not judged.any() and not small.all():
        within = " within the groups" if len(outcome.group_names) > 1 else ""
        yield (
            f"The inputs do not predict the label on held-out rows{within}, so no label can be "
            "judged, and the model is little better than a guess. Is an informative column "
            f"missing?{advice}"
        )
    elif not judged.all():
        yield (
            f"Too few rows to judge the labels of {listed(outcome.classes[~judged].tolist())}: "
            f"a class needs {FEWEST_IN_CLASS} different rows. Those labels are believed."
        )


def echoed(votes: np.ndarray, independent: np.ndarray) -> Iterator[str]:
    if repeats := (votes != independent).sum():
        yield (
            f"Some annotators hardly ever disagree, so one may have seen the other's answers. "
            f"{repeats:,} labels that only repeat another's were not counted as second opinions."
        )


def opposed(outcome: Outcome) -> Iterator[str]:
    if names := [outcome.group_names[group] for group in outcome.opposed]:
        yield (
            f"The labels in {listed(names)} oppose those in the other groups: what marks a class "
            "elsewhere marks another there. Are they inverted, or coded differently? The model "
            "may learn that difference, and the estimates of wrong labels will then miss it."
        )


def emptied(outcome: Outcome) -> Iterator[str]:
    if len(outcome.group_names) < 2:
        return
    sizes = (mass @ outcome.values for mass in (outcome.rows.shares, outcome.findings.posterior))
    gone = np.argwhere(referee.emptied(*sizes))
    if cells := [f"{outcome.classes[c]} in {outcome.group_names[g]}" for c, g in gone]:
        yield (
            f"Inference would empty the cell of {listed(cells)}: nearly all its labels could be "
            "flips. They could as well be right, and the model may then fail on that cell. Check "
            "some of its rows, or vouch for the labels with --trust-labels or flips='none'."
        )


def hidden_group(outcome: Outcome, table: bool) -> Iterator[str]:
    """Rows that go against a shortcut look just like flips, until some are checked."""
    unaided = len(outcome.group_names) < 2 and not outcome.settled
    if unaided and not table and outcome.wrong_share[0] > MANY_FLIPS:
        yield (
            f"About {outcome.wrong_share[0]:.0%} of the labels look wrong. Among so many, the rows "
            "of a rare group can pass for wrong labels too, and the model may then fail on that "
            "group. Name the attribute if you know one, or test on checked labels before you ship."
        )


def left_in(outcome: Outcome) -> Iterator[str]:
    if outcome.findings.cue and not outcome.removed:
        what = "A possible cue was seen"
        if outcome.cue_name is not None:
            what = f"A possible cue is the column {outcome.cue_name!r}"
        yield (
            f"{what}. It may be a real predictor, so it was left in. If you know that it is "
            "unwanted, give --cue accept, or cue='accept'."
        )
