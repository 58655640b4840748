"""Compare two methods, or one method in two commits or experiments, repeat by repeat.

examples:
  python -m stages.compare end jtt
  python -m stages.compare end end@HEAD
  python -m stages.compare end@small-tau end@large-tau --metric accuracy
"""

import argparse
import signal

import numpy as np
import pandas as pd

from endebias.core.errors import EndebiasError, unknown
from endebias.study.comparison import compare
from stages.common import param, run
from stages.common.arguments import scores_parser
from stages.common.history import Results, Study, Version, differing

METHOD = "a method, or METHOD@VERSION for its runs in a commit or an experiment"


def parse(words: tuple[str, ...]) -> argparse.Namespace:
    parser = scores_parser("compare", __doc__)
    add = parser.add_argument
    add("first", help=METHOD)
    add("second", help="the same; its scores are subtracted from the first's")
    add("--profile", help="whose results to read (default: the active profile)")
    return parser.parse_args(words)


def locate(side: str, profile: str) -> tuple[str, Results]:
    method, _, version = side.partition("@")
    return method, Results(Version.named(version) if version else Version(), profile)


def runs_of(
    method: str, results: Results, study: Study, selection: str, metric: str
) -> pd.DataFrame:
    runs = results.runs(study, selection)
    if method not in (methods := set(runs.method)):
        raise unknown(f"method in {results.version.name}'s {study.runs}:", method, methods)
    if metric not in runs:
        raise EndebiasError(f"The runs in {results.version.name} did not measure {metric}.")
    return runs[runs.method == method]


def interval(low: float, high: float) -> str:
    return "needs 2 repeats" if np.isnan(low) else f"{low:+.3f} to {high:+.3f}"


def main(*words: str) -> None:
    options = parse(words)
    names, profile = [options.first, options.second], options.profile or param("profile.name", str)
    sides = [locate(name, profile) for name in names]
    study = sides[0][1].study(options.metric)
    metric = options.metric or study.metric
    first, second = (runs_of(*side, study, options.selection, metric) for side in sides)
    found = compare(first, second, study.cell, metric)
    if found.empty:
        raise EndebiasError(f"{' and '.join(names)} have no cell with {metric} in common.")

    print(f"{metric} in metrics/{profile}/{study.runs}: {' minus '.join(names)}")
    params = [results.params(study) for _, results in sides]
    for key in differing(params):
        print(f"  {key}: {params[0].get(key)} against {params[1].get(key)}")
    shown = found[list(study.cell)].assign(
        first=found["first"].map("{:.3f}".format),
        second=found.second.map("{:.3f}".format),
        difference=found.difference.map("{:+.3f}".format),
        interval=list(map(interval, found.low, found.high)),
        repeats=found.repeats,
        note=found.note,
    )
    headers = [*study.cell, *names, "difference", "95% interval", "repeats", ""]
    table = shown.to_markdown(
        index=False, headers=headers, tablefmt="simple", disable_numparse=True
    )
    print(f"\n{table}\n\nEach interval covers chance between repeats, and not between test sets.")


if __name__ == "__main__":
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # A long table may be piped to `head`.
    run(main)
