"""Measure `RobustClassifier`: its parts, data without a cue, other cues, and its cost.

python -m benchmarks.robust ablation --resnet FOLDER --dinov2 FOLDER
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks import robust_cases as cases
from benchmarks.machine import processor
from benchmarks.robust_cases import FIRST_DRAW, Case, spread
from endebias.core.errors import EndebiasError
from endebias.robust.classifier import RobustClassifier
from endebias.robust.cue.search import Search
from endebias.robust.method import Method
from endebias.robust.rows import Rows
from endebias.study.corruptions import flip_labels
from endebias.study.real import peers
from endebias.study.real.cases import Seen
from endebias.study.reporting.tables import write_table

Maker = Callable[[int], Case]  # from the number of a draw
Arguments = argparse.Namespace

ROBUST, GIVEN, BASELINE = "Robust", "Given the attribute", "Logistic regression"
VARIANTS = {
    "The whole method": Method(),
    "Labels believed, and no cue": Method(flips=None),
    "No search for a cue": Method(cue=None),
    "Any cue accepted": Method(cue=Search(accept=True)),
    "Thresholds not equalised": Method(balance=None),
}
GAUSSIANS: dict[str, dict[str, Any]] = {
    "as described": {},
    "1% against the cue": {"minority": 0.01},
    "15% against the cue": {"minority": 0.15},
    "30% against the cue": {"minority": 0.3},
    "cue 2 apart": {"cue": 2},
    "cue 3 apart": {"cue": 3},
    "cue 10 apart": {"cue": 10},
    "classes 2 apart": {"core": 2},
    "classes 1.5 apart": {"core": 1.5},
    "classes 9 to 1": {"shares": (0.9, 0.1)},
    "CelebA's group sizes": {"shares": (0.85, 0.15), "minority": (0.48, 0.06)},
    "5 classes, 10% against": {"shares": (0.2,) * 5, "minority": 0.1},
    "600 rows": {"rows": 600},
    "attribute not in the features": {"cue": 0},
}


def ablation(arguments: Arguments) -> None:
    resnet, dinov2 = cases.prepared(arguments.resnet), cases.prepared(arguments.dinov2)
    coloured, digits = cases.coloured_digits(), cases.tables_without_cue()["Digits, odd or even"]
    columns: dict[str, tuple[Maker, float, str]] = {
        "ResNet-50, 30%": (lambda _: resnet, 0.3, "symmetric"),
        "DINOv2, 30%": (lambda _: dinov2, 0.3, "symmetric"),
        "DINOv2, 20% by input": (lambda _: dinov2, 0.2, "by_input"),
        "Colored MNIST, 30%": (lambda _: coloured, 0.3, "symmetric"),
        "Weak core, 20%": (partial(cases.gaussian, core=2), 0.2, "symmetric"),
        "No cue, 20%": (partial(cases.by_class, *digits), 0.2, "symmetric"),
    }
    runs = []
    for name, column, draw in product(VARIANTS, columns, _draws(arguments)):
        make, rate, kind = columns[column]
        case = make(draw)
        labels, same = case.noisy_labels(rate, draw, kind), np.ones(len(case.X), int)
        rows = Rows(case.X, labels[:, None], -same, 0 * same, 1.0 * same, labels.max() + 1)
        scorer = VARIANTS[name].fit(rows, np.random.default_rng(draw)).scorer
        runs.append((name, column, draw, case.worst_group(scorer(case.held_out).argmax(axis=1))))
    numbers = pd.DataFrame(runs, columns=["Variant", "data", "draw", "worst_group"])
    shown = numbers.pivot_table("worst_group", "Variant", "data", spread, sort=False)
    caption = (
        f"Worst-group validation accuracy, mean ± deviation over {arguments.draws} noise draws, "
        "by data and flip rate. ResNet-50 and DINOv2 are frozen features of Waterbirds. Colored "
        "MNIST has 5,000 digits. Weak core: synthetic Gaussians, classes 2 deviations apart and "
        "the cue's values 5. No cue: scikit-learn's digits, odd or even."
    )
    write_table(arguments.out / "ablation", caption, shown.reset_index(), numbers)


def no_cue(arguments: Arguments) -> None:
    makers: dict[str, Maker] = {
        name: partial(cases.by_class, *table) for name, table in cases.tables_without_cue().items()
    }
    for name, case in _waterbirds(arguments).items():
        makers[f"{name}, backgrounds balanced"] = partial(cases.with_minority, case, 0.5)
    numbers = _compare(makers, (0.0, 0.2), _draws(arguments), given=False)
    numbers["Difference"] = numbers[ROBUST] - numbers[BASELINE]
    caption = (
        f"Worst-group held-out accuracy without a cue, mean ± deviation over {arguments.draws} "
        "draws of the rows and the noise. Groups are classes, except on Waterbirds (frozen "
        "features). The logistic regression is class-balanced and tuned by cross-validation."
    )
    _write(arguments.out / "no_cue", caption, numbers, [ROBUST, BASELINE, "Difference"])


def cues(arguments: Arguments) -> None:
    makers: dict[str, Maker] = {
        f"Gaussians, {name}": partial(cases.gaussian, **options)
        for name, options in GAUSSIANS.items()
    }
    for (name, case), share in product(_waterbirds(arguments).items(), (0.02, 0.1, 0.25)):
        makers[f"{name}, {share:.0%} against the cue"] = partial(cases.with_minority, case, share)
    clean = _compare(dict([next(iter(makers.items()))]), (0.0,), _draws(arguments), given=True)
    numbers = pd.concat([clean, _compare(makers, (0.2,), _draws(arguments), given=True)])
    caption = (
        f"Worst-group held-out accuracy, mean ± deviation over {arguments.draws} draws of the rows "
        "and the noise. Synthetic Gaussians: 4,000 × 50, two equal classes 3 deviations apart, "
        "values of the cue 5 apart, 5% of rows against the cue. Waterbirds (frozen features) is "
        "subsampled. The logistic regression is class-balanced and tuned by cross-validation."
    )
    _write(arguments.out / "cues", caption, numbers, [ROBUST, GIVEN, BASELINE])


def cost(arguments: Arguments) -> None:
    shapes = [(8000, 50, 2, "trees"), (8000, 50, 2, "linear"), (100_000, 50, 2, "linear")]
    shapes += [(4795, 2048, 2, "linear"), (2000, 50, 100, "linear"), (6000, 50, 300, "linear")]
    runs = []
    for (rows, columns, classes, learner), draw in product(shapes, _draws(arguments)):
        rng = np.random.default_rng(draw)
        target = rng.permutation(rows) % classes
        centres = rng.normal(0, (2 * classes**0.5 / columns) ** 0.5, (classes, columns))
        X = (centres[target] + rng.normal(size=(rows, columns))).astype("f4")
        labels = flip_labels(target, classes, 0.2, rng)
        peer = "cleanlab boosting" if learner == "trees" else "cleanlab logistic"
        start = time.process_time()
        RobustClassifier(draw, estimator=learner).fit(X, labels)
        middle = time.process_time()
        peers.contestants(Seen(X, labels, X[:1], False, draw), False)[peer]()
        runs.append((rows, columns, classes, learner, middle - start, time.process_time() - middle))
    numbers = pd.DataFrame(
        runs, columns=["Rows", "Columns", "Classes", "Learner", "Robust", "cleanlab"]
    )
    numbers["Ratio"] = numbers.Robust / numbers.cleanlab
    caption = (
        f"CPU seconds of one fit on one thread of {processor()}, on synthetic Gaussians with 20% "
        "flips. cleanlab's whole job is to tune the same learner, cross-validate it, drop the "
        "flagged rows, and tune and fit it again."
    )
    write_table(arguments.out / "cost", caption, numbers.round(1), numbers)


def _waterbirds(arguments: Arguments) -> dict[str, Case]:
    folders = {"Waterbirds ResNet-50": arguments.resnet, "Waterbirds DINOv2": arguments.dinov2}
    return {name: cases.prepared(folder) for name, folder in folders.items()}


def _draws(arguments: Arguments) -> range:
    return range(FIRST_DRAW, FIRST_DRAW + arguments.draws)


def _compare(
    makers: dict[str, Maker], rates: tuple[float, ...], draws: range, given: bool
) -> pd.DataFrame:
    runs = []
    for name, rate, draw in product(makers, rates, draws):
        case = makers[name](draw)
        labels = case.noisy_labels(rate, draw)
        robust = RobustClassifier(draw).fit(case.X, labels)
        models = {ROBUST: robust, BASELINE: cases.tuned_logistic(case.X, labels)}
        if given:
            models[GIVEN] = RobustClassifier(draw).fit(case.X, labels, case.truth.attribute)
        scores = {key: case.worst_group(one.predict(case.held_out)) for key, one in models.items()}
        about = {"Data": name, "Flips": f"{rate:.0%}", "draw": draw, "rows": len(labels)}
        runs.append(about | scores | {"cue_found": robust.cue_found_})
    return pd.DataFrame(runs)


def _write(stem: Path, caption: str, numbers: pd.DataFrame, scores: list[str]) -> None:
    cells = numbers.groupby(["Data", "Flips"], sort=False)
    shown = cells[scores].agg(spread)
    shown.insert(0, "Rows", cells.rows.first())
    shown["Cue found"] = cells.cue_found.agg(lambda found: f"{found.sum()} of {len(found)}")
    write_table(stem, caption, shown.reset_index(), numbers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    for measure, draws in ((ablation, 3), (no_cue, 5), (cues, 3), (cost, 1)):
        command = commands.add_parser(measure.__name__)
        command.set_defaults(measure=measure)
        command.add_argument("--draws", type=int, default=draws)
        command.add_argument("--out", type=Path, default=Path("metrics/robust"))
        for name in ("resnet", "dinov2") if measure is not cost else ():
            command.add_argument(f"--{name}", type=Path, required=True, help="prepared Waterbirds")
    arguments = parser.parse_args()
    try:
        with threadpool_limits(1):
            arguments.measure(arguments)
    except EndebiasError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
