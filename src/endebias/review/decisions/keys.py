"""One key for each row, which its position, its label and the options play no part in.

    id:loan_id=L0001    its id, if a column of ids has no gap and no repeat
    image:cat/3.jpg#…   else its image's path, and a hash of that file
    cells:…             else a hash of its cells
    cells:…#2/3         and the second of three rows with those cells

The first word keeps a spreadsheet from reading a key as a number, a date or a formula.
"""

from urllib.parse import quote

import numpy as np
import pandas as pd

from endebias.core.files import digest
from endebias.data.cells.categories import as_text
from endebias.data.columns.roles import CAMEL_ID, ID_NAME
from endebias.data.formats.header import is_row_counter
from endebias.data.formats.pictures import image_columns, image_paths
from endebias.data.limits import LIMITS
from endebias.data.table import Table, folded
from endebias.review.decisions.hashes import row_hashes

KEY = (
    r"(?s)^(?:id:(?P<column>[^=]+)=(?P<id>.+)"
    r"|image:(?P<path>.+)#(?P<picture>[0-9a-f]{16})"
    r"|cells:(?P<cells>[0-9a-f]{16})(?:#(?P<occurrence>[1-9]\d{0,6})/(?P<twins>[1-9]\d{0,6}))?)$"
)


def row_keys(table: Table, target: str, identifier: str | None = None) -> np.ndarray:
    """`identifier` names the column of ids, where its own name does not show it."""
    table, target = table.as_written, table.match(target) or target
    for name in id_columns(table, target, identifier):
        ids = as_text(table.cells[name])
        if ids.is_unique and (ids != "").all():
            return (f"id:{quote(name, ' ')}=" + ids).to_numpy(object)
    paths = picture_column(table)
    if paths is not None and paths.is_unique:
        pairs = zip(paths, picture_hashes(table, paths), strict=True)
        return np.array([f"image:{path}#{picture}" for path, picture in pairs], object)
    hashes = pd.Series(row_hashes(table, [target]))
    twins = hashes.groupby(hashes)
    parts = zip(hashes, twins.cumcount() + 1, twins.transform("size"), strict=True)
    return np.array([f"cells:{h:016x}" + f"#{k}/{n}" * (n > 1) for h, k, n in parts], object)


def id_columns(table: Table, target: str, identifier: str | None) -> list[str]:
    """The one that the user named, then those named like an id. A row counter is none."""
    named = [str(table.column(identifier).name)] if identifier else []
    likely = [
        name
        for name in table.cells
        if (ID_NAME.search(name) or CAMEL_ID.search(name)) and not is_row_counter(name)
    ]
    likely.sort(key=lambda name: (len(name), folded(name)))
    return [name for name in [*named, *likely] if name != target]


def picture_columns(table: Table) -> list[pd.Series]:
    """Past the limit of images, a column of them can only be one to ignore."""
    return image_columns(table) if len(table) <= LIMITS["images"] else []


def picture_column(table: Table) -> pd.Series | None:
    return min(picture_columns(table), key=lambda cells: folded(str(cells.name)), default=None)


def picture_hashes(table: Table, paths: pd.Series) -> list[str]:
    return [digest([path] * path.is_file())[:16] for path in image_paths(table, paths)]
