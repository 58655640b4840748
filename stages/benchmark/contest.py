"""Run the contestants on a data set's cases, or in the worlds. Known answers are recalled."""

from functools import cache
from importlib import import_module

import pandas as pd
from threadpoolctl import threadpool_limits

from endebias.core.errors import NotSupplied
from endebias.core.files import atomic_folder
from endebias.study.benchmark.contest import Cache, Contestant, compete
from endebias.study.benchmark.settings import Benchmark
from endebias.study.benchmark.worlds import HARD_WORLDS, WORLDS
from endebias.study.common import plugins
from endebias.study.common.trials import trials
from stages.benchmark.data import draws, pool
from stages.common import in_checkout, param, provenance, results_folder, run
from stages.common.code import fingerprint

ANSWERS = Cache(in_checkout("data/answers"), cache(fingerprint))


def contestant(name: str, data: str) -> Contestant:
    """A file of the benchmark's own, or one of the papers' methods, as in `methods.jtt`."""
    package, _, own = name.rpartition(".")
    if package != "methods":
        return Contestant.named(name)
    method, profile = plugins.load("methods", own), param("profile", dict)
    grid = trials(method.Settings, data, profile.get("training", {}), profile.get(own, {}))
    # By name, so that the other contestants do not stand on torch.
    return import_module("endebias.study.benchmark.trained").contestant(method, grid)


def main(data: str) -> None:
    schedule = list(param("profile.real", Benchmark).schedule(data))
    with atomic_folder(results_folder("data") / "benchmark" / data) as folder:
        try:
            note = "" if data in (WORLDS, HARD_WORLDS) else pool(data, "", "").note
        except NotSupplied as error:
            print(f"Skipped {data}. {error}")
            note, schedule = "not supplied, and skipped", []
        (folder / "note.txt").write_text(note, encoding="utf-8")
        entered = {name: contestant(name, data) for _, _, names in schedule for name in names}
        provenance.record(folder, *(name for one in entered.values() for name in one.modules))
        with threadpool_limits(1):
            runs = [
                line
                for case, repeats, names in schedule
                for draw in draws(case, repeats)
                for line in compete(draw, [entered[name] for name in names], ANSWERS)
            ]
        if runs:
            pd.DataFrame(runs).to_csv(folder / "runs.csv", index=False)


if __name__ == "__main__":
    run(main)
