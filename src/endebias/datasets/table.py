"""Users' own data: a table, an .npz file or a folder of images, read as the command line does."""

from dataclasses import replace
from os.path import commonpath
from pathlib import Path
from typing import Literal

import numpy as np

from endebias.core.data import TEST, TRAIN, VALIDATION, Truth
from endebias.core.errors import EndebiasError
from endebias.core.notices import listed, notice
from endebias.data import ENCODER, dataset
from endebias.data.attributes import Coded
from endebias.data.cells.categories import codes
from endebias.data.columns.embedded import Networks
from endebias.data.columns.encoding import encode
from endebias.data.formats import pictures
from endebias.data.formats.dialect import Dialect
from endebias.data.formats.reading import read_table
from endebias.data.from_file import Source
from endebias.data.labels import quantities
from endebias.data.pretrained.pixels import Crop
from endebias.data.table import Table
from endebias.datasets._columns import require_all
from endebias.datasets._folds import FOLDS, dealt, fold_splits
from endebias.datasets._types import Dataset, Images, crossed

PARTS = {
    **dict.fromkeys(["train", "training"], TRAIN),
    **dict.fromkeys(["val", "valid", "validation", "dev"], VALIDATION),
    **dict.fromkeys(["test", "testing"], TEST),
}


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
    group: str | tuple[str, ...] = (),
    task: Literal["classification", "regression"] | None = None,
    ignore: tuple[str, ...] = (),
    categorical: tuple[str, ...] = (),
    decimal: Literal["point", "comma"] | None = None,
    truth: str | None = None,
    split: str | None = None,
    group_is_input: bool = False,
    encoder: str = ENCODER,
    encoding: str | None = None,
    missing: tuple[str, ...] = (),
) -> Dataset:
    """`target` holds the labels to train on, and `truth` the right ones, if they differ."""
    path = Path(commonpath(files)) if files[0].suffix.lower() in pictures.SUFFIXES else files[0]
    attributes = [group] if isinstance(group, str) else list(group or ())
    source = Source(
        path,
        Dialect(decimal, encoding, missing),
        Networks(encoder=encoder),
        task,
        target=target,
        groups=attributes,
        ignore=(*ignore, *filter(None, (truth, split))),
        categorical=categorical,
    )
    examples = source.labelled(source.lines())
    table, (true, names) = examples.table, _truth(examples, truth)
    folds = _folds(table, true.group, split)

    ignored = [table.column(name).name for name in source.ignore]
    images = [cells for cells in pictures.image_columns(table) if cells.name not in ignored]
    inputs: np.ndarray | Images
    has_text, columns = False, None
    if images:  # The profile's backbone reads them, and takes nothing else.
        inputs = Images(pictures.existing_images(table, images[0]), Crop(by_backbone=True))
        lines = [f"The only input is the image in {images[0].name!r}"]
    else:
        training = replace(examples, table=table.take(np.flatnonzero(folds[0] == TRAIN)))
        roles = (replace(source, groups=()) if group_is_input else source).roles(training)
        inputs, lines = encode(table, roles.inputs), roles.describe()
        has_text = any(column.kind == "text" for column in roles.inputs)
        groups = [part.column for part in examples.attributes]
        columns = {
            "target": examples.target,
            "classes": examples.class_names,
            "group": groups[0] if groups else None,
            "further_groups": groups[1:],
            "inputs": [column.model_dump(mode="json") for column in roles.inputs],
            "missing": list(missing),
        }
    notice("\n".join(examples.describe() + lines))
    return Dataset(
        caption=(path.parent.name if path.name == "data.csv.gz" else path.name)
        + has_text * f", its text through a frozen {encoder}",
        inputs=inputs,
        truth=true,
        groups=names,
        split=folds[0] if examples.class_names else folds,
        has_text=has_text,
        own_split=bool(split),
        observed=examples.y if truth else None,
        attributes={part.column: part.codes for part in examples.attributes},
        columns=columns,
    )


def _truth(examples: dataset.Dataset, column: str | None) -> tuple[Truth, list[str]]:
    group = examples.attribute or Coded("", ["all"], np.zeros(len(examples.y), int))
    target, table = examples.y, examples.table
    if not (classes := examples.class_names):
        target = quantities(table, table.column(column)) if column else target
        return Truth(target, group.codes, group.codes), group.names
    if column:
        target = codes(table.column(column), classes)
        require_all(table, column, target >= 0, f"one of the classes {listed(classes)}")
    names = [f"{label}, {name}" for label in classes for name in group.names]
    return crossed(target.astype(int), group.codes, len(group.names)), names


def _folds(table: Table, groups: np.ndarray, column: str | None) -> np.ndarray:
    """A sixth of each group tests and a sixth validates, unless the file's own split says which."""
    if column is None:
        return fold_splits(dealt(groups) % (FOLDS + 1))
    spelling = codes(table.column(column), list(PARTS))
    require_all(table, column, spelling >= 0, f"one of {listed(PARTS, len(PARTS))}")
    own = np.array(list(PARTS.values()))[spelling]
    if VALIDATION in own:
        return np.tile(own, (FOLDS, 1))
    return fold_splits(np.where(own == TEST, FOLDS, dealt(groups) % FOLDS))
