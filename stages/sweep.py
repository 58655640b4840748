"""Gather DVC experiments into one table and figure, by the params in which they differ.

example:
  dvc exp run --queue -S profile.tau=0.05,0.1,0.2 report
  dvc exp run --run-all
  python -m stages.sweep
"""

import argparse
import json
from typing import Any

import pandas as pd

from endebias.core.csv import write_csv
from endebias.core.errors import EndebiasError, unknown
from endebias.study.reporting.names import method_name, with_spread
from endebias.study.reporting.tables import write_markdown
from endebias.study.sweep import plot_sweep, pool
from stages.common import param, results_folder, run
from stages.common.arguments import scores_parser
from stages.common.history import CLASSIFICATION, REGRESSION, Results, Study, differing, experiments

POOLED = ("seed", "rates")  # An experiment counts at its `noise` alone, whatever its other rates.


def parse(words: tuple[str, ...]) -> argparse.Namespace:
    parser = scores_parser("sweep", __doc__)
    add = parser.add_argument
    add("names", nargs="*", help="experiments or commits (default: this commit's experiments)")
    add("--by", metavar="KEY", help="the param on the figure's axis, if several differ")
    return parser.parse_intermixed_args(words)


def swept_keys(params: list[dict[str, Any]], by: str | None, study: Study) -> list[str]:
    """The axis comes first. The noise is always among them, if the study has one."""
    keys = [key for key in differing(params) if key not in (*POOLED, "noise")]
    keys = [*keys, "noise"] if study == CLASSIFICATION else keys or ["seed"]
    if by and by not in (*keys, "seed"):
        raise unknown("swept param", by, [*keys, "seed"])
    return list(dict.fromkeys([by, *keys])) if by else keys


def up_to_date(results: Results, study: Study, keys: list[str]) -> bool:
    """An experiment that stopped short of these runs still holds its parent commit's."""
    asked, made = results.version.params(), results.params(study)
    old = [key for key in ("seed", *keys) if asked.get(key) != made.get(key)]
    if old:
        print(f"Left out {results.version.name}: its {study.runs} was not made at its {old[0]}.")
    return not old


def swept_runs(found: list[Results], study: Study, keys: list[str], rule: str) -> pd.DataFrame:
    params, parts = [results.params(study) for results in found], []
    numeric = {key for key in keys if all(type(one.get(key)) in (int, float) for one in params)}
    for results, own in zip(found, params, strict=True):
        runs = results.runs(study, rule)
        if study == CLASSIFICATION:
            runs = runs[(runs.noise - own["noise"]).abs() < 1e-6]
        if "case" in study.cell:
            runs = runs.assign(dataset=runs.dataset + ", " + runs.case)
        values = {key: own[key] if key in numeric else str(own.get(key, "not set")) for key in keys}
        parts.append(runs.assign(experiment=results.version.name, **values))
    return pd.concat(parts)


def main(*words: str) -> None:
    options = parse(words)
    found = [Results(one, param("profile.name", str)) for one in experiments(*options.names)]
    if not found:
        raise EndebiasError("This commit has no finished experiment of the active profile.")
    params = [results.version.params() for results in found]
    regression = any(key.startswith("profile.regression.") for key in differing(params))
    study = REGRESSION if regression and not options.metric else found[0].study(options.metric)
    metric = options.metric or study.metric
    keys = swept_keys(params, options.by, study)
    found = [results for results in found if up_to_date(results, study, keys)]
    if not found:
        raise EndebiasError(f"No experiment is left. Does {metric} depend on {', '.join(keys)}?")
    points = pool(swept_runs(found, study, keys, options.selection), keys, metric)

    captions = {name: name for name in points.dataset}
    for results in found:
        about = json.loads(results.text("datasets.json") or "{}")
        captions |= {name: f"{name}: {about[name]['caption']}" for name in captions & about.keys()}
    shown = points[["dataset", "method", *keys]].assign(
        method=points.method.map(method_name),
        **{metric: list(map(with_spread, points[metric], points.deviation))},
        seeds=points.seeds,
        runs=points.runs,
    )
    caption = f"The mean ± deviation of {metric} over seeds and repeats"
    table, figure = results_folder("metrics") / "sweep.md", results_folder("plots") / "sweep"
    write_markdown(table, ". ".join([caption, *captions.values()]) + ".", shown)
    write_csv(points, table.with_suffix(".csv"))
    plot_sweep(points, keys, metric, captions, figure)
    print(f"Gathered {len(found)} experiments by {', '.join(keys)} into {table} and {figure}.png.")


if __name__ == "__main__":
    run(main)
