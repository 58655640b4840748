"""Optimisers whose learning rate and weight decay may differ between members."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol

import torch
from torch import Tensor

from endebias.core.settings import Trial


class Optimiser(Protocol):
    parameters: list[Tensor]
    trial: Trial

    def step(self, lr_factor: float = 1.0) -> None:
        """Update the parameters and clear their gradients."""

    def state_dict(self) -> dict[str, Any]: ...

    def load_state_dict(self, state: dict[str, Any]) -> None: ...


class Fused:
    """torch's fused SGD or Adam, for one network."""

    def __init__(self, parameters: Iterable[Tensor], trial: Trial) -> None:
        self.parameters, self.trial = list(parameters), trial
        shared: dict[str, Any] = {"weight_decay": trial.weight_decay, "fused": True}
        self.inner = (
            torch.optim.Adam(self.parameters, trial.lr, **shared)
            if trial.optimiser == "adam"
            else torch.optim.SGD(self.parameters, trial.lr, trial.momentum, **shared)
        )

    def step(self, lr_factor: float = 1.0) -> None:
        self.inner.param_groups[0]["lr"] = self.trial.lr * lr_factor
        self.inner.step()
        self.inner.zero_grad()

    def state_dict(self) -> dict[str, Any]:
        return self.inner.state_dict()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.inner.load_state_dict(state)


class Stacked:
    """The same updates for parameters (members, ·, ·). torch's take one rate a tensor."""

    def __init__(self, parameters: Iterable[Tensor], trials: Sequence[Trial]) -> None:
        self.parameters, self.trial = list(parameters), trials[0]
        device = self.parameters[0].device
        self.lr = torch.tensor([t.lr for t in trials], device=device)[:, None, None]
        self.decay = torch.tensor([t.weight_decay for t in trials], device=device)[:, None, None]
        self.moments = [p.new_zeros(2, *p.shape) for p in self.parameters]
        self.steps = 0

    @torch.no_grad()
    def step(self, lr_factor: float = 1.0) -> None:
        self.steps += 1
        for parameter, (first, second) in zip(self.parameters, self.moments, strict=True):
            assert parameter.grad is not None
            gradient = parameter.grad.addcmul_(parameter, self.decay)
            if self.trial.optimiser == "adam":
                first.lerp_(gradient, 0.1)
                second.lerp_(gradient.square_(), 0.001)
                spread = (second / (1 - 0.999**self.steps)).sqrt_().add_(1e-8)
                direction = first.div(spread).div_(1 - 0.9**self.steps)
            else:
                direction = torch.add(gradient, first, alpha=self.trial.momentum, out=first)
            parameter.addcmul_(direction, self.lr, value=-lr_factor)
            parameter.grad = None

    def state_dict(self) -> dict[str, Any]:
        return {"moments": self.moments, "steps": self.steps}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.moments = [moment.to(self.lr.device) for moment in state["moments"]]
        self.steps = state["steps"]


class SGLD:
    """Stochastic gradient Langevin dynamics (Welling and Teh 2011) around an SGD optimiser.

    On the mean loss over N rows, with momentum m, each step adds noise of deviation
    sqrt(2·lr·T·(1 − m) / N), and the weights then follow exp(−N·loss / T).
    """

    def __init__(self, sgd: Optimiser, rows: int, temperature: float) -> None:
        self.sgd, self.parameters, self.trial = sgd, sgd.parameters, sgd.trial
        self.variance = 2 * temperature * (1 - sgd.trial.momentum) / (sgd.trial.lr * rows)

    def step(self, lr_factor: float = 1.0) -> None:
        # SGD multiplies the gradient, and this noise with it, by the learning rate.
        deviation = (self.variance / lr_factor) ** 0.5
        for parameter in self.parameters:
            if parameter.grad is not None:
                parameter.grad.add_(torch.randn_like(parameter), alpha=deviation)
        self.sgd.step(lr_factor)

    def state_dict(self) -> dict[str, Any]:
        return self.sgd.state_dict()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.sgd.load_state_dict(state)
