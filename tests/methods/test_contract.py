"""What every file in endebias/methods must do."""

import numpy as np
import pytest
import torch
from safetensors.numpy import load

from endebias.core.data import VALIDATION, Truth
from endebias.study.common.records import RunInfo, Scores
from tests.toy_task import METHODS, accuracy, run, toy

pytestmark = pytest.mark.parametrize("name", METHODS)


def test_it_learns_and_records_every_trial(name, device, tmp_path):
    if name == "cleanlab":
        pytest.importorskip("cleanlab")
    task, truth = toy(device)
    state = torch.get_rng_state()
    assert len(run(name, task, truth, tmp_path / "run")) == 2
    assert torch.equal(torch.get_rng_state(), state)
    for repeat in range(2):
        recorded = Scores.read(tmp_path / "run", repeat)
        assert recorded.test.shape == recorded.validation.shape == (2, len(recorded.epochs), 200, 2)
        assert accuracy(task, truth, tmp_path / "run", repeat).max() > 0.8


def test_undeclared_truth_does_not_reach_the_weights(name, tmp_path):
    task, truth = toy()
    weights = run(name, task, truth, tmp_path / "true")
    hidden = task.observed.split[0] != VALIDATION  # whose truth picks the weights to keep
    scrambled = Truth(*(values.copy() for values in vars(truth).values()))
    declared = "training_attribute" in RunInfo.read(tmp_path / "true").privileges
    for values in [scrambled.target, scrambled.group] + [scrambled.attribute] * (not declared):
        values[hidden] = np.random.default_rng(1).permutation(values[hidden])
    assert run(name, task, scrambled, tmp_path / "scrambled") == weights


def test_a_repeat_does_not_depend_on_its_team(name, tmp_path):
    if name in ("end", "xrm"):
        pytest.skip("the team draws its random steps together")
    together = load(run(name, *toy(), tmp_path / "two")["repeat0.safetensors"])
    alone = load(run(name, *toy(repeats=1), tmp_path / "one")["repeat0.safetensors"])
    for key, value in alone.items():
        np.testing.assert_allclose(together[key], value, atol=1e-4)
