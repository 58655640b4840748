"""The one reader of users' data."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd

from endebias.core.errors import EndebiasError
from endebias.core.notices import listed, notice
from endebias.data.cells.categories import as_text, identity
from endebias.data.cells.numbers import MARKS, evident_decimal
from endebias.data.cells.vectors import vector_columns
from endebias.data.formats.dialect import USUAL, Dialect
from endebias.data.formats.grids import encodable, json_lines, sheet_grid, text_grid
from endebias.data.formats.header import under_header
from endebias.data.formats.pictures import read_folder
from endebias.data.formats.text import WINDOWS, Text, last_line, read_text
from endebias.data.limits import check_limit, check_shape
from endebias.data.table import TEXT, Table

DELIMITED, JSON_LINES = (".csv", ".tsv", ".txt"), (".jsonl", ".ndjson")
SUFFIXES = (*DELIMITED, *JSON_LINES, ".gz", ".xlsx", ".parquet", ".npz")
EXACT = 2**53  # A double holds every whole number below it.


def read_table(path: Path, wanted: Sequence[str] = (), dialect: Dialect = USUAL) -> Table:
    """Read a file or a folder of images. The `wanted` columns help to find the header."""
    suffix = path.suffix.lower()
    if not path.exists():
        raise EndebiasError(f"{path} does not exist.")
    if not path.is_dir() and suffix not in SUFFIXES:
        raise EndebiasError(f"{path} must be a folder of images or end in {', '.join(SUFFIXES)}.")
    try:
        if path.is_dir():
            table = read_folder(path)
        else:
            table = _arrays(path) if suffix == ".npz" else _columns(path, wanted, dialect)
    except (EndebiasError, MemoryError):
        raise
    except Exception as error:  # The readers of these formats share no error class.
        raise EndebiasError(f"Could not read {path} as a {suffix} file: {error}") from error
    if not len(table):
        raise EndebiasError(f"{path} has no rows of data.")
    if dialect.decimal:
        table = replace(table, decimal=MARKS[dialect.decimal], unadjusted=table)
    return with_missing(table, dialect.missing)


def format_of(path: Path) -> str:
    """The suffix, also inside a gzipped file. A folder has none."""
    kind = Path(path.name.lower().removesuffix(".gz")).suffix
    unknown = path.suffix.lower() == ".gz" and kind not in SUFFIXES
    return "" if path.is_dir() else ".csv" if unknown else kind


def _text(path: Path, encoding: str | None) -> Text:
    text = read_text(path, encoding)
    if text.encoding == WINDOWS and not encoding:
        line = last_line(re.split("[^\0-\x7f]", text.content, maxsplit=1)[0])
        notice(f"Read {path} as windows-1252. If it is not, give --encoding. Look at line {line}.")
    return text


def _columns(path: Path, wanted: Sequence[str], dialect: Dialect) -> Table:
    kind, usual_mark, stored = format_of(path), None, None
    if kind == ".parquet":
        stored = _parquet(path)
        _refuse_namesakes(path, stored)
        cells = numbers_or_text(dict(stored.items()), len(stored))
    elif kind == ".xlsx":
        cells = under_header(sheet_grid(path, wanted), wanted, path)
    elif kind in JSON_LINES:
        cells = json_lines(_text(path, dialect.encoding), path)
    else:
        grid, separator = text_grid(_text(path, dialect.encoding), path)
        cells, usual_mark = under_header(grid, wanted, path), "." if separator == "," else None
    _refuse_namesakes(path, cells)
    vectors = vector_columns((cells if stored is None else stored).items())
    return Table(path, cells, evident_decimal(cells) or usual_mark, vectors=vectors)


def _refuse_namesakes(path: Path, cells: pd.DataFrame) -> None:
    if len(twice := cells.columns[cells.columns.duplicated()]):
        raise EndebiasError(
            f"{path} has two columns named {twice[0]!r}. It needs a header with distinct names."
        )


def with_missing(table: Table, missing: Sequence[str]) -> Table:
    """With the user's own spellings of a missing value emptied, and no others counted as such."""
    if not (keys := set(map(identity, missing))):
        return table

    def blank(cells: pd.Series) -> pd.Series:
        text = as_text(cells)
        hit = text.isin([value for value in text.unique() if identity(value) in keys])
        if not hit.any():
            return cells
        return text.mask(hit, "") if _needs_text(cells) else cells.mask(hit)

    return replace(table, cells=table.cells.apply(blank), literal=True, unadjusted=table.as_written)


def _parquet(path: Path) -> pd.DataFrame:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(path) as file:
        check_shape(path, file.metadata.num_rows, file.metadata.num_columns)
        frame = file.read().to_pandas(ignore_metadata=True, integer_object_nulls=True)
    return frame.rename(columns=str.strip)


def _arrays(path: Path) -> Table:
    """`X` is the input. Any other array with a value a row, such as `y`, is a column."""
    with ZipFile(path) as archive:
        check_limit(path, sum(entry.file_size for entry in archive.infolist()), "bytes of arrays")
    with np.load(path, allow_pickle=False) as file:
        try:
            arrays = dict(file)
        except ValueError as error:
            raise EndebiasError(
                f"{path} is damaged, or holds pickled objects, which are never loaded. "
                "Save text as y.astype(str)."
            ) from error
    X = arrays.pop("X", None)
    if X is None or X.ndim < 2 or X.dtype.kind not in "biuf" or not X.size:
        found = f"it has {listed(arrays)}" if X is None else f"not {X.dtype} of shape {X.shape}"
        raise EndebiasError(f"{path} needs an array X of numbers (rows, features); {found}.")
    check_limit(path, len(X), "rows")
    check_limit(path, X.size, "input values (rows × encoded columns)")
    X = X.reshape(len(X), -1).astype(np.float32, copy=False)
    if not (finite := np.isfinite(X).all(axis=1)).all():
        raise EndebiasError(f"{path}: row {finite.argmin()} of X holds NaN or infinity.")

    columns = {k: pd.Series(v.ravel()) for k, v in arrays.items() if v.size == len(X)}
    if "y" in arrays and "y" not in columns:
        raise EndebiasError(f"{path}: X has {len(X)} rows, but y has shape {arrays['y'].shape}.")
    return Table(path, numbers_or_text(columns, len(X)), array=X, target="y")


def numbers_or_text(columns: dict[str, pd.Series], rows: int) -> pd.DataFrame:
    def tidy(cells: pd.Series) -> pd.Series:
        kind = pd.api.types.infer_dtype(cells)
        if cells.dtype.kind == "f" or kind in ("integer", "decimal"):
            if not _needs_text(cells):
                return cells.astype(np.int64 if kind == "integer" and not cells.hasnans else float)
            cells = cells.astype(object).map(str, na_action="ignore")
        try:
            text = cells.astype(TEXT)
        except UnicodeEncodeError:
            text = cells.map(lambda cell: encodable(str(cell)), na_action="ignore").astype(TEXT)
        return text.fillna("").str.strip()

    tidied = {name: tidy(cells) for name, cells in columns.items()}
    return pd.DataFrame(tidied, index=pd.RangeIndex(rows)).rename_axis("row")


def _needs_text(cells: pd.Series) -> bool:
    """Whether it holds more than a double can, such as a long id."""
    if cells.dtype == TEXT or cells.dtype.kind == "f":
        return cells.dtype == TEXT
    return bool((cells.dropna().astype(float).abs() >= EXACT).any())
