"""What a user must be told about a fit, in plain words."""

from collections.abc import Iterator

from endebias.core.notices import listed
from endebias.data.columns.roles import no_signal_advice
from endebias.robust.flips.echoes import without_echoes
from endebias.robust.inference import FEWEST_IN_CLASS
from endebias.robust.opposition import opposed_groups
from endebias.robust.outcome import Outcome
from endebias.robust.rows import FEWEST_TO_JUDGE, Rows


def grave(outcome: Outcome, rows: Rows) -> Iterator[str]:
    judged, sizes = outcome.inference.judged, rows.shares.sum(axis=1)
    if len(rows) < FEWEST_TO_JUDGE:
        yield (
            f"Too few rows to judge labels or look for a cue: {len(rows)}, and {FEWEST_TO_JUDGE} "
            "are needed. This is a plain balanced model."
        )
        return
    if not judged.any() and sizes.max() >= FEWEST_IN_CLASS and not outcome.taught:
        within = " within the groups" if len(outcome.group_names) > 1 else ""
        yield (
            f"The inputs do not predict the label on held-out rows{within}, so no label can be "
            "judged, and the model is little better than a guess. Is an informative column "
            f"missing?{no_signal_advice(outcome.dataset.roles.inputs)}"
        )
    elif (small := (sizes > 0) & (sizes < FEWEST_IN_CLASS)).any():
        yield (
            f"Too few rows to judge the labels of {listed(outcome.classes[small].tolist())}: "
            f"a class needs {FEWEST_IN_CLASS} different rows."
        )
    if repeats := (outcome.dataset.votes != without_echoes(outcome.dataset.votes)).sum():
        yield (
            "Some annotators hardly ever disagree, so one may have seen the other's answers. "
            f"{repeats:,} labels that only repeat another's were not counted as second opinions."
        )
    if names := [outcome.group_names[group] for group in opposed_groups(rows.sample[0])]:
        yield (
            f"The labels in {listed(names)} oppose those in the other groups: what marks a class "
            "elsewhere marks another there. Are they inverted, or coded differently? Check some "
            "of those rows, or the model may learn that difference."
        )


def left_in(outcome: Outcome) -> Iterator[str]:
    if outcome.cue and not outcome.balances_cue:
        what = "A possible cue was seen"
        if outcome.cue_name is not None:
            what = f"A possible cue is the column {outcome.cue_name!r}"
        yield (
            f"{what}. It may be a real predictor, so it was left in. If you know that it is "
            "unwanted, give --cue accept, or cue='accept'."
        )
