"""Infer the noisy validation rows' classes and cues, for the rule `inferred_groups`."""

from typing import Any

import numpy as np
from pydantic import NonNegativeInt

from endebias.core.data import TEST, VALIDATION
from endebias.core.files import atomic
from endebias.core.seeds import derive
from endebias.robust.classifier import RobustClassifier
from stages.common import param, run
from stages.common.cell import Cell


def main(scenario: str, rate: str) -> None:
    cell = Cell(scenario, rate)
    observed = cell.observed()
    found: dict[str, Any] = {}
    features = np.load(cell.prepared / "features.npy").astype(np.float32)
    for repeat, (noisy, split) in enumerate(zip(observed.labels, observed.split, strict=True)):
        # With the training rows: the cue shows there, and may be balanced out of validation.
        known = split != TEST
        validation = split[known] == VALIDATION
        model = RobustClassifier(random_state=derive(param("seed", NonNegativeInt), "cue", repeat))
        model.fit(features[known], noisy[known])
        classes = model.posterior_.argmax(axis=1)
        found[f"repeat{repeat}"] = classes[validation], model.cue_[validation]
    with atomic(cell.path("inferred.npz")) as draft:
        np.savez_compressed(draft, **found)


if __name__ == "__main__":
    run(main)
