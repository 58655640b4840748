"""Apply each selection rule to the recorded trials, and score its choice on the test rows."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from endebias.core.data import TEST, TRAIN, VALIDATION
from endebias.core.files import atomic_folder, write_text
from endebias.core.records import Predictions, RunInfo
from endebias.evaluation import selection
from endebias.evaluation.classification import accuracies, composition
from endebias.reporting.tables import write_csv
from stages.common import param, results_folder, run
from stages.common.cell import Cell
from stages.grid import expected_runs
from stages.provenance import write_provenance


def rules(cell: Cell, repeat: int) -> dict[str, selection.Rule]:
    observed = cell.observed()
    rows = observed.rows(repeat, VALIDATION)
    found = {
        "groups": selection.true_groups(cell.truth()[rows]),
        "worst_class": selection.worst_class(observed.labels[repeat, rows]),
    }
    if param("profile.inferred_rules"):
        inferred = np.load(cell.path("inferred.npz"))
        labels, cues = inferred["labels"][repeat], inferred["cues"][repeat]
        found["inferred_groups"] = selection.inferred_groups(labels, cues)
    return found


def evaluate(cell: Cell, method: str, details: Path) -> Iterator[dict[str, Any]]:
    """A row for each repeat and rule. Curves and chosen test predictions go to `details`."""
    folder, observed, truth = cell.path(method, "run"), cell.observed(), cell.truth()
    info, curves, chosen = RunInfo.read(folder), [], {}
    for repeat in range(len(observed.labels)):
        recorded = Predictions.read(folder, repeat)
        train, test = observed.rows(repeat, TRAIN), observed.rows(repeat, TEST)
        grid = pd.MultiIndex.from_product(
            [recorded.trials, recorded.epochs], names=["trial", "epoch"]
        )
        curve = grid.to_frame(index=False).assign(repeat=repeat)
        for name, rule in rules(cell, repeat).items():
            scores = rule.scores(recorded.validation)
            trial, epoch = selection.best(scores)
            curve[name], chosen[f"{name}_repeat{repeat}"] = (
                scores.ravel(),
                recorded.test[trial, epoch],
            )
            row = {
                "dataset": cell.data,
                "method": method,
                "noise": float(cell.rate),
                "repeat": repeat,
                "selection": name,
                "privileges": " ".join(info.privileges),
                **accuracies(recorded.test[trial, epoch], truth[test], truth[train]),
                "validation_score": scores[trial, epoch],
                "trials": len(recorded.trials),
                "epoch": recorded.epochs[epoch],
                "settings": info.describe(recorded.trials[trial]),
            }
            if len(recorded.oversampled):
                labels = observed.labels[repeat, train]
                row |= composition(recorded.oversampled[trial], truth[train], labels)
            yield row
        curves.append(curve)
    stem = f"{cell.data}-{cell.rate}-{method}"
    pd.concat(curves).to_csv(details / f"{stem}-validation.csv", index=False, float_format="%.4f")
    pd.DataFrame({"row": test} | chosen).to_csv(details / f"{stem}-test.csv", index=False)


def main() -> None:
    runs = list(expected_runs())
    with atomic_folder(results_folder("data") / "evaluation") as details:
        rows = [row for cell, method in runs for row in evaluate(cell, method, details)]
    table, metrics = pd.DataFrame(rows), results_folder("metrics")
    by_group = list(table.filter(regex=r"^group\d"))
    write_csv(table.drop(columns=by_group).join(table[by_group]), metrics / "runs.csv")
    shown = {"caption", "groups", "published_as"}
    about = {cell.data: cell.about().model_dump(include=shown) for cell, _ in runs}
    write_text(metrics / "datasets.json", json.dumps(about, indent=1) + "\n")
    write_provenance(metrics / "provenance.json", "noise", "seed", "rates", "profile", "datasets")


if __name__ == "__main__":
    run(main)
