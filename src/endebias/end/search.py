"""Run END on arrays, and choose τ without groups."""

import warnings
from dataclasses import dataclass, replace

import numpy as np
import torch

from endebias.core.data import TRAIN, VALIDATION, Observed
from endebias.core.errors import EndebiasError
from endebias.core.layers import Layer
from endebias.crossfit.folds import Folds
from endebias.end import scf, steps
from endebias.end.options import NetworkOptions
from endebias.end.steps import row_uncertainty
from endebias.metrics.scores import answers, group_means
from endebias.training.recorder import Record
from endebias.training.task import Task, feature_task
from endebias.training.trainer import Member, Trainer

UNCERTAIN = 0.1  # the share of rows that stands in for the rare groups


@dataclass(frozen=True)
class Fitted:
    layers: list[Layer]
    tau: float | None
    scf: np.ndarray
    uncertainty: np.ndarray | None


def fit_network(
    X: np.ndarray, y: np.ndarray, classes: int, options: NetworkOptions, folds: Folds | None
) -> Fitted:
    """Fit to scaled features. With no τ, or no row in any SCF set, the fit is plain.

    The first of the `folds` chooses among several τ.
    """
    cpu = torch.device("cpu")
    task = feature_task(X, Observed.for_training(y), classes, options.hidden, options.seed, cpu)
    settings = steps.Settings(
        epochs=options.epochs,
        evaluate_every=options.epochs,
        batch_size=int(np.clip(len(X) // 32, 16, 1024)),
        tau=UNCERTAIN,  # Each candidate replaces it.
        decay="linear",
        lr=options.lr,
        weight_decay=options.weight_decay,
        copies=options.copies,
    )
    uncertainty = row_uncertainty(task, options, settings.batch_size) if options.tau else None
    sets = {} if uncertainty is None else _scf_sets(uncertainty, options.tau)
    if uncertainty is None or not sets:
        record = Trainer(task, [Member(0, 0, settings)]).fit()
        return Fitted(_layers(record), None, np.empty(0, int), uncertainty)

    tau = next(iter(sets))
    if folds and len(sets) > 1 and not (held_out := folds.fold == folds.fold.min()).all():
        tau = _best_tau(task, settings, sets, uncertainty, held_out)
    record = _debias(task, settings, {tau: sets[tau]})
    return Fitted(_layers(record), tau, np.flatnonzero(sets[tau]), uncertainty)


def _scf_sets(uncertainty: np.ndarray, taus: tuple[float, ...]) -> dict[float, np.ndarray]:
    try:
        sets = scf.select(uncertainty, taus)
    except EndebiasError as error:
        warnings.warn(f"The fit is plain, not END. {error}", stacklevel=5)
        return {}
    return {tau: rows for tau, rows in zip(taus, sets, strict=True) if rows.any()}


def _debias(task: Task, settings: steps.Settings, sets: dict[float, np.ndarray]) -> Record:
    members = [Member(0, i, settings.model_copy(update={"tau": t})) for i, t in enumerate(sets)]
    training = task.observed.rows(0, TRAIN)
    return steps.debias(
        Trainer(task, members), {(0, tau): rows[training] for tau, rows in sets.items()}
    )


def _best_tau(
    task: Task,
    settings: steps.Settings,
    sets: dict[float, np.ndarray],
    uncertainty: np.ndarray,
    held_out: np.ndarray,
) -> float:
    """The best mean score on held-out rows over the cells (uncertain or not) × label."""
    y = task.observed.labels[0]
    observed = Observed(y[None], np.where(held_out, VALIDATION, TRAIN)[None])
    record = _debias(replace(task, observed=observed), settings, sets)
    predictions = answers(record.validation[:, -1])

    cells = (uncertainty > np.quantile(uncertainty, 1 - UNCERTAIN))[held_out].astype(int)
    if task.classes:
        scores = group_means(predictions == y[held_out], 2 * y[held_out] + cells)
    else:
        scores = -group_means((predictions - y[held_out]) ** 2, cells)
    return list(sets)[scores.mean(axis=1).argmax()]


def _layers(record: Record) -> list[Layer]:
    stored = {key: value.double().numpy() for key, value in record.weights[0].items()}
    return [(stored[f"weights.{i}"], stored[f"biases.{i}"][0]) for i in range(len(stored) // 2)]
