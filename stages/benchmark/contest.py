"""Run the contestants on a data set's cases, or in the worlds. Known answers are recalled."""

from collections.abc import Iterable
from functools import cache
from importlib import import_module

import pandas as pd
from pydantic import NonNegativeInt
from threadpoolctl import threadpool_limits

from endebias.core.files import atomic_folder
from endebias.study.benchmark.cases import Pool
from endebias.study.benchmark.contest import Cache, Contestant, compete
from endebias.study.benchmark.draws import Draw
from endebias.study.benchmark.settings import Benchmark
from endebias.study.benchmark.worlds import WORLDS, world
from endebias.study.common import plugins
from endebias.study.common.trials import trials
from stages.common import in_checkout, param, provenance, results_folder, run
from stages.common.cell import Cell
from stages.common.code import fingerprint

ANSWERS = Cache(in_checkout("data/answers"), cache(fingerprint))


def draws(data: str) -> Iterable[tuple[Draw, list[str]]]:
    """Each with its contestants' names. A data set that was not supplied has none."""
    settings, prepared = param("profile.real", Benchmark), Cell(data).prepared
    if data == WORLDS:
        seeds = range(settings.first_world, settings.first_world + settings.worlds)
        return ((world(seed), settings.contestants) for seed in seeds)
    if not (prepared / "features.npy").exists():
        return []
    return Pool.read(prepared).draws(data, settings, param("seed", NonNegativeInt))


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
    settings = param("profile.real", Benchmark)
    names = [name for _, _, own in settings.schedule(data) for name in own]
    entered = {name: contestant(name, data) for name in names}
    with atomic_folder(results_folder("data") / "benchmark" / data) as folder, threadpool_limits(1):
        provenance.record(folder, *(name for one in entered.values() for name in one.modules))
        runs = [
            line
            for draw, own in draws(data)
            for line in compete(draw, map(entered.__getitem__, own), ANSWERS)
        ]
        if runs:
            pd.DataFrame(runs).to_csv(folder / "runs.csv", index=False)


if __name__ == "__main__":
    run(main)
