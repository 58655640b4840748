"""What our estimators share: how X becomes features, in `fit` and again later."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from endebias.core.errors import EndebiasError, named_errors
from endebias.core.layers import Layer
from endebias.core.notices import notice
from endebias.crossfit.features import Features
from endebias.data import from_python
from endebias.data.cells.categories import as_text, codes
from endebias.data.columns.embedded import Networks
from endebias.data.columns.encoding import Array, Number, features_of, source_column
from endebias.data.columns.roles import NoInputs, Roles, assign_roles
from endebias.data.columns.scaling import is_wide_embedding
from endebias.data.dataset import Dataset
from endebias.data.formats.frames import all_numbers, array_table, as_frame, frame_table
from endebias.data.formats.per_row import per_row, with_index
from endebias.data.labels import labelled_rows
from endebias.data.table import Table

MOST_DENSE_COLUMNS, MOST_DENSE_CELLS = 384, 2**27  # A smaller sparse matrix is made dense.


class Estimator(BaseEstimator):
    """X is an array, a sparse matrix, a list of texts or image paths, or a data frame."""

    def _dataset(self, X: Any, y: Any, **known: Any) -> Dataset:
        """Read `fit`'s arguments, and remember how."""
        dataset = from_python.labelled(X, y, **known)
        X = as_frame(dataset.own)
        self._columns = X.columns if isinstance(X, pd.DataFrame) else None
        self._numeric = self._columns is None or all_numbers(X)  # nothing but complete numbers
        if self._columns is None or (self._numeric and is_wide_embedding(X)):
            table = array_table(self._array(X, reset=True))
        else:
            validate_data(self, X, skip_check_array=True)
            table = self._table(X)
        table = replace(table, cells=table.cells.set_axis(pd.Index(dataset.rows, name="row")))
        try:
            roles = assign_roles(table, [], [], Networks())
        except NoInputs as error:
            if not self._numeric:
                raise
            notice(f"{error} Its numbers are used all the same.")
            table, roles = (
                array_table(self._array(X, reset=True)),
                Roles([Array(width=X.shape[1])], {}),
            )
        if roles.left_out:
            notice("; ".join(line for line in roles.describe() if line.startswith("Left")))
        if table.array is not None and self._columns is not None:
            named = roles.inputs[0].model_copy(update={"columns": [*map(str, self._columns)]})
            roles = replace(roles, inputs=[named])
        self._inputs, self._target = roles.inputs, dataset.target
        return replace(dataset, table=table).encoded(roles)

    def _keep(self, trained: Any, own: Any) -> None:
        """`own` is the user's frame or texts, if their own estimator learnt from those."""
        self._fit, self._reads = trained, None if own is None else type(own)

    def _trained(self) -> Any:
        """The fit, as `saved.trained.Trained` has it."""
        return self._fit

    def _features(self, X: Any) -> Features:
        features, reads = self._encoded(X), getattr(self, "_reads", None)
        if reads is None:
            return features
        return replace(features, own=pd.Series(X) if reads is pd.Series else self._frame(X))

    def _encoded(self, X: Any) -> Features:
        if self._reads_array:
            X = self._frame(X) if self._columns is not None and isinstance(X, pd.DataFrame) else X
            return features_of(array_table(self._array(X, reset=False)), self._inputs)
        # Double precision keeps the scores equal to those of `_over_columns`.
        return features_of(
            self._table(self._frame(X)), self._inputs, "f8" if self._numeric else "f4"
        )

    def _frame(self, X: Any) -> pd.DataFrame:
        """A later X as a frame, with the columns in their first order if it has them all."""
        X, columns = as_frame(X), pd.Index([]) if self._columns is None else self._columns
        if isinstance(X, pd.DataFrame):
            return X[columns] if columns.isin(X.columns).all() else X
        if not self._numeric:
            raise EndebiasError("This model was fitted on a data frame, and needs one.")
        return pd.DataFrame(self._array(X, reset=False), columns=columns)

    def _column(self, feature: int) -> Any:
        """The column that a feature came from: a frame's label, or an array's position."""
        if self._reads_array:
            return feature if self._columns is None else self._columns[feature]
        assert self._columns is not None
        return self._columns[self._position(str(source_column(self._inputs, feature)))]

    def _over_columns(self, weights: np.ndarray, biases: np.ndarray) -> Layer:
        """A linear layer over the features, restated over X's own columns if all are numbers."""
        if self._columns is None or self._reads_array or not self._numeric:
            return weights, biases
        restated = np.zeros((len(weights), len(self._columns)))
        for column, weight in zip(self._inputs, weights.T, strict=True):
            assert isinstance(column, Number)
            restated[:, self._position(column.name)] = weight / column.deviation
            biases = biases - weight * column.mean / column.deviation
        return restated, biases

    @property
    def _reads_array(self) -> bool:
        return isinstance(self._inputs[0], Array)

    def _position(self, name: str) -> int:
        assert self._columns is not None
        return [str(label) for label in self._columns].index(name)

    def _table(self, frame: pd.DataFrame) -> Table:
        flags = frame.select_dtypes([bool, "boolean"]) if self._numeric else []
        return frame_table(frame.astype(dict.fromkeys(flags, float)))

    def _array(self, X: Any, reset: bool) -> Any:
        formats = "csr" if get_tags(self).input_tags.sparse else False
        floats = [np.float64, np.float32]
        array = validate_data(self, X, reset=reset, dtype=floats, accept_sparse=formats)
        if not sparse.issparse(array):
            return array
        small = array.shape[1] <= MOST_DENSE_COLUMNS and np.prod(array.shape) <= MOST_DENSE_CELLS
        return array.toarray() if small else sparse.csr_matrix(array)


class Classifier(ClassifierMixin, Estimator):
    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the labelled rows whose label is predicted, however it is spelt."""
        check_is_fitted(self)

        def table(labels: np.ndarray, given: Any = None) -> Table:
            rows = np.arange(len(labels))
            return from_python.argument_table("y", given, from_python.as_numbers(labels), rows)

        with named_errors():
            X, index = with_index(X, y, sample_weight)
            labels = table(column_or_1d(per_row("y", y, index, (1, 2)), warn=True), y)
            weights = from_python.read_weights(sample_weight, index)
            classes = as_text(table(self.classes_).cells.y).tolist()
            rows = labelled_rows(labels, list(labels.cells), classes)
            answers = self.classes_.searchsorted(self.predict(X))
            right = answers == codes(labels.cells.iloc[:, 0], classes)
        return float(np.average(right[rows], weights=weights[rows]))
