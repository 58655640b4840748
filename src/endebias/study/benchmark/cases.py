"""A case is a real data set with one attribute, kind of labels and size.

Each repeat draws its rows and flips anew.
"""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from endebias.core.data import TEST, TRAIN
from endebias.core.seeds import derive
from endebias.study.benchmark.draws import Draw, Sample, as_inputs, cells_of, turns
from endebias.study.benchmark.pools import Pool
from endebias.study.benchmark.settings import Case
from endebias.study.corruptions import Clean, corrupt

TRAINING_SHARE = 0.6  # at most, where the test rows are drawn too


def draws(pool: Pool, case: Case, repeats: int, seed: int = 0) -> Iterator[Draw]:
    """No flips are planted among real wrong labels, and none by group without an attribute."""
    if pool.observed is not None and case.flips != "as_observed":
        return
    if case.flips != "by_group" or pool.attribute.any():
        yield from (_draw(pool, case, repeat, seed) for repeat in range(repeats))


def _draw(pool: Pool, case: Case, repeat: int, seed: int) -> Draw:
    """Cases that differ only in their flips have the same rows."""
    rng = np.random.default_rng(derive(seed, "real", case.dataset, repeat))
    train, test = _rows(pool, case, rng)
    clean = Clean(pool.truth, pool.attribute, pool.features, pool.observed)
    labels = corrupt(case.flips, clean, case.rate, rng)

    def sample(rows: np.ndarray) -> Sample:
        X = as_inputs(pool.features[rows], pool.table)
        columns = None if pool.columns is None else pool.columns.iloc[rows].reset_index(drop=True)
        return Sample(X, labels[rows], pool.truth[rows], pool.attribute[rows], columns=columns)

    annotations = pool.annotations
    if annotations is not None:
        annotations = annotations.iloc[train].dropna(axis=1, how="all").reset_index(drop=True)
    return Draw(
        sample(train),
        sample(test[: case.test_rows]),
        pool.names,
        derive(seed, repeat),
        _describe(pool, case, len(train)) | {"repeat": repeat},
        case.checks if (labels != pool.truth).any() else (),
        annotations,
    )


def _rows(pool: Pool, case: Case, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """A claim is about rows like the training rows, so its test rows come from among those."""
    usable = np.full(len(pool.truth), True) if pool.split is None else pool.split == TRAIN
    if pool.split is not None and case.study != "claims":
        trains, tests = usable, pool.split == TEST
    else:
        cells = np.where(usable, cells_of(pool.truth, pool.attribute) + 1, 0)
        share = min(TRAINING_SHARE, case.training_rows / usable.sum())
        trains = usable & (turns(cells, rng) < share * np.bincount(cells)[cells])
        tests = usable & ~trains
    train, test = (rng.permutation(np.flatnonzero(part)) for part in (trains, tests))
    return train[: case.training_rows], test


def _describe(pool: Pool, case: Case, rows: int) -> dict[str, object]:
    flips, labels = case.flips, f"{case.rate:.0%} {case.flips.replace('_', ' ')}"
    if flips == "as_observed":
        flips, labels = ("none", "as given") if pool.observed is None else ("real", "real")
    name = ", ".join(filter(None, [case.quantity, labels, case.attribute, f"{rows} rows"]))
    inputs = "table" if pool.table else "embedding" if pool.columns is None else "text"
    about = {"study": case.study, "rows": rows, "inputs": inputs, "flips": flips, "rate": case.rate}
    return {"dataset": case.dataset, "case": name} | about
