"""The RAND Health Insurance Experiment, as shipped in statsmodels (public domain).

The target is log(1 + visits to a doctor), and the groups are self-rated health.
"""

from importlib.resources import files as package_files
from pathlib import Path

import numpy as np
import pandas as pd

from endebias.core.data import Truth
from endebias.data.columns.scaling import Scaling
from endebias.datasets._folds import fold_splits
from endebias.datasets._types import Dataset


def fetch(source: Path | None, downloads: Path) -> list[Path]:
    return [Path(str(package_files("statsmodels") / "datasets/randhie/randhie.csv"))]


def load(files: list[Path]) -> Dataset:
    table = pd.read_csv(files[0])
    inputs = table.drop(columns="mdvis")
    health = (table.hlthg + 2 * table.hlthf + 3 * table.hlthp).to_numpy()
    # A person's years have the same inputs, so equal rows stay in one part.
    person = inputs.groupby(list(inputs)).ngroup().to_numpy()
    part = np.random.default_rng(0).permutation(person.max() + 1)[person] % 6
    scaling = Scaling.standard(inputs.to_numpy(float), ddof=1)
    return Dataset(
        caption="RAND health insurance, a stand-in for the paper's data",
        inputs=((inputs - scaling.mean) / scaling.unit).to_numpy(np.float32),
        truth=Truth(np.log1p(table.mdvis.to_numpy(float)), health, health),
        groups=[f"{rating} health" for rating in ("excellent", "good", "fair", "poor")],
        split=fold_splits(part),
    )
