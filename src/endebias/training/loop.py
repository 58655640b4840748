"""The training loop. It owns batches, precision, randomness and checkpoints."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm, trange

from endebias.core.seeds import derive
from endebias.core.settings import Schedule
from endebias.training.checkpoints import Checkpoints
from endebias.training.devices import autocast, seeded, send
from endebias.training.inputs import Inputs, bundled
from endebias.training.optimisers import Optimiser
from endebias.training.vitals import DIVERGED, NotLearning, Vitals, positions

# From a batch and its positions in `rows`, each member's loss on each row: (members, batch).
Loss = Callable[[Any, Tensor], Tensor]


class Observer:
    """Looks at the model every `evaluate_every` epochs and after the last. `state` is resumed."""

    state: dict[str, Any]

    def __call__(self, epoch: int) -> None:
        raise NotImplementedError


def train(
    model: nn.Module,
    loss: Loss,
    optimiser: Optimiser,
    inputs: Inputs,
    rows: np.ndarray,
    schedule: Schedule,
    seed: int,
    *,
    counts: np.ndarray | None = None,
    observer: Observer | None = None,
    vitals: Vitals | None = None,
    checkpoints: Checkpoints | None = None,
    name: str = "training",
) -> None:
    """Train `model` on `rows` of `inputs`, each `counts` times an epoch (on average).

    A loss that keeps state keeps it in buffers of `model`. All randomness restarts from `seed`
    and the epoch's number, so a resumed run is the unbroken one.
    """
    done = 0
    if checkpoints and (saved := checkpoints.load(name)):
        done = saved["epoch"]
        model.load_state_dict(saved["model"])
        optimiser.load_state_dict(saved["optimiser"])
        if observer:
            observer.state = saved["observer"]
        tqdm.write(f"Resuming {name} after epoch {done}.", sys.stderr)

    for epoch in trange(done + 1, schedule.epochs + 1, desc=name, leave=False, disable=None):
        order = epoch_order(len(rows), counts, seed, epoch)
        order = order[bundled(inputs, rows[order], schedule.rows_per_protein)]
        if schedule.epoch_steps:
            order = np.resize(order, schedule.epoch_steps * schedule.batch_size)
        lr_factor = 1 - (epoch - 1) / schedule.epochs if schedule.decay == "linear" else 1.0
        total = torch.zeros((), device=inputs.device)
        model.train()
        with seeded(derive(seed, "steps", epoch), inputs.device):
            places = send(order, inputs.device).split(schedule.batch_size)
            batches = inputs.batches(rows[order], schedule.batch_size)
            for batch, position in zip(batches, places, strict=True):
                with autocast(inputs.device, schedule.precision):
                    value = loss(batch, position).mean(-1)
                value.sum().backward()
                optimiser.step(lr_factor)
                total = total + value.detach()
        # Once an epoch, as reading a value waits for the GPU.
        causes = dict.fromkeys(positions(~total.isfinite()), DIVERGED)
        if causes := causes or (vitals(epoch) if vitals else {}):
            raise NotLearning({m: f"In epoch {epoch} of {name}, {c}." for m, c in causes.items()})

        finished = epoch == schedule.epochs
        if observer and (finished or epoch % schedule.evaluate_every == 0):
            observer(epoch)
        if checkpoints and checkpoints.due(name, finished):
            state = {"model": model.state_dict(), "optimiser": optimiser.state_dict()}
            checkpoints.save(
                name, state | {"epoch": epoch, "observer": observer and observer.state}
            )


def epoch_order(size: int, counts: np.ndarray | None, seed: int, epoch: int) -> np.ndarray:
    rng = np.random.default_rng(derive(seed, "order", epoch))
    if counts is None:
        return rng.permutation(size)
    whole = np.floor(counts + rng.random(size)).astype(int)
    return rng.permutation(np.repeat(np.arange(size), whole))


@torch.no_grad()
def predict(
    model: nn.Module,
    inputs: Inputs,
    rows: np.ndarray,
    schedule: Schedule,
    forward: Callable[[Any], Tensor] | None = None,
) -> Tensor:
    """The outputs (members, rows, ·) of `model`, or of its method `forward`."""
    model.eval()
    order = bundled(inputs, rows, len(rows))
    with autocast(inputs.device, schedule.precision):
        batches = inputs.batches(rows[order], 4 * schedule.batch_size)
        outputs = torch.cat([(forward or model)(batch) for batch in batches], dim=1)
    return outputs[:, send(order.argsort(), inputs.device)]
