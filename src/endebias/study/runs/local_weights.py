"""A file of ResNet-50's weights in the place of the hub, for a machine with no network."""

import json
from pathlib import Path

import timm
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from endebias.core.errors import EndebiasError


def local_resnet50(weights: Path, folder: Path) -> str:
    """Lay the weights out in `folder` as timm reads them, and return that backbone's name."""
    network = timm.create_model("resnet50.tv_in1k")
    try:
        network.load_state_dict(load_file(weights))
    except (OSError, SafetensorError, RuntimeError) as error:
        raise EndebiasError(
            f"{weights} must be a safetensors file of ResNet-50, such as model.safetensors of "
            f"timm/resnet50.tv_in1k on huggingface.co. The cause: {str(error)[:200]}"
        ) from error
    folder.mkdir()
    save_file(network.state_dict(), folder / "model.safetensors")
    config = {"architecture": "resnet50", "pretrained_cfg": network.pretrained_cfg}
    (folder / "config.json").write_text(json.dumps(config))
    return f"timm/local-dir:{folder}"
