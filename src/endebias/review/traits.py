"""Traits: yes-or-no questions about a row, in the user's own terms, from which groups are named."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from sklearn.cluster import MiniBatchKMeans
from sklearn.feature_extraction.text import CountVectorizer

MOST_VALUES, MOST_WORDS, CLUSTERS = 20, 300, 20
QUANTILES = (0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95)


@dataclass(frozen=True)
class Columns:
    """The inputs as a person would read them."""

    plain: pd.DataFrame  # numbers and categories
    prose: pd.DataFrame = field(default_factory=pd.DataFrame)
    opaque: np.ndarray | None = None  # features of images, or of an unnamed embedding


@dataclass(frozen=True)
class Trait:
    column: str
    text: str
    rows: np.ndarray
    word: str | None = None


def traits(columns: Columns, sample: np.ndarray) -> list[Trait]:
    """Of all rows. Clusters are placed on the `sample` alone."""
    found = [
        trait for name, cells in columns.plain.items() for trait in _conditions(str(name), cells)
    ]
    found += [trait for name, cells in columns.prose.items() for trait in _words(str(name), cells)]
    if columns.opaque is not None and columns.opaque.shape[0] >= 10 * CLUSTERS:
        clusters = (
            MiniBatchKMeans(CLUSTERS, random_state=0)
            .fit(columns.opaque[sample])
            .predict(columns.opaque)
        )
        found += [Trait("", "rows that look alike", clusters == c) for c in range(CLUSTERS)]
    return found


def _conditions(name: str, cells: pd.Series) -> list[Trait]:
    if cells.dtype.kind not in "iuf" or cells.nunique() <= 2:
        found = []
        for value in cells.value_counts().index[:MOST_VALUES]:
            shown = f"{value:g}" if isinstance(value, float) else value or "(missing)"
            rows = (cells == value).to_numpy(bool)
            found.append(Trait(name, f"{name} = {shown}", rows))
            found += [Trait(name, f"{name} ≠ {shown}", ~rows)] * (cells.nunique() > 2)
        return found
    values = cells.to_numpy(float)
    cuts = sorted({float(f"{cut:.3g}") for cut in np.nanquantile(values, QUANTILES)})
    return [
        Trait(name, f"{name} {sign} {cut:.10g}", rows)
        for cut in cuts
        for sign, rows in (("≤", values <= cut), (">", values > cut))
    ]


def _words(name: str, cells: pd.Series) -> list[Trait]:
    counter = CountVectorizer(binary=True, stop_words="english", max_features=MOST_WORDS)
    try:
        counts = counter.fit_transform(cells).astype(bool).toarray()
    except ValueError:  # No word is left.
        return []
    words = counter.get_feature_names_out()
    return [
        Trait(name, f"{name} has “{w}”", rows, w) for w, rows in zip(words, counts.T, strict=True)
    ]
