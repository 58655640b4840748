"""KIBA (Tang et al. 2014): kinase affinity scores, grouped by protein."""

from pathlib import Path

from endebias.core.data import Truth
from endebias.datasets import _affinity
from endebias.datasets._types import Dataset

PAIRS = 118_254
SHA256 = {
    "kiba_binding_affinity_v2.txt":
        "0b062d3f51e80b63acda95bcc6364cacafa744d1dcd2d97293ccc878540b5732",
    "ligands_can.txt":
        "a95797abaf31b17bd2471dbf3e3476f588d5a79797903cc156528f66e55c963b",
    "proteins.txt":
        "2ba9dbc2959d88b0740aaf28828c4c611c2dbd1c2019547eb2ec1c3daa192604",
    "folds/train_fold_setting1.txt":
        "da74eeeb2c3e7d52a2fd6daac0dc105bba097c222337230eec69d9fd7e1c301e",
    "folds/test_fold_setting1.txt":
        "92801eec2caddf950235c6c6a46d999d2eeeaa6d35cbeffd68c72a5cf54b208d",
}  # fmt: skip


def fetch(source: Path | None, downloads: Path) -> list[Path]:
    return _affinity.fetch_files("kiba", SHA256, source, downloads)


def load(files: list[Path]) -> Dataset:
    data = _affinity.read(files, lengths=(100, 1000), kernels=(8, 12))
    whole = len(data.values) == PAIRS
    return Dataset(
        caption="KIBA" if whole else f"A stand-in: {len(data.values)} pairs of KIBA",
        inputs=data.inputs,
        truth=Truth(data.values, data.entries[1], data.entries[1]),
        groups=data.names[1],
        split=data.split,
        published_as="kiba" if whole else None,
    )
