"""Columns that give the label away, and with it every wrong label."""

import numpy as np
import pandas as pd

from endebias.inputs.notices import notice

AGREEMENT = 0.99  # balanced over the classes
FEWEST_ROWS = 100


def report_leaks(columns: pd.DataFrame, labels: np.ndarray) -> None:
    sizes = np.bincount(labels)
    for name, cells in columns.items() if len(labels) >= FEWEST_ROWS else []:
        which, values = cells.factorize(use_na_sentinel=False)
        if len(values) <= min(len(labels) / 10, 5 * len(sizes)):
            counts = np.bincount(which * len(sizes) + labels, minlength=len(values) * len(sizes))
            recalls = counts.reshape(len(values), -1) / sizes.clip(1)
            if recalls.max(axis=1).sum() > AGREEMENT * (sizes > 0).sum():
                notice(
                    f"{name!r} gives the label away. If it is known only afterwards, it hides "
                    "every wrong label and the model will fail in use: name it in --ignore."
                )
