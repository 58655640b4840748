"""Ridge regression over the words and the other features together.

There are more words than rows, so it is solved for the rows (the dual), by conjugate gradients.
Classes are regressed as 0 and 1, and their scores are then scaled into logits.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from endebias.crossfit.design import Design
from endebias.crossfit.fit import Refit
from endebias.crossfit.model import Model
from endebias.crossfit.softmax import calibrate
from endebias.crossfit.target import Target

PENALTIES = (10.0, 3.0, 1.0, 0.3)  # where a row's likeness to itself is about 2
MOST_STEPS, TOLERANCE = 60, 0.02
MOST_FOR_MATRIX = 4000  # rows, whose likenesses are quicker to store than to work out each time

Kernel = Callable[[np.ndarray], np.ndarray]  # multiplies by the rows' likenesses


class Words:
    name = "words"

    def tune(self, design: Design, target: Target) -> tuple[list[Model], Refit]:
        trains, kernel = design.folds.trains, _kernel(design, len(target.values))
        targets = [target.in_fold(fold).as_weights() for fold in range(len(trains))]
        weights = np.array([each.weights for each in targets]) * trains
        values, scored = np.array([each.values for each in targets]), target.as_weights()
        duals, best = np.zeros(values.shape, "f4"), None
        for penalty in PENALTIES:
            duals, means = _solve(kernel, values, weights, penalty, duals)
            held_out = design.folds.held_out(kernel(duals) + means)
            loss = ((held_out - scored.values) ** 2 @ scored.weights).sum()
            if best and loss > best[0]:
                break
            best = loss, penalty, duals, means, held_out
        assert best
        _, penalty, duals, means, held_out = best
        factor, biases = 1.0, np.zeros(1)
        if not target.is_quantity:
            factor, biases, _ = calibrate(held_out, target.mass, target.offset)

        def model(design: Design, dual: np.ndarray, mean: np.ndarray) -> Model:
            layer = design.space.restore(factor * np.hstack([dual @ design.Z, mean]))
            words = factor * dual @ design.features.words
            centre = np.ravel(design.features.words.mean(axis=0))
            return Model(layer[0], layer[1] + biases - words @ centre, words)

        def refit(design: Design, target: Target) -> Model:
            target, start = target.as_weights(), np.zeros((1, *target.values.shape), "f4")
            rows = target.values[None], target.weights[None]
            dual, mean = _solve(_kernel(design, 0), *rows, penalty, start)
            return model(design, dual[0] - dual[0].mean(axis=1, keepdims=True), mean[0])

        duals = duals - duals.mean(axis=2, keepdims=True)
        return [model(design, *each) for each in zip(duals, means, strict=True)], refit


def _kernel(design: Design, outputs: int) -> Kernel:
    """Of the centred words and the principal components."""
    Z, words = design.Z, sparse.csr_array(design.features.words, dtype="f4")
    stored = len(design) <= MOST_FOR_MATRIX and outputs > 10
    matrix = (words @ words.T).toarray() + Z @ Z.T if stored else None

    def multiply(duals: np.ndarray) -> np.ndarray:
        flat = duals.reshape(-1, len(design))
        flat = (flat - flat.mean(axis=1, keepdims=True)).T
        found = matrix @ flat if stored else words @ (words.T @ flat) + Z @ (Z.T @ flat)
        return (found - found.mean(axis=0)).T.reshape(duals.shape)

    return multiply


def _solve(
    kernel: Kernel, values: np.ndarray, weights: np.ndarray, penalty: float, start: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Duals and intercepts, for values that are models × outputs × rows."""
    root = np.sqrt(weights[:, None], dtype="f4")
    means = (values * root**2).sum(axis=2, keepdims=True) / (root**2).sum(axis=2, keepdims=True)
    unit = np.abs(root * (values - means)).max() or 1.0
    wanted = (root * (values - means) / unit).astype("f4")

    def product(x: np.ndarray) -> np.ndarray:
        return root * kernel(root * x) + penalty * x

    def dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return (a * b).sum(axis=2, keepdims=True) + 1e-20

    x = (start / root.clip(1e-9) / unit).astype("f4")
    residual = wanted - product(x) if x.any() else wanted
    direction, length = residual, dot(residual, residual)
    for _ in range(MOST_STEPS):
        if length.sum() < TOLERANCE**2 * dot(wanted, wanted).sum():
            break
        step = length / dot(direction, pushed := product(direction))
        x, residual = x + step * direction, residual - step * pushed
        before, length = length, dot(residual, residual)
        direction = residual + length / before * direction
    return (unit * root * x).astype("f4"), means
