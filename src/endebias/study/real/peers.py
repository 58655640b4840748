"""What people would use instead. Each peer tunes itself by cross-validation on its own labels."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import lightgbm
import numpy as np
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from fairlearn.postprocessing import ThresholdOptimizer
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from endebias.study.real.cases import Seen

Answer = dict[str, np.ndarray]  # `test` probabilities, and any opinion on the training rows
Tuner = Callable[[np.ndarray, np.ndarray, np.ndarray], Any]
COMPONENTS = 384
TREES: dict[str, Any] = {
    "num_leaves": 8,
    "min_child_samples": 20,
    "reg_lambda": 10.0,
    "verbose": -1,
}


def logistic(X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> LogisticRegression:
    """Unfitted, with the ridge of best held-out likelihood."""
    folds = list(StratifiedKFold(3, shuffle=True, random_state=0).split(X, y))
    models = [LogisticRegression(max_iter=300, warm_start=True) for _ in folds]
    losses: dict[float, float] = {}
    for c in np.logspace(1.5, 6.5, 11) / (len(X) * X.var(axis=0).sum()):
        scores = np.zeros((len(y), y.max() + 1))
        for model, (train, held_out) in zip(models, folds, strict=True):
            model.set_params(C=c).fit(X[train], y[train], weights[train])
            scores[np.ix_(held_out, model.classes_)] = model.predict_proba(X[held_out])
        losses[c] = log_loss(y, scores, sample_weight=weights, labels=range(y.max() + 1))
        if losses[c] > min(losses.values()):
            break
    return LogisticRegression(C=min(losses, key=losses.__getitem__), max_iter=300)


def boosting(X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> lightgbm.LGBMClassifier:
    """Unfitted, with the number of rounds of best held-out likelihood."""
    many = {"objective": "multiclass", "num_class": y.max() + 1}
    params = TREES | (many if y.max() > 1 else {"objective": "binary"})
    stop = lightgbm.early_stopping(20, verbose=False)
    losses: Any = lightgbm.cv(
        params, lightgbm.Dataset(X, y, weight=weights), 500, nfold=3, callbacks=[stop]
    )
    rounds = len(next(iter(losses.values())))
    # 0 obeys OMP_NUM_THREADS. The default takes every core, and stalls beside another stage.
    return lightgbm.LGBMClassifier(n_estimators=rounds, n_jobs=0, **TREES)


def balancing(y: np.ndarray, attribute: np.ndarray | int = 0) -> np.ndarray:
    cells = attribute * (y.max() + 1) + y
    weights = 1 / np.bincount(cells)[cells]
    return weights / weights.mean()


def _fitted(tune: Tuner, seen: Seen, y: np.ndarray, weights: np.ndarray, rows: Any = ...) -> Answer:
    X, y = seen.X[rows], y[rows]
    model = tune(X, y, weights).fit(X, y, sample_weight=weights)
    probabilities = np.zeros((len(seen.test), seen.labels.max() + 1))
    probabilities[:, model.classes_] = model.predict_proba(seen.test)
    return {"test": probabilities}


def class_balanced(tune: Tuner, seen: Seen) -> Answer:
    return _fitted(tune, seen, seen.labels, balancing(seen.labels))


def cleanlab(tune: Tuner, seen: Seen) -> Answer:
    """Drop the rows that it flags with its defaults, then fit with balanced classes."""
    X, y = seen.X, seen.labels
    folds = StratifiedKFold(5, shuffle=True, random_state=seen.seed)
    model = tune(X, y, np.ones(len(y)))
    held_out = cross_val_predict(model, X, y, cv=folds, method="predict_proba")
    flagged = find_label_issues(y, held_out, n_jobs=1)
    opinion = {"suspicion": 1 - get_label_quality_scores(y, held_out), "flagged": flagged}
    return _fitted(tune, seen, y, balancing(y[~flagged]), ~flagged) | opinion


def group_balanced(tune: Tuner, seen: Seen, attribute: np.ndarray) -> Answer:
    return _fitted(tune, seen, seen.labels, balancing(seen.labels, attribute))


def threshold_optimizer(
    tune: Tuner, seen: Seen, attribute: np.ndarray, test_attribute: np.ndarray
) -> Answer:
    """fairlearn's, for equal odds, placed on held-out scores. It needs two classes."""
    X, y = seen.X, seen.labels
    if y.max() > 1:
        return {}
    model, folds = tune(X, y, np.ones(len(y))), StratifiedKFold(3, shuffle=True, random_state=0)
    held_out = cross_val_predict(model, X, y, cv=folds, method="predict_proba").astype(float)
    # It refuses a group that lacks a class, so such a group joins the largest.
    both = np.bincount(attribute, y) % np.bincount(attribute).clip(1) > 0
    merged = np.where(both, np.arange(len(both)), np.bincount(attribute).argmax())
    optimiser = ThresholdOptimizer(
        estimator=LogisticRegression().fit(held_out, y),
        constraints="equalized_odds",
        objective="balanced_accuracy_score",
        predict_method="predict_proba",
        prefit=True,
    ).fit(held_out, y, sensitive_features=merged[attribute])
    scores = clone(model).fit(X, y).predict_proba(seen.test).astype(float)
    groups = merged[test_attribute]
    classes = optimiser.predict(scores, sensitive_features=groups, random_state=seen.seed)
    return {"test": np.eye(2)[classes]}


