"""Deep feature reweighting (Kirichenko et al. 2023): an L1 head on balanced validation rows."""

import numpy as np
from pydantic import PositiveFloat, PositiveInt
from sklearn.linear_model import LogisticRegression

from endebias.core.data import TEST, TRAIN, VALIDATION, Truth
from endebias.core.settings import Trial
from endebias.data.columns.scaling import Scaling
from endebias.training.recorder import Record, linear_record
from endebias.training.trainer import Trainer


class Settings(Trial):
    c: PositiveFloat = 0.1  # the inverse of the L1 strength
    refits: PositiveInt = 20


def fit(trainer: Trainer, validation_truth: Truth) -> Record:
    train, *held_out = trainer.learnt_features(TRAIN, VALIDATION, TEST)
    # Each feature by its own deviation, as the authors do: that decides which ones L1 keeps.
    features, test = map(Scaling.standard(train).apply, held_out)
    truth, heads, scores = validation_truth, [], []
    for member in trainer.members:
        rng = np.random.default_rng(trainer.seed(member, "subsets"))
        refits = [
            _refit(features, truth, member.settings.c, rng) for _ in range(trainer.settings.refits)
        ]
        weights, biases, used = (np.array(part) for part in zip(*refits, strict=True))
        heads.append({"weight": weights.mean(0), "bias": biases.mean(0)})
        # Selection reads these rows too, so each is predicted by the refits that left it out.
        logits = features @ weights.transpose(0, 2, 1) + biases[:, None]
        left_out = ~used[..., None]
        scores.append((logits * left_out).sum(0) / left_out.sum(0).clip(1))
    answers = [test @ head["weight"].T + head["bias"] for head in heads]
    return linear_record(np.array(scores), np.array(answers), heads)


def _refit(
    features: np.ndarray, truth: Truth, c: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One-against-rest weights and biases from equal samples of the groups, and the rows used."""
    groups = [np.flatnonzero(truth.group == group) for group in np.unique(truth.group)]
    size = max(1, int(0.75 * min(map(len, groups))))
    rows = np.concatenate([rng.choice(group, size, replace=False) for group in groups])
    classes = truth.target.max() + 1
    models = [
        LogisticRegression(C=c, l1_ratio=1, solver="liblinear", tol=1e-2, random_state=0).fit(
            features[rows], truth.target[rows] == label
        )
        for label in ([1] if classes == 2 else range(classes))
    ]
    weight = np.concatenate([model.coef_ for model in models])
    bias = np.concatenate([model.intercept_ for model in models])
    if classes == 2:
        weight, bias = np.concatenate([-weight, weight]), np.concatenate([-bias, bias])
    return weight.astype(np.float32), bias, np.isin(np.arange(len(features)), rows)
