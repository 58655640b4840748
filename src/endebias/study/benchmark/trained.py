"""Any file of `methods` as a contestant: it trains a linear head on the draw's features."""

from collections.abc import Sequence
from functools import wraps
from types import ModuleType

import numpy as np
import torch
from scipy.special import softmax

from endebias.core.data import TEST, TRAIN, VALIDATION, Observed
from endebias.core.settings import Trial
from endebias.data.columns.scaling import Scaling
from endebias.metrics.scores import worst_group_accuracy
from endebias.study.benchmark.contest import Contestant
from endebias.study.benchmark.contestants._contract import Answer, Seen
from endebias.study.runs.run import all_members
from endebias.training.task import feature_task
from endebias.training.trainer import Trainer


def contestant(method: ModuleType, trials: Sequence[Trial]) -> Contestant:
    """A fifth of the rows chooses its trial and epoch, by the worst class of their given labels."""

    @wraps(method.fit)  # It then names the same privileges.
    def fit(seen: Seen, **granted: np.ndarray) -> Answer:
        X, rows = np.asarray(seen.X), len(seen.labels)
        validates = np.random.default_rng(seen.seed).permutation(rows) < rows // 5
        split = np.append(np.where(validates, VALIDATION, TRAIN), np.full(len(seen.test), TEST))
        labels = np.append(seen.labels, np.full(len(seen.test), -1))
        features = Scaling.shared(X, X.mean(axis=0)).apply(np.vstack([X, seen.test]))
        observed, cpu = Observed(labels[None], split[None]), torch.device("cpu")
        task = feature_task(features, observed, seen.classes, [], seen.seed, cpu)
        known = {name: values[~validates] for name, values in granted.items()}
        record = method.fit(Trainer(task, all_members(task, trials)), **known)
        given = seen.labels[validates]
        merit = worst_group_accuracy(record.validation.argmax(axis=-1), given, given)
        best = np.unravel_index(merit.argmax(), merit.shape)
        return {"test": softmax(record.test[best].astype(float), axis=1)}

    name = method.__name__.removeprefix("endebias.")
    return Contestant(name, fit, [method.__name__, __name__], repr(trials))
