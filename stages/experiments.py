"""Print each method's worst group in the workspace, this commit and its experiments."""

import pandas as pd

from endebias.study.reporting.names import ABLATION, PAPER_METHODS
from stages.common import param, run
from stages.common.history import CLASSIFICATION, Results, Version, differing, experiments

ABLATIONS = set(ABLATION) - set(PAPER_METHODS)


def scores(results: Results) -> dict[str, str]:
    """From the runs, as summary.json is old in an experiment that stopped before its report."""
    runs = results.runs(CLASSIFICATION, "groups")
    at_noise = (runs.noise - results.params(CLASSIFICATION)["noise"]).abs() < 1e-6
    shown = runs[at_noise & (runs.dataset == runs.dataset.iloc[0]) & ~runs.method.isin(ABLATIONS)]
    by_method = shown.groupby("method", sort=False).worst_group_accuracy
    return {name: f"{s.mean():.3f} ({s.count()})" for name, s in by_method if s.count()}


def main() -> None:
    profile = param("profile.name", str)
    versions = [Version("workspace"), Version.named("HEAD"), *experiments()]
    found = [Results(version, profile) for version in versions]
    study = found[0].study()
    found = [results for results in found if results.text(study.runs)]
    params = [results.params(study) for results in found]
    keys = [key for key in ("noise", "seed") if key in params[0]] + differing(params)
    rows = [
        {"experiment": results.version.name}
        | {key: str(own.get(key, "")) for key in keys}
        | (scores(results) if study == CLASSIFICATION else {})
        for results, own in zip(found, params, strict=True)
    ]
    if study == CLASSIFICATION:
        print(f"Mean worst-group accuracy (and repeats) on the first data set of {profile}:\n")
    else:
        print(f"`python -m stages.compare` gives the scores of {profile}, case by case.\n")
    table = pd.DataFrame(rows).fillna("")
    print(table.to_markdown(index=False, tablefmt="simple", disable_numparse=True))


if __name__ == "__main__":
    run(main)
