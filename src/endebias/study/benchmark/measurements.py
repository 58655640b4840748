"""Wrong labels and noisy inputs together, on real tables: each correction alone, both, and neither.

Every arm sees the same readings. What differs is what it is told about their error.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from endebias.core.notices import quietly
from endebias.core.seeds import derive
from endebias.data.columns.roles import FEW
from endebias.input_noise.measurements.transformer import RegressionCalibration
from endebias.metrics.probabilities import auc
from endebias.metrics.scores import group_means
from endebias.study.benchmark.cases import Pool
from endebias.study.benchmark.contest import Cache, answers
from endebias.study.benchmark.draws import Draw
from endebias.study.benchmark.settings import Benchmark, Case
from endebias.study.reporting.tables import write_table

ERROR = 1.0  # as a share of the column's own deviation, so half of a reading's variance is error
REPEATS = 3  # at most
PLAIN, OURS = "class_balanced", "robust"
KNOWLEDGE = {"errors": "known error", "readings": "two readings", "precise": "precise rows"}
# An instrument's offset, in deviations of its error, and the kinds of knowledge that can mend it.
SCENARIOS = {"random": (0, list(KNOWLEDGE)), "random, with an offset": (1, ["precise"])}
SCORES = {
    "balanced": "Balanced accuracy (%)",
    "brier": "Brier score (×100, classes balanced; lower is better)",
}


def runs(
    pool: Pool, dataset: str, settings: Benchmark, seed: int, cache: Cache | None = None
) -> Iterator[dict[str, Any]]:
    """A line for each repeat, arm and kind of test inputs. Only tables with true labels suit."""
    case = Case(dataset, "", "symmetric", settings.rate, settings.training_rows)
    for repeat in range(min(REPEATS, settings.repeats) * (pool.table and pool.suits(case))):
        draw = pool.draw(case, repeat, settings, seed)
        rng = np.random.default_rng(derive(seed, "measurements", dataset, repeat))
        for line in compare(draw, settings.checked_rows, rng, cache):
            yield {"dataset": dataset, "repeat": repeat} | line


def compare(
    draw: Draw, precise_rows: int, rng: Generator, cache: Cache | None = None
) -> Iterator[dict[str, Any]]:
    X, test = pd.DataFrame(draw.train.X), pd.DataFrame(draw.test.X)
    errors = ERROR * X.loc[:, X.nunique() > FEW].std()
    if errors.empty:
        return
    clean = replace(draw, train=replace(draw.train, labels=draw.train.truth))
    for line in _arms(clean, X, {"precise": test}, {PLAIN: "Nothing planted"}, cache):
        yield {"error": "none"} | line

    readings = [with_error(part, errors, rng) for part in (X, test)]
    for error, (offset, kinds) in SCENARIOS.items():
        shift = (offset * errors).reindex(X.columns, fill_value=0)
        noisy, noisy_test = (part + shift for part in readings)
        known = knowledge(X, noisy, errors, precise_rows, rng)
        fits = [(noisy, {"precise": test, "noisy": noisy_test}, {PLAIN: "Neither", OURS: "Labels"})]
        for kind in kinds:
            table, claims = known[kind]
            tests = {"precise": test}
            with quietly():
                train = RegressionCalibration("precise", **{kind: claims}).fit_transform(table)
                if kind == "errors":  # Its training rows are the same for both, so one fit serves.
                    for_noisy = RegressionCalibration("noisy", errors=claims).fit(table)
                    tests["noisy"] = for_noisy.transform(noisy_test)[X.columns]
            if kind == kinds[0]:
                tests["noisy, passed as precise"] = noisy_test
            arms = {PLAIN: f"Inputs, {KNOWLEDGE[kind]}", OURS: f"Both, {KNOWLEDGE[kind]}"}
            fits.append((train[X.columns], tests, arms))
        yield from ({"error": error} | line for fit in fits for line in _arms(draw, *fit, cache))


def with_error(X: pd.DataFrame, errors: pd.Series, rng: Generator) -> pd.DataFrame:
    noise = rng.normal(0, errors, (len(X), len(errors)))
    return X.assign(**dict((X[errors.index] + noise).items()))


def knowledge(
    X: pd.DataFrame, noisy: pd.DataFrame, errors: pd.Series, precise_rows: int, rng: Generator
) -> dict[str, tuple[pd.DataFrame, Any]]:
    """For each way to describe the error, the user's table and claims. Two readings have the
    noisy value as their mean, and independent errors."""
    exact, read = noisy.drop(columns=errors.index), noisy[errors.index]
    apart = with_error(read, errors, rng) - read
    twice = [(read + apart).add_suffix(" first"), (read - apart).add_suffix(" second")]
    some = X[errors.index].head(precise_rows)  # The rows are in random order.
    return {
        "errors": (noisy, errors.to_dict()),
        "readings": (exact.join(twice), {c: [f"{c} first", f"{c} second"] for c in read}),
        "precise": (exact.join([read.add_suffix(" read"), some]), {c: f"{c} read" for c in read}),
    }


def _arms(
    draw: Draw,
    train: pd.DataFrame,
    tests: dict[str, pd.DataFrame],
    arms: dict[str, str],
    cache: Cache | None,
) -> Iterator[dict[str, Any]]:
    """Each contestant is fitted once, and answers for all kinds of test inputs."""
    stacked = replace(draw.test, X=pd.concat(tests.values(), ignore_index=True))
    shown, truth = replace(draw, train=replace(draw.train, X=train), test=stacked), draw.test.truth
    for name, _, answer in answers(shown, arms, cache):
        for inputs, chances in zip(tests, np.split(answer["test"], len(tests)), strict=True):
            misses = np.square(chances - np.eye(draw.classes)[truth]).sum(axis=1) / 2
            yield {
                "corrected": arms[name],
                "test_inputs": inputs,
                "balanced": group_means(chances.argmax(axis=1) == truth, truth).mean(),
                "brier": group_means(misses, truth).mean(),
                "auc": auc(chances, truth),
            }


def write_tables(lines: pd.DataFrame, settings: Benchmark, folder: Path) -> None:
    arm = ["error", "test_inputs", "corrected"]
    lines = lines.astype({key: pd.CategoricalDtype(lines[key].unique()) for key in arm})
    for score, title in SCORES.items():
        wide = 100 * lines.pivot_table(score, [*arm, "repeat"], "dataset", observed=True)
        by_arm = wide.assign(Mean=wide.mean(axis=1)).groupby(arm, observed=True)
        means, spreads = by_arm.mean(), by_arm.std()
        shown = means.map("{:.1f}".format) + " ± " + spreads.map("{:.1f}".format)
        caption = (
            f"{title} on true test labels: mean ± deviation over {lines.repeat.nunique()} repeats. "
            f"Of at most {settings.training_rows:,} training rows, {settings.rate:.0%} have a "
            f"flipped label, and every column of over {FEW} values has a Gaussian error of "
            f"{ERROR:g} times its own deviation; an offset is as large. "
            "Labels are corrected by RobustClassifier; "
            "otherwise the model is the better of class-balanced logistic regression and LightGBM. "
            f"Inputs are corrected by RegressionCalibration; {settings.checked_rows} rows are "
            "precise where it has those."
        )
        numbers = pd.DataFrame({"mean": means.stack(), "deviation": spreads.stack()}).reset_index()
        shown = shown.rename_axis(["Error", "Test inputs", "Corrected"]).reset_index().astype(str)
        write_table(folder / score, caption, shown, numbers)
