"""Run a team of contestants on every draw of a data set, and store their answers."""

import json
import time
import warnings
from collections.abc import Callable, Iterable
from inspect import signature
from pathlib import Path
from typing import Any

import numpy as np

from endebias.study.real.cases import Draw, Seen

Team = Callable[[Seen, bool], dict[str, Callable[..., dict[str, Any]]]]


def run_team(team: Team, draws: Iterable[Draw], folder: Path) -> None:
    index: list[dict[str, Any]] = []
    for draw in draws:
        has_attribute = bool(draw.train.attribute.any())
        for name, contestant in team(draw.seen, has_attribute).items():
            wanted = signature(contestant).parameters
            granted = {key: value for key, value in draw.privileges().items() if key in wanted}
            began = time.process_time()
            with warnings.catch_warnings(action="ignore"):  # of small classes and convergence
                answer = contestant(**granted)
            if answer:
                file = f"{len(index)}.npz"
                np.savez_compressed(folder / file, **answer)
                privileges = [key for key in granted if has_attribute or "attribute" not in key]
                entry = {"case": draw.case, "repeat": draw.repeat, "method": name, "file": file}
                index.append(
                    entry | {"privileges": privileges, "seconds": time.process_time() - began}
                )
    (folder / "index.json").write_text(json.dumps(index))
