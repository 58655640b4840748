"""A network that is not learning stops early, with the cause."""

from dataclasses import replace
from itertools import count

import numpy as np
import pytest
import torch

from endebias.core.data import Observed
from endebias.core.errors import EndebiasError
from endebias.core.settings import Trial
from endebias.study.common.records import RunInfo, Scores
from endebias.training.task import feature_task
from endebias.training.trainer import Member, Trainer
from endebias.training.vitals import beats_a_constant
from tests.toy_task import CPU, run, toy


def watched():
    task, truth = toy()
    return replace(task, watched=True), truth


@pytest.mark.parametrize(
    ("part", "value", "cause"),
    [
        ("biases.0", -1e3, "no unit of the last hidden layer"),
        ("weights.1", 0, "same for every row"),
    ],
)
def test_a_network_that_ignores_its_inputs_stops_after_one_epoch(part, value, cause):
    trainer = Trainer(watched()[0], [Member(0, 0, Trial(epochs=50, lr=1e-30))])
    network = trainer.network()
    network.get_parameter(part).data.fill_(value)
    network.output_bias().data.fill_(1)
    with pytest.raises(EndebiasError, match=f"epoch 1 of .*{cause}"):
        trainer.fit(network)


@pytest.mark.parametrize("classes", [0, 2])
def test_a_network_no_better_than_a_constant_stops_after_a_quarter_of_its_epochs(classes):
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=1000) if classes else rng.normal(size=1000)
    task = feature_task(
        rng.normal(size=(1000, 3)), Observed.for_training(labels), classes, [], 0, CPU
    )
    trial = Trial(epochs=40, batch_size=32, lr=1e-9)
    with pytest.raises(EndebiasError, match=r"epoch 10 of .*no better than a constant"):
        Trainer(replace(task, watched=True), [Member(0, 0, trial)]).fit()


def test_a_network_that_is_sure_of_one_class_stops_though_its_logits_follow_the_labels():
    X = np.random.default_rng(0).normal(size=(1000, 1))
    task = feature_task(X, Observed.for_training((X[:, 0] > 0).astype(int)), 2, [], 0, CPU)
    trial = Trial(epochs=40, batch_size=32, lr=1e-9)
    trainer = Trainer(replace(task, watched=True), [Member(0, 0, trial)])
    network = trainer.network()
    network.output_bias().data[..., 0] = 20
    with pytest.raises(EndebiasError, match=r"epoch 10 of .*sure of one class"):
        trainer.fit(network)


def collapsing(trainer, value, member=slice(None), at=3):
    """A network and a loss under which its last layer becomes `value` in epoch `at`."""
    network, steps = trainer.network(), count(1)

    def loss(batch, rows):
        if next(steps) > (at - 1) * 400 // trainer.settings.batch_size:
            network.weights[1].data[member] = value
        return trainer.plain_loss(network)(batch, rows) * (network.weights[1][:, :1, 0] != 0)

    return network, loss


@pytest.mark.parametrize("value", [0, np.nan])
def test_a_network_that_learnt_and_then_collapsed_stops_and_keeps_its_epochs(value, capsys):
    trial = Trial(epochs=40, batch_size=40, lr=0.05, momentum=0)
    trainer = Trainer(watched()[0], [Member(0, 0, trial)])
    record = trainer.fit(*collapsing(trainer, value))
    assert record.epochs == [1, 2]
    assert np.array_equal(record.validation, trainer.fit().validation[:, :2])
    assert "epochs before epoch 3" in capsys.readouterr().err


def test_a_weight_decay_that_ends_in_constant_outputs_loses_no_trial(tmp_path):
    task, truth = watched()
    run("erm", task, truth, tmp_path / "run", lr=0.05, weight_decay=3, momentum=0, epochs=400)
    assert not RunInfo.read(tmp_path / "run").failures
    assert Scores.read(tmp_path / "run", 0).epochs[-1] < 100


def test_a_team_goes_on_when_one_member_collapses():
    trial = Trial(epochs=20, batch_size=40, lr=0.05, momentum=0)
    trainer = Trainer(watched()[0], [Member(0, 0, trial), Member(1, 0, trial)])
    assert len(trainer.fit(*collapsing(trainer, 0, member=1)).epochs) == 20


def test_learning_the_opposite_labels_or_the_median_beats_a_constant():
    labels = torch.arange(200)[None] % 2
    assert beats_a_constant(
        torch.eye(2)[1 - labels] + 0.1 * torch.arange(200)[:, None] / 200, labels
    )
    skewed = torch.tensor([[0.0, 0, 1, 1, 100]])
    assert beats_a_constant(torch.tensor([0.0, 0, 1, 1, 1])[None, :, None], skewed)
    assert not beats_a_constant(torch.ones(1, 5, 1), skewed)


def test_watching_changes_no_result(tmp_path):
    task, truth = watched()
    assert run("jtt", task, truth, tmp_path / "a") == run("jtt", toy()[0], truth, tmp_path / "b")


@pytest.mark.parametrize("search", ["every_repeat", "first_repeat"])
def test_a_bad_trial_is_left_out_and_the_rest_go_on(search, tmp_path):
    task, truth = watched()
    run("jtt", task, truth, tmp_path / "all", lr=[1e30, 0.05], search=search)
    run("jtt", task, truth, tmp_path / "good", lr=0.05, search=search)
    for repeat in range(2):
        found, alone = (Scores.read(tmp_path / name, repeat) for name in ("all", "good"))
        assert found.trials.tolist() == [1]
        assert np.array_equal(found.validation, alone.validation)
    assert "lr=1e+30" in RunInfo.read(tmp_path / "all").failures[0]


def test_a_grid_of_bad_trials_stops_with_the_cause(tmp_path):
    with pytest.raises(EndebiasError, match=r"No trial of this repeat learnt.*loss diverged"):
        run("erm", *watched(), tmp_path / "run", lr=[1e29, 1e30])
