"""A classifier's `score`, on labels that are read as `fit` reads them."""

from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted, column_or_1d

from endebias.data.entry import as_labels, enter


class CleanAccuracyMixin(ClassifierMixin):
    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the labelled rows whose label is predicted, however it is spelt."""
        check_is_fitted(self)
        entry = enter(X, y, sample_weight=sample_weight)
        labels = as_labels(column_or_1d(entry.y), self.classes_.tolist())
        right = self.predict(entry.X).astype(object) == labels.astype(object)
        return float(np.average(right, weights=entry.weights))
