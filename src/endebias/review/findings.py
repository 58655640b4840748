"""What a fit found, in the sentences and small tables that the terminal and the page share."""

from collections.abc import Iterator

import pandas as pd

from endebias.metrics.by_sample import SampleScores
from endebias.robust.outcome import Outcome

TITLES = {
    "true": "Held-out {score} on true {labels}, by the random sample of checks",
    "as given": "Held-out {score} on the {labels} as given, with 95% intervals",
    "checked": "Held-out {score} on the checked rows, which may not be typical of the rest",
}
HEADINGS = {
    "accuracy": "Average",
    "balanced_accuracy": "Balanced",
    "worst_group": "Worst group",
    "agreement_with_labels": "Agrees with the labels",
}
ERRORS = {"mae": "Absolute", "mse": "Squared", "worst_group": "Squared, worst group"}


def figure(value: float) -> str:
    return f"{value:,.0f}" if 100 <= value < 1e9 else f"{value:.3g}"


def held_out_tables(held_out: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """A title, and a line of text for each model."""
    quantity = "mse" in held_out.index.get_level_values(-1)
    spelt = figure if quantity else "{:.3f}".format
    score, noun = ("errors", "values") if quantity else ("accuracy", "labels")
    blocks = dict(iter(held_out.groupby("labels", sort=False)))
    # True scores leave no need for the others.
    for labels, block in [("true", blocks["true"])] if "true" in blocks else blocks.items():
        cells: dict[str, dict[str, str]] = {}
        for (_, model, name), *line in block.itertuples():
            cells.setdefault(name, {})[model] = "{} ({} to {})".format(*map(spelt, line))
        table = pd.DataFrame(cells)
        if quantity and table.mse.equals(table.worst_group):
            table = table.drop(columns="worst_group")
        title = TITLES[str(labels)].format(score=score, labels=noun)
        yield title, table.rename(columns=ERRORS if quantity else HEADINGS)


def wrong_share(by_sample: SampleScores | None, noun: str) -> str:
    if not (by_sample and (share := by_sample.wrong_share)):
        return f"How many {noun} are wrong is not known until a random sample is checked."
    if by_sample.checks.known.all():
        return f"Every row was checked, and {share.estimate:.1%} of the {noun} were wrong."
    return (
        f"By {len(by_sample.checks.checked):,} random checks, {share.estimate:.0%} of the {noun} "
        f"are wrong (95% interval {share.low:.0%} to {share.high:.0%})."
    )


def findings(outcome: Outcome) -> Iterator[str]:
    if outcome.trusted and not outcome.by_sample:
        yield "The labels were trusted, so none is doubted."
    else:
        yield wrong_share(outcome.by_sample, "labels")
    if outcome.taught:
        yield "The model learnt from the checks where other labels are wrong."
    elif outcome.dataset.is_checked.any() and not outcome.dataset.is_checked.all():
        yield "The checks mended only their own rows. A few dozen of the audit's picks would teach."
    if len(outcome.group_names) > 1:
        yield "The groups that you named were balanced."
    elif outcome.balances_cue:
        yield "A cue was found and removed. If it is a real predictor, give --cue off."
