"""Refuse bad params before anything trains."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field, NonNegativeInt, PositiveInt, ValidationError

from endebias.core.errors import EndebiasError, unknown
from endebias.core.files import write_text
from endebias.core.settings import Strict, Trial
from endebias.end import steps
from endebias.study.benchmark.settings import Benchmark
from endebias.study.benchmark.worlds import HARD_WORLDS, WORLDS
from endebias.study.common import plugins
from endebias.study.common.trials import trials
from endebias.study.corruptions import CORRUPTIONS
from endebias.study.input_noise.settings import ImageStudy, InputNoise
from endebias.study.mechanism import Mechanism
from endebias.study.rehearsal import Rehearsal, Slice
from endebias.study.toys.settings import Plane, Theory
from stages.common import all_params, param, run
from stages.common.cell import Cell
from stages.common.schema import DatasetEntry, Rate, Runtime, Taus

T = TypeVar("T", bound=Trial)
Names = Annotated[list[str], Field(min_length=1)]
Reports = list[Literal["papers"]]  # DVC switches a stage off by an empty list.
ROBUST = ["robust", "robust_given_attribute"]
OTHER_SOURCES = ["chexpert", "pneumonia", "framingham", "real"]


class RegressionMethods(Strict):
    baselines: list[str]
    end: list[str]


class Methods(RegressionMethods):
    ablations: list[str]
    robust: list[str]


class SideReports(Strict):
    regression: Reports
    two_d: Reports
    input_images: Reports


class Harder(Strict):
    datasets: list[str]
    rates: list[Rate]


TOP = {
    "noise": Rate,
    "seed": NonNegativeInt,
    "rates": Annotated[list[Rate], Field(min_length=4, max_length=4)],  # dvc.yaml reads four
    "runtime": Runtime,
    "sources": dict[str, str | None],
    "datasets": dict[str, DatasetEntry],
    "two_d": dict[str, Plane],
    "theory": Theory,
    "rehearsal": Rehearsal,
    "slice": Slice,
    "input_noise": InputNoise,
    "profile": dict,
}
EXPERIMENT = {
    "datasets": Names,
    "repeats": PositiveInt,
    "tau": Taus,
    "training": dict,
    "identifier": dict,
}
REGRESSION = EXPERIMENT | {"methods": RegressionMethods, "noise": Rate}
PROFILE = {
    "name": Annotated[str, Field(pattern=r"^[\w-]+$")],
    "reports": Reports,
    "side_reports": SideReports,
    "real": Benchmark,
    "mechanism": Mechanism,
    "backbone": str,
    "full_networks": bool,
}
PAPERS = EXPERIMENT | {
    "methods": Methods,
    "inferred_rules": list[Literal["inferred_groups"]],
    "harder": Harder,
    "two_d": list[str],
    "regression": dict,
}


def check_names(kind: str, names: Iterable[str], known: Iterable[str]) -> None:
    for name in set(names) - set(known):
        raise unknown(kind, name, known)


def check_section(prefix: str, kinds: dict[str, Any], others: Iterable[str] = ()) -> None:
    section = param(prefix.rstrip("."), dict) if prefix else all_params()
    known = [prefix + key for key in (*kinds, *others)]
    check_names("params key", (prefix + key for key in section), known)
    for key, kind in kinds.items():
        param(prefix + key, kind)


def check_trials(cell: Cell, section: str, kind: type[T]) -> T:
    """The first trial of the section, if all are valid."""
    try:
        grid = trials(kind, cell.data, cell.section("training"), cell.section(section))
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        if problem["type"] == "extra_forbidden":
            raise unknown(f"setting of {cell.key(section)}", name, kind.model_fields) from error
        raise EndebiasError(
            f"In params.yaml, {name} of {cell.key(section)}: {problem['msg']} "
            f"(got {problem['input']!r})."
        ) from error
    if kind is steps.Identifier and len(grid) > 1:
        raise EndebiasError(f"{cell.key(section)} takes single values; the search is over tau.")
    return grid[0]


def check_experiment(
    scenarios: list[str], lists: dict[str, list[str]], baselines: set[str]
) -> None:
    cells = [Cell(scenario) for scenario in scenarios]
    check_names("data set", (cell.data for cell in cells), param("datasets"))
    check_names("corruption", (cell.corruption or "symmetric" for cell in cells), CORRUPTIONS)
    check_names("baseline method", lists["baselines"], baselines)
    check_names("method of the list end", lists["end"], ["end"])
    check_names("ablation", lists.get("ablations", []), set(steps.VARIANTS) - {"end"})
    check_names("robust method", lists.get("robust", []), ROBUST)
    for cell in cells:
        identifier = check_trials(cell, "identifier", steps.Identifier)
        final = check_trials(cell, "end", steps.Settings)
        if identifier.snapshots == "validated" and (
            cell.regression or not final.chooses_in_training
        ):
            raise EndebiasError(
                f"{cell.key('identifier')}.snapshots: `validated` reads the validation groups, "
                "so it needs classes, and a final model that reads them too: set its patience."
            )
        for name in [*lists["baselines"], *lists.get("robust", [])]:
            check_trials(cell, name, plugins.load("methods", name).Settings)


def check_benchmark(settings: Benchmark) -> None:
    named = [name.partition(".")[0] for entry in settings.cases for name in entry.datasets]
    check_names("data set", [*settings.datasets, *named], [*param("datasets"), WORLDS, HARD_WORLDS])
    check_names("corruption", (name for one in settings.cases for name in one.flips), CORRUPTIONS)
    entered = [name for entry in settings.cases for name in (entry.contestants or []) + entry.also]
    methods = [f"methods.{name}" for name in plugins.names("methods")]
    known = [*plugins.names("study.benchmark.contestants"), *methods]
    check_names("contestant", [*settings.contestants, *entered], known)


def check_rehearsal(rehearsal: Rehearsal) -> None:
    check_names("case of the rehearsal", rehearsal.run, rehearsal.cases)
    for case in (rehearsal.cases[name] for name in rehearsal.run):
        check_names("data set", [case.data], param("datasets"))
        check_names("setting of the identifier", case.identifier, steps.Identifier.model_fields)


def check() -> None:
    check_section("", TOP)
    sections = ["defaults", "input_images", "end", *plugins.names("methods")]
    check_section("profile.", PROFILE, [*PAPERS, *sections])
    loaders = [entry["loader"] for entry in param("datasets").values()]
    check_names("loader", loaders, plugins.names("datasets"))
    check_names("source", param("sources"), [*param("datasets"), *loaders, *OTHER_SOURCES])
    check_benchmark(param("profile.real", Benchmark))
    check_rehearsal(param("rehearsal", Rehearsal))
    if not param("profile.reports"):
        return
    check_section("profile.", PAPERS, [*PROFILE, *sections])
    profile, sides = param("profile"), param("profile.side_reports", SideReports)
    if sides.two_d:
        param("profile.two_d", Names)
    if sides.input_images:
        param("profile.input_images", ImageStudy)
    check_names("2-D setting", profile["two_d"], param("two_d"))
    baselines = set(plugins.names("methods")) - set(ROBUST)
    datasets = [*profile["datasets"], *profile["harder"]["datasets"]]
    check_experiment(datasets, profile["methods"], baselines)
    for case in param("profile.mechanism", Mechanism).cases:
        check_names("data set of the profile", [case.data], datasets)
        check_names("setting of the identifier", case.identifier, steps.Identifier.model_fields)
    if sides.regression:
        check_section("profile.regression.", REGRESSION, sections)
        regression = profile["regression"]
        check_experiment(regression["datasets"], regression["methods"], {"erm", "hard"})


def main() -> None:
    check()
    # Other stages wait for this file. It never changes, so it reruns none of them.
    write_text(Path("data/check_params/passed"), "The params are valid.\n")


if __name__ == "__main__":
    run(main)
