"""What a fit found, in the sentences and small tables that the terminal and the page share."""

from collections.abc import Iterator

import pandas as pd

from endebias.robust.outcome import Outcome

TITLES = {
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
    for labels, block in held_out.groupby("labels", sort=False):
        text = block.apply(lambda line: "{} ({} to {})".format(*map(spelt, line)), axis=1)
        table = text.droplevel("labels").unstack(sort=False).rename_axis(index=None, columns=None)
        if quantity and table.mse.equals(table.worst_group):
            table = table.drop(columns="worst_group")
        title = TITLES[str(labels)].format(score=score, labels=noun)
        yield title, table.rename(columns=ERRORS if quantity else HEADINGS)


def findings(outcome: Outcome) -> Iterator[str]:
    if not outcome.judged.any():
        return
    rate, low, high = outcome.wrong_share
    if outcome.trusted:
        yield "The labels were trusted, so none is doubted."
    elif low < 0.005 and not outcome.settled:
        yield f"No label is certainly wrong. The data allow anything from none to {high:.0%}."
    else:
        yield f"An estimated {rate:.1%} of the labels are wrong; it may be {low:.0%} to {high:.0%}."
    if len(outcome.group_names) > 1:
        yield "The groups that you named were balanced."
    elif outcome.removed:
        yield "A cue was found and removed. If it is a real predictor, give --cue off."
    else:
        yield "No cue was removed. If you know of one, name it with --group or --cue."
