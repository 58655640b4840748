"""Do `evaluate`'s intervals hold the true scores, and how wide are they beside the alternatives?

Two plain models are scored on rows with wrong labels. The true labels stand in for the reviewer.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.random import Generator
from ppi_py import ppi_mean_ci, ppi_mean_pointestimate
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from endebias.core.data import TRAIN
from endebias.metrics.bounds import Interval
from endebias.metrics.evaluate import evaluate
from endebias.metrics.intervals import paired_interval
from endebias.metrics.scores import FEWEST_ROWS
from endebias.study.benchmark.cases import PLANTED, Pool
from endebias.study.benchmark.settings import TrueScores
from endebias.study.corruptions import Clean, corrupt
from endebias.study.reporting.tables import write_table

OURS, PAIRED = "evaluate", "evaluate --against"
RANDOM, PPI = "Random checks alone", "Random checks and ppi-python"
SCORES = ["cell", "worst group", "overall", "difference", "cell's difference", "worst's difference"]
Found = Iterator[tuple[str, float, float, float]]  # the score, its true value, and the bounds


@dataclass(frozen=True)
class Scored:
    """Test rows, and the answers of a model and of a rival that saw a quarter of its rows."""

    labels: np.ndarray
    truth: np.ndarray
    groups: np.ndarray
    model: np.ndarray
    rival: np.ndarray

    @classmethod
    def of(cls, pool: Pool, flips: str, rate: float, most: int, rng: Generator) -> Self:
        truth, groups = pool.truth.target, pool.truth.attribute
        labels = corrupt(flips, Clean(truth, groups, pool.features, pool.observed), rate, rng)
        rows = np.arange(len(truth))
        if pool.observed is not None and pool.split is not None:
            rows = rows[pool.split == TRAIN]  # Some sets have wrong labels only there.
        train, test = np.array_split(rng.permutation(rows)[: 2 * most], 2)
        scaled = StandardScaler().fit(pool.features[train]).transform
        answers = (
            LogisticRegression(C=0.01, class_weight="balanced", max_iter=1000)
            .fit(scaled(pool.features[seen]), labels[seen])
            .predict(scaled(pool.features[test]))
            for seen in (train, train[: len(train) // 4])
        )
        return cls(labels[test], truth[test], groups[test], *answers)

    def cells(self) -> list[tuple[int, int]]:
        sizes = pd.Series(self.truth).groupby([self.groups, self.truth]).size()
        return list(sizes.index[sizes >= min(FEWEST_ROWS, sizes.max())])

    def accuracies(self, answers: np.ndarray) -> pd.Series:
        right = pd.Series(answers == self.truth)
        return right.groupby([self.groups, self.truth]).mean()[self.cells()]

    def gain(self, classes: np.ndarray) -> np.ndarray:
        return (self.model == classes).astype(float) - (self.rival == classes)


def trials(pool: Pool, settings: TrueScores, rng: Generator) -> Iterator[dict[str, Any]]:
    """A line for each interval, in each sample of each case."""
    planted: list[tuple[str, float]] = [*settings.flips.items()]
    for flips, rate in planted if pool.observed is None else [("as_observed", 0.0)]:
        if flips == "by_group" and not pool.truth.attribute.any():
            continue
        case = Scored.of(pool, flips, rate, settings.test_rows, rng)
        labels = f"{rate:.0%} {PLANTED[flips]}" if rate else "real"
        for sample in range(settings.samples):
            seed = int(rng.integers(2**32))
            rows = rng.permutation(len(case.truth))[: settings.checks]
            for method, found in {
                OURS: _ours(case, None, settings.checks, seed),
                PAIRED: _ours(case, case.rival, settings.checks, seed),
                RANDOM: _random(case, rows),
                PPI: _ppi(case, rows),
            }.items():
                about = {"labels": labels, "sample": sample, "method": method}
                for score, true, low, high in found:
                    held = low - 1e-9 <= true <= high + 1e-9
                    yield about | {"score": score, "held": held, "width": high - low}


def _ours(case: Scored, rival: np.ndarray | None, checks: int, seed: int) -> Found:
    given: dict[str, Any] = {"against": rival, "task": "classification", "random_state": seed}
    sample = evaluate(case.labels, case.model, case.groups, **given).to_check(checks)
    sample["checked"] = case.truth[sample.row]
    result = evaluate(case.labels, case.model, case.groups, decisions=sample, **given)
    ours, theirs = case.accuracies(case.model), case.accuracies(case.rival)
    # A cell that the table lacks has no bounds, and so counts as a miss.
    lines = result.table.set_index(["group", "label"])
    cells = lines.reindex([(str(group), str(label)) for group, label in ours.index])
    yield from (("cell", *line) for line in zip(ours, cells.low, cells.high, strict=True))
    yield "worst group", ours.min(), *result.worst_group[1:]
    yield "overall", (case.model == case.truth).mean(), lines.low.iloc[0], lines.high.iloc[0]
    if rival is not None:
        changes = zip(ours - theirs, cells.difference_low, cells.difference_high, strict=True)
        yield from (("cell's difference", *line) for line in changes)
        overall, worst = result.as_json()["difference"].values()
        yield "difference", case.gain(case.truth).mean(), overall["low"], overall["high"]
        yield "worst's difference", ours.min() - theirs.min(), worst["low"], worst["high"]


def _random(case: Scored, rows: np.ndarray) -> Found:
    """Wilson's and Student's intervals, from the checked rows only."""
    right = (case.model == case.truth)[rows]
    inside = np.array([((case.groups == g) & (case.truth == c))[rows] for g, c in case.cells()])
    yield from _cells(case, Interval.wilson((inside & right).sum(axis=1), inside.sum(axis=1)))
    yield (
        "overall",
        (case.model == case.truth).mean(),
        *Interval.wilson(right.sum(), np.array(len(rows)))[1:],
    )
    yield "difference", case.gain(case.truth).mean(), *paired_interval(case.gain(case.truth)[rows])


def _ppi(case: Scored, rows: np.ndarray) -> Found:
    """PPI++, with the given labels as its predictions. A cell's accuracy is a ratio of means."""

    def arguments(values: np.ndarray) -> tuple[np.ndarray, ...]:
        true, given = values.astype(float)
        return true[rows], given[rows], np.delete(given, rows)

    def bounds(values: np.ndarray) -> np.ndarray:
        return np.ravel(ppi_mean_ci(*arguments(values), alpha=0.05))

    both, cells = np.array([case.truth, case.labels]), []
    right = both == case.model
    with np.errstate(all="ignore"):
        for group, label in case.cells():
            inside = (both == label) & (case.groups == group)
            hits, size = (
                ppi_mean_pointestimate(*arguments(v))[0] for v in (inside & right, inside)
            )
            ratio = hits / size if size > 0 else np.nan
            ends = ratio + bounds(inside * (right - ratio)) / size if size > 0 else [np.nan] * 2
            cells.append([ratio, *ends])
    yield from _cells(case, Interval(*np.transpose(cells)).within(0, 1))
    low, high = bounds(right)
    yield "overall", right[0].mean(), low, high
    low, high = bounds(case.gain(both))
    yield "difference", case.gain(case.truth).mean(), low, high


