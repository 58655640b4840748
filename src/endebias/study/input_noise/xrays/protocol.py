"""Steps 3 and 4 of Appendix D: train the three classifiers, and score them on precise images."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from endebias.core.errors import EndebiasError
from endebias.core.seeds import derive
from endebias.study.input_noise.scores import percent_scores
from endebias.study.input_noise.settings import ImageStudy
from endebias.study.input_noise.xrays.learner import Learner
from endebias.study.input_noise.xrays.measurements import measure
from endebias.study.input_noise.xrays.sources import Collection
from endebias.training.inputs import chunks

# The rows to train on, and the rows to score under each name.
Split = tuple[np.ndarray, dict[str, np.ndarray]]
IMAGES_AT_ONCE = 8


def sensitivity_analysis(
    images: Collection, settings: ImageStudy, seed: int, device: torch.device
) -> pd.DataFrame:
    """A row for each repeat, scoring (`training` or `held_out`), column, finding and metric."""
    learner = Learner(settings, device)
    results = []
    for repeat in range(settings.repeats):
        answers = _answers(images, learner, derive(seed, "input images", repeat))
        for (scoring, column), parts in answers.items():
            predicted, labels = np.concatenate(parts, axis=1).mT
            results += [
                {"repeat": repeat, "scoring": scoring, "images": labels.shape[1]}
                | {"finding": finding, "column": column, "metric": metric, "value": value}
                for metric, values in percent_scores(predicted, labels).items()
                for finding, value in zip(images.findings, values, strict=True)
            ]
    return pd.DataFrame(results)


def splits(images: Collection, settings: ImageStudy, rng: np.random.Generator) -> Iterator[Split]:
    """The paper scores the rows that it trained on. Every held-out row is scored once."""
    if images.test is not None:
        pool = np.flatnonzero(~images.test)
        _require(len(pool), settings.rows, "training images (rows)")
        study = np.sort(rng.choice(pool, settings.rows, replace=False))
        yield study, {"training": study, "held_out": np.flatnonzero(images.test)}
        return
    assert images.patients is not None
    names, patient = np.unique(images.patients, return_inverse=True)
    _require(len(names), settings.folds, "patients (folds)")
    rows, fold = np.arange(len(patient)), rng.permutation(len(names))[patient] % settings.folds
    yield rows, {"training": rows}
    for number in range(settings.folds):
        yield rows[fold != number], {"held_out": rows[fold == number]}


def _answers(images: Collection, learner: Learner, seed: int) -> dict[tuple[str, str], list]:
    """For each scoring and classifier, each split's predictions stacked on its labels."""
    settings, rng = learner.settings, np.random.default_rng(seed)
    plan = list(splits(images, settings, rng))
    precise, noisy = _encoded(images, plan, learner, rng)
    answers = defaultdict(list)
    for train, scored in plan:
        asked = np.unique(np.concatenate(list(scored.values())))
        queries = torch.stack([precise[row] for row in asked])
        turn = rng.permutation(len(train))
        for column, share in {"true": 1, "naive": 0, "corrected": settings.precise_share}.items():
            versions = [precise if place < round(share * len(train)) else noisy for place in turn]
            inputs = torch.stack([seen[row] for seen, row in zip(versions, train, strict=True)])
            predicted = learner.fit_predict(inputs, images.labels[train], queries, seed)
            for scoring, rows in scored.items():
                part = [predicted[asked.searchsorted(rows)], images.labels[rows]]
                answers[scoring, column].append(np.stack(part))
    return answers


def _encoded(
    images: Collection, plan: list[Split], learner: Learner, rng: np.random.Generator
) -> tuple[dict[int, Tensor], dict[int, Tensor]]:
    """By row: the precise version of each scored image, and the noisy one of each trained on."""
    trained = np.concatenate([train for train, _ in plan])
    used = np.unique(np.concatenate([rows for _, scored in plan for rows in scored.values()]))
    precise: dict[int, Tensor] = {}
    noisy: dict[int, Tensor] = {}
    for rows in chunks(used, IMAGES_AT_ONCE):
        exact, observed = measure(images.pixels[rows], learner.settings.side, rng)
        precise.update(zip(rows, learner.encode(exact), strict=True))
        if np.isin(rows, trained).any():
            noisy.update(zip(rows, learner.encode(observed), strict=True))
    return precise, noisy


def _require(found: int, needed: int, what: str) -> None:
    if found < needed:
        raise EndebiasError(f"input_images asks for {needed} {what}, but the data has {found}.")
