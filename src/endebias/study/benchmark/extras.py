"""What a table holds besides a data set: other attributes, and each annotator's labels."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from endebias.core.errors import EndebiasError, unknown


def _pairs(table: pd.DataFrame) -> pd.DataFrame:
    """From cells such as `a0:pop|a4:metal`."""
    cells = table.all_labels.fillna("").str.findall(r"([^|:]+):([^|]+)")
    return pd.DataFrame(map(dict, cells))


ANNOTATIONS: dict[str, Callable[[pd.DataFrame], pd.DataFrame]] = {
    "music_genre": _pairs,
    "noisyag_news": lambda table: table.filter(regex="^label"),
}


def extras(name: str, path: Path, attributes: Iterable[str], rows: int) -> dict[str, np.ndarray]:
    """`Pool.extras`, for a data set prepared from all the `rows` of the table at `path`."""
    table, found = pd.read_csv(path), {}
    if len(table) != rows:
        raise EndebiasError(f"{path} has {len(table)} rows, but {rows} were prepared.")
    for column in attributes:
        if column not in table:
            raise unknown(f"column of {name}", column, table.columns)
        found[column] = table[column].factorize(sort=True, use_na_sentinel=False)[0]
    if name in ANNOTATIONS:
        numbers = {label: number for number, label in enumerate(sorted(set(table.true_label)))}
        found["annotations"] = ANNOTATIONS[name](table).map(numbers.get).to_numpy(float)
    return found
