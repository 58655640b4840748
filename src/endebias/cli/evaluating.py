"""`endebias evaluate`."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from tabulate import tabulate

from endebias.cli.terminal import printable, say
from endebias.core.csv import write_csv
from endebias.core.intervals import paired_interval
from endebias.inputs.categories import codes
from endebias.inputs.examples import Coded, labelled_rows, quantities, read_attributes
from endebias.inputs.notices import counted, listed
from endebias.inputs.reading import read_table
from endebias.saved.model import Model
from endebias.saved.outputs import check_csv

ALL = "(all)"


def run(
    folder: Path,
    data: Path,
    target: str | None,
    group: str | None,
    decimal: str | None,
    out: Path | None,
) -> None:
    if out:
        check_csv(out, data)
    model = Model.read(folder)
    about = model.about
    table = read_table(data, model.column_names(), decimal)
    target = target or table.match(about.target) or table.target or about.target
    table = table.take(labelled_rows(table, target))
    group = group or (about.group and table.match(about.group))
    splits = read_attributes(table, [group] if group else [], "to score")

    cells = table.column(target)
    if about.classes:
        y = codes(cells, about.classes)
        if (y < 0).any():
            problem = f"is not among the model's classes: {listed(about.classes, 10)}."
            raise table.cell_error(cells, y < 0, problem)
        splits.append(Coded(str(cells.name), about.classes, y))
        score, values = "accuracy", model.outputs(table).argmax(axis=1) == y
    else:
        score, values = "mse", (quantities(table, cells) - model.outputs(table)[:, 0]) ** 2

    names = ["group"] * bool(group) + ["label"] * bool(about.classes)
    scores = pd.DataFrame(_scores(values, splits), columns=[*names, "count", score, "low", "high"])
    _show(scores, names, score)
    if out:
        write_csv(scores, out)


def _scores(values: np.ndarray, splits: list[Coded]) -> Iterator[list[object]]:
    """A line for all rows, then for each value of the first split, then for each of its parts."""
    yield [*[ALL] * len(splits), len(values), values.mean(), *_interval(values)]
    if not splits:
        return
    first, *others = splits
    for code in np.unique(first.codes):
        rows = first.codes == code
        parts = [Coded(split.column, split.names, split.codes[rows]) for split in others]
        yield from ([first.names[code], *line] for line in _scores(values[rows], parts))


def _interval(values: np.ndarray) -> tuple[float, float]:
    """Wilson's for an accuracy, and Student's for a mean squared error."""
    if values.dtype == bool:
        return stats.binomtest(int(values.sum()), len(values)).proportion_ci(method="wilson")
    low, high = paired_interval(values)
    return np.maximum(low, 0), high


def _show(scores: pd.DataFrame, names: list[str], score: str) -> None:
    style = ".3f" if score == "accuracy" else ".4g"
    lines = [
        [
            *map(printable, keys),
            f"{count:,}",
            f"{value:{style}}",
            "" if np.isnan(high) else f"{low:{style}} to {high:{style}}",
        ]
        for *keys, count, value, low, high in scores.itertuples(index=False)
    ]
    header = [*names, "count", score, "95% interval"]
    align = ["left"] * len(names) + ["right"] * 3
    say(*tabulate(lines, header, colalign=align, disable_numparse=True).split("\n"))
    if names:
        finest = scores[(scores[names] != ALL).all(axis=1)].sort_values(score, kind="stable")
        worst = finest.iloc[0 if score == "accuracy" else -1]
        rows = counted(worst["count"], "row")
        say("", f"Worst: {listed(worst[names])}, {score} {worst[score]:{style}} on {rows}")
