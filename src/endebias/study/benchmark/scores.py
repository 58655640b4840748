"""Score a contestant's answer against the truth."""

from typing import Any

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

from endebias.metrics.scores import group_means, small_groups, worst_group_accuracy
from endebias.study.benchmark.draws import Draw, cells_of

ROUNDING = 1e-6  # Answers are kept in single precision.


def score(answer: Any, draw: Draw, privileges: list[str]) -> dict[str, float]:
    train, test = draw.train, draw.test
    if np.ndim(answer.get("test")) == 2 and answer["test"].shape[1] < len(draw.names):
        # As scikit-learn gives them, without the classes that no label names.
        answer = answer | {
            "test": answer["test"] @ np.eye(len(draw.names))[np.unique(train.labels)]
        }
    wrong = train.labels != train.truth
    scores = {"wrong": wrong.mean()}
    if "test" in answer and not len(draw.names):
        errors = (answer["test"] - test.truth) ** 2
        scores["rmse"] = errors.mean() ** 0.5
        scores["worst_group_rmse"] = group_means(errors, test.cells).max() ** 0.5
    elif "test" in answer:
        scores |= _accuracies(answer["test"].argmax(axis=1), test.truth, test.attribute)
        chances = answer.get("chances", answer["test"])
        areas = [roc_auc_score(test.truth == c, chances[:, c]) for c in set(test.truth)]
        scores["auc"] = np.mean(areas)
    if "merged" in answer:
        scores["merged_right"] = (answer["merged"] == train.truth).mean()
    if "suspicion" in answer and wrong.any():
        scores["average_precision"] = average_precision_score(wrong, answer["suspicion"])
    for claim, value in _claimed(answer, draw, "training_attribute" in privileges).items():
        if claim in answer:
            _, low, high = answer[claim]
            scores[f"{claim}_held"] = int(low - ROUNDING <= value <= high + ROUNDING)
            scores[f"{claim}_width"] = high - low
    return scores


def _accuracies(guesses: np.ndarray, labels: np.ndarray, attribute: np.ndarray) -> dict[str, float]:
    cells = np.unique(cells_of(labels, attribute), return_inverse=True)[1]
    too_small = small_groups(np.bincount(cells))
    return {
        "worst_group": float(worst_group_accuracy(guesses, labels, cells, too_small)),
        "balanced": group_means(guesses == labels, labels).mean(),
        "accuracy": (guesses == labels).mean(),
    }


def _claimed(answer: Any, draw: Draw, by_attribute: bool) -> dict[str, float]:
    """The true value of each thing that the answer may have an interval for."""
    train = draw.train
    values = {"noise": (train.labels != train.truth).mean()}
    if "held_out" in answer:
        rows, guesses = train, answer["held_out"]
        values["true_gain"] = np.mean(guesses == rows.truth) - np.mean(
            answer["rival"] == rows.truth
        )
    elif "test" in answer and len(draw.names):
        rows, guesses = draw.test, answer["test"].argmax(axis=1)
    else:
        return values
    targets = {"true": rows.truth, "claimed": rows.labels}
    if draw.settings["flips"] == "real" and draw.settings["study"] != "claims":
        return values  # These test rows are unlike the training rows, or were labelled otherwise.
    for kind, labels in targets.items():
        found = _accuracies(guesses, labels, by_attribute * rows.attribute)
        values |= {f"{kind}_{name}": value for name, value in found.items()}
    return values
