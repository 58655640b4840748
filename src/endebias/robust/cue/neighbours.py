"""Each row's nearest rows, at a cost linear in the number of rows."""

import numpy as np
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize
from sklearn.utils import gen_batches

NEIGHBOURS = 20
MOST_CANDIDATES = 5000


def neighbour_average(Z: np.ndarray, unit: np.ndarray, rng: np.random.Generator) -> csr_array:
    """A sparse matrix that averages any per-row values over each row's neighbours.

    The rows of its own `unit` are never among them.
    """
    variance = Z.var(axis=0)
    # Half whitened, or the few largest components alone would decide who is near.
    points = normalize(Z / np.sqrt(variance + (variance.mean() or 1)))
    pool = rng.permutation(len(Z))[:MOST_CANDIDATES]
    count, candidates, row = min(NEIGHBOURS, len(Z) // 4), -points[pool].T, np.arange(len(Z))
    nearest = np.empty((len(Z), count), dtype=int)
    for rows in gen_batches(len(Z), 1024):
        distance = points[rows] @ candidates
        distance[unit[rows, None] == unit[pool]] = np.inf
        nearest[rows] = pool[distance.argpartition(count, axis=1)[:, :count]]
    shares = np.full(nearest.size, 1 / count, dtype="f4")
    return csr_array((shares, (row.repeat(count), nearest.ravel())), shape=(len(Z), len(Z)))
