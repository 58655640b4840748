"""Print each method's headline score in the workspace, this commit and its experiments."""

import json
from pathlib import PurePosixPath
from typing import Any

import pandas as pd

from stages.common import param, run
from stages.common.history import Results, Study, Version, differing, experiments


def scores(results: Results, study: Study) -> tuple[str, dict[str, str]]:
    """The name of summary.json's first score, and its value and repeats for each method."""
    path = PurePosixPath(study.runs).with_name("summary.json")
    summary: dict[str, dict[str, Any]] = json.loads(results.text(str(path)) or '{"": {}}')
    (metric, values), repeats = next(iter(summary.items())), summary.get("repeats", {})
    return metric, {
        method: f"{value:.3f}" + (f" ({repeats[method]})" if method in repeats else "")
        for method, value in values.items()
        if value is not None
    }


def main() -> None:
    profile = param("profile.name", str)
    versions = [Version("workspace"), Version.named("HEAD"), *experiments()]
    found = [Results(version, profile) for version in versions]
    study = found[0].study()
    found = [results for results in found if results.text(study.runs)]
    params = [results.params(study) for results in found]
    keys = dict.fromkeys([key for key in ("noise", "seed") if key in params[0]] + differing(params))
    rows = [
        {"experiment": results.version.name}
        | {key: str(own.get(key, "")) for key in keys}
        | scores(results, study)[1]
        for results, own in zip(found, params, strict=True)
    ]
    print(f"{scores(found[0], study)[0]} in the profile {profile}: the mean (and the repeats)\n")
    table = pd.DataFrame(rows).fillna("")
    print(table.to_markdown(index=False, tablefmt="simple", disable_numparse=True))


if __name__ == "__main__":
    run(main)
