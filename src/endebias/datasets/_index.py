"""The index files that come with benchmarks."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from endebias.core.errors import EndebiasError


def read_index(
    path: Path, columns: Mapping[str, Collection[Any] | None], **layout: Any
) -> pd.DataFrame:
    """The named columns, each complete and, where values are listed, holding no others."""
    try:
        table = pd.read_csv(path, encoding="utf-8-sig", skipinitialspace=True, **layout)
    except ValueError as error:
        raise EndebiasError(f"{path} is not in its published layout: {error}") from error
    table = table.dropna(how="all").rename(columns=lambda name: str(name).strip().lower())
    for name, allowed in columns.items():
        if name not in table:
            raise EndebiasError(
                f"{path} has no column {name!r}. It must be the published file, with its "
                f"separator and header; its first line reads as {list(table.columns)[:8]}."
            )
        bad = table[name].isna() if allowed is None else ~table[name].isin(allowed)
        if bad.any():
            wanted = "a value" if allowed is None else f"one of {list(allowed)}"
            found = table[name][bad].iloc[0]
            raise EndebiasError(f"{path}: column {name!r} needs {wanted}, but has {found!r}.")
    return table[list(columns)]
