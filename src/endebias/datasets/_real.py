"""The tables of the real-world benchmark: a user's copy, or one made from its upstream file.

docs/data.md gives their layout, origins and terms.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from endebias.core.errors import NotSupplied
from endebias.core.files import atomic
from endebias.datasets._download import download

GITHUB = "https://raw.githubusercontent.com"
FAIRNESS = (
    f"{GITHUB}/tailequy/fairness_dataset/abb5a18b822ba56a221c5311082e192e85000b95/experiments/data"
)
PROPUBLICA = f"{GITHUB}/propublica/compas-analysis/bafff5da3f2e45eca6c2d5055faad269defd135a"


@dataclass(frozen=True)
class Upstream:
    address: str
    sha256: str
    label: str
    tidy: Callable[[pd.DataFrame], pd.DataFrame]


def _bank(rows: pd.DataFrame) -> pd.DataFrame:
    """A call's duration is known only after it, and gives the outcome away."""
    ages = np.where(rows.age.between(25, 60), "25-60", "under25_or_over60")
    return rows.drop(columns="duration").assign(age_group=ages)


def _compas(rows: pd.DataFrame) -> pd.DataFrame:
    """ProPublica's own filter, and only what was known at the time."""
    kept = rows.days_b_screening_arrest.between(-30, 30) & (rows.is_recid != -1)
    kept &= (rows.c_charge_degree != "O") & rows.score_text.notna()
    return rows[kept].filter(regex="^(label|race|sex|age.*|juv_.*|priors_count|c_charge_de.*)$")


def _german(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(age_group=np.where(rows.age > 25, "over_25", "25_or_under"))


def _taiwan(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.drop(columns="SEX").assign(sex=rows.SEX.map({1: "male", 2: "female"}))


UPSTREAM = {
    "bank_marketing": Upstream(
        f"{FAIRNESS}/bank-full.csv",
        "03e78e93396e664a079dff3e1df1b40b6359b1f9945adfb9a09ceabd0fb79193",
        "y",
        _bank,
    ),
    "compas": Upstream(
        f"{PROPUBLICA}/compas-scores-two-years.csv",
        "c451db85908b2f7fef1d83203bedf6b71ecda0d5af468d82ae62178f91d0cc7d",
        "two_year_recid",
        _compas,
    ),
    "german_credit": Upstream(
        f"{FAIRNESS}/german_data_credit.csv",
        "61effc34f9ef78ffeeb350141608c2e8ec9bf8978b64c29dbd16bb7a19bf763f",
        "class-label",
        _german,
    ),
    "law_school": Upstream(
        f"{FAIRNESS}/law_school_clean.csv",
        "23c1b173f3480beb7afc4957b107a9917dfc4a8dc9d87ea6034ec35222152452",
        "pass_bar",
        lambda rows: rows.astype({"label": int}),
    ),
    "taiwan_credit": Upstream(
        f"{FAIRNESS}/credit-card-clients.csv",
        "7cfc3bb35b6986be40cccb5d490806f082b46f93afafdce27fd7f409eb5abb02",
        "default payment",
        _taiwan,
    ),
}


def locate(name: str, copies: Path | None, downloads: Path) -> Path:
    if copies and (own := copies / name / "data.csv.gz").exists():
        return own
    if name not in UPSTREAM:
        raise NotSupplied(f"Set sources.real to a folder that holds {name}/data.csv.gz.")
    upstream, table = UPSTREAM[name], downloads / name / "data.csv.gz"
    original = download(
        [upstream.address], upstream.sha256, table.with_name("upstream.csv"), "real"
    )
    rows = upstream.tidy(pd.read_csv(original).rename(columns={upstream.label: "label"}))
    with atomic(table) as draft:
        rows.to_csv(draft, index=False, compression={"method": "gzip", "mtime": 0})
    return table
