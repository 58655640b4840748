"""Run contestants on a draw, or recall their answers, and score them."""

import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import joblib
import numpy as np

from endebias.core.files import atomic
from endebias.core.notices import quietly
from endebias.study.benchmark.contestants._contract import Answer, Seen
from endebias.study.benchmark.draws import Draw
from endebias.study.benchmark.scores import score
from endebias.study.common import plugins
from endebias.study.common.privileges import grant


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
    """A line of the table of runs for each contestant that answers."""
    for name, privileges, answer in answers(draw, contestants, cache):
        line = {"method": name, "privileges": " ".join(privileges)}
        line["seconds"] = answer.pop("seconds").item()
        yield draw.settings | line | score(answer, draw, privileges)


def answers(
    draw: Draw, contestants: Iterable[Contestant | str], cache: Cache | None = None
) -> Iterator[tuple[str, list[str], Any]]:
    """Each contestant's privileges and answer. One that needs what the draw lacks sits out."""
    train, test = draw.train, draw.test
    seen = Seen(train.X, train.labels, train.people, test.X, draw.classes, draw.seed)
    on_offer = {
        "training_attribute": train.attribute if train.attribute.any() else None,
        "test_attribute": test.attribute,
        "annotations": draw.annotations,
        "checked_labels": draw.checked,
        "true_labels": train.truth,
    }
    shown = _digest(vars(seen) | {"is_table": seen.is_table})
    for entry in contestants:
        contestant = Contestant.named(entry) if isinstance(entry, str) else entry
        if (granted := grant(contestant.fit, on_offer)) is None:
            continue
        path = cache and cache.path(contestant, _digest(granted | {"seen": shown}))
        if path and path.exists():
            answer = dict(np.load(path))
        elif (answer := _answer(contestant, seen, granted)) and path:
            with atomic(path) as draft:
                np.savez(draft, **answer)
        if answer:
            yield contestant.name, list(granted), answer


def _answer(contestant: Contestant, seen: Seen, granted: dict[str, Any]) -> Any:
    began = time.process_time()
    with warnings.catch_warnings(action="ignore"), quietly():  # Every fit would repeat them.
        answer = contestant.fit(seen, **granted)
    seconds = np.array(time.process_time() - began)
    return answer and answer | {"test": answer["test"].astype(np.float32), "seconds": seconds}


def _digest(values: dict[str, Any]) -> str:
    arrays = {k: np.ascontiguousarray(v) for k, v in values.items() if v is not None}
    return joblib.hash(arrays)
