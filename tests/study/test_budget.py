"""What makes trained networks affordable changes no answer."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from endebias.core.data import TRAIN, VALIDATION
from endebias.core.settings import Trial
from endebias.end import steps
from endebias.metrics.scores import worst_group_accuracy
from endebias.study.common.records import RunInfo, Scores
from endebias.study.mechanism import trace
from endebias.study.runs.affinity import SequenceEncoder
from endebias.study.runs.identifier import useful_snapshots
from endebias.study.runs.run import _winners
from endebias.training import loop
from endebias.training.devices import seeded
from endebias.training.inputs import Pairs, bundled
from endebias.training.networks import Headed
from endebias.training.trainer import Member, Trainer
from tests.toy_task import CPU, run, toy


def one_network_at_a_time(task):
    def build(seeds):
        with seeded(seeds[0], CPU):
            return Headed(nn.Sequential(nn.Linear(6, 8), nn.ReLU()), 8, 2)

    return replace(task, build=build, stacks=False)


def test_a_search_on_the_first_repeat_gives_the_full_searchs_scores(tmp_path):
    task, truth = toy()
    task, rates = one_network_at_a_time(task), [1e-5, 0.05, 1e-4]
    run("erm", task, truth, tmp_path / "full", lr=rates)
    run("erm", task, truth, tmp_path / "once", lr=rates, search="first_repeat")
    full, once = (Scores.read(tmp_path / name, 1) for name in ("full", "once"))
    assert Scores.read(tmp_path / "once", 0).trials.tolist() == [0, 1, 2]
    assert once.trials.tolist() == [1]
    np.testing.assert_array_equal(once.validation[0], full.validation[1])
    held = truth[task.observed.rows(1, VALIDATION)]
    best = worst_group_accuracy(full.validation[1].argmax(-1), held.target, held.group).argmax()
    np.testing.assert_array_equal(once.test[0, best], full.test[1, best])
    assert np.isnan(np.delete(once.test[0], best, axis=0)).all()


@pytest.mark.parametrize("stacked", [True, False])
def test_patience_stops_after_the_best_epoch_and_scores_only_that_one(stacked, device, tmp_path):
    task, truth = toy(device)
    task, grid = task if stacked else one_network_at_a_time(task), {"epochs": 30, "lr": [0.01, 0.1]}
    run("erm", task, truth, tmp_path / "full", **grid)
    run("erm", task, truth, tmp_path / "short", **grid, patience=3)
    full, short = (Scores.read(tmp_path / name, 1) for name in ("full", "short"))
    held = truth[task.observed.rows(1, VALIDATION)]
    best = worst_group_accuracy(short.validation.argmax(-1), held.target, held.group).argmax(1)
    assert best.max() + 1 + 3 <= len(short.epochs) < 30
    for trial, epoch in enumerate(best):
        np.testing.assert_allclose(short.test[trial, epoch], full.test[trial, epoch], atol=1e-2)
        assert np.isnan(np.delete(short.test[trial], epoch, axis=0)).all()
    assert RunInfo.read(tmp_path / "short").chosen_in_training()
    assert not RunInfo.read(tmp_path / "full").chosen_in_training()


def test_snapshots_count_until_the_noise_drowns_them():
    rng, rare = np.random.default_rng(0), np.arange(2000) < 500
    gaps = np.where(rare, 1.0, 3.0) + rng.normal(size=(6, 2000)) * np.c_[[1, 1, 1, 30, 30, 30]]
    snapshots = np.stack([gaps, np.zeros_like(gaps)], axis=-1)
    assert useful_snapshots(snapshots, rare) == 3
    assert useful_snapshots(snapshots, np.zeros(2000, bool)) == 6


def test_a_repeat_that_lacks_the_best_trial_takes_the_next():
    members = [Member(r, t, None) for r in range(3) for t in range(3) if (r, t) != (2, 1)]
    winners = _winners(members, {0: 0.1, 1: 0.9, 2: 0.5}, done={0})
    assert [(m.repeat, m.trial) for m in winners] == [(1, 1), (2, 2)]


def test_an_epoch_of_fixed_length_keeps_the_oversampled_shares():
    task = one_network_at_a_time(toy()[0])
    trainer = Trainer(task, [Member(0, 0, Trial(epochs=20, epoch_steps=5, batch_size=32))])
    network, seen = trainer.network(), []

    def loss(batch, rows):
        seen.append(rows)
        return trainer.plain_loss(network)(batch, rows)

    trainer.train("", network, loss, counts=trainer.tensor([np.where(np.arange(400) < 40, 9, 1)]))
    assert len(torch.cat(seen)) == 20 * 5 * 32
    assert (torch.cat(seen) < 40).float().mean() == pytest.approx(0.5, abs=0.03)


def test_bundles_share_proteins_and_predictions_come_back_in_order():
    rng = np.random.default_rng(0)
    index = np.column_stack([rng.integers(9, size=320), rng.permutation(320) % 20])
    pairs, rows = Pairs(index, [torch.arange(9.0), torch.arange(20.0)]), rng.permutation(320)
    order = bundled(pairs, rows, 8)
    assert sorted(order) == list(range(320))
    proteins = index[rows[order], 1].reshape(-1, 8)
    assert (proteins == proteins[:, :1]).all()
    assert (np.diff(proteins[:, 0]) < 0).sum() > 10

    def protein(sides):
        return sides[1][0][sides[1][1]][None]

    found = loop.predict(nn.Identity(), pairs, rows, Trial(batch_size=8), protein)
    assert found[0].tolist() == index[rows, 1].tolist()


def test_the_sequence_encoder_has_the_values_and_gradients_of_the_plain_layers(device):
    with seeded(0, CPU):
        encoder, tokens = SequenceEncoder(4, 7).to(device), torch.randint(7, (5, 40)).to(device)
    maps = encoder.embedding(tokens).mT[:, :, None]
    for layer in (encoder.first, encoder.second, encoder.third):
        maps = layer(maps).relu()
    results = [
        [codes, *torch.autograd.grad(codes.square().sum(), [*encoder.parameters()])]
        for codes in (encoder(tokens), maps.amax((2, 3)))
    ]
    torch.testing.assert_close(*results, rtol=2e-2 if device.type == "cuda" else 1e-4, atol=1e-3)


def test_the_mechanism_study_counts_the_set_that_end_would_choose():
    task, truth = toy()
    settings = steps.Identifier(epochs=4, lr=0.05)
    [snapshots], _ = steps.identify(Trainer(task, [Member(0, 0, settings)]))
    [chosen] = steps.scf.select(steps.scf.uncertainty(snapshots), [0.2])
    rows = task.observed.rows(0, TRAIN)[chosen]
    flipped = task.observed.labels[0, rows] != truth.target[rows]
    rare = truth.attribute[rows] != truth.target[rows]
    *_, last = trace(task, settings, truth)
    assert (last["snapshots"], last["tau"], last["set_size"]) == (4, 0.2, len(rows))
    assert (last["set_flipped"], last["set_minority"]) == (flipped.mean(), (rare & ~flipped).mean())
