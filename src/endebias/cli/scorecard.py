"""An evaluation in about a screen: the answer, the next step, and the lines that matter most."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from tabulate import tabulate

from endebias.cli.terminal import printable, say
from endebias.core.notices import counted, listed
from endebias.metrics.evaluation import Evaluation
from endebias.metrics.files import Files
from endebias.metrics.scorecard import ALL, Scorecard
from endebias.review.sample import DECISIONS, PAGE

MOST_LINES = 10
OUTCOMES = {
    "better": "is better than",
    "worse": "is worse than",
    "trade": "is better in some ways and worse in others than",
    "too close": "cannot yet be told from",
}


def show_sample(files: Files, rows: int) -> None:
    assert files.sample
    say(
        f"Wrote {counted(rows, 'row')} to check. Give each its true label, in order, in "
        f"{files.sample / PAGE} or under checked in {files.sample / DECISIONS}.",
        "Then give that file, or the page's download, as --decisions. You may stop at any row.",
    )


def show(result: Evaluation, files: Files) -> None:
    card, found, verdict = Scorecard(result.table), result.as_json(), result.verdict
    style = ".3f" if card.score == "accuracy" else ".4g"
    if verdict:
        model, rival = files.models
        caveat = ", if the labels are right" * result.believes_labels
        say(f"{model} {OUTCOMES[verdict.outcome]} {rival}{caveat}.")
    say(*_headlines(card, found, style), *_operating(found, files, style))
    say(*_next_step(result, found), "")
    if card.keys:
        say(*_table(card, style))
    if files.out:
        say(f"Wrote all the scores to {files.out}")
    else:
        say("--out scores.json or scores.csv has every line, with further scores.")
    if verdict:
        say("", verdict.sentence)


def _headlines(card: Scorecard, found: dict[str, Any], style: str) -> Iterator[str]:
    line, worst = found["all"], found["worst"]
    name = "accuracy" if card.score == "accuracy" else "mean squared error"
    score = _with_interval(line | {"estimate": line[card.score]}, style)
    rows = counted(line["count"], "row")
    if people := found.get("people"):
        rows += f" that share {people['count']:,} values of {people['column']!r}"
    if "too_rare" in line:
        yield f"True {name}: {score} on {rows}, by a sample of {found['checks']['sampled']:,}"
    else:
        yield f"{name.capitalize()}: {score} on {rows}"
    if "against" in found:
        change = _with_interval(found["difference"][card.score], f"+{style}")
        yield f"The rival's: {line['against']:{style}}, a difference of {change}"
    if worst:
        names, rows = listed(worst[key] for key in card.keys), counted(worst["count"], "row")
        yield f"Worst: {names}, {worst[card.score]:{style}} on {rows}"
        if bounds := _bounds(found["worst_group"], style):
            yield f"The worst group, whichever it is, has a 95% interval of {bounds}"
    if line.get("auc") is not None:
        yield (
            f"AUC {line['auc']:.3f}, log loss {line['log_loss']:.3f}, "
            f"calibration error {line['calibration_error']:.3f}"
        )
    if (gap := found["gap_intervals"].get(ALL)) and gap["low"] is not None:
        yield f"Gap between the best and the worst group: {_with_interval(gap, style)}"


def _operating(found: dict[str, Any], files: Files, style: str) -> Iterator[str]:
    for model, scores in zip(files.models, (found, found.get("against", {})), strict=False):
        if point := scores.get("operating_point"):
            cost = f", at a cost of {point['cost']:{style}} a row" if "cost" in point else ""
            yield f"{model} flags {point['flagged']:.1%} of the rows as {point['flag']!r}{cost}."


def _next_step(result: Evaluation, found: dict[str, Any]) -> Iterator[str]:
    if result.believes_labels:
        yield "Next: these scores believe the labels. For true ones, add --sample DIR and check it."
    elif skipped := found["checks"]["skipped"]:
        yield f"Next: check the {counted(skipped, 'row')} that the review skipped."
    elif result.verdict and (more := result.verdict.more_checks):
        yield f"Next: to draw more rows, add --sample DIR --budget {more}."


def _table(card: Scorecard, style: str) -> Iterator[str]:
    """All rows, then the worst lines. One too small to count comes after those that do."""
    lines, (candidates, counts) = card.lines, card.candidates()
    order = np.lexsort((card.sign * lines[card.score], ~lines.index.isin(candidates[counts])))
    shown = (
        lines if len(lines) <= MOST_LINES else lines.loc[[0, *order[order > 0]][: MOST_LINES - 2]]
    )

    def cells(line: dict[str, Any]) -> Iterator[tuple[str, str]]:
        yield from ((key, printable(line[key])) for key in card.keys)
        yield "count", f"{line['count']:,}"
        yield card.score, f"{line[card.score]:{style}}" + "*" * line.get("too_rare", False)
        yield "95% interval", _bounds(line, style)
        if "against" in line:
            yield "rival's", f"{line['against']:{style}}"
            yield "difference", _bounds(line, f"+{style}", "difference_")

    rows = [dict(cells(line)) for line in shown.to_dict("records")]
    align = ["left" if name in card.keys else "right" for name in rows[0]]
    yield from tabulate(rows, "keys", colalign=align, disable_numparse=True).split("\n")
    if len(shown) < len(lines):
        yield f"These are the worst {len(shown) - 1} of {len(lines) - 1:,} lines."
    if "too_rare" in shown and shown.too_rare.any():
        yield "* Too rare to measure with these checks."


def _with_interval(score: dict[str, Any], style: str) -> str:
    bounds = _bounds(score, style)
    return f"{score['estimate']:{style}}" + f" (95% interval {bounds})" * bool(bounds)


def _bounds(score: dict[str, Any], style: str, prefix: str = "") -> str:
    low, high = score[f"{prefix}low"], score[f"{prefix}high"]
    return "" if pd.isna([low, high]).any() else f"{low:{style}} to {high:{style}}"
