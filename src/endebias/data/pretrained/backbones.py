"""Pretrained image networks, by name."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn

from endebias.core.errors import EndebiasError
from endebias.data.pretrained.cuts import cut

SCALINGS = ("do_rescale", "do_normalize", "include_top")  # of transformers' image processors


class Backbone(nn.Module):
    """Pixels (rows, height, width, 3), from 0 to 255, to pooled features (rows, `width`).

    `name` is `timm/<model>` for timm, `random/<timm model>` for untrained weights, or any other
    Hugging Face name or folder for transformers, such as `facebook/dinov2-small`. `side` is the
    size of image that it was trained on. `any_pooler` serves saved models of format 1.
    """

    mean: Tensor
    deviation: Tensor
    network: Any
    preprocessing: Any  # its library's own
    width: int
    side: int

    def __init__(self, name: str, any_pooler: bool = False) -> None:
        super().__init__()
        self.name, self.pools = name, True
        self.from_timm = name.startswith(("timm/", "random/"))
        try:
            mean, deviation = self._timm() if self.from_timm else self._transformers(any_pooler)
        except EndebiasError:
            raise
        except Exception as error:  # The hub's clients share no error class.
            raise EndebiasError(
                f"Could not load the backbone {name!r}. Check the name, and that huggingface.co "
                f"is reachable or the model is in HF_HOME. The cause: {error}"
            ) from error
        self.register_buffer("mean", 255 * torch.tensor(mean), persistent=False)
        self.register_buffer("deviation", 255 * torch.tensor(deviation), persistent=False)
        self.network.to(memory_format=torch.channels_last)
        if not self.from_timm:  # Each family has its own name for the width, and some have none.
            self.width = len(self.probe(self.side))

    def frame(self, image: Image.Image) -> Image.Image:
        """Resized and cropped as the network's makers did it."""
        if self.from_timm:
            pixels = self.preprocessing(image)
        else:
            unscaled = {step: False for step in SCALINGS if hasattr(self.preprocessing, step)}
            pixels = self.preprocessing(image, **unscaled, return_tensors="pt")["pixel_values"][0]
        return Image.fromarray(pixels.permute(1, 2, 0).clamp(0, 255).byte().numpy())

    def normalised(self, pixels: Tensor) -> Tensor:
        # The permuted view is already laid out channels-last.
        return ((pixels - self.mean) / self.deviation).permute(0, 3, 1, 2)

    def forward(self, pixels: Tensor) -> Tensor:
        output = self.network(self.normalised(pixels))
        if isinstance(output, Tensor):
            return output
        pooled = getattr(output, "pooler_output", None) if self.pools else None
        return output.last_hidden_state[:, 0] if pooled is None else pooled.flatten(1)

    @torch.no_grad()
    def probe(self, side: int) -> Tensor:
        """The features of a fixed image."""
        ramp = torch.arange(side * side * 3, device=self.mean.device) * 7 % 251
        try:
            return self.eval()(ramp.reshape(1, side, side, 3).float())[0]
        except Exception as error:
            raise EndebiasError(
                f"The backbone {self.name!r} gives no features for an image of {side} × {side} "
                f"pixels; it was made for {self.side}. The cause: {error}"
            ) from error

    def split(self, first_block: str) -> tuple[nn.Module, nn.Module]:
        """The blocks before `first_block`, which take `normalised` pixels, and the rest."""
        return cut(self.network, first_block, self.name)

    def _timm(self) -> tuple[Any, Any]:
        import timm

        publisher, _, model = self.name.partition("/")
        self.network = timm.create_model(model, pretrained=publisher == "timm", num_classes=0)
        config = self.network.pretrained_cfg
        self.width, self.side = self.network.head_hidden_size, config["input_size"][-1]
        self.revision = config.get("tag")
        steps = timm.data.resolve_model_data_config(self.network)
        self.preprocessing = timm.data.create_transform(**steps, normalize=False)
        return config["mean"], config["std"]

    def _transformers(self, any_pooler: bool) -> tuple[Any, Any]:
        from transformers import AutoImageProcessor, AutoModel
        from transformers.utils import cached_file, logging

        logging.disable_progress_bar()
        logging.set_verbosity_error()
        safe: dict[str, Any] = {"use_safetensors": True, "trust_remote_code": False}
        whole, loading = AutoModel.from_pretrained(
            self.name, dtype=torch.float32, output_loading_info=True, **safe
        )
        self._check_weights(sorted(loading["missing_keys"]), any_pooler)
        self.network = getattr(whole, "vision_model", whole)  # CLIP and SigLIP also read text.
        config, stored = self.network.config, cached_file(self.name, "config.json")
        # The hub keeps each revision in a folder of that name.
        self.revision = None if Path(self.name).is_dir() else Path(str(stored)).parent.name
        if hasattr(config, "mask_ratio"):  # A masked autoencoder would hide most of the image.
            config.mask_ratio = 0.0

        processor = AutoImageProcessor.from_pretrained(self.name, trust_remote_code=False)
        self.preprocessing = processor
        crops = getattr(processor, "do_center_crop", False)
        size = dict(processor.crop_size if crops else processor.size)
        self.side = size.get("height") or size["shortest_edge"]
        if not getattr(processor, "do_normalize", True):
            return 0.0, 1.0
        if not hasattr(processor, "include_top"):
            return processor.image_mean, processor.image_std
        # EfficientNet may also shift its pixels, and divide by the deviation twice.
        unit = 255 * processor.rescale_factor
        mean = np.add(processor.image_mean, processor.rescale_offset) / unit
        deviation = np.power(processor.image_std, 1 + processor.include_top) / unit
        return mean.tolist(), deviation.tolist()

    def _check_weights(self, missing: list[str], any_pooler: bool) -> None:
        """transformers draws at random what a checkpoint lacks, and each version differently."""
        if missing and any_pooler:
            warnings.warn(
                f"This model reads {self.name!r} through weights that were drawn at random, so "
                "under another version of transformers its predictions are wrong. Fit it again.",
                stacklevel=1,
            )
        elif needed := [key for key in missing if "pooler." not in key]:
            raise EndebiasError(f"The checkpoint of {self.name!r} lacks the weights {needed[0]}.")
        elif missing:
            self.pools = False  # The class token stands in.
