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

    def has_seen_enough(self, epoch: int) -> bool:
        return False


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
        done = schedule.epochs if saved["finished"] else saved["epoch"]
        model.load_state_dict(saved["model"])
        optimiser.load_state_dict(saved["optimiser"])
        if observer:
            observer.state = saved["observer"]
        if vitals:
            vitals.learnt = set(saved["learnt"])
        tqdm.write(f"Resuming {name} after epoch {saved['epoch']}.", sys.stderr)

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
        diverged = dict.fromkeys(positions(~total.isfinite()), DIVERGED)
        causes = diverged or (vitals(epoch) if vitals else {})
        recorded = observer is not None and epoch > schedule.evaluate_every
        learnt = vitals.learnt if vitals and recorded else set()
        collapsed = _all_have_collapsed(causes, total.numel(), learnt, f"epoch {epoch} of {name}")

        finished = collapsed or epoch == schedule.epochs
        if observer and not collapsed and (finished or epoch % schedule.evaluate_every == 0):
            observer(epoch)
            finished = finished or observer.has_seen_enough(epoch)
        if checkpoints and checkpoints.due(name, finished):
            state = {
                "epoch": epoch,
                "finished": finished,
                "model": model.state_dict(),
                "optimiser": optimiser.state_dict(),
                "observer": observer and observer.state,
                "learnt": vitals and sorted(vitals.learnt),
            }
            checkpoints.save(name, state)
        if finished:
            break


def _all_have_collapsed(causes: dict[int, str], members: int, learnt: set[int], when: str) -> bool:
    """A member that has `learnt` keeps its recorded epochs, whatever befalls it. Others fail."""
    if len(causes) == members and learnt.issuperset(causes):
        tqdm.write(f"The epochs before {when} are kept. In it, {causes[0]}.", sys.stderr)
        return True
    # While its team goes on, a diverged member would record NaN.
    failed = {m: cause for m, cause in causes.items() if m not in learnt or cause == DIVERGED}
    if failed:
        raise NotLearning({m: f"In {when}, {cause}." for m, cause in failed.items()})
    return False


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
