"""Guesses at the cue: directions along which a few rows of each class resemble another class."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.sparse import csr_array

from endebias.robust.cue.mixture import Classes, log_densities, refine

TAILS = (0.05, 0.2)  # where each search starts; the mixture then estimates the share
TAIL_STEPS, MIXTURE_STEPS = 8, 6


@dataclass(frozen=True)
class Candidate:
    usual: np.ndarray  # the value of the cue that goes with each class
    scores: np.ndarray  # rows × values, each computed without its own row
    membership: np.ndarray  # rows × values, probabilities
    log_likelihood: np.ndarray


def whiten(Z: np.ndarray, classes: Classes) -> np.ndarray:
    """Coordinates in which the shrunken within-class covariance is the identity."""
    spread = classes.centred(Z)
    variances, axes = np.linalg.eigh((spread.T * classes.weights) @ spread)
    X = Z @ (axes / np.sqrt(variances.clip(0) + variances.mean() + 1e-6))
    return X - classes.weights @ X


def effect_weights(membership: np.ndarray, classes: Classes) -> np.ndarray:
    """Rows × values weights that regress anything on `membership`, within classes."""
    design = classes.centred(membership)
    weighted = design * classes.weights[:, None]
    return weighted @ np.linalg.pinv(weighted.T @ design, rcond=1e-4, hermitian=True)


def candidates(
    X: np.ndarray, classes: Classes, neighbours: csr_array, thorough: bool
) -> Iterator[Candidate]:
    """Local optima from several starts, in the whitened coordinates `X`."""
    means, spread = (classes.averager @ X).T, classes.centred(X)
    # A subclass moves whole neighbourhoods, so it vanishes from `local`. A weak cue remains.
    local = classes.centred(X - neighbours @ X)
    starts = [
        (spread, means),
        (spread, _shared_part(means, spread, classes)),
        (local, local.T @ (local @ means * classes.weights[:, None])),
    ]
    for usual, (view, start), tail in product(
        _groupings(means.T), starts, TAILS if thorough else TAILS[:1]
    ):
        expected = np.eye(usual.max() + 1, dtype="f4")[usual]
        scores = X @ (start @ (expected / expected.sum(axis=0)))
        leverage = np.einsum("ij,ij->i", view, spread)[:, None]

        def rescore(
            membership: np.ndarray, view: np.ndarray = view, leverage: np.ndarray = leverage
        ) -> np.ndarray:
            weights = effect_weights(membership, classes)
            return X @ (weights.T @ view).T - leverage * weights

        for _ in range(TAIL_STEPS):
            membership = _relabel_tails(scores, usual, classes, tail)
            scores = rescore(membership)
        membership, likelihood = refine(scores, membership, classes, 15)
        yield Candidate(usual, scores, membership, likelihood)
        for _ in range(MIXTURE_STEPS):
            scores = rescore(membership)
            membership, likelihood = refine(scores, membership, classes, 4)
        yield Candidate(usual, scores, membership, likelihood)


def _groupings(means: np.ndarray) -> Iterator[np.ndarray]:
    """A value of the cue for each class; or two values, if classes fall into two camps."""
    yield np.arange(len(means))
    if len(means) > 2:
        position = np.linalg.svd(means, full_matrices=False)[0][:, 0]
        yield (position > (position.min() + position.max()) / 2).astype(int)


def _shared_part(means: np.ndarray, spread: np.ndarray, classes: Classes) -> np.ndarray:
    """`means` without the directions along which only some classes vary."""
    floor = 0.03 * np.eye(len(means), dtype="f4")
    members = (spread[share > 0] for share in classes.averager)
    covariances = np.array([rows.T @ rows / len(rows) + floor for rows in members])
    # The harmonic mean of the covariances falls short of their mean wherever they differ.
    shortfall = covariances.mean(axis=0) @ np.linalg.inv(covariances).mean(axis=0)
    return np.linalg.matrix_power(shortfall, -3) @ means


def _relabel_tails(
    scores: np.ndarray, usual: np.ndarray, classes: Classes, tail: float
) -> np.ndarray:
    """Give the `tail` of each class that lies nearest to another mode that mode's value."""
    own, values = usual[classes.labels], np.eye(scores.shape[1], dtype="f4")
    densities = log_densities(scores, values[own], classes.weights)
    rivals = np.where(np.arange(len(values))[:, None] == own, -np.inf, densities.T).T
    margin = densities[np.arange(len(own)), own] - rivals.max(axis=1)
    limits = np.array([np.quantile(margin[share > 0], tail) for share in classes.averager])
    return values[np.where(margin <= limits[classes.labels], rivals.argmax(axis=1), own)]
