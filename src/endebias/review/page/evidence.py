"""The cells and pictures that a reviewer judges by, within what a browser can hold."""

import hashlib
from base64 import b64encode
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd

from endebias.core.files import digest
from endebias.data.cells.categories import as_text
from endebias.data.pretrained.pixels import open_image
from endebias.review.page.rows import Pictures, Rows

MOST_COLUMNS, MOST_CELLS, MOST_CHARACTERS = 200, 4_000_000, 100_000_000
PROSE = 40  # characters in a cell, on average
MOST_PICTURES, BYTES_OF_LARGE_PICTURES = 5000, 40_000_000
LARGE, SMALL, LONGEST_SIDE = 800 * 600, 200 * 150, 4000  # in pixels


def evidence(rows: Rows, priority: np.ndarray) -> dict[str, Any]:
    """`priority` orders all rows. Where not everything fits, its first rows get the room."""
    picture = rows.pictures.column if rows.pictures else None
    kinds = {column.name: column.kind for column in rows.inputs}
    apart = {*rows.hide, rows.target, rows.identifier}
    if rows.labels is None and _paths_tell(rows):
        apart.add(picture)
    names = [name for name in rows.table.cells if name not in apart]
    names.sort(key=lambda name: (name != picture, kinds.get(name) != "text", name not in kinds))
    room = min(MOST_COLUMNS, MOST_CELLS // len(rows.table))
    cells = {name: as_text(rows.table.cells[name]).fillna("") for name in names[:room]}
    prose = [
        name
        for name, texts in cells.items()
        if name != picture and (kinds.get(name) == "text" or texts.str.len().mean() > PROSE)
    ]
    cut = _cut(cells, priority)
    return {
        "storage": f"endebias-{_fingerprint(rows)}",
        "columns": [
            {
                "name": name,
                "cells": texts.tolist(),
                "prose": name in prose,
                "path": name == picture,
                "telling": name == picture and _paths_tell(rows),
            }
            for name, texts in cells.items()
        ],
        "hiddenColumns": len(names) - len(cells),
        "cut": cut,
    }


def _paths_tell(rows: Rows) -> bool:
    """Whether a picture's path may give its label away, as a folder for each class does."""
    paths = as_text(rows.table.cells[rows.pictures.column]) if rows.pictures else []
    classes = [name.lower() for name in rows.classes or []]
    return rows.table.path.is_dir() or any(
        name in path.lower() for path in paths[:100] for name in classes
    )


def _cut(cells: dict[str, pd.Series], priority: np.ndarray) -> list[int]:
    """If the text does not fit, shorten the later rows' in place, and say which rows those are."""
    lengths = np.array([texts.str.len() for texts in cells.values()], int)
    if lengths.sum() <= MOST_CHARACTERS:
        return []
    later = np.empty(len(priority), bool)
    later[priority] = lengths.sum(axis=0)[priority].cumsum() > MOST_CHARACTERS / 2
    keep = MOST_CHARACTERS // 2 // max((lengths[:, later] > PROSE).sum(), 1) + PROSE
    too_long = later & (lengths > keep)
    for name, long in zip(cells, too_long, strict=True):
        cells[name] = cells[name].mask(long, cells[name].str.slice(0, keep) + "…")
    return np.flatnonzero(too_long.any(axis=0)).tolist()


def jpeg(pictures: Pictures, row: int, area: int = LARGE) -> bytes:
    """Scaled by area, so that a panorama stays legible."""
    image = open_image(pictures.paths[row], pictures.white)
    scale = (area / (image.width * image.height)) ** 0.5
    width, height = (min(int(side * scale) + 1, LONGEST_SIDE) for side in image.size)
    image.thumbnail((width, height))
    image.save(buffer := BytesIO(), "jpeg", quality=82)
    return buffer.getvalue()


def embedded_pictures(pictures: Pictures, priority: np.ndarray) -> dict[int, str]:
    found, size = {}, 0
    for row in priority[:MOST_PICTURES].tolist():
        content = jpeg(pictures, row, LARGE if size < BYTES_OF_LARGE_PICTURES else SMALL)
        found[row] = f"data:image/jpeg;base64,{b64encode(content).decode()}"
        size += len(found[row])
    return found


def _fingerprint(rows: Rows) -> str:
    """The same for the same rows in any order, whatever a model says of them.

    Keys alone would not do: two data sets may number their rows, or name their files, alike.
    """
    table = rows.table
    parts = [np.asarray(rows.keys), *(cells for _, cells in table.cells.items())]
    parts += [[digest([path]) for path in rows.pictures.paths]] if rows.pictures else []
    frame = pd.DataFrame({place: pd.Series(part).array for place, part in enumerate(parts)})
    total = hashlib.sha256(np.sort(pd.util.hash_pandas_object(frame, index=False)).tobytes())
    total.update(repr((rows.target, rows.classes and sorted(map(str, rows.classes)))).encode())
    if table.array is not None:
        total.update(np.ascontiguousarray(table.array).data)
    return total.hexdigest()[:16]
