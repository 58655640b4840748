"""CelebA (Liu et al. 2015): blond hair, with sex as the cue. Its terms forbid redistribution."""

from pathlib import Path

import pandas as pd

from endebias.core.errors import EndebiasError
from endebias.datasets._columns import numbers, read_columns, read_headerless
from endebias.datasets._download import require
from endebias.datasets._types import Dataset, Images, crossed
from endebias.inputs.images import Crop

ROWS = 202_599
GROUPS = ["not blond, female", "not blond, male", "blond, female", "blond, male"]


def fetch(source: Path | None, downloads: Path) -> list[Path]:
    if source is None:
        raise EndebiasError(
            "CelebA cannot be downloaded for you. Get img_align_celeba, list_attr_celeba and "
            "list_eval_partition from https://mmlab.ie.cuhk.edu.hk/projects/CelebA.html or Kaggle, "
            "and set sources.celeba in params.yaml to their folder."
        )
    lists = [
        require(source, f"list_{name}.txt", f"list_{name}.csv")
        for name in ("attr_celeba", "eval_partition")
    ]
    images = require(source, "img_align_celeba/img_align_celeba", "img_align_celeba")
    return [*lists, *(images / name for name in _table(*lists).index)]


def _table(attributes: Path, partition: Path) -> pd.DataFrame:
    pair, wanted = ["image_id", "partition"], ["Blond_Hair", "Male"]
    if attributes.suffix == ".csv":
        signs = read_columns(attributes, ["image_id", *wanted])
    else:  # After a count comes a header that leaves out the first column.
        names = "".join(attributes.read_text(errors="replace").splitlines()[1:2]).split()
        signs = read_headerless(attributes, ["image_id", *names], r"\s+", skip=2)
    if partition.suffix == ".csv":
        splits = read_columns(partition, pair)
    else:
        splits = read_headerless(partition, pair, r"\s+")
    values = {name.lower(): numbers(signs, name, (-1, 1)) for name in wanted}
    parts = pd.Series(numbers(splits, "partition", (0, 1, 2)), splits.cells.image_id)
    table = pd.DataFrame(values, signs.cells.image_id).join(parts.rename("partition"))
    if table.partition.isna().any():
        raise EndebiasError(f"{partition} does not list {table.partition.isna().idxmax()}.")
    return table


def load(files: list[Path]) -> Dataset:
    table = _table(*files[:2])
    whole = len(table) == ROWS
    return Dataset(
        caption="CelebA" if whole else f"A stand-in: {len(table)} rows of CelebA",
        inputs=Images(files[2:], Crop(resize=None, centre=178)),
        truth=crossed(table.blond_hair > 0, table.male > 0),
        groups=GROUPS,
        split=table.partition.to_numpy(int),
        published_as="celeba" if whole else None,
    )
