"""Write the labels that training sees, for each repeat. A regression's repeats are its folds."""

import numpy as np
from pydantic import NonNegativeInt, PositiveInt

from endebias.core.data import TEST
from endebias.core.files import atomic
from endebias.core.seeds import derive
from endebias.study.corruptions import Clean, corrupt
from stages.common import param, run
from stages.common.cell import FOLDS, Cell


def main(scenario: str, rate: str = FOLDS) -> None:
    cell, seed = Cell(scenario, rate), param("seed", NonNegativeInt)
    clean, split = Clean.read(cell.prepared), np.load(cell.prepared / "split.npy")
    repeats = param(cell.key("repeats"), PositiveInt)
    split = split[:repeats] if cell.regression else split.repeat(repeats, axis=0)
    noise = param("profile.regression.noise", float) if cell.regression else float(rate)
    # Validation rows are corrupted too, for the selection rules that have no clean ones.
    streams = (np.random.default_rng(derive(seed, "noise", repeat)) for repeat in range(len(split)))
    noisy = [corrupt(cell.corruption, clean, noise, rng) for rng in streams]
    labels = np.where(split == TEST, np.nan if cell.regression else -1, noisy)
    with atomic(cell.labels) as draft:
        np.savez_compressed(draft, labels=labels, split=split)


if __name__ == "__main__":
    run(main)
