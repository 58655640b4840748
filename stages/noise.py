"""Write the labels that training sees, for each repeat. A regression's repeats are its folds."""

import numpy as np
from pydantic import NonNegativeInt, PositiveInt

from endebias.core.data import TEST
from endebias.core.files import atomic
from endebias.core.noise import flip_chances, flip_labels
from endebias.core.seeds import derive
from stages.common import param, run
from stages.common.cell import FOLDS, Cell
from stages.common.schema import DatasetEntry


def noisy_labels(cell: Cell, target: np.ndarray, repeat: int) -> np.ndarray:
    """Validation rows are flipped too, for the selection rules that have no clean ones."""
    kind = param(f"datasets.{cell.data}", DatasetEntry).noise_kind
    rng = np.random.default_rng(derive(param("seed", NonNegativeInt), "noise", repeat))
    features = np.load(cell.prepared / "features.npy", mmap_mode="r")
    chances = flip_chances(kind, float(cell.rate), target, features, rng)
    return flip_labels(target, cell.about().classes, chances, rng)


def main(data: str, rate: str = FOLDS) -> None:
    cell = Cell(data, rate)
    target, split = cell.truth().target, np.load(cell.prepared / "split.npy")
    repeats = param(cell.key("repeats"), PositiveInt)
    if cell.regression:
        split = split[:repeats]
        labels = np.where(split == TEST, np.nan, target)
    else:
        split = split.repeat(repeats, axis=0)
        labels = np.where(
            split == TEST, -1, [noisy_labels(cell, target, r) for r in range(repeats)]
        )
    with atomic(cell.path("labels.npz")) as draft:
        np.savez_compressed(draft, labels=labels, split=split)


if __name__ == "__main__":
    run(main)
