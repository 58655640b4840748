from copy import deepcopy

import numpy as np
import pytest
import torch
from torch import nn
from torch.utils.data import TensorDataset

from endebias import EndebiasError, scf_indices, scf_weights


def network(outputs=2):
    with torch.random.fork_rng():
        torch.manual_seed(0)
        return nn.Sequential(
            nn.Linear(5, 16), nn.BatchNorm1d(16), nn.ReLU(), nn.Linear(16, outputs)
        )


def dataset(X, y):
    return TensorDataset(torch.tensor(X).float(), torch.tensor(y))


@pytest.mark.parametrize("outputs", [1, 2])
def test_the_set_is_rich_in_rare_rows_and_not_in_flipped_ones(outputs, cued):
    data = cued(16 * 128 + 1, flipped=0.1)  # The last batch would be one row.
    chosen = scf_indices(network(outputs), dataset(data.X, data.y))
    assert data.minority[chosen].mean() > 4 * data.minority.mean()
    assert data.flips[chosen].mean() < 2 * data.flips.mean()


def test_a_regression_is_least_sure_far_from_its_data():
    X = np.random.default_rng(0).normal(size=(1000, 5))
    X[:30] *= 4
    chosen = scf_indices(network(1), dataset(X, X[:, 0] + 5))
    assert (chosen < 30).mean() > 0.3  # They are 3% of all rows.


def test_an_empty_tail_is_announced_and_the_training_is_not_lost(cued):
    data = cued(500)
    with pytest.warns(UserWarning, match="No row is in the Gamma's tail"):
        chosen = scf_indices(network(), dataset(data.X, data.y), tau=0.01, epochs=2)
    assert len(chosen) == 5


def test_weights_mark_the_same_rows_and_the_model_is_untouched(cued):
    data, model = cued(500), network()
    before, rows = deepcopy(model.state_dict()), dataset(data.X, data.y)
    chosen = scf_indices(model, rows, tau=0.2)
    weights = scf_weights(model, rows, copies=7, tau=0.2, labels=data.y)
    assert weights.tolist() == [8 if row in chosen else 1 for row in range(500)]
    assert model.training
    assert all(torch.equal(before[key], value) for key, value in model.state_dict().items())


@pytest.mark.parametrize(
    ("items", "options", "message"),
    [
        ([(torch.zeros(5), i % 3) for i in range(9)], {}, "from 0 to 1. They run from 0 to 2"),
        ([(torch.zeros(5), "cat")] * 9, {}, "finite numbers"),
        ([{"x": torch.zeros(5), "y": 0}] * 9, {}, r"\(input tensor, label"),
        (iter([]), {}, "an index and a length"),
        ([(torch.zeros(5), 0)] * 9, {"labels": [0, 1]}, "2 labels for 9 rows"),
        ([(torch.zeros(5), 0)] * 9, {"tau": 0}, "^tau: "),
    ],
)
def test_unusable_input_is_explained(items, options, message):
    with pytest.raises(EndebiasError, match=message):
        scf_indices(network(), items, **options)


class Named(nn.Module):
    """As Hugging Face's models are called, and as they answer."""

    def __init__(self):
        super().__init__()
        self.inner = network()

    def forward(self, pixel_values, mask=None):
        return {"logits": self.inner(pixel_values * mask)}


def test_a_data_set_of_dicts_gives_the_same_rows(cued):
    data = cued(500)
    pairs = dataset(data.X, data.y)
    dicts = [{"id": 7, "mask": torch.ones(5), "pixel_values": x, "labels": y} for x, y in pairs]
    assert (
        scf_indices(Named(), dicts, tau=0.2).tolist()
        == scf_indices(network(), pairs, tau=0.2).tolist()
    )
