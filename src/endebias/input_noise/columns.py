"""Named columns of the CSV files that come with a data set."""

from pathlib import Path

import numpy as np
import pandas as pd

from endebias.core.errors import EndebiasError


def read_columns(path: Path, names: list[str]) -> pd.DataFrame:
    """The columns as text, indexed by line number, without the empty lines."""
    try:
        # Read without a header, a row that is too long is an error, and not a shifted row.
        lines = pd.read_csv(path, header=None, dtype=str, na_filter=False, skip_blank_lines=False)
    except (OSError, ValueError) as error:
        raise EndebiasError(f"Could not read {path} as UTF-8 CSV: {error}") from error
    lines = lines.map(str.strip).set_axis(lines.index + 1)
    header, rows = lines.iloc[0].str.lower().tolist(), lines.iloc[1:]
    if wrong := [name for name in names if header.count(name.lower()) != 1]:
        raise EndebiasError(
            f"The first line of {path} must name {', '.join(wrong)} once, between commas; "
            f"it has {header}."
        )
    rows = rows[(rows != "").any(axis=1)]
    if rows.empty:
        raise EndebiasError(f"{path} has no rows.")
    return rows.iloc[:, [header.index(name.lower()) for name in names]].set_axis(names, axis=1)


def numbers(column: pd.Series, path: Path, binary: bool = False) -> np.ndarray:
    values = pd.to_numeric(column, errors="coerce").to_numpy(float)
    valid = np.isin(values, [0, 1]) if binary else np.isfinite(values)
    if not valid.all():
        line = column.index[~valid][0]
        raise EndebiasError(
            f"Line {line} of {path}: {column.name} must be {'0 or 1' if binary else 'a number'}; "
            f"got {column[line]!r}."
        )
    return values
