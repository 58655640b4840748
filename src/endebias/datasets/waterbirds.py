"""Waterbirds (Sagawa et al. 2020), from CUB-200-2011 and Places. Non-commercial research only."""

import tarfile
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from endebias.core.errors import EndebiasError
from endebias.core.files import atomic_folder
from endebias.data.pretrained.pixels import Crop
from endebias.datasets._columns import numbers, read_columns
from endebias.datasets._download import checked, download, require
from endebias.datasets._types import Dataset, Images, crossed

FOLDER = "waterbird_complete95_forest2water2"
ADDRESSES = [
    f"https://nlp.stanford.edu/data/dro/{FOLDER}.tar.gz",
    f"https://downloads.cs.stanford.edu/nlp/data/dro/{FOLDER}.tar.gz",
]
SHA256 = "56c51b77f7d17283ac97003d973e9107e8af9ceebffcb0c8be14d024f846f951"
ROWS = 11_788
GROUPS = ["landbird on land", "landbird on water", "waterbird on land", "waterbird on water"]


def fetch(source: Path | None, downloads: Path) -> list[Path]:
    """`source` may be the archive, the unpacked folder, or a folder of features."""
    if source is None or source.is_file():
        source = _unpacked(source, downloads / "waterbirds")
    if (source / "train.npz").exists():
        return [require(source, f"{part}.npz") for part in ("train", "val", "test")]
    index = require(source, *(f"{d}metadata.csv" for d in ("", f"{FOLDER}/", "waterbirds_v1.0/")))
    return [index, *(index.parent / name for name in _metadata(index).img_filename)]


def _unpacked(archive: Path | None, folder: Path) -> Path:
    if archive:
        checked(archive, SHA256)
    if not folder.exists():
        target = folder.with_name(f"{FOLDER}.tar.gz")
        archive = archive or download(ADDRESSES, SHA256, target, "waterbirds")
        with atomic_folder(folder) as draft, tarfile.open(archive) as tar:
            # The checksum vouches for the paths. Python 3.11.2 has no `filter` argument.
            tar.extraction_filter = getattr(tarfile, "data_filter", None)
            tar.extractall(draft)
    return folder


def _metadata(path: Path) -> pd.DataFrame:
    codes = {"y": (0, 1), "place": (0, 1), "split": (0, 1, 2)}
    table = read_columns(path, ["img_filename", *codes])
    return table.cells.assign(**{name: numbers(table, name, codes[name]) for name in codes})


def load(files: list[Path]) -> Dataset:
    inputs: np.ndarray | Images
    if supplied := files[0].suffix == ".npz":
        inputs, table = _supplied_features(files)
    else:
        inputs, table = Images(files[1:], Crop(resize=256, centre=224)), _metadata(files[0])
    whole = len(table) == ROWS
    return Dataset(
        caption="Waterbirds" if whole else f"A stand-in: {len(table)} rows of Waterbirds",
        inputs=inputs,
        truth=crossed(table.y, table.place),
        groups=GROUPS,
        split=table.split.to_numpy(int),
        published_as="waterbirds" if whole else None,
        supplied_features=supplied,
    )


def _supplied_features(files: list[Path]) -> tuple[np.ndarray, pd.DataFrame]:
    features, tables = [], []
    for split, path in enumerate(files):
        try:
            with np.load(path) as arrays:
                features.append(arrays["X"])
                columns = {"y": arrays["y"], "place": arrays["place"], "split": split}
                tables.append(pd.DataFrame(columns, index=range(len(features[-1]))))
        except (KeyError, ValueError, EOFError, BadZipFile) as error:
            raise EndebiasError(f"{path} needs X, y and place of equal length: {error}") from error
    return np.concatenate(features), pd.concat(tables)
