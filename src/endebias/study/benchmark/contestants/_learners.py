"""The peers' learners, each tuned by cross-validation on the labels and weights that it gets."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import KFold, StratifiedGroupKFold, StratifiedKFold, cross_val_predict

from endebias.study.benchmark.contestants._contract import Seen

Folds = list[tuple[np.ndarray, np.ndarray]]
LIGHTEST_CELL = 10  # A smaller cell weighs as if it had so many rows, or two rows could rule a fit.
TREES: dict[str, Any] = {
    "num_leaves": 8,
    "min_child_samples": 20,
    "reg_lambda": 10.0,
    "colsample_bytree": 0.5,
    "max_bin": 63,
    "force_col_wise": True,
    "verbose": -1,
}


def balancing(labels: np.ndarray, attribute: np.ndarray | None = None) -> np.ndarray:
    """Weights of mean 1 that balance the classes, or the cells of label and attribute."""
    cells = labels if attribute is None else attribute * (labels.max() + 1) + labels
    weights = 1 / np.bincount(cells).clip(LIGHTEST_CELL)[cells]
    return weights / weights.mean()


@dataclass(frozen=True)
class Problem:
    """Rows to learn from. Its labels count from 0 over the classes that occur."""

    X: np.ndarray
    labels: np.ndarray
    weights: np.ndarray
    people: np.ndarray | None = None
    seed: int = 0

    def folds(self, count: int) -> Folds:
        kind = StratifiedKFold if self.people is None else StratifiedGroupKFold
        if np.bincount(self.labels).max() < count:  # a few checks among many classes
            kind = KFold
        splitter = kind(count, shuffle=True, random_state=self.seed)
        return list(splitter.split(self.X, self.labels, self.people))

    def held_out(self, model: Any) -> np.ndarray:
        """Each row's probabilities, from an unweighted fit that did not see it."""
        return cross_val_predict(
            model, self.X, self.labels, cv=self.folds(5), method="predict_proba"
        )


def logistic(problem: Problem) -> tuple[float, Any]:
    """The least held-out loss, and an unfitted model with the ridge that gives it."""
    X, y, weights, folds = problem.X, problem.labels, problem.weights, problem.folds(3)
    models = [LogisticRegression(max_iter=300, warm_start=True) for _ in folds]
    losses: dict[float, float] = {}
    for c in np.logspace(1, 6.5, 12) / (len(X) * X.var(axis=0).sum()):
        scores = np.zeros((len(y), y.max() + 1))
        for model, (train, held_out) in zip(models, folds, strict=True):
            model.set_params(C=c).fit(X[train], y[train], weights[train])
            scores[np.ix_(held_out, model.classes_)] = model.predict_proba(X[held_out])
        losses[c] = log_loss(y, scores, sample_weight=weights)
        if losses[c] > min(losses.values()):
            break
    best = min(losses, key=losses.__getitem__)
    return losses[best], LogisticRegression(C=best, max_iter=300)


def boosting(problem: Problem) -> tuple[float, Any]:
    """The least held-out loss, and an unfitted model with the number of trees that gives it."""
    import lightgbm  # The papers' cleanlab comes this way too, and needs no trees.

    classes = problem.labels.max() + 1
    many = {"objective": "multiclass", "num_class": classes}
    losses: Any = lightgbm.cv(
        TREES | (many if classes > 2 else {"objective": "binary"}),
        lightgbm.Dataset(problem.X, problem.labels, weight=problem.weights),
        500,
        problem.folds(3),
        callbacks=[lightgbm.early_stopping(15, verbose=False)],
    )
    curve = next(iter(losses.values()))
    # 0 obeys OMP_NUM_THREADS. The default takes every core, and stalls beside another stage.
    return curve[-1], lightgbm.LGBMClassifier(n_estimators=len(curve), n_jobs=0, **TREES)


@dataclass(frozen=True)
class Plain:
    """The better of the two learners on held-out training rows. Boosting sits out embeddings."""

    problem: Problem
    model: Any
    test: np.ndarray
    one_hot: np.ndarray  # (the problem's classes, all classes)

    @classmethod
    def tuned(
        cls,
        seen: Seen,
        labels: np.ndarray,
        weights: np.ndarray,
        rows: Any = ...,
        linear: bool = False,
    ) -> Self:
        """`labels` and `weights` are those of `rows`."""
        X, test = np.asarray(seen.X), np.asarray(seen.test)
        if seen.is_table:  # Wide columns shrink, so that one ridge suits all.
            scale = X.std(axis=0).clip(1)
            X, test = X / scale, test / scale
        present, codes = np.unique(labels, return_inverse=True)
        people = None if seen.people is None else seen.people[rows]
        problem = Problem(X[rows], codes, weights, people, seen.seed)
        learners = [logistic, boosting] if seen.is_table and not linear else [logistic]
        _, model = min((learner(problem) for learner in learners), key=lambda pair: pair[0])
        return cls(problem, model, test, np.eye(seen.classes)[present])

    def held_out(self) -> np.ndarray:
        return self.problem.held_out(self.model) @ self.one_hot

    def predicted(self) -> np.ndarray:
        """The test rows' probabilities."""
        problem = self.problem
        self.model.fit(problem.X, problem.labels, sample_weight=problem.weights)
        return self.model.predict_proba(self.test) @ self.one_hot


def balanced(
    seen: Seen, labels: np.ndarray, attribute: np.ndarray | None = None, rows: Any = ...
) -> np.ndarray:
    """The test rows' probabilities, from `rows` with their classes or cells balanced."""
    weights = balancing(labels[rows], None if attribute is None else attribute[rows])
    return Plain.tuned(seen, labels[rows], weights, rows).predicted()


def corrected(
    seen: Seen, rows: np.ndarray, truth: np.ndarray, attribute: np.ndarray | None
) -> np.ndarray:
    """The same, once the checked `rows` have their true class."""
    labels = seen.labels.copy()
    labels[rows] = truth
    return balanced(seen, labels, attribute)


def unweighted(seen: Seen, labels: np.ndarray) -> Plain:
    return Plain.tuned(seen, labels, np.ones(len(labels)))
