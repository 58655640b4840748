"""Pretrained image networks, by name."""

from typing import Any

import torch
from torch import Tensor, nn

from endebias.core.errors import EndebiasError


class Backbone(nn.Module):
    """Pixels (rows, height, width, 3), from 0 to 255, to pooled features (rows, `width`).

    `name` is `timm/<model>` for timm, `random/<timm model>` for untrained weights, or any other
    Hugging Face name or folder for transformers, such as `facebook/dinov2-small`.
    """

    mean: Tensor
    deviation: Tensor

    def __init__(self, name: str) -> None:
        super().__init__()
        try:
            self.network, self.width, mean, deviation = _load(name)
        except Exception as error:  # The hub's clients share no error class.
            raise EndebiasError(
                f"Could not load the backbone {name!r}. Check the name, and that huggingface.co "
                f"is reachable or the model is in HF_HOME. The cause: {error}"
            ) from error
        self.register_buffer("mean", 255 * torch.tensor(mean), persistent=False)
        self.register_buffer("deviation", 255 * torch.tensor(deviation), persistent=False)
        self.network.to(memory_format=torch.channels_last)

    def forward(self, pixels: Tensor) -> Tensor:
        # The permuted view is already laid out channels-last.
        output = self.network(((pixels - self.mean) / self.deviation).permute(0, 3, 1, 2))
        return output if isinstance(output, Tensor) else output.pooler_output.flatten(1)


def _load(name: str) -> tuple[Any, int, Any, Any]:
    publisher, _, model = name.partition("/")
    if publisher in ("timm", "random"):
        import timm

        network: Any = timm.create_model(model, pretrained=publisher == "timm", num_classes=0)
        config = network.pretrained_cfg
        return network, network.head_hidden_size, config["mean"], config["std"]

    from transformers import AutoImageProcessor, AutoModel
    from transformers.utils import logging

    logging.disable_progress_bar()
    network = AutoModel.from_pretrained(name, use_safetensors=True, trust_remote_code=False)
    processor = AutoImageProcessor.from_pretrained(name, trust_remote_code=False)
    width = getattr(network.config, "hidden_size", None) or network.config.hidden_sizes[-1]
    return network, width, processor.image_mean, processor.image_std
