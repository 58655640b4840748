"""Adult census income (Becker and Kohavi, UCI data set 2; CC BY 4.0), grouped by income and sex."""

from pathlib import Path

import numpy as np
import pandas as pd

from endebias.core.data import TEST, TRAIN, VALIDATION
from endebias.data.columns.scaling import Scaling
from endebias.datasets._columns import numbers, read_headerless, require_all
from endebias.datasets._download import download, require
from endebias.datasets._types import Dataset, crossed

HOSTS = ["https://archive.ics.uci.edu/ml/machine-learning-databases/adult"]
SHA256 = {
    "adult.data": "5b00264637dbfec36bdeaab5676b0b309ff9eb788d63554ca0a249491c86603d",
    "adult.test": "a2a9044bc167a35b2361efbabec64e89d69ce82d9790d2980119aac5fd7e9c05",
}
COLUMNS = [
    "age", "workclass", "fnlwgt", "education", "education_years", "marital_status", "occupation",
    "relationship", "race", "sex", "gain", "loss", "hours", "country", "income",
]  # fmt: skip
NUMBERS = ["age", "education_years", "gain", "loss", "hours"]
GROUPS = ["up to 50K, female", "up to 50K, male", "over 50K, female", "over 50K, male"]


def fetch(source: Path | None, downloads: Path) -> list[Path]:
    return [
        require(source, name)
        if source
        else download([f"{host}/{name}" for host in HOSTS], sha256, downloads / name, "adult")
        for name, sha256 in SHA256.items()
    ]


def load(files: list[Path]) -> Dataset:
    """A fifth of adult.data is the validation split. `?` is a category of its own."""
    train, test = map(_read, files)
    held_out = np.random.default_rng(0).permutation(len(train)) < len(train) // 5
    split = np.concatenate([np.where(held_out, VALIDATION, TRAIN), np.full(len(test), TEST)])

    table = pd.concat([train, test], ignore_index=True)
    scaling = Scaling.standard(table[NUMBERS].to_numpy()[split == TRAIN], ddof=1)
    amounts = (table[NUMBERS] - scaling.mean) / scaling.unit
    categories = pd.get_dummies(table.drop(columns=[*NUMBERS, "fnlwgt", "income"]))
    return Dataset(
        caption="Adult",
        inputs=amounts.join(categories).to_numpy(np.float32),
        truth=crossed(table.income.str.startswith(">"), table.sex == "Male"),
        groups=GROUPS,
        split=split,
    )


def _read(path: Path) -> pd.DataFrame:
    """adult.test starts with a comment, and ends each label with a full stop."""
    table = read_headerless(path, COLUMNS, ",", skip=int(b"|" in path.read_bytes()[:5]))
    cells = table.cells.assign(income=table.cells.income.str.removesuffix("."))
    for name, allowed in (("sex", ["Female", "Male"]), ("income", ["<=50K", ">50K"])):
        require_all(table, name, cells[name].isin(allowed), " or ".join(allowed))
    return cells.assign(**{name: numbers(table, name) for name in NUMBERS})
