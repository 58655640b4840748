"""END's SCF set from users' own torch model and Dataset."""

import warnings
from collections.abc import Iterator, Mapping
from copy import deepcopy
from inspect import signature
from math import ceil
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from endebias.core.data import Observed
from endebias.core.errors import EndebiasError
from endebias.end import scf
from endebias.end.options import OwnModelOptions, checked
from endebias.end.steps import row_uncertainty
from endebias.training.devices import seeded
from endebias.training.inputs import chunks
from endebias.training.networks import Network
from endebias.training.task import Task


def scf_indices(
    model: nn.Module,
    dataset: Dataset,
    *,
    tau: float = 0.05,
    labels: ArrayLike | None = None,
    epochs: int = 10,
    lr: float = 0.01,
    batch_size: int = 128,
    workers: int = 0,
    seed: int = 0,
) -> np.ndarray:
    """The positions in `dataset` of its spurious-cue-free set, which END oversamples.

    A copy of `model` is trained as the identifier, on the model's device. It must not have been
    fitted to these labels. An item of `dataset` starts with an input tensor and a label, or is a
    dict with `label` or `labels` and the model's inputs. Giving `labels` saves the pass that
    collects them. A model with one output and labels other than 0 and 1 is a regression.

    Use it to study END, and only with clean, grouped validation rows to choose `tau` and
    `copies` on: untuned, it can do worse than plain training. `training_targets` needs no tuning.

    Examples
    --------
    >>> import torch
    >>> X = torch.randn(400, 2, generator=torch.Generator().manual_seed(0))
    >>> data = torch.utils.data.TensorDataset(X, (X[:, 0] > 0).long())
    >>> rows = scf_indices(torch.nn.Linear(2, 2), data, tau=0.2, lr=0.1)
    >>> bool(X[rows, 0].abs().mean() < X[:, 0].abs().mean())  # They lie near the boundary.
    True
    """
    options = checked(
        OwnModelOptions,
        tau=tau, epochs=epochs, lr=lr, batch_size=batch_size, workers=workers, seed=seed,
    )  # fmt: skip
    trainable = [parameter for parameter in model.parameters() if parameter.requires_grad]
    if not trainable:
        raise EndebiasError("The model has no parameter to train.")
    inputs = _DatasetInputs(dataset, trainable[0].device, workers)
    with seeded(seed, inputs.device):  # A Dataset may draw random numbers whenever it is read.
        y = inputs.labels(batch_size) if labels is None else np.ravel(labels)
        if len(y) != inputs.rows:
            raise EndebiasError(f"There are {len(y)} labels for {inputs.rows} rows; give one each.")
        identifier = deepcopy(model)
        identifier.zero_grad()
        classes = _count_classes(identifier, inputs, y)
        network = _OwnNetwork(identifier, classes)
        observed = Observed.for_training(y.astype(np.int64 if classes else np.float32))
        task = Task(inputs, observed, classes, lambda _: network, stacks=False, seed=seed)
        while inputs.rows % batch_size == 1:  # Batch norm cannot train on one row.
            batch_size += 1
        uncertainty = row_uncertainty(task, options, batch_size)
    cutoff = scf.Gamma.fit(uncertainty).cutoff(tau)
    if uncertainty.max() <= cutoff:  # Entropy is bounded, and a Gamma is not.
        message = f"No row is in the Gamma's tail; the most uncertain {tau:.1%} of rows stand in."
        warnings.warn(message, stacklevel=2)
        return np.sort(np.argsort(-uncertainty, kind="stable")[: ceil(tau * len(uncertainty))])
    return np.flatnonzero(uncertainty > cutoff)


def scf_weights(
    model: nn.Module, dataset: Dataset, *, copies: float = 20, **options: Any
) -> np.ndarray:
    """Each row's weight: 1 + `copies` in the SCF set, else 1. `options` go to `scf_indices`.

    Untuned, these weights can do worse than none. See there, and prefer `training_targets`.

    Examples
    --------
    >>> import torch
    >>> X = torch.randn(400, 2, generator=torch.Generator().manual_seed(0))
    >>> data = torch.utils.data.TensorDataset(X, (X[:, 0] > 0).long())
    >>> weights = scf_weights(torch.nn.Linear(2, 2), data, copies=5, tau=0.2, lr=0.1)
    >>> sorted(set(weights.tolist()))
    [1.0, 6.0]
    """
    if not 0 <= copies < np.inf:
        raise EndebiasError(f"copies must be 0 or more, not {copies}.")
    weights = np.ones(_length(dataset))
    weights[scf_indices(model, dataset, **options)] += copies
    return weights


