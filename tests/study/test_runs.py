import gc
from types import FunctionType, ModuleType, SimpleNamespace

import numpy as np
from safetensors.numpy import load

from endebias.core.data import VALIDATION, Truth
from endebias.core.settings import Trial
from endebias.study.common.records import Scores
from endebias.training.recorder import compact
from tests.toy_task import run, toy


def within_reach(root):
    """Every object that attributes, containers and closures lead to."""
    found, waiting = {}, [root]
    while waiting:
        item = waiting.pop()
        if id(item) not in found and not isinstance(item, ModuleType | type):
            found[id(item)] = item
            closes = isinstance(item, FunctionType)
            waiting += list(item.__closure__ or ()) if closes else gc.get_referents(item)
    return found.values()


def test_a_method_that_declares_nothing_cannot_reach_the_truth(tmp_path):
    seen = []

    def fit(trainer):
        record = trainer.fit()
        assert not any(isinstance(item, Truth) for item in within_reach([trainer, record]))
        seen.append(record.weights[0]["weights.0"].tolist())
        return record

    task, truth = toy()
    opposite = Truth(1 - truth.target, truth.attribute, truth.group)
    method = SimpleNamespace(Settings=Trial, fit=fit)
    assert run(method, task, truth, tmp_path / "a") != run(method, task, opposite, tmp_path / "b")
    assert seen[0] == seen[1]


def test_the_stored_weights_are_those_of_the_best_validation_epoch(tmp_path):
    task, truth = toy()
    layers = load(run("erm", task, truth, tmp_path / "run")["repeat0.safetensors"])
    rows = task.observed.rows(0, VALIDATION)
    hidden = (task.features[rows] @ layers["weights.0"].T + layers["biases.0"]).clip(0)
    stored = (hidden @ layers["weights.1"].T + layers["biases.1"]).argmax(-1)

    def worst(predictions):
        right = predictions == truth.target[rows]
        return np.min([right[..., truth.group[rows] == g].mean(-1) for g in range(4)], axis=0)

    assert worst(stored) == worst(Scores.read(tmp_path / "run", 0).validation.argmax(-1)).max()


def test_compact_scores_keep_the_best_class_however_close():
    logits = np.array([[5, 5 + 1e-6, 0], [-np.inf, 1e30, 0], [2, 2, 1]], np.float32)
    assert compact(logits).argmax(-1).tolist() == [1, 1, 0]
    assert np.isfinite(compact(logits)).all()
