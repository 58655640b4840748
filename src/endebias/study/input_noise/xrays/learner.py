"""The network of a profile: a fine-tuned backbone, or layers on frozen features or on pixels."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from endebias.data.columns.scaling import Scaling
from endebias.data.pretrained.backbones import Backbone
from endebias.study.input_noise.settings import ImageStudy
from endebias.training import loop
from endebias.training.devices import seeded
from endebias.training.inputs import Resident
from endebias.training.networks import Headed, Network, StackedMLP
from endebias.training.optimisers import Fused, Optimiser, Stacked

CPU = torch.device("cpu")


class Learner:
    def __init__(self, settings: ImageStudy, device: torch.device) -> None:
        self.settings, self.device, self.frozen = settings, device, None
        if settings.backbone and not settings.fine_tune:
            with seeded(0, CPU):  # Untrained weights must repeat too.
                self.frozen = Backbone(settings.backbone).to(device).eval()

    @torch.no_grad()
    def encode(self, images: np.ndarray) -> Tensor:
        """What the trained part of the network reads."""
        pixels = torch.from_numpy(images).to(self.device)
        if self.frozen is not None:
            return self.frozen(pixels)
        return pixels if self.settings.fine_tune else pixels.flatten(1)

    def fit_predict(
        self, inputs: Tensor, labels: np.ndarray, queries: Tensor, seed: int
    ) -> np.ndarray:
        """Train an output a finding with the logistic loss, and predict each query's findings."""
        trial, findings = self.settings.training, labels.shape[1]
        network: Network
        optimiser: Optimiser
        if self.settings.fine_tune:
            with seeded(seed, CPU):
                backbone = Backbone(str(self.settings.backbone))
                network = Headed(backbone, backbone.width, findings).to(self.device)
            optimiser = Fused(network.parameters(), trial)
        else:
            scaling = Scaling.shared(inputs)
            inputs, queries = ((rows - scaling.mean) / scaling.unit for rows in (inputs, queries))
            widths = [inputs.shape[1], *self.settings.hidden, findings]
            network = StackedMLP(widths, [seed]).to(self.device)
            optimiser = Stacked(network.parameters(), [trial])
        targets = torch.from_numpy(labels).float().to(self.device)

        def loss(batch: Tensor, rows: Tensor) -> Tensor:
            logits = network(batch)
            return binary_cross_entropy_with_logits(
                logits, targets[None, rows], reduction="none"
            ).mean(-1)

        loop.train(network, loss, optimiser, Resident(inputs), np.arange(len(inputs)), trial, seed)
        logits = loop.predict(network, Resident(queries), np.arange(len(queries)), trial)
        return (logits[0] >= 0).cpu().numpy()
