"""From a data set's name to the draws that the profile asks of it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from pydantic import NonNegativeInt

from endebias.data import ENCODER
from endebias.datasets import _real
from endebias.datasets._types import Images
from endebias.study.benchmark import cases
from endebias.study.benchmark.draws import Draw
from endebias.study.benchmark.measurements import misread
from endebias.study.benchmark.pools import Pool
from endebias.study.benchmark.settings import Case
from endebias.study.benchmark.worlds import FIRST_SEED, HARD_WORLDS, WORLDS, world
from stages.common import in_checkout, param, source
from stages.common.schema import DatasetEntry


def draws(case: Case, repeats: int) -> Iterator[Draw]:
    if case.dataset in (WORLDS, HARD_WORLDS):  # Each has flips of its own.
        for seed in range(FIRST_SEED, FIRST_SEED + repeats * (case.flips == "as_observed")):
            yield replace(world(seed, case.dataset == HARD_WORLDS), checks=case.checks)
        return
    rows = pool(case.dataset, case.attribute, case.quantity)
    for draw in cases.draws(rows, case, repeats, param("seed", NonNegativeInt)):
        yield from misread(draw) if case.study == "measurements" else [draw]


@cache
def pool(data: str, attribute: str, quantity: str) -> Pool:
    entry = param(f"datasets.{data}", DatasetEntry)
    if not entry.collection:
        return _loaded(data, entry)
    options, copies = dict(entry.options), param("sources.real", str | None)
    if attribute:
        options["group"] = attribute
    if quantity:
        ignored = [*options.get("ignore", []), options["target"]]
        options |= {"target": quantity, "task": "regression", "ignore": ignored}
    path = _real.locate(data, copies and in_checkout(copies), in_checkout("data/downloads"))
    return Pool.of_file(pd.read_csv(path, low_memory=False), options, _sentences)


def _loaded(data: str, entry: DatasetEntry) -> Pool:
    dataset = source.load(data)
    if not isinstance(images := dataset.inputs, Images):
        embedded = dataset.supplied_features or dataset.has_text
        features = np.asarray(dataset.inputs)
    else:
        from endebias.data.pretrained.features import ImageEncoder

        crop = replace(images.crop, side=entry.side or images.crop.side)
        embedded, features = True, ImageEncoder(_backbone(entry), crop)(images.paths)
    note = (
        dataset.caption
        + embedded * (not dataset.has_text) * f", through a frozen {_backbone(entry)}"
    )
    return replace(Pool.of_dataset(dataset, features, embedded), note=note)


def _backbone(entry: DatasetEntry) -> str:
    return str(entry.backbone or param("profile.backbone", str))


def _sentences(texts: list[str]) -> np.ndarray:
    from endebias.data.pretrained.sentences import TextEncoder

    return TextEncoder(ENCODER)(texts)
