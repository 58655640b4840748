"""The anchor: a plain model, well tuned, that believes every label."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from endebias.crossfit.design import Design as SharedDesign
from endebias.crossfit.features import Features
from endebias.crossfit.fit import cross_fit
from endebias.crossfit.folds import Folds
from endebias.crossfit.learners import Learner
from endebias.crossfit.learners.trees import Forest
from endebias.crossfit.linear import TIE, Design, best, ridge_path
from endebias.crossfit.model import Model
from endebias.crossfit.rows import Rows
from endebias.crossfit.softmax import soft_label_loss
from endebias.crossfit.target import Target
from endebias.robust.opinion import Opinion, Scorer

LIGHTEST_CELL = 10  # rows: a smaller cell weighs less, or two rows could rule the fit


def fit_anchor(
    rows: Rows, everything: Rows, design: Design, linear: bool, other: Learner | None
) -> Opinion:
    """Tuned on `rows`, and fitted on `everything`.

    Given both learners, held-out rows choose among the two and their average.
    """
    mass, whole = _balanced(rows), _balanced(everything)
    options, nothing = [], np.zeros((rows.classes, 1))

    def held_out_loss(scores: np.ndarray) -> float:
        return soft_label_loss(mass)(scores)[0]

    if linear:
        fit = best(ridge_path(design, lambda w: soft_label_loss(mass * w), nothing, held_out_loss))
        Z = design.Z if everything is rows else design.space.project(everything.X)
        theta = fit.refit(Z, lambda w: soft_label_loss(whole * w), nothing)
        options.append(Opinion(Scorer(*design.space.restore(theta)), fit.held_out))
    if other:
        folds = Folds(design.unit, design.fold)
        shared = SharedDesign(Features(rows.X, own=rows.own), design.space, design.Z, folds)
        held_out = (found := cross_fit(other, shared, Target.classes(mass))).held_out
        model = found.model()
        if everything is not rows:
            features = Features(everything.X, own=everything.own)
            refit = other.tune(shared, Target.classes(mass))[1]
            model = refit(replace(shared, features=features), Target.classes(whole))
        part = Forest(model.trees) if model.trees else partial(_scores, model)
        layer = np.zeros((rows.classes, rows.X.shape[1])), np.zeros(rows.classes)
        options.append(Opinion(Scorer(*layer, part, 1.0), held_out))
    if linear and other:
        options.append((options[0] + options[1]) * 0.5)
    # The first is the simplest, so it wins a tie.
    return min(options, key=lambda each: held_out_loss(each.held_out) - TIE * (each is options[0]))


def _scores(model: Model, X: Any) -> np.ndarray:
    unread = np.zeros((X.shape[0], model.weights.shape[1]))
    return model(Features(unread, own=X) if model.estimator is not None else Features(X))


def _balanced(rows: Rows) -> np.ndarray:
    """Classes × rows, of mean 1 a row: every cell of label and attribute weighs the same."""
    mass, group = rows.shares * rows.weights, rows.attribute + 1  # A gap is a value of its own.
    cells = np.array([np.bincount(group, each) for each in mass])
    mass = mass / cells[:, group].clip(LIGHTEST_CELL)
    return (mass * len(rows) / mass.sum()).astype("f4")
