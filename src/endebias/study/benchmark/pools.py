"""A pool is a real data set, from which cases draw their rows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from endebias.core.data import TEST, TRAIN, VALIDATION
from endebias.core.errors import unknown
from endebias.data import ENCODER
from endebias.datasets._types import Dataset

WIDEST = 384  # More columns than this are an embedding's.
PARTS = {"train": TRAIN, "val": VALIDATION, "test": TEST}
TEXTS = {"train": 4000, "test": 2000}  # at most, as encoding them takes longer than all else


@dataclass(frozen=True)
class Pool:
    features: np.ndarray
    table: bool  # or else an embedding
    truth: np.ndarray
    attribute: np.ndarray
    names: np.ndarray  # of the classes; none for a quantity
    observed: np.ndarray | None = None  # labels from real annotators
    split: np.ndarray | None = None  # its own, if it has one
    columns: pd.DataFrame | None = None  # the inputs as the file has them
    annotations: pd.DataFrame | None = None
    note: str = ""  # for captions: what stands in for the data, or encodes it

    @classmethod
    def of_dataset(cls, dataset: Dataset, features: np.ndarray, embedded: bool) -> Self:
        """A data set of the papers' experiments. A wide embedding keeps its leading components."""
        features, split = np.asarray(features, np.float32), np.atleast_2d(dataset.split)[0]
        if embedded and features.shape[1] > WIDEST:
            training = features[split == TRAIN]
            components = PCA(min(WIDEST, len(training)), random_state=0).fit(training)
            features = components.transform(features)
        truth = dataset.truth.target
        return cls(
            features,
            not embedded and dataset.image_shape is None,
            truth,
            dataset.truth.attribute,
            np.arange(0 if truth.dtype.kind == "f" else truth.max() + 1),
            dataset.observed,
            split if dataset.own_split else None,
        )

    @classmethod
    def of_file(
        cls,
        rows: pd.DataFrame,
        options: Mapping[str, Any],
        embed: Callable[[list[str]], np.ndarray],
    ) -> Self:
        """`options` name the columns, as in the table's entry of params.yaml."""
        target, truth, group, split = map(options.get, ("target", "truth", "group", "split"))
        for column in filter(None, (target, truth, group, split)):
            if column not in rows:
                raise unknown("column", column, rows.columns)
        apart = [target, truth, split, None if options.get("group_is_input") else group]
        inputs = rows.columns.difference([*apart, *options.get("ignore", ())], sort=False)
        if (prose := inputs.tolist() == ["text"]) and split:
            shuffled = rows.sample(frac=1, random_state=0)
            rows = pd.concat(shuffled[shuffled[split] == p].head(n) for p, n in TEXTS.items())

        values, names = rows[truth or target].to_numpy(), np.empty(0)
        if options.get("task") == "regression":
            values = values.astype(float)
        else:
            names, values = np.unique(values, return_inverse=True)
        embedded = len(inputs) > WIDEST
        columns = rows[inputs].reset_index(drop=True)
        features = embed(rows.text.tolist()) if prose else columns if embedded else _coded(columns)
        return cls(
            np.asarray(features, np.float32),
            not (prose or embedded),
            values,
            _codes(rows[group]) if group else np.zeros(len(rows), int),
            names,
            pd.Index(names).get_indexer(rows[target]) if truth else None,
            rows[split].map(PARTS).to_numpy() if split else None,
            None if embedded else columns,
            _annotations(rows, names),
            f"texts, through a frozen {ENCODER}" * prose
            + "features of a frozen network" * embedded,
        )


def _codes(cells: pd.Series) -> np.ndarray:
    return cells.factorize(sort=True, use_na_sentinel=False)[0]


def _coded(columns: pd.DataFrame) -> np.ndarray:
    """Standard scores and one-hot categories, made by scikit-learn and not by our own encoders."""
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    categories = OneHotEncoder(min_frequency=10, max_categories=30, sparse_output=False)
    return make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")), remainder=categories
    ).fit_transform(columns)


def _annotations(rows: pd.DataFrame, names: np.ndarray) -> pd.DataFrame | None:
    """From the columns `label_2` and so on, or from cells such as `a0:pop|a4:metal`."""
    votes = rows.filter(regex=r"^label(_\d+)?$")
    if "all_labels" in rows:
        pairs = rows.all_labels.fillna("").str.findall(r"([^|:]+):([^|]+)")
        votes = pd.DataFrame(map(dict, pairs))
    numbers = {str(name): number for number, name in enumerate(names)}
    return votes.map(lambda cell: numbers.get(str(cell), np.nan)) if votes.shape[1] > 1 else None
