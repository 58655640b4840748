"""TF-IDF of words, or of the character n-grams within words."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from endebias.core.settings import Strict
from endebias.data.columns.encoder import Stored

Unit = Literal["word", "char_wb"]
NGRAMS = {"word": (1, 2), "char_wb": (2, 5)}
MOST_CHARACTERS = 2_000_000  # from which the terms are chosen


def _vectoriser(unit: Unit, **options: Any) -> TfidfVectorizer:
    pattern = r"\b\w+\b" if unit == "word" else None
    return TfidfVectorizer(
        analyzer=unit,
        ngram_range=NGRAMS[unit],
        token_pattern=pattern,
        sublinear_tf=True,
        dtype=np.float32,
        **options,
    )


class Terms(Strict):
    unit: Unit
    vocabulary: list[str]
    idf: Stored

    @classmethod
    def learn(cls, texts: Sequence[str], unit: Unit, most: int) -> Self | None:
        """The `most` commonest terms. One that only a single text has is never kept."""
        distinct = sorted(set(texts))
        step = sum(map(len, distinct)) // MOST_CHARACTERS + 1
        try:
            found = _vectoriser(unit, min_df=2, max_features=most).fit(distinct[::step])
        except ValueError:  # No term recurs.
            return None
        return cls(unit=unit, vocabulary=found.get_feature_names_out().tolist(), idf=found.idf_)

    @cached_property
    def _fitted(self) -> TfidfVectorizer:
        vectoriser = _vectoriser(self.unit, vocabulary=self.vocabulary)
        vectoriser.idf_ = self.idf
        return vectoriser

    def __call__(self, texts: Sequence[str]) -> Any:
        places: dict[str, int] = {}
        rows = [places.setdefault(text, len(places)) for text in texts]
        return self._fitted.transform(list(places))[rows]
