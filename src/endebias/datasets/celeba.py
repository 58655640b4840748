"""CelebA (Liu et al. 2015): blond hair, with sex as the cue. Its terms forbid redistribution."""

from pathlib import Path

import numpy as np
import pandas as pd

from endebias.core.data import TEST, TRAIN, VALIDATION
from endebias.core.errors import EndebiasError, NotSupplied
from endebias.data.pretrained.pixels import Crop, open_image
from endebias.datasets._columns import numbers, read_columns, read_headerless
from endebias.datasets._download import require
from endebias.datasets._folds import FOLDS, dealt
from endebias.datasets._types import Dataset, Images, crossed

ROWS = 202_599
GROUPS = ["not blond, female", "not blond, male", "blond, female", "blond, male"]


def fetch(source: Path | None, downloads: Path) -> list[Path]:
    """The attributes, the official split if the copy has it, and the images that it holds."""
    if source is None:
        raise NotSupplied(
            "CelebA cannot be downloaded for you. Get img_align_celeba, list_attr_celeba and "
            "list_eval_partition from https://mmlab.ie.cuhk.edu.hk/projects/CelebA.html or Kaggle, "
            "and set sources.celeba in params.yaml to their folder."
        )
    attributes = require(source, "list_attr_celeba.txt", "list_attr_celeba.csv")
    partition = sorted(source.glob("list_eval_partition.[tc][xs][tv]"))[:1]
    images = require(source, "img_align_celeba/img_align_celeba", "img_align_celeba")
    held = {path.name for path in images.iterdir()}
    if not (names := [name for name in _attributes(attributes).index if name in held]):
        raise EndebiasError(f"{images} holds none of the images that {attributes} lists.")
    return [attributes, *partition, *(images / name for name in names)]


def _attributes(path: Path) -> pd.DataFrame:
    wanted = ["Blond_Hair", "Male"]
    if path.suffix == ".csv":
        signs = read_columns(path, ["image_id", *wanted])
    else:  # After a count comes a header that leaves out the first column.
        names = "".join(path.read_text(errors="replace").splitlines()[1:2]).split()
        signs = read_headerless(path, ["image_id", *names], r"\s+", skip=2)
    values = {name.lower(): numbers(signs, name, (-1, 1)) for name in wanted}
    return pd.DataFrame(values, signs.cells.image_id)


def _partition(path: Path, images: pd.Index) -> np.ndarray:
    pair = ["image_id", "partition"]
    table = (
        read_columns(path, pair) if path.suffix == ".csv" else read_headerless(path, pair, r"\s+")
    )
    parts = pd.Series(numbers(table, "partition", (0, 1, 2)), table.cells.image_id).reindex(images)
    if parts.isna().any():
        raise EndebiasError(f"{path} does not list {parts.isna().idxmax()}.")
    return parts.to_numpy(int)


def load(files: list[Path]) -> Dataset:
    """A part that lacks an official split, as the first faces do, is split afresh into folds.

    Each has 50% to train, 30% to validate and 20% to test, and every face is tested once.
    """
    images = [path for path in files if not path.name.startswith("list_")]
    table = _attributes(files[0]).loc[[path.name for path in images]]
    truth = crossed(table.blond_hair > 0, table.male > 0)
    split = _partition(files[1], table.index) if files[1] != images[0] else np.zeros(0, int)
    if not (own_split := len(set(split)) == 3):
        turns = dealt(truth.group) + 4 * np.arange(FOLDS)[:, None]
        split = np.repeat([TRAIN, VALIDATION, TEST], [10, 6, 4])[turns % 20]
    whole = len(table) == ROWS and own_split
    return Dataset(
        caption="CelebA" if whole else f"A subset: {len(table):,} faces of CelebA",
        inputs=Images(images, Crop(resize=None, centre=open_image(images[0]).width)),
        truth=truth,
        groups=GROUPS,
        split=split,
        published_as="celeba",
        own_split=own_split,
    )
