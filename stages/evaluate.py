"""Apply each selection rule to the recorded trials, and score its choice on the test rows."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from endebias.core.csv import write_csv
from endebias.core.data import TEST, TRAIN, VALIDATION
from endebias.core.files import atomic_folder, write_text
from endebias.metrics.probabilities import auc, calibration_error
from endebias.metrics.scores import answers, small_groups, worst_group_accuracy
from endebias.study.common.records import EMPTY_SET, RunInfo, Scores
from endebias.study.evaluation import selection
from endebias.study.evaluation.classification import ACCURACIES, accuracies, composition, pool_folds
from stages.common import param, provenance, results_folder, run
from stages.common.cell import Cell
from stages.common.grid import expected_runs

# The line of a repeat whose SCF sets are all empty.
NO_MODEL = {
    "privileges": "",
    **dict.fromkeys(ACCURACIES, np.nan),
    "trials": 0,
    "settings": EMPTY_SET,
    "set_size": 0,
}


def rules(cell: Cell, repeat: int, info: RunInfo) -> dict[str, selection.Rule]:
    observed = cell.observed()
    rows = observed.rows(repeat, VALIDATION)
    found = {"groups": selection.true_groups(cell.truth()[rows], cell.about().too_small)}
    if info.chosen_in_training():  # That rule has already chosen what to train and to score.
        return found
    found["worst_class"] = selection.worst_class(observed.labels[repeat, rows])
    if param("profile.inferred_rules"):
        labels, cues = np.load(cell.path("inferred.npz"))[f"repeat{repeat}"]
        found["inferred_groups"] = selection.inferred_groups(labels, cues)
    return found


def attribute_scores(cell: Cell, predictions: np.ndarray, test: np.ndarray) -> dict[str, float]:
    """The worst cell of class and attribute, for each of several attributes alone."""
    target, scores = cell.truth().target[test], {}
    attributes = pd.DataFrame(json.loads((cell.prepared / "attributes.json").read_text()))
    for name, values in attributes.items() if attributes.shape[1] > 1 else []:
        groups = target * (values.max() + 1) + values.to_numpy()[test]
        worst = worst_group_accuracy(predictions, target, groups, small_groups(np.bincount(groups)))
        scores[f"worst_by_{name}"] = float(worst)
    return scores


def evaluate(cell: Cell, method: str, details: Path) -> Iterator[dict[str, Any]]:
    """A row for each repeat and rule. Curves and chosen test predictions go to `details`."""
    folder, observed, truth = cell.path(method, "run"), cell.observed(), cell.truth()
    info, too_small, curves, chosen = RunInfo.read(folder), cell.about().too_small, [], {}
    noise = float(cell.rate)
    for repeat in range(len(observed.labels)):
        key = {"dataset": cell.scenario, "method": method, "noise": noise, "repeat": repeat}
        if not Scores.exist(folder, repeat):
            yield from (key | {"selection": name} | NO_MODEL for name in rules(cell, repeat, info))
            continue
        recorded = Scores.read(folder, repeat)
        validation = answers(recorded.validation)
        train, test = observed.rows(repeat, TRAIN), observed.rows(repeat, TEST)
        labels = observed.labels[repeat, train]
        grid = pd.MultiIndex.from_product(
            [recorded.trials, recorded.epochs], names=["trial", "epoch"]
        )
        curve = grid.to_frame(index=False).assign(repeat=repeat)
        for name, rule in rules(cell, repeat, info).items():
            scores = rule.scores(validation)
            trial, epoch = selection.best(scores)
            probabilities = softmax(recorded.test[trial, epoch].astype(float), axis=1)
            predictions = answers(probabilities)
            chosen[f"{name}_repeat{repeat}"] = pd.Series(predictions, test, "Int64")
            curve[name] = scores.ravel()
            row = key | {
                "selection": name,
                "privileges": " ".join(info.privileges),
                **accuracies(predictions, truth[test], truth[train], too_small),
                **attribute_scores(cell, predictions, test),
                "auc": auc(probabilities, truth.target[test]),
                "calibration_error": calibration_error(probabilities, truth.target[test]),
                "wrong_labels": (labels != truth.target[train]).mean(),
                "validation_score": scores[trial, epoch],
                "trials": len(recorded.trials),
                "epoch": recorded.epochs[epoch],
                "settings": info.describe(recorded.trials[trial]),
            }
            if len(recorded.oversampled):
                row |= composition(recorded.oversampled[trial], truth[train], labels)
            yield row
        curves.append(curve)
    if not curves:
        return
    stem = f"{cell.scenario}-{cell.rate}-{method}"
    pd.concat(curves).to_csv(details / f"{stem}-validation.csv", index=False, float_format="%.4f")
    pd.DataFrame(chosen).to_csv(details / f"{stem}-test.csv", index_label="row")


def describe(cell: Cell) -> dict[str, Any]:
    """What the tables say of a scenario. The paper's values hold only for its even flips."""
    about = cell.about().model_dump(
        include={"caption", "groups", "too_small", "published_as", "pooled"}
    )
    if cell.corruption in (None, "symmetric"):
        return about
    caption = f"{about['caption']}; label noise: {cell.corruption}"
    return about | {"caption": caption, "published_as": None}


def main() -> None:
    runs = list(expected_runs())
    with atomic_folder(results_folder("data") / "evaluation") as details:
        parts = []
        for cell, method in runs:
            part, about = pd.DataFrame(evaluate(cell, method, details)), cell.about()
            parts.append(pool_folds(part, about.too_small) if about.pooled else part)
    table, metrics = pd.concat(parts, ignore_index=True), results_folder("metrics")
    by_group = list(table.filter(regex=r"^group\d"))
    write_csv(table.drop(columns=by_group).join(table[by_group]), metrics / "runs.csv")
    datasets = {cell.scenario: describe(cell) for cell, _ in runs}
    write_text(metrics / "datasets.json", json.dumps(datasets, indent=1) + "\n")
    loaders = sorted({f"endebias.datasets.{cell.entry.loader}" for cell, _ in runs})
    provenance.gather(
        metrics / "provenance.json",
        [cell.path(method) for cell, method in runs],
        *("noise", "seed", "rates", "profile", "datasets"),
        also=(*loaders, "stages.features", "stages.labels", "stages.select_scf"),
    )


if __name__ == "__main__":
    run(main)
