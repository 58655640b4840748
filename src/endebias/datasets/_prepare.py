"""Turn a loaded data set into the folder that training and evaluation read."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from endebias.core.data import TEST, TRAIN
from endebias.core.errors import EndebiasError
from endebias.core.files import digest
from endebias.core.settings import Strict
from endebias.data.columns.scaling import Scaling
from endebias.data.pretrained.pixels import SIDE, Crop, brightest, pixel_batches
from endebias.datasets._about import About, NetworkKind
from endebias.datasets._types import Dataset, Images, SequencePairs
from endebias.metrics.scores import small_groups

# A linear head's rows get the length of this many unit features, so its settings carry over.
HEAD_WIDTH = 2048

OpenEncoder = Callable[[Crop], Any]  # gives an `ImageEncoder`, and imports torch only then


class Model(Strict):
    """Which network learns from each kind of input."""

    backbone: str
    full_networks: bool  # fine-tune the backbone and train DeepDTA, instead of using fixed features
    hidden: list[int]
    scaled: bool = True  # whether features are centred and scaled
    side: int = SIDE  # of images, in pixels
    first_block: str | None = None  # of the backbone that trains; all of it if there is none
    identifier_only: bool = False  # trains the backbone, and the other models are heads


def prepare(dataset: Dataset, model: Model, open_encoder: OpenEncoder, folder: Path) -> None:
    inputs, target = dataset.inputs, dataset.truth.target
    split = np.atleast_2d(dataset.split)
    for part, name in enumerate(("training", "validation", "test")):
        if not (split == part).any(axis=1).all():
            raise EndebiasError(f"{dataset.caption} has no {name} rows.")

    mlp = f"an MLP ({'-'.join(map(str, model.hidden))})" if model.hidden else "a linear head"
    network: NetworkKind = "mlp"
    learner, kernels = mlp, []
    if isinstance(inputs, SequencePairs):
        _write_pairs(inputs, model.full_networks, folder)
        network, kernels = "deepdta" if model.full_networks else "pair_mlp", list(inputs.kernels)
        learner = "DeepDTA" if model.full_networks else f"{mlp} over n-gram counts"
    elif isinstance(inputs, Images):
        crop = replace(inputs.crop, side=model.side, white=brightest(inputs.paths))
        features = _encode_images(Images(inputs.paths, crop), model, open_encoder(crop), folder)
        _write_features(features, split[0] == TRAIN, model, folder)
        size = f" at {model.side} pixels" if model.side != SIDE else ""
        learner = f"{mlp} on frozen {model.backbone} features{size}"
        if model.full_networks:
            frozen = f", frozen before {model.first_block}" if model.first_block else ""
            tuned = f"fine-tuned {model.backbone}{size}{frozen}"
            network = "backbone"
            learner = f"{learner}; END's identifier is {tuned}" if model.identifier_only else tuned
    elif dataset.supplied_features and model.full_networks:
        raise EndebiasError("Fine-tuning needs images, but the source holds features.")
    else:
        _write_features(inputs, split[0] == TRAIN, model, folder)
        if dataset.supplied_features:
            learner = f"{mlp} on supplied frozen {model.backbone} features"

    np.save(folder / "split.npy", split.astype(np.int8))
    np.savez(folder / "truth.npz", **vars(dataset.truth))
    named = {name: values.tolist() for name, values in dataset.attributes.items()}
    (folder / "attributes.json").write_text(json.dumps(named))
    if dataset.columns:
        (folder / "columns.json").write_text(json.dumps(dataset.columns))
    if dataset.observed is not None:
        np.save(folder / "observed.npy", dataset.observed)
    in_test = split == TEST
    tested = np.bincount(dataset.truth.group[in_test.any(axis=0)], minlength=len(dataset.groups))
    as_published = dataset.published_as and dataset.own_split  # The papers count every group.
    too_small = {} if as_published else small_groups(tested)
    left_out = ", ".join(f"{dataset.groups[group]} ({rows})" for group, rows in too_small.items())
    note = f". Too few test rows to be the worst group: {left_out}" if too_small else ""
    pooled = bool((in_test != in_test[0]).any())
    about = About(
        caption=f"{dataset.caption}{', with test folds pooled' * pooled}; {learner}{note}",
        classes=int(target.max()) + 1 if target.dtype.kind == "i" else 0,
        groups=dataset.groups,
        too_small=too_small,
        pooled=pooled,
        published_as=dataset.published_as,
        image_shape=dataset.image_shape,
        network=network,
        hidden=model.hidden,
        backbone=model.backbone if network == "backbone" else None,
        first_block=model.first_block if network == "backbone" else None,
        identifier_only=model.identifier_only and network == "backbone",
        kernels=kernels,
        digest=digest(sorted(folder.iterdir())),
    )
    (folder / "about.json").write_text(about.model_dump_json(indent=1))


def no_features(crop: Crop) -> Callable[[list[Path]], np.ndarray]:
    """Stands in for an encoder where a whole network trains, and nothing reads frozen features."""
    return lambda paths: np.arange(len(paths))[:, None]


def _write_features(features: np.ndarray, training: np.ndarray, model: Model, folder: Path) -> None:
    if not np.isfinite(features).all():
        raise EndebiasError("The features hold NaN or infinite values.")
    features = features.astype(np.float32)
    rows = features[training]
    scaling = Scaling.shared(rows, rows.mean(axis=0, dtype=np.float64).astype(np.float32))
    if not scaling.unit:
        raise EndebiasError("All training rows have the same features.")
    if not model.scaled:
        scaling = Scaling(np.zeros_like(scaling.mean), 1.0)
    elif not model.hidden:
        scaling = Scaling(scaling.mean, scaling.unit * (features.shape[1] / HEAD_WIDTH) ** 0.5)
    np.save(folder / "features.npy", scaling.apply(features).astype(np.float16))
    np.savez(folder / "scaling.npz", mean=scaling.mean, deviation=scaling.unit)


def _encode_images(images: Images, model: Model, encoder: Any, folder: Path) -> np.ndarray:
    """The frozen features. What a network that trains reads is written on the way."""
    paths, features = images.paths, []
    if not (model.full_networks and model.first_block):
        if model.full_networks:
            frame = encoder.backbone.frame if images.crop.by_backbone else None
            batches = pixel_batches(paths, images.crop, frame=frame)
            write_rows(batches, len(paths), folder / "pixels.npy")
        return encoder(paths)

    def activations() -> Iterator[np.ndarray]:
        for read, pooled in encoder.activations(paths, model.first_block):
            features.append(pooled)
            yield read

    write_rows(activations(), len(paths), folder / "activations.npy")
    return np.concatenate(features)


def write_rows(batches: Iterable[np.ndarray], rows: int, path: Path) -> None:
    """Write an .npy file that need not fit in memory."""
    with path.open("wb") as file:
        for batch in batches:
            if not file.tell():
                shape = (rows, *batch.shape[1:])
                header = {"descr": batch.dtype.str, "fortran_order": False, "shape": shape}
                np.lib.format.write_array_header_1_0(file, header)
            file.write(batch.tobytes())


def _write_pairs(inputs: SequencePairs, as_tokens: bool, folder: Path) -> None:
    from endebias.datasets._sequences import ngram_features, tokens

    sides = {"drugs": (inputs.drugs, 5), "proteins": (inputs.proteins, 3)}
    for (name, (sequences, longest)), length in zip(sides.items(), inputs.lengths, strict=True):
        table = tokens(sequences, length) if as_tokens else ngram_features(sequences, longest)
        np.save(folder / f"{name}.npy", table)
    np.save(folder / "pairs.npy", inputs.pairs)
