"""Score the stored answers against the truth."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import average_precision_score, f1_score

from endebias.core.probabilities import auc
from endebias.core.scores import group_means, small_groups, worst_group_accuracy
from endebias.study.real.cases import Draw

BINS = 10


def answers(folder: Path, draw: Draw) -> Iterator[tuple[dict[str, Any], Mapping[str, np.ndarray]]]:
    for entry in json.loads((folder / "index.json").read_text()):
        if (entry["case"], entry["repeat"]) == (draw.case, draw.repeat):
            yield entry, dict(np.load(folder / entry["file"]))


def model_scores(answer: Mapping[str, np.ndarray], draw: Draw) -> dict[str, float]:
    test, guesses = draw.test, answer["test"].argmax(axis=1)
    too_small = small_groups(np.bincount(test.group))
    scores = {
        "worst_group": float(worst_group_accuracy(guesses, test.target, test.group, too_small)),
        "balanced": group_means(guesses == test.target, test.target).mean(),
        "auc": auc(answer["test"], test.target),
        "noise": (draw.seen.labels != draw.train.target).mean(),
    }
    return scores | dict(zip(("estimate", "low", "high"), answer.get("noise", ()), strict=False))


def audit_scores(answer: Mapping[str, np.ndarray], draw: Draw, caught: int) -> dict[str, float]:
    """`smallest_accused` is measured where the ranking has caught so many wrong labels."""
    wrong, suspicion = draw.seen.labels != draw.train.target, answer["suspicion"]
    sizes = np.bincount(draw.train.group)
    smallest = draw.train.group == np.where(sizes >= 20, sizes, sizes.max() + 1).argmin()
    bar = np.sort(suspicion[wrong])[::-1][max(caught, 1) - 1]
    return {
        "average_precision": average_precision_score(wrong, suspicion),
        "f1": f1_score(wrong, answer["flagged"]),
        "smallest_accused": (suspicion >= bar)[smallest & ~wrong].mean(),
    }


def reliability(answer: Mapping[str, np.ndarray], draw: Draw) -> Iterator[dict[str, float]]:
    """Sums for each range of `p_mislabelled`."""
    wrong, chances = draw.seen.labels != draw.train.target, answer["suspicion"]
    bins = np.minimum(chances * BINS, BINS - 1).astype(int)
    for number in np.unique(bins):
        rows = bins == number
        yield {
            "bin": number,
            "rows": rows.sum(),
            "expected": chances[rows].sum(),
            "wrong": wrong[rows].sum(),
        }
