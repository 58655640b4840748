"""Images: folders with a subfolder a class, and columns of paths."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from endebias.core.errors import EndebiasError
from endebias.core.notices import counted, listed, notice
from endebias.data.limits import check_limit
from endebias.data.table import TEXT, Table

SUFFIXES = (".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".gif", ".tif", ".tiff", ".webp")
SPLITS = {"train", "training", "val", "valid", "validation", "test", "testing"}


def read_folder(folder: Path) -> Table:
    """A row for each image, in the order of their paths. Its label is its top subfolder."""
    images: list[Path] = []
    strays: Counter[str] = Counter()
    # Two patterns, because ** alone does not enter a class folder that is a link.
    for path in (path for pattern in ("*", "*/**/*") for path in folder.glob(pattern)):
        inside = path.relative_to(folder)
        if path.is_dir() or any(part.startswith((".", "__MACOSX")) for part in inside.parts):
            continue
        if path.suffix.lower() in SUFFIXES:
            images.append(inside)
            check_limit(folder, len(images), "images")
        else:
            strays[path.suffix or path.name] += 1
    if not images:
        raise EndebiasError(f"{folder} holds no images ({', '.join(SUFFIXES)}).")
    if strays:
        skipped = counted(strays.total(), "file")
        notice(f"Skipped {skipped} of other kinds than images: {listed(sorted(strays))}.")

    images.sort()
    labels = [path.parts[0] if len(path.parts) > 1 else "" for path in images]
    if len(parts := SPLITS & {label.lower() for label in labels}) > 1:
        raise EndebiasError(
            f"The subfolders {listed(sorted(parts))} of {folder} are splits, not classes. "
            "Give one of them as the data."
        )
    try:
        names = [path.as_posix() for path in images]
        cells = pd.DataFrame({"image": names, "label": labels}, dtype=TEXT)
    except UnicodeEncodeError as error:
        raise EndebiasError(f"The name {error.object!r} is not UTF-8. Rename it.") from error
    return Table(folder, cells.rename_axis("row"), target="label", literal=True)


def names_images(cells: pd.Series) -> bool:
    sample = cells.array[:: len(cells) // 20 + 1] if cells.dtype == TEXT else []
    return 2 * sum(text.lower().endswith(SUFFIXES) for text in sample) > len(sample)


def image_columns(table: Table) -> list[pd.Series]:
    """The columns that name images, of which at least one exists."""
    named = (cells for _, cells in table.cells.items() if names_images(cells))
    return [cells for cells in named if any_found(table, cells)]


def any_found(table: Table, cells: pd.Series) -> bool:
    return any(path.is_file() for path in image_paths(table, cells.iloc[:1000]))


def image_paths(table: Table, cells: pd.Series) -> list[Path]:
    """Paths start from the table's own folder, and may be written as on Windows."""
    check_limit(table.path, len(cells), "images")
    root = table.path if table.path.is_dir() else table.path.parent
    return [_image_path(root, cell) for cell in cells.astype(TEXT)]


def _image_path(root: Path, cell: str) -> Path:
    """Outside Windows, a backslash may be part of a name."""
    literal = "\\" not in cell or (root / cell).is_file()
    return root / (cell if literal else cell.replace("\\", "/"))


def existing_images(table: Table, cells: pd.Series) -> list[Path]:
    paths = image_paths(table, cells)
    if (absent := ~np.array([path.is_file() for path in paths])).any():
        problem = f"is not an image file: looked for {paths[absent.argmax()]}."
        raise table.cell_error(cells, absent, problem)
    return paths