def _cells(case: Scored, cells: Interval) -> Found:
    """A cell that no check fell in may have any score. The worst is bounded as ours is."""
    unseen, true = np.isnan(cells).any(axis=0), case.accuracies(case.model)
    cells = Interval(*np.where(unseen, np.array([[0.5], [0], [1]]), cells))
    yield from (("cell", *line) for line in zip(true, cells.low, cells.high, strict=True))
    yield "worst group", true.min(), *cells.least().within(0, 1)[1:]


def write_tables(runs: pd.DataFrame, settings: TrueScores, note: str, folder: Path) -> None:
    runs = runs.assign(score=pd.Categorical(runs.score, SCORES))
    how = (
        f"The share of 95% intervals that held the truth, and in brackets their median width, with "
        f"{settings.checks} checks among up to {settings.test_rows:,} test rows and "
        f"{settings.samples} samples a case. Two logistic regressions are scored, and true labels "
        f"stand in for the reviewer. {note}"
    )
    kind = np.where(runs.labels == "real", "real", "planted")
    part = np.where(runs.dataset.isin(settings.designed_on), "designed on", "new")
    pooled = pd.concat([runs.assign(data=part, labels=each) for each in ("all", kind)])
    designed = f"The estimator was designed on {', '.join(settings.designed_on)}."
    _write(folder / "coverage", f"{how} {designed}", pooled, ["data", "labels", "method"])
    _write(folder / "cases", how, runs, ["dataset", "labels", "method"])


def _write(stem: Path, caption: str, runs: pd.DataFrame, keys: list[str]) -> None:
    scores = runs.groupby([*keys, "score"], observed=True)
    numbers = scores.agg(
        intervals=("held", "size"), held=("held", "mean"), width=("width", "median")
    )
    cells = numbers.held.map("{:.1%}".format) + numbers.width.map(" ({:.3f})".format)
    widths = numbers.width.xs("worst group", level="score")
    ratio = (
        widths / widths.xs(RANDOM, level="method").reindex(widths.index.droplevel(-1)).to_numpy()
    )
    shown = cells.unstack("score")
    shown.columns = list(shown.columns)
    shown["worst group's width ÷ random checks'"] = ratio.map("{:.2f}".format)
    write_table(stem, caption, shown.reset_index(), numbers.reset_index())
