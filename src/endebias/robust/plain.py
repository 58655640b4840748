"""For too few rows: class-balanced logistic regression that believes every label."""

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from endebias.inputs.scaling import Scaling
from endebias.robust.result import Findings, Result, Scorer
from endebias.robust.rows import Rows


def fit(everything: Rows) -> Result:
    rows = everything.take(np.flatnonzero(everything.weights))
    X = (rows.X.toarray() if sparse.issparse(rows.X) else rows.X).astype(float)
    scaling, labels, shares = Scaling.by_kind(X), rows.labels, everything.shares.astype(float)
    weights = rows.weights / np.bincount(labels, rows.weights)[labels]
    model = LogisticRegression(max_iter=1000)
    model.fit(scaling.apply(X).astype(float), labels, sample_weight=weights / weights.mean())
    layer = np.zeros((rows.classes, X.shape[1])), np.full(rows.classes, -30.0)
    scored = model.classes_[-len(model.intercept_) :]  # Of two classes, only the second.
    layer[1][model.classes_[0]] = 0
    layer[0][scored], layer[1][scored] = model.coef_, model.intercept_
    scorer, unknown = Scorer(*scaling.restore(*layer)), np.zeros_like(shares)
    findings = Findings(shares, shares, shares, shares, unknown, unknown)
    margins = np.outer([0, 1], np.ones(rows.classes))
    return Result(scorer, findings, "linear", np.zeros(rows.classes, bool), margins)
