"""Choose each fold's trial and epoch by validation MSE, and score it on the test rows."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from endebias.core.csv import write_csv
from endebias.core.data import TEST, VALIDATION
from endebias.core.files import write_text
from endebias.metrics.scores import answers, mean_squared_error
from endebias.study.common.records import EMPTY_SET, RunInfo, Scores
from endebias.study.evaluation.regression import errors
from endebias.study.evaluation.selection import best
from stages.common import param, provenance, results_folder, run
from stages.common.cell import Cell


def evaluate(cell: Cell, method: str) -> Iterator[dict[str, Any]]:
    folder, observed, truth = cell.path(method, "run"), cell.observed(), cell.truth()
    about = cell.about()
    for fold in range(len(observed.labels)):
        key = {"dataset": cell.scenario, "method": method, "fold": fold}
        if not Scores.exist(folder, fold):
            unknown = dict.fromkeys(
                ["mse", "worst_group_mse", "concordance", "worst_group_size"], np.nan
            )
            yield key | unknown | {"settings": EMPTY_SET, "set_size": 0}
            continue
        recorded = Scores.read(folder, fold)
        losses = mean_squared_error(
            answers(recorded.validation), truth.target[observed.rows(fold, VALIDATION)]
        )
        trial, epoch = best(-losses)
        yield key | {
            **errors(
                answers(recorded.test[trial, epoch]),
                truth[observed.rows(fold, TEST)],
                about.groups,
                about.too_small,
            ),
            "validation_mse": losses[trial, epoch],
            "epoch": recorded.epochs[epoch],
            "settings": RunInfo.read(folder).describe(recorded.trials[trial]),
            "set_size": recorded.oversampled[trial].sum() if len(recorded.oversampled) else None,
        }


def main() -> None:
    cells = [Cell(data) for data in param("profile.regression.datasets", list[str])]
    lists = param("profile.regression.methods", dict[str, list[str]])
    methods = [*lists["baselines"], *lists["end"]]
    runs = pd.DataFrame(row for cell in cells for m in methods for row in evaluate(cell, m))
    metrics = results_folder("metrics")
    write_csv(runs, metrics / "regression.csv")
    datasets = {
        c.scenario: c.about().model_dump(include={"caption", "published_as"}) for c in cells
    }
    write_text(metrics / "regression_datasets.json", json.dumps(datasets, indent=1) + "\n")
    provenance.gather(
        metrics / "regression_provenance.json",
        [cell.path(method) for cell in cells for method in methods],
        *("seed", "profile.regression", *(f"datasets.{cell.data}" for cell in cells)),
        also=("stages.regression.prepare", *(f"endebias.datasets.{c.entry.loader}" for c in cells)),
    )


if __name__ == "__main__":
    run(main)
