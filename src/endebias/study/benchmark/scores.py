"""Score a contestant's answer against the truth."""

from typing import Any

import numpy as np
from sklearn.metrics import average_precision_score, f1_score

from endebias.metrics.probabilities import auc
from endebias.metrics.scores import group_means, small_groups, worst_group_accuracy
from endebias.study.benchmark.contestants._contract import Answer
from endebias.study.benchmark.draws import Draw

CLAIMS = ("accuracy", "balanced", "worst_group")
SMALLEST_GROUP = 20  # training rows, in the cell whose accusations are counted


def score(answer: Answer, draw: Draw, privileges: list[str]) -> dict[str, Any]:
    test, guesses = draw.test, answer["test"].argmax(axis=1)
    wrong = draw.train.labels != draw.train.truth
    scores: dict[str, Any] = _accuracies(guesses, test.truth, test.cells)
    scores |= {"auc": auc(answer["test"], test.truth), "noise": wrong.mean()}
    scores |= dict(zip(("estimate", "low", "high"), answer.get("noise", ()), strict=False))
    if "counts" in answer:
        events = np.bincount(test.truth, minlength=draw.classes)
        rarest = np.where(events > 0, events, events.max() + 1).argmin()
        scores |= {"events": events[rarest], "expected_events": answer["counts"][rarest]}
    if "warned" in answer:
        scores["warned"] = int(answer["warned"])
    if "annotations" in privileges:
        scores["merged_right"] = (answer["merged"] == draw.train.truth).mean()
    elif wrong.any() and "suspicion" in answer and "checked_labels" not in privileges:
        scores |= _audit(answer, wrong, draw.train.cells)
    if draw.settings["flips"] != "real":  # Real annotators did not label the test rows alike.
        scores |= _claims(answer, draw, "training_attribute" in privileges)
    return scores


def _accuracies(guesses: np.ndarray, labels: np.ndarray, cells: np.ndarray) -> dict[str, float]:
    too_small = small_groups(np.bincount(cells))
    return {
        "worst_group": float(worst_group_accuracy(guesses, labels, cells, too_small)),
        "balanced": group_means(guesses == labels, labels).mean(),
        "accuracy": (guesses == labels).mean(),
    }


def _audit(answer: Answer, wrong: np.ndarray, cells: np.ndarray) -> dict[str, float]:
    """`smallest_accused` is measured where the ranking has caught half of the wrong labels."""
    suspicion, sizes = answer["suspicion"], np.bincount(cells)
    smallest = cells == np.where(sizes >= SMALLEST_GROUP, sizes, sizes.max() + 1).argmin()
    accused = suspicion >= np.median(suspicion[wrong])
    return {
        "average_precision": average_precision_score(wrong, suspicion),
        "f1": f1_score(wrong, answer["flagged"]) if "flagged" in answer else np.nan,
        "smallest_accused": accused[smallest & ~wrong].mean(),
    }


def _claims(answer: Any, draw: Draw, by_attribute: bool) -> dict[str, float]:
    """Each claim beside the same score on the test rows' labels as given."""
    test = draw.test
    scores: dict[str, float] = {}
    cells = test.labels + by_attribute * draw.classes * test.attribute
    found = _accuracies(answer["test"].argmax(axis=1), test.labels, cells)
    for name in CLAIMS:
        if f"claimed_{name}" in answer:
            estimate, low, high = answer[f"claimed_{name}"]
            scores |= {
                f"{name}_claim_error": estimate - found[name],
                f"{name}_claim_width": high - low,
                f"{name}_claim_held": int(low <= found[name] <= high),
            }
    return scores
