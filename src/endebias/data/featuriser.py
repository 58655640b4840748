"""An estimator's X as features, through the roles and guards that a file meets."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import get_tags
from sklearn.utils.validation import validate_data

from endebias.core.errors import EndebiasError
from endebias.core.layers import Layer
from endebias.core.notices import notice
from endebias.data.columns.embedded import Networks
from endebias.data.columns.encoding import Array, Input, Number, encode, source_column
from endebias.data.columns.leaks import report_leaks
from endebias.data.columns.readable import plain_columns, plain_features
from endebias.data.columns.roles import NoInputs, Roles, assign_roles
from endebias.data.columns.scaling import is_embedding
from endebias.data.formats.frames import all_numbers, array_table, as_frame, frame_table
from endebias.data.table import Table

MOST_DENSE_COLUMNS, MOST_DENSE_CELLS = 384, 2**27  # A smaller sparse matrix is made dense.


@dataclass(frozen=True)
class Encoded:
    """Features that have met the guards. Given as X, they and their labels meet none again."""

    features: Any
    inputs: list[Input]
    table: Table | None = None  # that they came from
    repeated_id: pd.Series | None = None

    def take(self, rows: np.ndarray) -> "Encoded":
        ids = None if self.repeated_id is None else self.repeated_id.iloc[rows]
        return Encoded(self.features[rows], self.inputs, self.table and self.table.take(rows), ids)

    @property
    def shape(self) -> tuple[int, int]:
        return self.features.shape

    @property
    def plain(self) -> np.ndarray:
        """For each feature, whether it comes from a table's column rather than an embedding."""
        if sparse.issparse(self.features):
            return np.zeros(self.shape[1], bool)
        return plain_features(self.features, self.inputs)


class Featuriser:
    """`owner` gets scikit-learn's record of the columns, and is named in its errors."""

    inputs: list[Input]

    def __init__(self, owner: BaseEstimator) -> None:
        self.owner = owner
        self.columns: pd.Index | None = None  # of a frame, in the user's order
        self.numeric = True  # whether X was nothing but complete numbers

    def fit(
        self, X: Any, labels: np.ndarray | None = None, rows: np.ndarray | None = None
    ) -> Encoded:
        """Class codes as `labels` are checked for leaks. Notices call the rows by `rows`."""
        if isinstance(X, Encoded):
            validate_data(self.owner, X.features, skip_check_array=True)
            self.inputs = X.inputs
            return X
        if isinstance(X := as_frame(X), pd.DataFrame):
            self.columns, self.numeric = X.columns, all_numbers(X)
        if self.columns is None or (self.numeric and is_embedding(X)):
            table = array_table(self._array(X, reset=True))
        else:
            validate_data(self.owner, X, skip_check_array=True)
            table = self._table(X)
        if rows is not None:
            table = replace(table, cells=table.cells.set_axis(pd.Index(rows, name="row")))
        try:
            roles = assign_roles(table, [], [], Networks())
        except NoInputs as error:
            if not self.numeric:
                raise
            notice(f"{error} Its numbers are used all the same.")
            table = array_table(self._array(X, reset=True))
            roles = Roles([Array(width=X.shape[1])], {})
        if roles.left_out:
            notice("; ".join(line for line in roles.describe() if line.startswith("Left")))
        self.inputs = roles.inputs
        features = self.inputs[0].encode(table) if self._is_array else encode(table, self.inputs)
        if labels is not None:
            report_leaks(plain_columns(table, self.inputs), labels)
        return Encoded(features, self.inputs, table, roles.repeated_id(table))

    def transform(self, X: Any) -> Any:
        if isinstance(X, Encoded):
            return X.features
        if self._is_array:
            return self.inputs[0].encode(array_table(self._array(X, reset=False)))
        # Double precision keeps the scores equal to those of `over_columns`.
        return encode(self._table(self.frame(X)), self.inputs, "f8" if self.numeric else "f4")

    def frame(self, X: Any) -> pd.DataFrame:
        """A later X as a frame, with the columns in their first order if it has them all."""
        X, columns = as_frame(X), pd.Index([]) if self.columns is None else self.columns
        if isinstance(X, pd.DataFrame):
            return X[columns] if columns.isin(X.columns).all() else X
        if not self.numeric:
            raise EndebiasError("This model was fitted on a data frame, and needs one.")
        return pd.DataFrame(self._array(X, reset=False), columns=columns)

    def column(self, feature: int) -> Any:
        """The column that a feature came from: a frame's label, or an array's position."""
        if self._is_array:
            return feature if self.columns is None else self.columns[feature]
        name = source_column(self.inputs, feature)
        return name if self.columns is None else self.columns[self._position(name)]

    def over_columns(self, weights: np.ndarray, biases: np.ndarray) -> Layer:
        """A linear layer over the features, restated over X's own columns if all are numbers."""
        if self.columns is None or self._is_array or not self.numeric:
            return weights, biases
        restated = np.zeros((len(weights), len(self.columns)))
        for column, weight in zip(self.inputs, weights.T, strict=True):
            assert isinstance(column, Number)
            restated[:, self._position(column.name)] = weight / column.deviation
            biases = biases - weight * column.mean / column.deviation
        return restated, biases

    @property
    def _is_array(self) -> bool:
        return isinstance(self.inputs[0], Array)

    def _position(self, name: str) -> int:
        return [str(label) for label in self.columns].index(name)  # type: ignore[union-attr]

    def _table(self, frame: pd.DataFrame) -> Table:
        flags = frame.select_dtypes([bool, "boolean"]) if self.numeric else []
        return frame_table(frame.astype(dict.fromkeys(flags, float)))

    def _array(self, X: Any, reset: bool) -> Any:
        formats = "csr" if get_tags(self.owner).input_tags.sparse else False
        floats = [np.float64, np.float32]
        array = validate_data(self.owner, X, reset=reset, dtype=floats, accept_sparse=formats)
        if not sparse.issparse(array):
            return array
        small = array.shape[1] <= MOST_DENSE_COLUMNS and np.prod(array.shape) <= MOST_DENSE_CELLS
        return array.toarray() if small else sparse.csr_matrix(array)
