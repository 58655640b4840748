"""Infer the noisy validation rows' classes and cues, for the rule `inferred_groups`."""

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
    observed, labels, cues = cell.observed(), [], []
    # With the training rows: the cue shows there, and may be balanced out of validation.
    known = observed.split[0] != TEST
    validation = observed.split[0][known] == VALIDATION
    features = np.load(cell.prepared / "features.npy")[known].astype(np.float32)
    for repeat, noisy in enumerate(observed.labels):
        model = RobustClassifier(random_state=derive(param("seed", NonNegativeInt), "cue", repeat))
        model.fit(features, noisy[known])
        labels.append(model.posterior_[validation].argmax(axis=1))
        cues.append(model.cue_[validation])
    with atomic(cell.path("inferred.npz")) as draft:
        np.savez_compressed(draft, labels=labels, cues=cues)


if __name__ == "__main__":
    run(main)
