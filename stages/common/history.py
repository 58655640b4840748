"""The active profile's results as they are in the workspace, a commit or a DVC experiment."""

import io
import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from dvc.repo import Repo
from dvc.scm import RevError, resolve_rev

from endebias.core.errors import EndebiasError, unknown
from stages.common import param
from stages.common.provenance import portable


@dataclass(frozen=True)
class Study:
    """Where a table of runs lies in metrics/<profile>, and which columns name a cell."""

    runs: str
    record: str
    cell: tuple[str, ...]
    metric: str  # the usual one


CLASSIFICATION = Study("runs.csv", "provenance.json", ("dataset", "noise"), "worst_group_accuracy")
REGRESSION = Study("regression.csv", "regression_provenance.json", ("dataset",), "worst_group_mse")
BENCHMARK = Study(
    "benchmark/runs.csv", "benchmark/provenance.json", ("dataset", "case"), "worst_group"
)


@dataclass(frozen=True)
class Version:
    name: str = "the workspace"
    commit: str | None = None

    @classmethod
    def named(cls, name: str) -> "Version":
        with Repo() as repo:
            try:
                return cls(name, resolve_rev(repo.scm, name))
            except RevError as error:
                raise EndebiasError(f"{name} is no commit or finished experiment.") from error

    def text(self, path: Path) -> str | None:
        if self.commit is None:
            return path.read_text(encoding="utf-8") if path.exists() else None
        command = ["git", "show", f"{self.commit}:./{path.as_posix()}"]
        shown = subprocess.run(command, capture_output=True, encoding="utf-8")
        return None if shown.returncode else shown.stdout

    def params(self) -> dict[str, Any]:
        return flat(portable(yaml.safe_load(self.text(Path("params.yaml")) or "{}")))


@dataclass(frozen=True)
class Results:
    version: Version
    profile: str

    def text(self, name: str) -> str | None:
        return self.version.text(Path("metrics", self.profile, name))

    def study(self, metric: str | None = None) -> Study:
        """The first that these results hold and that measures `metric`."""
        tables = {s: t for s in (CLASSIFICATION, REGRESSION, BENCHMARK) if (t := self.text(s.runs))}
        if not tables:
            raise EndebiasError(f"There are no runs of {self.profile} in {self.version.name}.")
        known: set[str] = set()
        for study, text in tables.items():
            known.update(pd.read_csv(io.StringIO(text)).select_dtypes("number"))
            if metric is None or metric in known:
                return study
        raise unknown("metric", str(metric), known)

    def params(self, study: Study) -> dict[str, Any]:
        """Those that made the runs. params.yaml may have moved on, or to another profile."""
        return flat(json.loads(self.text(study.record) or "{}").get("params", {}))

    def runs(self, study: Study, selection: str) -> pd.DataFrame:
        if not (text := self.text(study.runs)):
            raise EndebiasError(f"{self.version.name} has no metrics/{self.profile}/{study.runs}.")
        runs = pd.read_csv(io.StringIO(text)).rename(columns={"fold": "repeat"})
        if "selection" in runs:
            if selection not in (rules := set(runs.selection)):
                raise unknown("selection rule", selection, rules)
            runs = runs[runs.selection == selection]
        # An unknown seed equals no other, so its repeats are never taken to pair.
        return runs.assign(seed=self.params(study).get("seed", self.version.name))


def experiments(*names: str) -> list[Version]:
    """Those named, or else this commit's finished experiments of the active profile."""
    if names:
        return [Version.named(name) for name in names]
    with Repo() as repo:
        done = dict(pair for pairs in repo.experiments.ls().values() for pair in pairs)
        # The queue may still call an experiment running when its commit is already there.
        for task in repo.experiments.celery_queue.status():
            if task["status"] != "Success" and task["name"] not in done:
                print(f"Left out {task['name']}: {task['status'].lower()}. See `dvc queue status`.")
    found = [Version(name, commit) for name, commit in sorted(done.items())]
    return [one for one in found if one.params().get("profile.name") == param("profile.name")]


def flat(params: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Each value under its dotted key."""
    found: dict[str, Any] = {}
    for key, value in params.items():
        name = f"{prefix}{key}"
        found |= flat(value, f"{name}.") if isinstance(value, dict) else {name: _number(value)}
    return found


def _number(value: Any) -> Any:
    """DVC writes 0.00001 as 1e-05, which PyYAML reads as text."""
    if isinstance(value, list):
        return [_number(inner) for inner in value]
    return float(value) if re.fullmatch(r"-?\d+e[+-]\d+", str(value)) else value


def differing(params: list[dict[str, Any]]) -> list[str]:
    """The keys whose values differ, but for those that only describe the machine."""
    keys = dict.fromkeys(key for one in params for key in one)
    return [
        key
        for key in keys
        if not key.startswith(("runtime.", "sources."))
        and any(one.get(key) != params[0].get(key) for one in params)
    ]
