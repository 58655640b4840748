"""Short strings that rarely repeat, such as job titles."""

from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.utils.extmath import randomized_svd

from endebias.data.cells.categories import as_text
from endebias.data.columns.encoder import Encoder, Stored
from endebias.data.columns.terms import Terms
from endebias.data.table import Table

MOST_NGRAMS, COMPONENTS = 5000, 30
MOST_ROWS = 20_000  # from which the components are estimated


class ShortText(Encoder):
    """Its character n-grams, and their leading components (Cerda and Varoquaux 2020)."""

    kind: Literal["short text"] = "short text"
    ngrams: Terms
    axes: Stored  # n-grams × components, scaled to a total variance of 1
    mean: Stored

    @classmethod
    def learn(cls, cells: pd.Series) -> Self | None:
        texts = sorted(as_text(cells))
        if not (ngrams := Terms.learn(texts, "char_wb", MOST_NGRAMS)):
            return None
        sample = ngrams(texts[:: len(texts) // MOST_ROWS + 1])
        axes = randomized_svd(sample, min(COMPONENTS, *sample.shape), random_state=0)[2].T
        axes /= np.linalg.norm((sample @ axes).std(axis=0)) or 1
        return cls(name=cells.name, ngrams=ngrams, axes=axes, mean=(sample @ axes).mean(axis=0))

    @property
    def width(self) -> int:
        return len(self.mean)

    def read(self, table: Table) -> Any:
        return self.ngrams(as_text(table.column(self.name)).tolist())

    def read_one(self, value: Any) -> Any:
        return self.ngrams([value.strip()]) if isinstance(value, str) else None

    def dense(self, values: Any) -> np.ndarray:
        return values @ self.axes - self.mean

    @property
    def terms(self) -> list[str]:
        return self.ngrams.vocabulary

    def words(self, values: Any) -> Any:
        return values
