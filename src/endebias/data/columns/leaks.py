"""Columns that give the label away, and with it every wrong label."""

import numpy as np
import pandas as pd

from endebias.core.notices import notice

AGREEMENT = 0.99  # balanced over the classes
FEWEST_TO_TELL, MOST_TO_READ = 100, 20_000  # rows


def report_leaks(columns: pd.DataFrame, labels: np.ndarray) -> None:
    """A column leaks if its values name every class, or if one value marks just one class.

    That value may be a zero or a gap among amounts. A threshold does not count: classes that lie
    far apart have one.
    """
    if len(labels) > MOST_TO_READ:
        rows = np.random.default_rng(0).choice(len(labels), MOST_TO_READ, replace=False)
        columns, labels = columns.iloc[rows], labels[rows]
    labels = np.unique(labels, return_inverse=True)[1]
    sizes = np.bincount(labels)
    for name, cells in columns.items() if len(labels) >= FEWEST_TO_TELL and len(sizes) > 1 else []:
        which, values = cells.factorize(use_na_sentinel=False)
        common = np.flatnonzero(np.bincount(which) >= min(FEWEST_TO_TELL / 5, sizes.min()))
        which = pd.Index(common[: 100 * len(sizes)]).get_indexer(which) + 1  # 0 is for the rest.
        counts = np.bincount(which * len(sizes) + labels, minlength=(which.max() + 1) * len(sizes))
        counts = counts.reshape(-1, len(sizes))
        recalls, others = counts / sizes, counts.sum(axis=1, keepdims=True) - counts
        names_all = recalls.max(axis=1).sum() > AGREEMENT * len(sizes)
        marks_one = (recalls > AGREEMENT) & (others <= (1 - AGREEMENT) * counts) & (sizes >= 20)
        if (names_all and len(values) <= min(len(labels) / 10, 5 * len(sizes))) or marks_one[
            1:
        ].any():
            notice(
                f"{name!r} gives the label away. If it is known only afterwards, it hides "
                "every wrong label and the model will fail in use: name it in --ignore."
            )
