"""Davis et al. 2011: kinase affinities as pKd = −log10(Kd / 10⁹ nM), grouped by drug."""

from pathlib import Path

import numpy as np

from endebias.core.data import Truth
from endebias.core.errors import EndebiasError
from endebias.datasets import _affinity
from endebias.datasets._types import Dataset

PAIRS = 30_056
SHA256 = {
    "drug-target_interaction_affinities_Kd__Davis_et_al.2011v1.txt":
        "e2c3d003d49aff61f70be24feafd8d084b0df9404d919338088855828e252d88",
    "ligands_can.txt":
        "141094d99510a52091d2ea1b05be7c1f66b2c5fcaeeeb261eaf4cbf2128bde6d",
    "proteins.txt":
        "187cedeee10cd3b58af915a2861a5ed0c4ff42a2d728f4dea5e0b47e3d75b291",
    "folds/train_fold_setting1.txt":
        "bb7a63b2178c40a4e2417bc701b95511407787fa5eabb6a43a695fe6bd722f56",
    "folds/test_fold_setting1.txt":
        "c97589fa2fae318b01870854af0ab6fdd155dd38524cc6ac1d0319418ac6d568",
}  # fmt: skip


def fetch(source: Path | None, downloads: Path) -> list[Path]:
    return _affinity.fetch_files("davis", SHA256, source, downloads)


def load(files: list[Path]) -> Dataset:
    data = _affinity.read(files, lengths=(85, 1200), kernels=(4, 8))
    if data.values.min() <= 0:
        raise EndebiasError(f"{files[0]}: a Kd must be positive, not {data.values.min()}.")
    whole = len(data.values) == PAIRS
    return Dataset(
        caption="Davis" if whole else f"A stand-in: {len(data.values)} pairs of Davis",
        inputs=data.inputs,
        truth=Truth(9 - np.log10(data.values), data.entries[0], data.entries[0]),
        groups=data.names[0],
        split=data.split,
        published_as="davis" if whole else None,
    )
