"""What `fit` and `audit` do, say and write when the target is a quantity."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from endebias.cli import story
from endebias.cli.source import Data
from endebias.cli.terminal import say
from endebias.core.errors import EndebiasError
from endebias.core.notices import counted, listed
from endebias.data.featuriser import Encoded
from endebias.metrics.exam import Answers, Exam
from endebias.metrics.scorecard import Scorecard, parts
from endebias.review.audit import Audit
from endebias.review.page.overview import Overview, Sheet
from endebias.review.page.render import review_page
from endebias.review.page.rows import Advice, Rows
from endebias.review.quantities import quantity_audit
from endebias.robust.quantities.claims import loss_interval
from endebias.robust.quantities.method import Outcome
from endebias.robust.quantities.regressor import RobustRegressor
from endebias.saved.model import Description, Model

TITLES = {
    "as given": "Held-out errors on the values as given, with 95% intervals",
    "checked": "Held-out errors on the checked rows, which may not be typical of the rest",
}
HEADINGS = {"mae": "Absolute", "mse": "Squared", "worst_group": "Squared, worst group"}
INFERRED = "What follows rests on inferred values, and only checked rows can confirm it."


def investigate(data: Data, options: story.Options) -> tuple[Outcome, Audit]:
    if options.cue not in ("auto", "off"):
        raise EndebiasError(f"{data.target!r} is a quantity, which has no --cue. Give --group.")
    flips: Any = "none" if options.trust_labels else "auto"
    model = RobustRegressor(options.seed, estimator=options.estimator, flips=flips)
    encoded = Encoded(data.X, data.roles.inputs, repeated_id=data.repeated_id)
    attribute = story.attribute_names(data.examples.group)
    model.fit(encoded, data.examples.y, attribute, verified=data.checked, groups=data.fold_by)
    return model.outcome_, Audit(**quantity_audit(model.outcome_, data.columns))


def saved(outcome: Outcome, about: dict[str, Any]) -> Model:
    predictor = outcome.predictor
    factor = None if predictor.model is None else predictor.factor
    description = Description(**about, method="robust", trees_factor=factor)
    return Model(description, [predictor.layer], predictor.model)


def tell(outcome: Outcome, result: Audit) -> None:
    for title, table in _held_out_tables(result.held_out):
        story.show_scores(table, f"{title}:")
    say("", INFERRED, *_findings(outcome, result))
    for group in result.groups.head(12).itertuples():
        say(
            f"{group.kind.capitalize()} group: {group.description}",
            f"  {counted(group.rows, 'row')}; {group.noise:.0%} wrong values; squared error goes "
            f"from {_figure(group.before)} to {_figure(group.after)}",
        )


def page(outcome: Outcome, result: Audit, data: Data, order: np.ndarray, notices: list[str]) -> str:
    rows, groups = result.rows, result.groups
    names = [f"{place}. {text}" for place, text in enumerate(groups.description, 1)]
    advice = Advice(
        rows.verdict, rows.p_mislabelled, rows.suggested_label, order,
        plausible=rows[["plausible_low", "plausible_high"]], slips=rows.slip,
        groups=dict(zip(names, result._members, strict=True)),
    )  # fmt: skip
    tables = _held_out_tables(result.held_out)
    sheets = [Sheet(title, table.reset_index(names="Model")) for title, table in tables]
    if names:
        columns = {
            "Which rows": names,
            "Kind": groups.kind,
            "Rows": groups.rows.map("{:,}".format),
            "Wrong values": groups.noise.map("{:.1%}".format),
            "Plain": groups.before.map(_figure),
            "Robust": groups.after.map(_figure),
        }
        note = (
            "Wrong values gather in a noisy group, and right ones are predicted badly in a weak "
            "one. Plain and Robust are held-out squared errors on the inferred true values."
        )
        sheets.append(Sheet("Groups", pd.DataFrame(columns), note, inferred=True))
    reading = data.examples.describe() + data.roles.describe() + notices
    overview = Overview([*_findings(outcome, result)], result.cautions, sheets, reading)
    title = f"Audit of {data.examples.table.path.resolve().name}"
    return review_page(title, Rows.of(data, rows.label), advice, overview)


def in_full(rows: pd.DataFrame) -> pd.DataFrame:
    """Values as text, because a price or a date needs more than the CSV writer's six digits."""
    digits = {"label": 15, "suggested_label": 15} | dict.fromkeys(rows.columns[-3:], 8)
    texts = {
        name: rows[name].map(f"{{:.{count}g}}".format, na_action="ignore")
        for name, count in digits.items()
    }
    return rows.assign(**texts)


def write_held_out(path: Path, outcome: Outcome, data: Data) -> None:
    """In the form of `evaluate`, but with intervals that allow for a person's several rows."""
    y, guesses = outcome.rows.y, outcome.held_out
    exam = Exam(y, [], data.examples.group, [Answers(guesses, None)])
    card = Scorecard.of_quantity(exam, 0)
    card.lines[["low", "high"]] = [
        loss_interval((guesses - y)[rows] ** 2, np.ones(len(rows)), outcome.unit[rows])[1:]
        for _, rows in parts(exam)
    ]
    card.write(path)


def _held_out_tables(held_out: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    for labels, block in held_out.groupby("labels", sort=False):
        text = block.apply(lambda line: "{} ({} to {})".format(*map(_figure, line)), axis=1)
        table = text.droplevel("labels").unstack(sort=False).rename_axis(index=None, columns=None)
        if table.mse.equals(table.worst_group):
            table = table.drop(columns="worst_group")
        yield TITLES[str(labels)], table.rename(columns=HEADINGS)


def _findings(outcome: Outcome, result: Audit) -> Iterator[str]:
    accused = result.rows[result.rows.slip != ""]
    if outcome.wrong.sum() > 0.5:
        yield f"An estimated {outcome.wrong.mean():.1%} of the values are wrong."
    for name, rows in sorted(accused.groupby("slip"), key=lambda each: -len(each[1])):
        values = [int(value) if value.is_integer() else value for value in outcome.placeholders]
        which = f": {listed(values)}" if name == "a placeholder" else ""
        yield f"Likely slip in {counted(len(rows), 'row')}: {name}{which}."
    if outcome.moved:
        plain, robust = map(_figure, result.scores.mse)
        yield (
            "Squared error on the values as given favours a model that learns the wrong ones. On "
            f"the inferred true values, it is {plain} for the plain model and {robust} for ours."
        )
    else:
        yield "No unchecked value was set aside, so the model is the plain one, and gained nothing."


def _figure(value: float) -> str:
    return f"{value:,.0f}" if 100 <= value < 1e9 else f"{value:.3g}"
