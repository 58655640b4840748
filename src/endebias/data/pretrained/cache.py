"""The one cache of features, shared by the command line and every checkout of the experiment.

Rows are kept under a hash of their contents, so moving, adding or deleting some redoes no others.
They are written in whole shards, so a killed run keeps its work and several can run at once.
"""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from uuid import uuid4

import numpy as np
from platformdirs import user_cache_path
from tqdm import tqdm

from endebias.core.files import atomic

SHARD_ROWS = 1024


def fingerprint(features: np.ndarray) -> list[float]:
    """A few numbers that stand for a network's output on a fixed input."""
    directions = np.cos(np.outer(np.arange(1, 9), np.arange(len(features)) ** 2))
    return (directions @ features / (np.linalg.norm(features) or 1)).round(3).tolist()


def cached(
    recipe: str, keys: Sequence[str], compute: Callable[[list[int]], Iterable[np.ndarray]]
) -> np.ndarray:
    """A row of features for each key. `compute` gives batches of them for positions in `keys`."""
    name = hashlib.sha256(recipe.encode()).hexdigest()[:16]
    folder, wanted = user_cache_path("endebias") / "features" / name, set(keys)
    found: dict[str, np.ndarray] = {}
    for path in sorted(folder.glob("*.npz")):
        with np.load(path) as shard:
            stored = shard["keys"].astype(str)
            if rows := [row for row, key in enumerate(stored) if key in wanted]:
                found.update(zip(stored[rows], shard["features"][rows], strict=True))

    if new := {key: position for position, key in enumerate(keys) if key not in found}:
        computed = (row for batch in compute(list(new.values())) for row in batch)
        progress = tqdm(computed, "computing features", len(new), leave=False, disable=None)
        fresh = {}
        for key, features in zip(new, progress, strict=True):
            found[key] = fresh[key] = features.astype(np.float16)
            if len(fresh) == SHARD_ROWS or len(found) == len(wanted):
                with atomic(folder / f"{uuid4().hex}.npz") as draft:
                    np.savez(draft, keys=np.array([*fresh], "S"), features=[*fresh.values()])
                fresh = {}
    return np.array([found[key] for key in keys], np.float32)
