"""An evaluation, as text."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from tabulate import tabulate

from endebias.cli.terminal import printable, say
from endebias.core.notices import counted, listed
from endebias.metrics.evaluation import Evaluation
from endebias.metrics.scorecard import ALL, Scorecard
from endebias.metrics.scores import FEWEST_ROWS
from endebias.metrics.verdict import named

EXTRAS = {
    "precision": "precision",
    "recall": "recall",
    "auc": "AUC",
    "log_loss": "log loss",
    "calibration_error": "calibration error",
}
MOST_NAMED = 10


def show(result: Evaluation, model: str, rival: str = "") -> None:
    card, found = Scorecard(result.table), result.as_json()
    style = ".3f" if card.score == "accuracy" else ".4g"
    if "too_rare" in card.lines:
        say(*_basis(found["checks"]), "")
    extras = {key: (name, ".3f") for key, name in EXTRAS.items() if key in card.lines}
    first = {"count": ("count", ","), card.score: (card.score, style), "": ("95% interval", style)}
    say(*_table(card, first | extras))
    if card.keys:
        say("", *_worst(card, found, style))
    for label, gap in found["gap_intervals"].items():
        within = "all rows" if label == ALL else repr(label)
        alone = gap["low"] is None and not gap["estimate"]
        size = "only one group has rows enough" if alone else _with_interval(gap, style)
        say(f"Gap in {card.score} between groups, for {within}: {size}")
    say(*_operating(found, model))
    if not result.verdict:
        return
    columns = {card.score: (card.score, style), "against": ("rival's", style)}
    change = {
        "difference": ("difference", f"+{style}"),
        "difference_": ("95% interval", f"+{style}"),
    }
    say("", f"{model} against its rival, {rival}:", *_table(card, columns | change), "")
    say(*_operating(found["against"], rival))
    for key, name in (("cost", "cost a row"), ("worst_group", "each model's worst group")):
        if key in found["difference"]:
            say(f"Difference in {name}: {_with_interval(found['difference'][key], f'+{style}')}")
    say("", result.verdict.sentence)


def _table(card: Scorecard, columns: dict[str, tuple[str, str]]) -> list[str]:
    """Each column has a heading and a style. One that the lines lack is the prefix of bounds."""

    def cell(line: dict[str, Any], key: str, style: str) -> str:
        values = [line[key]] if key in line else [line[f"{key}low"], line[f"{key}high"]]
        return "" if pd.isna(values).any() else " to ".join(f"{v:{style}}" for v in values)

    lines = [
        [printable(line[key]) for key in card.keys]
        + [cell(line, key, style) for key, (_, style) in columns.items()]
        for line in card.lines.to_dict("records")
    ]
    header = [*card.keys, *(heading for heading, _ in columns.values())]
    align = ["left"] * len(card.keys) + ["right"] * len(columns)
    return tabulate(lines, header, colalign=align, disable_numparse=True).split("\n")


def _basis(checks: dict[str, int]) -> Iterator[str]:
    others = f", and {checks['known']:,} checked otherwise" if checks["known"] else ""
    yield (
        f"True scores on these rows, estimated from a sample of "
        f"{counted(checks['sampled'], 'checked row')}{others}. Labels are true classes."
    )
    if checks["skipped"]:
        yield (
            f"The review skipped {counted(checks['skipped'], 'row')}. Skipping is not random, so "
            "the intervals allow for any class in those. Checking them would narrow the intervals."
        )


def _worst(card: Scorecard, found: dict[str, Any], style: str) -> Iterator[str]:
    worst, lines = found["worst"], card.lines
    rows, names = counted(worst["count"], "row"), listed(worst[key] for key in card.keys)
    yield f"Worst: {names}, {card.score} {worst[card.score]:{style}} on {rows}"
    yield f"The worst group, whichever it is: {_with_interval(found['worst_group'], style)}"
    if worst["count"] >= FEWEST_ROWS > lines["count"].min():
        yield f"Groups of under {FEWEST_ROWS} rows are too small to count as the worst."
    if "too_rare" in lines and len(rare := lines.index[lines.too_rare]):
        more = f" and {len(rare) - MOST_NAMED:,} more" * (len(rare) > MOST_NAMED)
        names = ", ".join(named(card, line) or "all rows" for line in rare[:MOST_NAMED])
        yield f"Too rare to measure with these checks: {names}{more}."


def _operating(found: dict[str, Any], model: str) -> Iterator[str]:
    if point := found.get("operating_point"):
        cost = f", at a cost of {point['cost']:.3f} a row" if "cost" in point else ""
        yield f"{model} flags {point['flagged']:.1%} of the rows as {point['flag']!r}{cost}."


def _with_interval(score: dict[str, float | None], style: str) -> str:
    text = f"{score['estimate']:{style}}"
    if score["low"] is None or score["high"] is None:
        return text
    return f"{text} (95% interval {score['low']:{style}} to {score['high']:{style}})"
