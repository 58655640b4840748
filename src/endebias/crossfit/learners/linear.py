"""Softmax or ridge regression over the principal components, with the best held-out penalty."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.utils import gen_batches

from endebias.crossfit.design import Design
from endebias.crossfit.fit import Refit
from endebias.crossfit.model import BATCH, Model
from endebias.crossfit.softmax import CLEAR, TIE, Loss, fit_softmax, logits, soft_label_loss
from endebias.crossfit.target import Target

PENALTIES = 10 ** np.arange(1, -7, -0.5)
SOFTMAX_PENALTIES = PENALTIES[3:]


class Linear:
    name = "linear"

    def tune(self, design: Design, target: Target) -> tuple[list[Model], Refit]:
        thetas, refit = (_tune_ridge if target.is_quantity else _tune_softmax)(design, target)
        return [Model(*design.space.restore(theta)) for theta in thetas], (
            lambda design, target: Model(*design.space.restore(refit(design.Z, target)))
        )


def softmax_path(
    design: Design,
    loss: Loss,
    offset: np.ndarray,
    held_out_loss: Callable[[np.ndarray], float],
    penalties: np.ndarray = SOFTMAX_PENALTIES,
) -> tuple[list[np.ndarray], np.ndarray]:
    """The folds' weights and held-out loss at ever weaker penalties, until that stops falling."""
    theta = np.zeros((len(design.folds.trains), offset.shape[-2], design.Z.shape[1] + 1))
    thetas, losses = [], []
    for penalty in penalties:
        thetas.append(theta := fit_softmax(design.Z, loss, offset, penalty, theta))
        losses.append(held_out_loss(design.folds.held_out(logits(design.Z, theta))))
        rising = losses[-1] > min(losses) + CLEAR
        level = len(losses) > 3 and losses[-1] > losses[-4] - TIE
        if rising or level:
            break
    return thetas, np.array(losses)


def _tune_softmax(design: Design, target: Target) -> tuple[np.ndarray, Callable[..., np.ndarray]]:
    trains = design.folds.trains
    mass = np.array([target.in_fold(f).mass * rows / rows.sum() for f, rows in enumerate(trains)])
    loss = soft_label_loss(mass.astype("f4"))
    thetas, losses = softmax_path(design, loss, target.offset, target.loss)
    theta, penalty = thetas[losses.argmin()], SOFTMAX_PENALTIES[losses.argmin()]

    def refit(Z: Any, target: Target) -> np.ndarray:
        loss = soft_label_loss(target.mass[None] / Z.shape[0])
        return fit_softmax(Z, loss, target.offset, penalty, theta.mean(axis=0, keepdims=True))[0]

    return theta, refit


def _tune_ridge(design: Design, target: Target) -> tuple[np.ndarray, Callable[..., np.ndarray]]:
    Z, splits = design.Z, design.folds.splits
    penalties = PENALTIES[2:11:2] if sparse.issparse(Z) else PENALTIES  # Each is then a long solve.
    thetas = np.array([
        _ridges(Z[train], target.in_fold(fold).take(train), penalties)
        for fold, (train, _) in enumerate(splits)
    ])  # fmt: skip
    held_out = np.empty((len(penalties), len(design)))
    for theta, (_, test) in zip(thetas, splits, strict=True):
        held_out[:, test] = (Z[test] @ theta[:, :-1].T + theta[:, -1]).T
    best = [((held_out - target.values) ** 2 @ target.weights).argmin()]
    return thetas[:, best], lambda Z, target: _ridges(Z, target, penalties[best])


def _ridges(Z: Any, target: Target, penalties: np.ndarray) -> np.ndarray:
    """A line of coefficients for each penalty, with the intercept last."""
    y, shares = target.values[0], (target.weights + 1e-12) / (target.weights + 1e-12).sum()
    if sparse.issparse(Z):
        columns = np.tile(y[:, None], len(penalties))
        fitted = Ridge(penalties, tol=1e-3).fit(Z.astype(float), columns, shares)
        return np.column_stack([np.atleast_2d(fitted.coef_), fitted.intercept_])
    mean, centre = shares @ y, np.einsum("i,ij->j", shares, Z)
    products = np.zeros((Z.shape[1] + 1,) * 2)
    for rows in gen_batches(len(y), BATCH):
        centred = np.column_stack([Z[rows] - centre, y[rows] - mean]) * np.sqrt(shares[rows, None])
        products += centred.T @ centred
    variances, axes = np.linalg.eigh(products[:-1, :-1])
    theta = products[-1, :-1] @ axes / (variances + penalties[:, None]) @ axes.T
    return np.column_stack([theta, mean - theta @ centre])
