"""A saved model: `model.json` says how columns become features, and safetensors holds layers."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import ValidationError
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from endebias.core.errors import EndebiasError
from endebias.core.files import atomic_folder
from endebias.core.layers import Layer, forward
from endebias.core.settings import Strict
from endebias.inputs.encoding import Input, encode
from endebias.inputs.table import Table
from endebias.saved.outputs import check_replaceable

FORMAT, VERSION = "endebias-model", 1
DESCRIPTION, WEIGHTS = "model.json", "weights.safetensors"


class Description(Strict):
    format: str = FORMAT
    format_version: Literal[1] = 1
    method: str
    seed: int
    target: str
    group: str | None
    classes: list[str] | None  # None for a regression
    inputs: list[Input]


@dataclass(frozen=True)
class Model:
    about: Description
    layers: list[Layer]

    def outputs(self, table: Table) -> np.ndarray:
        """A logit for each class, or one value, for each row."""
        with np.errstate(all="ignore"):
            outputs = forward(self.layers, encode(table, self.about.inputs))
        if not (finite := np.isfinite(outputs).all(axis=1)).all():
            place = f"{table.cells.index.name} {table.cells.index[finite.argmin()]}"
            raise EndebiasError(f"{table.path}, {place}: a number is too large for this model.")
        return outputs

    def column_names(self) -> list[str]:
        return [column.name for column in self.about.inputs]

    def write(self, folder: Path) -> None:
        arrays = {
            f"{depth}.{name}": np.ascontiguousarray(values, float)
            for depth, layer in enumerate(self.layers)
            for name, values in zip(("weights", "biases"), layer, strict=True)
        }
        check_model_folder(folder)
        with atomic_folder(folder.resolve()) as draft:
            (draft / DESCRIPTION).write_bytes(f"{self.about.model_dump_json(indent=1)}\n".encode())
            (draft / WEIGHTS).write_bytes(save(arrays))

    @classmethod
    def read(cls, folder: Path) -> Self:
        if not (folder / DESCRIPTION).is_file():
            raise EndebiasError(
                f"{folder} is not a folder written by fit: it has no {DESCRIPTION}."
            )
        try:
            about = _description(folder / DESCRIPTION)
            arrays = load_file(folder / WEIGHTS)
            depths = range(len(arrays) // 2)
            model = cls(about, [(arrays[f"{i}.weights"], arrays[f"{i}.biases"]) for i in depths])
            probe = forward(model.layers, np.ones((1, sum(c.width for c in about.inputs))))
        except EndebiasError:
            raise
        except ValidationError as error:
            problem = error.errors()[0]
            place = ".".join(map(str, problem["loc"]))
            raise _damaged(folder, f"{place}: {problem['msg']}") from error
        except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
            raise _damaged(folder, str(error)) from error
        outputs = len(about.classes) if about.classes else 1
        if not model.layers or probe.shape != (1, outputs) or not np.isfinite(probe).all():
            raise _damaged(folder, f"its weights do not fit {DESCRIPTION}")
        return model


def check_model_folder(folder: Path) -> None:
    """A model may replace an earlier model, and nothing else."""
    description = folder / DESCRIPTION
    earlier = description.is_file() and FORMAT.encode() in description.read_bytes()
    check_replaceable(folder, (DESCRIPTION, WEIGHTS) if earlier else ())


def _description(path: Path) -> Description:
    fields = json.loads(path.read_bytes())
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise EndebiasError(f"{path} was not written by endebias.")
    if fields["format_version"] > VERSION:
        raise EndebiasError(
            f"{path} has the newer format version {fields['format_version']}, and this endebias "
            f"reads up to {VERSION}. Upgrade endebias."
        )
    return Description(**fields)


def _damaged(folder: Path, cause: str) -> EndebiasError:
    return EndebiasError(f"The model in {folder} is damaged ({cause}). Fit it again.")
