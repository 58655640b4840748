"""Run contestants on a draw, or recall their answers, and score them."""

import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import joblib
import numpy as np
import pandas as pd

from endebias.core.files import atomic
from endebias.core.notices import quietly
from endebias.core.seeds import derive
from endebias.study.benchmark.contestants._contract import Answer, Reviewer, Seen
from endebias.study.benchmark.draws import Draw, cells_of, turns
from endebias.study.benchmark.scores import score
from endebias.study.common import plugins
from endebias.study.common.privileges import declared, grant

CHECKING = {"reviewer", "checked_labels"}


@dataclass(frozen=True)
class Contestant:
    name: str
    fit: Callable[..., Answer]
    modules: list[str]  # whose code it is
    settings: str = ""  # what else its answers depend on

    @classmethod
    def named(cls, name: str) -> Self:
        """A file of `contestants`."""
        module = plugins.load("study.benchmark.contestants", name)
        return cls(name, module.fit, [module.__name__])


@dataclass(frozen=True)
class Cache:
    """Answers, filed by the contestant's code and by all that it saw."""

    folder: Path
    fingerprint: Callable[[str], str]  # of a module's code, and all that it imports

    def path(self, contestant: Contestant, question: str) -> Path:
        code = "".join(map(self.fingerprint, contestant.modules)) + contestant.settings
        return self.folder / contestant.name / joblib.hash(code) / f"{question}.npz"


def compete(
    draw: Draw, contestants: Iterable[Contestant | str], cache: Cache | None = None
) -> Iterator[dict[str, Any]]:
    """A line of the table of runs for each contestant, and budget of checks if it uses one.

    A contestant sits out if it needs what the draw lacks, or answers nothing.
    """
    train, test = draw.train, draw.test
    seen = Seen(
        train.X, train.labels, train.people, test.X, draw.seed, train.raw, test.raw, draw.names
    )
    shown, about = _digest(vars(seen)), draw.settings | {"classes": seen.classes}
    for entry in contestants:
        contestant = Contestant.named(entry) if isinstance(entry, str) else entry
        checks = CHECKING.intersection(declared(contestant.fit))
        for budget in (checks and draw.checks) or [0]:
            if (granted := grant(contestant.fit, _on_offer(draw, budget))) is None:
                continue
            path = cache.path(contestant, _digest(granted | {"seen": shown})) if cache else None
            if answer := _answer(contestant, seen, granted, path):
                line: dict[str, Any] = {"method": contestant.name, "privileges": " ".join(granted)}
                line |= {"checks": budget, "seconds": answer["seconds"].item()}
                yield about | {"draw": draw.identity} | line | score(answer, draw, list(granted))


def _on_offer(draw: Draw, budget: int) -> dict[str, Any]:
    train = draw.train
    offer = {
        "training_attribute": train.attribute if train.attribute.any() else None,
        "test_attribute": draw.test.attribute,
        "annotations": draw.annotations,
        "true_labels": train.truth,
    }
    if budget:
        offer["reviewer"] = Reviewer(budget, train.truth)
    if budget and len(draw.names):  # at random, and evenly from the cells of label and attribute
        rng = np.random.default_rng(derive(draw.seed, "checks"))
        order = np.lexsort(
            (rng.random(len(train.truth)), turns(cells_of(train.labels, train.attribute), rng))
        )
        offer["checked_labels"] = np.where(order.argsort() < budget, train.truth, -1)
    return offer


def _answer(contestant: Contestant, seen: Seen, granted: dict[str, Any], path: Path | None) -> Any:
    if path and path.exists():
        return dict(np.load(path))
    began = time.process_time()
    with warnings.catch_warnings(action="ignore"), quietly():  # Every fit would repeat them.
        answer: Any = contestant.fit(seen, **granted)
    if answer:
        answer = answer | {"seconds": time.process_time() - began}
        answer = {key: np.asarray(values, np.float32) for key, values in answer.items()}
    if answer and path:
        with atomic(path) as draft:
            np.savez(draft, **answer)
    return answer


def _digest(values: dict[str, Any]) -> str:
    """Of the contents alone, however they lie in memory."""

    def contents(value: Any) -> Any:
        if isinstance(value, pd.DataFrame):
            return repr([*value]), pd.util.hash_pandas_object(value).to_numpy()
        if isinstance(value, np.ndarray):
            return repr(value.tolist()) if value.dtype == object else np.ascontiguousarray(value)
        return _digest(vars(value)) if isinstance(value, Reviewer) else value

    return joblib.hash([(key, joblib.hash(contents(value))) for key, value in values.items()])
