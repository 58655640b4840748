"""The layout in which DeepDTA (Öztürk et al. 2018) distributes Davis and KIBA."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

from endebias.core.errors import EndebiasError
from endebias.datasets._download import download, require
from endebias.datasets._folds import FOLDS, fold_splits
from endebias.datasets._types import SequencePairs

COMMIT = "a546a8433a6822e958f36171c4356ad6f414d623"
HOSTS = [
    f"https://raw.githubusercontent.com/hkmztrk/DeepDTA/{COMMIT}/data",
    f"https://cdn.jsdelivr.net/gh/hkmztrk/DeepDTA@{COMMIT}/data",
]
SMILES = set("#%()+-./0123456789:=@[\\]*$ABCDEFGHIKLMNOPRSTUVWXYZabcdefghiklmnoprstuvy")
AMINO_ACIDS = set("ABCDEFGHIJKLMNOPQRSTUVWXYZ")


@dataclass(frozen=True)
class Affinities:
    values: np.ndarray
    inputs: SequencePairs
    split: np.ndarray
    names: tuple[list[str], list[str]]  # of drugs and proteins
    entries: tuple[np.ndarray, np.ndarray]  # each row's position among those names


def fetch_files(
    name: str, sha256: Mapping[str, str], source: Path | None, downloads: Path
) -> list[Path]:
    """In `sha256`'s order: matrix, drugs, proteins, training folds, test fold."""
    if source:
        return [require(source, file) for file in sha256]
    return [
        download([f"{h}/{name}/{file}" for h in HOSTS], digest, downloads / name / file, name)
        for file, digest in sha256.items()
    ]


def read(files: list[Path], lengths: tuple[int, int], kernels: tuple[int, int]) -> Affinities:
    drugs, proteins = _sequences(files[1], SMILES), _sequences(files[2], AMINO_ACIDS)
    try:
        matrix = np.loadtxt(files[0], ndmin=2, encoding="utf-8-sig")
    except ValueError as error:
        raise EndebiasError(f"{files[0]} is not a matrix of numbers: {error}") from error
    if matrix.shape != (len(drugs), len(proteins)):
        raise EndebiasError(
            f"{files[0]} is {matrix.shape[0]} × {matrix.shape[1]}, "
            f"but there are {len(drugs)} drugs and {len(proteins)} proteins."
        )
    drug, protein = np.where(~np.isnan(matrix))

    folds = [*_json(files[3], list[list[int]]), _json(files[4], list[int])]
    positions = np.concatenate(folds)
    if len(folds) != FOLDS + 1 or not np.array_equal(np.sort(positions), np.arange(len(drug))):
        raise EndebiasError(
            f"{files[3].parent} must put each of the {len(drug)} measured pairs in one of "
            f"{FOLDS} training folds or the test fold."
        )
    part = np.repeat(np.arange(FOLDS + 1), [len(fold) for fold in folds])[positions.argsort()]

    # Different names can share a sequence, which is then encoded once.
    distinct_drugs, of_drug = np.unique(list(drugs.values()), return_inverse=True)
    distinct_proteins, of_protein = np.unique(list(proteins.values()), return_inverse=True)
    pairs = np.column_stack([of_drug[drug], of_protein[protein]])
    inputs = SequencePairs(
        distinct_drugs.tolist(), distinct_proteins.tolist(), pairs, lengths, kernels
    )
    names = (list(drugs), list(proteins))
    return Affinities(matrix[drug, protein], inputs, fold_splits(part), names, (drug, protein))


def _sequences(path: Path, alphabet: set[str]) -> dict[str, str]:
    sequences = _json(path, dict[str, str])
    for name, sequence in sequences.items():
        if not sequence:
            raise EndebiasError(f"{path}: the sequence of {name} is empty.")
        if unknown := set(sequence) - alphabet:
            raise EndebiasError(f"{path}: {name} has the unknown character {min(unknown)!r}.")
    return sequences


def _json(path: Path, kind: Any) -> Any:
    try:
        return TypeAdapter(kind).validate_json(path.read_text("utf-8-sig", errors="replace"))
    except ValidationError as error:
        problem = error.errors()[0]["msg"]
        raise EndebiasError(f"{path} is not JSON of the form {kind}: {problem}.") from error
