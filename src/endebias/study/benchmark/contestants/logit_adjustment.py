"""Logistic regression that trains with the log count of (attribute, label) as an offset."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from endebias.study.benchmark.contestants._contract import Answer, Seen
from endebias.study.benchmark.contestants._learners import Plain


def fit(seen: Seen, training_attribute: np.ndarray) -> Answer:
    plain = Plain.tuned(seen, seen.labels, np.ones(len(seen.labels)), linear=True)
    X, observed = plain.problem.X, np.eye(seen.classes)[seen.labels]
    values = np.eye(training_attribute.max() + 1)[training_attribute]
    offset = values @ np.log(values.T @ observed + 1)
    design, test = (np.pad(rows, ((0, 0), (0, 1)), constant_values=1) for rows in (X, plain.test))
    # scikit-learn keeps one weight vector for two classes, which doubles the ridge on a pair.
    ridge = np.append(np.full(X.shape[1], (1 + (seen.classes == 2)) / plain.model.C), 0)[:, None]

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(len(ridge), -1)
        log_p = log_softmax(design @ weights.astype("f4") + offset, axis=1)
        slope = design.T @ (np.exp(log_p) - observed).astype("f4") + ridge * weights
        return (ridge * weights**2).sum() / 2 - (observed * log_p).sum(), slope.ravel()

    found = minimize(objective, np.zeros(ridge.size * seen.classes), jac=True, method="L-BFGS-B")
    return {"test": softmax(test @ found.x.reshape(len(ridge), -1), axis=1)}