class _DatasetInputs:
    def __init__(self, dataset: Dataset, device: torch.device, workers: int) -> None:
        self.dataset, self.device, self.workers = dataset, device, workers
        self.rows = _length(dataset)

    def batches(self, rows: np.ndarray, size: int) -> Iterator[dict[str, Tensor]]:
        for inputs, _ in self._load(rows, size):
            yield {key: value.to(self.device) for key, value in inputs.items()}

    def labels(self, size: int) -> np.ndarray:
        return np.concatenate([np.ravel(b[1]) for b in self._load(np.arange(self.rows), size)])

    def _load(self, rows: np.ndarray, size: int) -> Iterator[Any]:
        sampler = [batch.tolist() for batch in chunks(rows, size)]
        for batch in DataLoader(self.dataset, batch_sampler=sampler, num_workers=self.workers):
            yield _inputs_and_labels(batch)


def _inputs_and_labels(batch: Any) -> tuple[dict[str, Tensor], Any]:
    if isinstance(batch, Mapping) and (names := {"label", "labels"} & set(batch)):
        inputs = {k: v for k, v in batch.items() if k not in names and torch.is_tensor(v)}
        if inputs:
            return inputs, batch[min(names)]
    elif isinstance(batch, list | tuple) and len(batch) > 1 and torch.is_tensor(batch[0]):
        return {"": batch[0]}, batch[1]
    raise EndebiasError(
        "Each item of the dataset must be (input tensor, label, ...), or a dict of tensors with "
        "the key label or labels."
    )


def _call(model: nn.Module, inputs: dict[str, Tensor]) -> Any:
    """By name where the model knows the names, as Hugging Face's do; other tensors are left out."""
    named = {key: inputs[key] for key in signature(model.forward).parameters if key in inputs}
    if not named and len(inputs) > 1:
        raise EndebiasError(f"The model's forward takes none of the items' keys, {[*inputs]}.")
    outputs = model(**named) if named else model(*inputs.values())
    return outputs["logits"] if isinstance(outputs, Mapping) and "logits" in outputs else outputs


class _OwnNetwork(Network):
    def __init__(self, model: nn.Module, classes: int) -> None:
        super().__init__()
        self.model, self.classes, self.offset = model, classes, nn.Parameter(torch.zeros(1))

    def output_bias(self) -> Tensor:
        return self.offset

    def forward(self, batch: dict[str, Tensor]) -> Tensor:
        outputs = _call(self.model, batch)
        outputs = outputs.reshape(1, len(outputs), -1).float()
        if not self.classes:
            return outputs + self.offset
        # A single logit for two classes is that of the second.
        return nn.functional.pad(outputs, (self.classes - outputs.shape[-1], 0))


def _length(dataset: Any) -> int:
    if not hasattr(dataset, "__getitem__") or not hasattr(dataset, "__len__") or len(dataset) < 2:
        raise EndebiasError("Give a Dataset that has an index and a length of at least 2.")
    return len(dataset)


def _count_classes(model: nn.Module, inputs: _DatasetInputs, y: np.ndarray) -> int:
    """From the model's outputs and the labels; 0 for a regression."""
    with torch.no_grad():
        outputs = _call(model.eval(), next(inputs.batches(np.arange(2), 2)))
    if not torch.is_tensor(outputs):
        raise EndebiasError(f"The model must return a tensor, not a {type(outputs).__name__}.")
    if y.dtype.kind not in "biuf" or not np.isfinite(y).all() or y.min() == y.max():
        raise EndebiasError("The labels must be finite numbers, and not all the same.")
    width = outputs[0].numel()
    if width == 1:
        return 2 if np.isin(y, (0, 1)).all() else 0
    if not np.isin(y, range(width)).all():
        raise EndebiasError(
            f"The model has {width} outputs, so labels must be whole numbers from 0 to "
            f"{width - 1}. They run from {y.min()} to {y.max()}."
        )
    return width