def logit_correction(seen: Seen, attribute: np.ndarray) -> Answer:
    """Logistic regression that trains with the log share of (attribute, label) as an offset."""
    X, y = seen.X, seen.labels
    observed, c = np.eye(y.max() + 1)[y], logistic(X, y, np.ones(len(y))).C
    offset = np.log(np.eye(attribute.max() + 1)[attribute].T @ observed + 1)[attribute]
    design, queries = (np.pad(rows, ((0, 0), (0, 1)), constant_values=1) for rows in (X, seen.test))
    # scikit-learn keeps one weight vector for two classes, which doubles the ridge on a pair.
    ridge = np.append(np.full(X.shape[1], (1 + (y.max() == 1)) / c), 0)[:, None]

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(len(ridge), -1)
        log_p = log_softmax(design @ weights.astype("f4") + offset, axis=1)
        slope = design.T @ (np.exp(log_p) - observed).astype("f4") + ridge * weights
        return (ridge * weights**2).sum() / 2 - (observed * log_p).sum(), slope.ravel()

    found = minimize(objective, np.zeros(ridge.size * (y.max() + 1)), jac=True, method="L-BFGS-B")
    return {"test": softmax(queries @ found.x.reshape(len(ridge), -1), axis=1)}


def checked_alone(tune: Tuner, seen: Seen, attribute: np.ndarray, checked: np.ndarray) -> Answer:
    rows = checked >= 0
    return _fitted(tune, seen, checked, balancing(checked[rows], attribute[rows]), rows)


def checked_corrected(
    tune: Tuner, seen: Seen, attribute: np.ndarray, checked: np.ndarray
) -> Answer:
    labels = np.where(checked >= 0, checked, seen.labels)
    return _fitted(tune, seen, labels, balancing(labels, attribute))


def ceiling(tune: Tuner, seen: Seen, attribute: np.ndarray, true_labels: np.ndarray) -> Answer:
    return _fitted(tune, seen, true_labels, balancing(true_labels, attribute))


def contestants(seen: Seen, has_attribute: bool) -> dict[str, Callable[..., Answer]]:
    """Boosting sits out the embeddings, where it is slow."""
    if seen.X.shape[1] > COMPONENTS:
        components = PCA(min(COMPONENTS, len(seen.X)), random_state=0).fit(seen.X)
        seen = replace(seen, X=components.transform(seen.X), test=components.transform(seen.test))
    recipes: list[Callable[..., Answer]] = [class_balanced, cleanlab]
    recipes += [group_balanced, threshold_optimizer] * has_attribute
    recipes += [checked_alone, checked_corrected, ceiling]
    found: dict[str, Callable[..., Answer]] = {
        f"{recipe.__name__} {tune.__name__}": partial(recipe, tune, seen)
        for tune in ([logistic] if seen.embedded else [logistic, boosting])
        for recipe in recipes
    }
    return found | ({"logit_correction": partial(logit_correction, seen)} if has_attribute else {})
