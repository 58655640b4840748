"""Write the labels that training sees, for each repeat. Repeats take the folds in turn."""

import numpy as np
from pydantic import NonNegativeInt, PositiveInt

from endebias.core.data import TEST, Observed
from endebias.core.files import atomic
from endebias.core.seeds import derive
from endebias.study.corruptions import Clean, corrupt
from stages.common import param, run
from stages.common.cell import FOLDS, Cell


def observed(cell: Cell) -> Observed:
    seed = param("seed", NonNegativeInt)
    clean, split = Clean.read(cell.prepared), np.load(cell.prepared / "split.npy")
    repeats = param(cell.key("repeats"), PositiveInt)
    split = split[:repeats] if cell.regression else split[np.arange(repeats) % len(split)]
    noise = param("profile.regression.noise", float) if cell.regression else float(cell.rate)
    # Validation rows are corrupted too, for the selection rules that have no clean ones.
    streams = (np.random.default_rng(derive(seed, "noise", repeat)) for repeat in range(len(split)))
    noisy = [corrupt(cell.corruption, clean, noise, rng) for rng in streams]
    return Observed(np.where(split == TEST, np.nan if cell.regression else -1, noisy), split)


def main(scenario: str, rate: str = FOLDS) -> None:
    cell = Cell(scenario, rate)
    with atomic(cell.labels) as draft:
        np.savez_compressed(draft, **vars(observed(cell)))


if __name__ == "__main__":
    run(main)
