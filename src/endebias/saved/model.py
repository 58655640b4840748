"""A saved model: `model.json` says how columns become features, and safetensors holds the rest."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, ValidationError
from safetensors import SafetensorError
from safetensors.numpy import load, save

from endebias.core.errors import EndebiasError
from endebias.core.layers import Layer, Weights, forward, tree_scores
from endebias.core.notices import notice
from endebias.core.publishing import current, published
from endebias.core.settings import Strict
from endebias.crossfit.boosting import import_lightgbm
from endebias.data.columns.encoding import Input, encode
from endebias.data.dataset import Dataset
from endebias.data.table import Table
from endebias.input_noise.measurements.calibration import Calibration
from endebias.saved.outputs import check_replaceable

FORMAT, VERSION = "endebias-model", 4
DESCRIPTION, WEIGHTS = "model.json", "weights.safetensors"


class RealShares(Strict):
    """Turns logits under equally common classes into logits under the real shares."""

    factor: float
    biases: list[float]


class Description(Strict):
    """Each format only adds fields, so an earlier description is read with their defaults."""

    format: str = FORMAT
    format_version: Literal[1, 2, 3, 4] = 4
    method: str
    seed: int
    target: str
    group: str | None
    classes: list[str] | None  # None for a regression
    inputs: list[Input]
    further_groups: list[str] = Field(default_factory=list)
    identifier: str | None = None
    missing: list[str] = Field(default_factory=list)
    trees_factor: float | None = None
    real_shares: RealShares | None = None
    calibration: Calibration | None = None  # makes the noisy measurements among `inputs`
    fold_by: str | None = None  # the column of people, sites or periods
    label_columns: list[str] = Field(default_factory=list)  # further annotators', and checked


@dataclass(frozen=True)
class Model:
    about: Description
    layers: list[Layer]
    trees: Any = None  # a LightGBM booster, whose scores add to the layers'

    @classmethod
    def of(cls, dataset: Dataset, weights: Weights, **about: Any) -> Self:
        groups = [each.column for each in dataset.attributes]
        if shares := weights.real_shares:
            about["real_shares"] = RealShares(factor=shares[0], biases=shares[1].tolist())
        description = Description(
            group=groups[0] if groups else None,
            further_groups=groups[1:],
            classes=dataset.class_names,
            inputs=dataset.roles.inputs,
            trees_factor=weights.trees_factor,
            **about,
        )
        return cls(description, weights.layers, weights.trees)

    def outputs(self, table: Table) -> np.ndarray:
        """A logit for each class, or one value, for each row."""
        if calibration := self.about.calibration:
            table = calibration.for_prediction(table)
            notice(calibration.expectation())
        with np.errstate(all="ignore"):
            outputs = self._outputs(encode(table, self.about.inputs))
        if not (finite := np.isfinite(outputs).all(axis=1)).all():
            place = f"{table.cells.index.name} {table.cells.index[finite.argmin()]}"
            raise EndebiasError(f"{table.path}, {place}: a number is too large for this model.")
        return outputs

    def _outputs(self, features: np.ndarray) -> np.ndarray:
        outputs = forward(self.layers, features)
        if self.about.trees_factor is None:
            return outputs
        scores = tree_scores(self.trees, features)
        return outputs + self.about.trees_factor * (scores if self.about.classes else scores[:, 1:])

    def column_names(self) -> list[str]:
        names = [column.name for column in self.about.inputs]
        if calibration := self.about.calibration:
            made = [measurement.name for measurement in calibration.measurements]
            return [name for name in names if name not in made] + calibration.columns
        return names

    def write(self, folder: Path) -> None:
        arrays = {
            f"{depth}.{name}": np.ascontiguousarray(values, float)
            for depth, layer in enumerate(self.layers)
            for name, values in zip(("weights", "biases"), layer, strict=True)
        }
        if self.trees:  # LightGBM's own text format, without the training machine's settings.
            text = self.trees.model_to_string().partition("end of trees")
            arrays["trees"] = np.frombuffer(f"{text[0]}{text[1]}\n".encode(), np.uint8)
        fields, weights = self.about.model_dump(mode="json"), save(arrays)
        fields["checksum"] = _checksum(fields, weights)
        check_model_folder(folder)
        with published(folder) as draft:
            (draft / DESCRIPTION).write_bytes(f"{json.dumps(fields, indent=1)}\n".encode())
            (draft / WEIGHTS).write_bytes(weights)

    @classmethod
    def read(cls, folder: Path) -> Self:
        if not current(folder / DESCRIPTION).is_file():
            raise EndebiasError(
                f"{folder} is not a folder written by fit: it has no {DESCRIPTION}."
            )
        try:
            about, arrays = _contents(folder)
            trees = _booster(arrays.pop("trees")) if about.trees_factor is not None else None
            layers = [
                (arrays[f"{i}.weights"], arrays[f"{i}.biases"]) for i in range(len(arrays) // 2)
            ]
            model = cls(about, layers, trees)
            probe = model._outputs(np.ones((1, sum(column.width for column in about.inputs))))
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
    description = current(folder / DESCRIPTION)
    earlier = description.is_file() and FORMAT.encode() in description.read_bytes()
    check_replaceable(folder, (DESCRIPTION, WEIGHTS) if earlier else ())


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
    return Description(**fields), load(weights)


def _booster(text: np.ndarray) -> Any:
    lightgbm = import_lightgbm()

    try:
        return lightgbm.Booster(model_str=text.tobytes().decode())
    except lightgbm.basic.LightGBMError as error:
        raise ValueError(str(error)) from error


def _damaged(folder: Path, cause: str) -> EndebiasError:
    return EndebiasError(f"The model in {folder} is damaged ({cause}). Fit it again.")
