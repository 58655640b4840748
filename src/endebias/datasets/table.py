"""Users' own data: a table, an .npz file or a folder of images, read as the command line does."""

from os.path import commonpath
from pathlib import Path
from typing import Literal

import numpy as np

from endebias.core.data import TRAIN, Truth
from endebias.core.errors import EndebiasError
from endebias.datasets._folds import FOLDS, fold_splits
from endebias.datasets._types import Dataset, Images, crossed
from endebias.images.reading import Crop
from endebias.userdata import pictures
from endebias.userdata.encoding import encode
from endebias.userdata.examples import Coded, Examples, read_examples
from endebias.userdata.notices import notice
from endebias.userdata.reading import read_table


def fetch(source: Path | None, downloads: Path) -> list[Path]:
    """The table, if there is one, and then the images that it names."""
    if source is None:
        raise EndebiasError("A data set whose loader is table needs a file, under data/own.")
    table = read_table(source)
    images = [
        path
        for cells in pictures.image_columns(table)
        for path in pictures.image_paths(table, cells)
    ]
    return [path for path in (source, *images) if path.is_file()]


def load(
    files: list[Path],
    target: str | None = None,
    group: str | None = None,
    task: Literal["classification", "regression"] | None = None,
    ignore: tuple[str, ...] = (),
    categorical: tuple[str, ...] = (),
    decimal: Literal["point", "comma"] | None = None,
) -> Dataset:
    """A sixth of each group is for testing, and a sixth for validation."""
    path = Path(commonpath(files)) if files[0].suffix.lower() in pictures.SUFFIXES else files[0]
    examples = read_examples(path, target, group, task, decimal)
    truth, names = _truth(examples)

    shuffled = np.random.default_rng(0).permutation(len(truth.group))
    folds = fold_splits(np.lexsort((shuffled, truth.group)).argsort() % (FOLDS + 1))
    split = folds[0] if examples.classes else folds

    table = examples.table
    ignored = [table.column(name).name for name in ignore]
    images = [cells for cells in pictures.image_columns(table) if cells.name not in ignored]
    inputs: np.ndarray | Images
    if images:  # The profile's backbone reads them, and takes nothing else.
        inputs = Images(pictures.existing_images(table, images[0]), Crop())
        lines = [f"The only input is the image in {images[0].name!r}"]
    else:
        training = np.flatnonzero(folds[0] == TRAIN)
        roles = examples.roles(ignore, categorical, rows=training)
        inputs, lines = encode(table, roles.inputs), roles.describe()
    notice("\n".join(examples.describe() + lines))
    return Dataset(caption=path.name, inputs=inputs, truth=truth, groups=names, split=split)


def _truth(examples: Examples) -> tuple[Truth, list[str]]:
    group = examples.group or Coded("", ["all"], np.zeros(len(examples.y), int))
    if examples.classes is None:
        return Truth(examples.y, group.codes, group.codes), group.names
    names = [f"{label}, {name}" for label in examples.classes for name in group.names]
    return crossed(examples.y, group.codes, len(group.names)), names
