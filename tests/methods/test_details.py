"""The details in which the baselines are easily got wrong."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn.linear_model import LogisticRegression

from endebias.core.data import TRAIN, VALIDATION
from endebias.core.errors import EndebiasError
from endebias.core.settings import Trial
from endebias.methods import afr, dfr, group_dro, hard, jtt, label_spreading, lff, xrm
from endebias.training.balancing import GroupDRO, balanced_counts, observed_groups
from endebias.training.networks import StackedMLP
from endebias.training.trainer import Member, Trainer
from tests.toy_task import toy


def trainer_for(settings, **changes):
    return Trainer(replace(toy()[0], **changes), [Member(0, 0, settings)])


def test_oversampling_reaches_scikit_learns_weighted_optimum():
    settings = jtt.Settings(epochs=300, batch_size=400, lr=0.1, weight_decay=0.05, copies=4)
    trainer = trainer_for(settings, build=lambda seeds: StackedMLP([6, 2], seeds))
    chosen = torch.arange(400)[None] < 50
    rows = trainer.oversample(chosen).weights[0]["weights.0"]
    weights = 1 + 4 * chosen[0].numpy()
    # Two decayed rows, ±w/2, are one row w under half the decay.
    reference = LogisticRegression(C=2 / (0.05 * weights.sum()), fit_intercept=False, tol=1e-8)
    features = np.column_stack([trainer.features(TRAIN), np.ones(400)])
    reference.fit(features, trainer.labels[0], sample_weight=weights)
    np.testing.assert_allclose(rows[1] - rows[0], reference.coef_[0, :6], atol=1e-3)


@pytest.mark.parametrize(
    ("method", "settings"), [(jtt, {}), (hard, {"rows": 40})], ids=["jtt", "hard"]
)
def test_methods_that_chase_loss_choose_the_flipped_rows(method, settings):
    trainer = trainer_for(method.Settings(epochs=1, first_epochs=20, lr=0.05, **settings))
    flipped = trainer.labels[0].numpy() != toy()[1].target[:400]
    assert flipped[method.fit(trainer).oversampled[0]].mean() > 0.7


def test_lff_weighs_by_smoothed_losses_relative_to_the_class():
    twins = lff.Twins(trainer_for(lff.Settings()))
    rows = (twins.labels[0] == 0).nonzero()[:2, 0]
    first = twins.difficulty(torch.tensor([[[1.0, 4.0]], [[2.0, 2.0]]]), rows)
    assert first[0].tolist() == pytest.approx([0.25 / 1.25, 0.5])
    second = twins.difficulty(torch.tensor([[[4.0, 0.0]], [[2.0, 2.0]]]), rows)
    relative = (0.7 * 1.2) / (0.7 * 0.3 + 0.3 * 4)
    assert second[0].tolist() == pytest.approx([0.5, relative / (relative + 1)])


def test_groups_cross_the_observed_label_and_get_equal_mass():
    trainer, attribute = trainer_for(Trial()), toy()[1].attribute[:400]
    groups = observed_groups(trainer, attribute)
    assert (groups % 2 == trainer.labels).all()
    assert np.bincount(groups[0], balanced_counts(groups)[0]) == pytest.approx([100] * 4)


def test_group_dro_raises_a_groups_weight_by_its_mean_loss():
    trainer, rows = trainer_for(group_dro.Settings(step_size=0.5)), torch.arange(400)
    dro, batch = GroupDRO(trainer, trainer.labels), trainer.tensor(trainer.features(TRAIN))
    losses = dro.row_losses(batch, rows)
    dro(batch, rows)
    expected = [0.5 * losses[trainer.labels == group].mean().item() for group in (0, 1)]
    assert dro.log_weights[0].tolist() == pytest.approx(expected, rel=1e-5)


def test_lffs_biased_twin_has_the_authors_gradient():
    trainer, rows = trainer_for(lff.Settings(q=0.7)), torch.arange(400)
    twins, batch = lff.Twins(trainer), trainer.tensor(trainer.features(TRAIN))
    [ours] = torch.autograd.grad(twins(batch, rows).sum(), twins.biased.weights[0])
    losses = torch.nn.functional.cross_entropy(
        twins.biased(batch)[0], trainer.labels[0], reduction="none"
    )
    weights = 0.7 * (-losses.detach()).exp() ** 0.7
    torch.testing.assert_close(
        ours,
        torch.autograd.grad(weights @ losses, twins.biased.weights[0])[0],
        atol=1e-4,
        rtol=1e-4,
    )


def test_afr_refits_the_last_layer_alone():
    short, long = (afr.fit(trainer_for(afr.Settings(epochs=n, lr=0.05))).weights[0] for n in (1, 3))
    assert torch.equal(short["weights.0"], long["weights.0"])
    assert not torch.equal(short["weights.1"], long["weights.1"])


def test_dfr_does_not_depend_on_each_features_unit():
    task, truth = toy()
    held_out = truth[task.observed.rows(0, VALIDATION)]
    plain, stretched = (
        dfr.fit(trainer_for(dfr.Settings(), features=task.features * units), held_out).test
        for units in (1, 10.0 ** np.arange(-3, 3))
    )
    np.testing.assert_allclose(plain, stretched, atol=0.05)


def test_label_spreading_mends_most_flips():
    trainer = trainer_for(label_spreading.Settings(epochs=1))
    label_spreading.fit(trainer)
    assert (trainer.labels[0].numpy() != toy()[1].target[:400]).mean() < 0.05


def test_xrm_flips_a_label_towards_a_sure_held_out_twin():
    trainer = trainer_for(xrm.Settings())
    twins = xrm.Twins(trainer)
    twins.second.output_bias().data[..., 1] = 50
    twins(trainer.tensor(trainer.features(TRAIN)), torch.arange(400))
    assert twins.labels[twins.in_first[..., 0]].all()


def test_a_full_network_hands_over_its_trained_features_and_not_the_frozen_ones():
    trainer = trainer_for(Trial(epochs=2), stacks=False)
    assert trainer.learnt_features(TRAIN)[0].shape == (400, 8)


def test_a_diverged_loss_is_named():
    with pytest.raises(EndebiasError, match=r"loss diverged.*learning rate"):
        trainer_for(Trial(lr=1e6, weight_decay=10)).fit()
