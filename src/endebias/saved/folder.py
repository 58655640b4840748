"""A model's two files: `model.json` describes it, and safetensors holds its numbers."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError
from safetensors import SafetensorError
from safetensors.numpy import load, save

from endebias.core.errors import EndebiasError
from endebias.core.layers import Layer
from endebias.core.publishing import current, published
from endebias.crossfit.boosting import import_lightgbm
from endebias.crossfit.model import Model as Head
from endebias.data.columns.encoding import tree_widths
from endebias.saved.description import FORMAT, VERSION, Description
from endebias.saved.outputs import check_replaceable

DESCRIPTION, WEIGHTS = "model.json", "weights.safetensors"


def check_model_folder(folder: Path) -> None:
    """A model may replace an earlier model, and nothing else."""
    description = current(folder / DESCRIPTION)
    earlier = description.is_file() and FORMAT.encode() in description.read_bytes()
    check_replaceable(folder, (DESCRIPTION, WEIGHTS) if earlier else ())


def write(folder: Path, about: Description, hidden: list[Layer], head: Head) -> None:
    arrays = {
        f"{depth}.{name}": np.ascontiguousarray(values, float)
        for depth, layer in enumerate([*hidden, (head.weights, head.biases)])
        for name, values in zip(("weights", "biases"), layer, strict=True)
    }
    if head.word_weights is not None:
        arrays["words"] = np.ascontiguousarray(head.word_weights, np.float32)
    if head.trees:  # LightGBM's own text format, without the training machine's settings.
        text = head.trees.model_to_string().partition("end of trees")
        arrays["trees"] = np.frombuffer(f"{text[0]}{text[1]}\n".encode(), np.uint8)
    fields = about.model_dump(mode="json", context=arrays)
    fields["checksum"] = _checksum(fields, weights := save(arrays))
    check_model_folder(folder)
    with published(folder) as draft:
        (draft / DESCRIPTION).write_bytes(f"{json.dumps(fields, indent=1)}\n".encode())
        (draft / WEIGHTS).write_bytes(weights)


def read(folder: Path) -> tuple[Description, list[Layer], Head]:
    if not current(folder / DESCRIPTION).is_file():
        raise EndebiasError(f"{folder} is not a folder written by fit: it has no {DESCRIPTION}.")
    try:
        about, arrays = _contents(folder)
        depths = range(sum(name.endswith(".biases") for name in arrays))
        *hidden, last = ((arrays[f"{at}.weights"], arrays[f"{at}.biases"]) for at in depths)
        trees = None if about.trees_factor is None else _booster(arrays["trees"])
        head = Head(*last, arrays.get("words"), trees, factor=about.trees_factor or 0.0)
    except EndebiasError:
        raise
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        raise _damaged(folder, f"{place}: {problem['msg']}") from error
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise _damaged(folder, str(error)) from error
    if not _fits(about, [*hidden, last], head):
        raise _damaged(folder, f"its weights do not fit {DESCRIPTION}")
    return about, hidden, head


def _fits(about: Description, layers: list[Layer], head: Head) -> bool:
    dense = width = sum(column.width for column in about.inputs)
    for weights, biases in layers:
        finite = np.isfinite(weights).all() and np.isfinite(biases).all()
        if not finite or weights.shape != (*biases.shape, width):
            return False
        width = len(biases)
    terms = sum(len(column.terms) for column in about.inputs)
    return (
        width == (len(about.classes) if about.classes else 1)
        and (head.word_weights is None or head.word_weights.shape == (width, terms))
        and (not head.trees or head.trees.num_feature() in (dense, sum(tree_widths(about.inputs))))
    )


def _checksum(fields: dict[str, Any], weights: bytes) -> str:
    """Of what the description says, not of how it is spaced: git may change its line ends."""
    return hashlib.sha256(json.dumps(fields, sort_keys=True).encode() + weights).hexdigest()


def _contents(folder: Path) -> tuple[Description, dict[str, np.ndarray]]:
    fields = json.loads(current(path := folder / DESCRIPTION).read_bytes())
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise EndebiasError(f"{path} was not written by endebias.")
    if fields["format_version"] > VERSION:
        raise EndebiasError(
            f"{path} has the newer format version {fields['format_version']}, and this endebias "
            f"reads up to {VERSION}. Upgrade endebias."
        )
    weights, checksum = current(folder / WEIGHTS).read_bytes(), fields.pop("checksum", None)
    if (checksum or fields["format_version"] > 1) and checksum != _checksum(fields, weights):
        raise _damaged(folder, "its files have changed since they were saved")
    arrays = load(weights)
    return Description.model_validate(fields, context=arrays), arrays


def _booster(text: np.ndarray) -> Any:
    lightgbm = import_lightgbm()

    try:
        return lightgbm.Booster(model_str=text.tobytes().decode())
    except lightgbm.basic.LightGBMError as error:
        raise ValueError(str(error)) from error


def _damaged(folder: Path, cause: str) -> EndebiasError:
    return EndebiasError(f"The model in {folder} is damaged ({cause}). Fit it again.")
