"""A model that is ready to use: what `fit` saves, and what `endebias.load` gives."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax
from sklearn.utils import check_array

from endebias.core.errors import EndebiasError, named_errors
from endebias.core.layers import Layer, forward
from endebias.core.notices import notice
from endebias.crossfit.features import Features
from endebias.crossfit.model import Model as Head
from endebias.data.columns.encoding import Array, features_of, joined
from endebias.data.formats.frames import are_texts, array_table, frame_table
from endebias.data.formats.reading import with_missing
from endebias.data.table import Table
from endebias.metrics.eval_set import Predictions
from endebias.metrics.operating import Flagging, OperatingPoint
from endebias.saved import explain, folder
from endebias.saved.description import VERSION, Description, RealShares, Threshold
from endebias.saved.trained import Trained

FEWEST_TO_RANK = 5  # rows that a share of one batch must come to


@dataclass(frozen=True, repr=False)
class Model:
    """A saved model. X is a data frame, one row as a dict, or whatever else it was fitted on.

    >>> import endebias, pandas as pd, tempfile
    >>> X = pd.DataFrame({"income": range(0, 400, 2), "town": ["Oslo", "Rome"] * 100})
    >>> fitted = endebias.RobustClassifier(random_state=0).fit(X, X.income > 200)
    >>> with tempfile.TemporaryDirectory() as path:
    ...     endebias.save(fitted, path)
    ...     model = endebias.load(path)
    >>> model.predict({"income": 350, "town": "Rome"})
    array([ True])
    >>> model.explain({"income": 350, "town": "Rome"}).reason_1[0].startswith("income = 350")
    True
    """

    about: Description
    head: Head
    hidden: list[Layer] = field(default_factory=list)  # a network's layers before its last

    def predict(self, X: Any) -> np.ndarray:
        """Each row's class, by the saved threshold if there is one; or its quantity."""
        outputs = self._outputs_for(X)
        return self.classes_[self.decide(outputs)] if self.about.classes else outputs[:, 0]

    def predict_proba(
        self, X: Any, *, shares: Literal["balanced", "real"] = "balanced"
    ) -> np.ndarray:
        """With the classes equally common, or as common as they really are."""
        return self.probabilities(self._outputs_for(X), shares)

    def decision_function(self, X: Any) -> np.ndarray:
        """Each class's logit. Of two classes, the log-odds of the second."""
        outputs = self._outputs_for(X)
        return outputs[:, 1] - outputs[:, 0] if len(self.classes_) == 2 else outputs

    def explain(self, X: Any, reasons: int = 3) -> pd.DataFrame:
        """Each row's prediction, and the columns that speak most for it, in words."""
        table = self._table(X)
        found = explain.reasons(self, table, reasons)
        found.insert(0, "prediction", self.predict(X))
        return found.set_axis(X.index) if isinstance(X, pd.DataFrame | pd.Series) else found

    def contributions(self, X: Any) -> pd.DataFrame:
        """What each column adds to each row's score. With the column `(base)`, they add up to it.

        The score is the quantity, the log-odds of the second of two classes, or else the
        predicted class's logit.
        """
        found = explain.contributions(self, self.features(self._table(X)))
        return found.set_axis(X.index) if isinstance(X, pd.DataFrame | pd.Series) else found

    @cached_property
    def classes_(self) -> np.ndarray:
        """As Python was given them. A file's are numbers or truth values where pandas says so."""
        if not (names := self.about.classes):
            raise AttributeError("This model predicts a quantity, and has no classes.")
        if self.about.labels:
            return np.array(self.about.labels)
        if all(re.fullmatch(r"0|-?[1-9]\d{0,17}", name) for name in names):
            return np.array(names, int)
        truths = [name.lower() for name in names]
        return (
            np.equal(truths, "true") if {*truths} == {"true", "false"} else np.array(names, object)
        )

    def __repr__(self) -> str:
        return f"<endebias model of {self.about.target!r}, from {len(self.column_names())} columns>"

    @classmethod
    def of(cls, trained: Trained, **about: Any) -> Self:
        """`about` holds the fields of a `Description` that the data decide."""
        if trained.model.estimator is not None:
            raise EndebiasError(
                f"This model holds your own {type(trained.model.estimator).__name__}, which only "
                "pickle could save, and loading a pickle can run any code. Fit with estimator="
                "'auto', 'linear' or 'trees', or save it yourself with joblib or skops."
            )
        if shares := trained.real_shares:
            about["real_shares"] = RealShares(factor=shares[0], biases=shares[1].tolist())
        if (chances := trained.held_out_probabilities) is not None:
            levels = np.linspace(0, 1, 1001 if chances.shape[1] <= 100 else 101)
            about["quantiles"] = np.quantile(chances, levels, axis=0)
        factor = trained.model.factor if trained.model.trees else None
        description = Description(method=trained.method, trees_factor=factor, **about)
        return cls(description, trained.model, list(trained.hidden))

    def with_threshold(self, flagging: Flagging) -> Self:
        classes = self.about.classes
        if not (point := flagging.point(classes)) or not classes:
            return self
        threshold = Threshold(
            flag=classes[point.flag],
            share=point.share,
            cost_ratio=point.cost_ratio,
            probability=None
            if point.share is None
            else self._held_out_cut(point.flag, point.share),
        )
        update = {"threshold": threshold}
        return replace(self, about=self.about.model_copy(update=update))

    @classmethod
    def read(cls, path: Path) -> Self:
        about, hidden, head = folder.read(path)
        return cls(about, head, hidden)

    def write(self, path: Path) -> None:
        folder.write(
            path, self.about.model_copy(update={"format_version": VERSION}), self.hidden, self.head
        )

    def column_names(self) -> list[str]:
        inputs = self.about.inputs
        names = [name for each in inputs for name in getattr(each, "columns", None) or [each.name]]
        if calibration := self.about.calibration:
            made = [measurement.name for measurement in calibration.measurements]
            return [name for name in names if name not in made] + calibration.columns
        return names

    def features(self, table: Table) -> Features:
        if calibration := self.about.calibration:
            table = calibration.for_prediction(table)
            notice(calibration.expectation())
        with np.errstate(all="ignore"):
            return features_of(table, self.about.inputs, **self._wanted)

    def outputs(self, table: Table) -> np.ndarray:
        """A logit for each class, or one value, for each row."""
        outputs = self.through(self.features(table))
        if not (finite := np.isfinite(outputs).all(axis=1)).all():
            place = f"{table.cells.index.name} {table.cells.index[finite.argmin()]}"
            raise EndebiasError(f"{table.path}, {place}: a number is too large for this model.")
        return outputs

    def through(self, features: Features) -> np.ndarray:
        with np.errstate(all="ignore"):
            if self.hidden:
                features = Features(np.maximum(forward(self.hidden, features.X), 0))
            return self.head(features).T

    def probabilities(self, logits: np.ndarray, shares: str) -> np.ndarray:
        """Only the robust method balances the classes, so only its probabilities can be moved."""
        if not self.about.classes:
            raise EndebiasError("This model predicts a quantity, and has no probabilities.")
        if shares not in ("balanced", "real"):
            raise EndebiasError(f"shares must be 'balanced' or 'real', not {shares!r}.")
        if shares == "real" and (real := self.about.real_shares):
            logits = real.factor * logits + real.biases
        elif shares == "real" and self.about.method == "robust":
            raise EndebiasError("This model was saved without the real class shares. Fit it again.")
        return softmax(logits, axis=1)

    def real_probabilities(self, logits: np.ndarray, needed: bool) -> np.ndarray:
        """At the real shares. Unless those are `needed`, format 1's balanced ones will do."""
        return self.probabilities(
            logits, "real" if needed or self.about.real_shares else "balanced"
        )

    def operating_point(self, flagging: Flagging, rows: int) -> OperatingPoint | None:
        """The one asked for, or else the saved one. A few rows are ranked among held-out ones."""
        point, saved = flagging.point(self.about.classes), self._saved_point
        if point is None or (saved and point == replace(saved, probability=None)):
            return saved
        if (
            point.share is None
            or point.share * rows >= FEWEST_TO_RANK
            or self.about.quantiles is None
        ):
            return point
        return replace(point, probability=self._held_out_cut(point.flag, point.share))

    def decide(self, logits: np.ndarray, point: OperatingPoint | None = None) -> np.ndarray:
        """Each row's position in the classes."""
        best, point = logits.argmax(axis=1), point or self._saved_point
        if point is None:
            return best
        chances = self.real_probabilities(logits, needed=point.cost_ratio is not None)
        return point.applied(Predictions(best, chances)).values

    def _held_out_cut(self, flag: int, share: float) -> float:
        if self.about.quantiles is None:
            raise EndebiasError("This model has no held-out rows on which to fix a share to flag.")
        # No row is above a probability of 1, so rows that are certain are all flagged.
        return float(np.quantile(self.about.quantiles[:, flag], 1 - share).clip(max=1 - 1e-16))

    @property
    def _saved_point(self) -> OperatingPoint | None:
        if not (saved := self.about.threshold) or not self.about.classes:
            return None
        flag = self.about.classes.index(saved.flag)
        return OperatingPoint(flag, saved.share, saved.cost_ratio, saved.probability)

    @cached_property
    def _wanted(self) -> dict[str, Any]:
        """Before format 4, trees read the dense features."""
        trees, dense = self.head.trees, sum(column.width for column in self.about.inputs)
        own_columns = trees is not None and trees.num_feature() != dense
        return {"trees": own_columns, "words": self.head.word_weights is not None}

    def _outputs_for(self, X: Any) -> np.ndarray:
        inputs = self.about.inputs
        if (
            not isinstance(X, Mapping)
            or self.about.calibration
            or self.about.missing
            or isinstance(inputs[0], Array)
        ):
            return self.outputs(self._table(X))
        # Building a table takes far longer than a prediction, so only unusual values get one.
        values = [each.read_one(X[each.name]) if each.name in X else None for each in inputs]
        if slow := [at for at, found in enumerate(values) if found is None]:
            names = [inputs[at].name for at in slow]
            table = self._table({name: X[name] for name in names} if {*names} <= {*X} else X)
            for at in slow:
                values[at] = inputs[at].read(table)
        return self.through(joined(values, inputs, 1, **self._wanted))

    def _table(self, X: Any) -> Table:
        names, first = self.column_names(), self.about.inputs[0]
        if isinstance(X, Mapping):
            X = [X]
        if isinstance(X, list) and X and isinstance(X[0], Mapping):
            X = pd.DataFrame(X)
        elif are_texts(X) and len(names) == 1:
            X = pd.Series(X, dtype=object).map(str, na_action="ignore").to_frame(names[0])
        if isinstance(X, pd.DataFrame) and (not isinstance(first, Array) or first.columns):
            if not len(X):
                raise EndebiasError("X has no rows.")
            numbers = [each.name for each in self.about.inputs if each.kind == "number"]
            flags = X.select_dtypes([bool, "boolean"]).columns.intersection(numbers)
            return with_missing(
                frame_table(X.astype(dict.fromkeys(flags, float))), self.about.missing
            )
        if not isinstance(first, Array):
            raise EndebiasError("This model reads columns by name, so give a data frame or a dict.")
        with named_errors():
            array = check_array(X, accept_sparse="csr", dtype=[np.float64, np.float32])
        return array_table(
            array.toarray() if sparse.issparse(array) and (first.guards or self.hidden) else array
        )
