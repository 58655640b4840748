"""The calibration as a scikit-learn transformer."""

from collections.abc import Mapping
from typing import Any, Self, get_args

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from endebias.core.errors import EndebiasError, named_errors
from endebias.core.notices import quietly
from endebias.data.columns.embedded import Networks
from endebias.data.columns.roles import assign_roles
from endebias.data.formats.frames import frame_table
from endebias.data.table import Table
from endebias.input_noise.measurements.calibration import PredictFrom
from endebias.input_noise.measurements.claims import claims_of, find
from endebias.input_noise.measurements.estimation import estimate


class RegressionCalibration(TransformerMixin, BaseEstimator):
    """Replaces noisy readings by their expected precise value, ahead of any model in a `Pipeline`.

    X is a data frame, which may hold categories and gaps. Its other columns pass through as they
    are. `fit_transform` takes the training rows, which are noisy. `transform` takes what
    `predict_from` says, so for "precise" it differs from `fit_transform`.

    Parameters
    ----------
    predict_from : "precise" or "noisy"
        What the model will get at prediction time: a precise column under each measurement's
        name, or readings as in training. The wrong choice does worse than no correction.
    errors : {column: standard deviation of its error}
    readings : {a new name: columns that are independent readings of that one thing}
    precise : {a column that is filled for some rows: the columns of its noisy readings}

    Attributes
    ----------
    errors_ : the standard deviation of one reading's error, where given or shown by repeats. If
        the columns' errors differ, it is the smallest.
    reliability_ : of each measurement's variance that the other columns leave unexplained, the
        share that its readings explain.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> rng = np.random.default_rng(0)
    >>> true = rng.normal(120, 15, size=(2000, 1))
    >>> X = pd.DataFrame(true + rng.normal(0, 10, size=(2000, 2)), columns=["first", "second"])
    >>> calibration = RegressionCalibration("precise", readings={"pressure": ["first", "second"]})
    >>> list(calibration.fit_transform(X))
    ['pressure']
    >>> round(calibration.errors_["pressure"])
    10

    References
    ----------
    Carroll, Ruppert, Stefanski and Crainiceanu, Measurement Error in Nonlinear Models, chapter 4.
    """

    def __init__(
        self,
        predict_from: PredictFrom,
        *,
        errors: Mapping[Any, float] | None = None,
        readings: Mapping[Any, Any] | None = None,
        precise: Mapping[Any, Any] | None = None,
    ) -> None:
        self.predict_from = predict_from
        self.errors = errors
        self.readings = readings
        self.precise = precise

    def fit(self, X: Any, y: object = None) -> Self:
        """`y` is not used."""
        if self.predict_from not in get_args(PredictFrom):
            raise EndebiasError(
                f"predict_from must be 'precise' or 'noisy', not {self.predict_from!r}."
            )
        frame = _frame(X)
        claims = find(claims_of(*self._described()), table := frame_table(frame))
        if not claims:
            raise EndebiasError("Describe an error, with errors, readings or precise.")
        self._measured = [column for claim in claims for column in claim.columns]
        with quietly():  # The model that follows says how it reads the other columns.
            roles = assign_roles(table, [], [], Networks(), measured=self._measured)
        self._calibration, self.reliability_ = estimate(
            table, claims, roles.inputs, self.predict_from
        )
        self._passed = [name for name in frame if name not in self._measured]
        errors = {each.name: each.error for each in self._calibration.measurements if each.error}
        self.errors_ = pd.Series(errors, dtype=float)
        return self

    def fit_transform(self, X: Any, y: object = None) -> pd.DataFrame:
        frame = _frame(X)
        return self._output(frame, self.fit(frame)._calibration.for_training(frame_table(frame)))

    def transform(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self, "reliability_")
        frame = _frame(X)
        return self._output(frame, self._calibration.for_prediction(frame_table(frame)))

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """The other columns in their order, and then the measurements by name."""
        check_is_fitted(self, "reliability_")
        return np.array([*self._passed, *self.reliability_.index], object)

    def _described(self) -> list[dict[Any, Any]]:
        described = []
        for name in ("errors", "readings", "precise"):
            if not isinstance(given := getattr(self, name), Mapping | pd.Series | None):
                raise EndebiasError(f"{name} must be a dict with names as keys, not {given!r}.")
            described.append({} if given is None else dict(given))
        return described

    def _output(self, frame: pd.DataFrame, table: Table) -> pd.DataFrame:
        passed = {name: frame[found].array for name in self._passed if (found := table.match(name))}
        measured = {name: table.column(name).to_numpy() for name in self.reliability_.index}
        return pd.DataFrame(passed | measured, frame.index)


def _frame(X: Any) -> pd.DataFrame:
    with named_errors():
        return pd.DataFrame(X).rename(columns=str)
