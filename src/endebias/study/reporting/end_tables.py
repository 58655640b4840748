"""END's Tables 1, 2 and 3 from the runs, with the published figures beside ours."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from pandas.api.typing import DataFrameGroupBy

from endebias.metrics.intervals import paired_interval
from endebias.study.reporting.names import (
    ABLATION,
    HEADLINE,
    method_name,
    percent,
    with_empty_sets,
    with_spread,
)
from endebias.study.reporting.tables import write_table

Datasets = Mapping[str, Mapping[str, Any]]  # each one's caption and name in the paper
Scores = Mapping[str, tuple[str, str]]  # each column's heading and the column of its deviation

ACCURACIES = {
    "worst_group_accuracy": ("Worst group", "worst_group_std"),
    "accuracy": ("Average", "accuracy_std"),
    "unweighted_accuracy": ("Unweighted average", "unweighted_accuracy_std"),
}
ERRORS = {
    "mse": ("MSE", "mse_std"),
    "worst_group_mse": ("Worst-group MSE", "worst_group_std"),
    "concordance": ("Concordance index", "concordance_std"),
}


def table1(runs: pd.DataFrame, published: pd.DataFrame, datasets: Datasets, stem: Path) -> None:
    title = "END's Table 1: test accuracy under label noise. Robust is our method."
    _accuracy_table(title, _ordered(runs, HEADLINE), published, datasets, stem)


def table3(runs: pd.DataFrame, published: pd.DataFrame, datasets: Datasets, stem: Path) -> None:
    title = "END's Table 3: the ablation."
    if missing := [method_name(m) for m in ABLATION if m not in set(runs.method)]:
        title += f" Not run: {', '.join(missing)}."
    _accuracy_table(title, _ordered(runs, ABLATION), published, datasets, stem)


def table2(runs: pd.DataFrame, published: pd.DataFrame, datasets: Datasets, stem: Path) -> None:
    numbers = _summarise(runs, ["dataset", "method"], ERRORS, published, datasets)
    sizes = runs.groupby(["dataset", "method"], sort=False).worst_group_size
    numbers[["worst_group_size_min", "worst_group_size_max"]] = sizes.agg(["min", "max"]).to_numpy()
    shown = _cells(numbers, ERRORS, runs.groupby(["dataset", "method"], sort=False))
    shown["Rows in the worst group"] = [
        f"{low:.0f}–{high:.0f}" if low > 0 else "" for low, high in sizes.agg(["min", "max"]).values
    ]
    _against_erm(runs, ["dataset"], "fold", "worst_group_mse", numbers, shown)
    caption = (
        f"END's Table 2: test error, mean ± deviation over {runs.fold.nunique()} folds, selected "
        "on validation MSE. Brackets hold a paired 95% t interval; folds share their test rows."
    )
    write_table(stem, f"{caption} {_sources(numbers, datasets)}", shown, numbers)


def _against_erm(
    runs: pd.DataFrame,
    cell: list[str],
    repeat: str,
    score: str,
    numbers: pd.DataFrame,
    shown: pd.DataFrame,
) -> bool:
    """Add each method's paired gap to both tables, if ERM ran."""
    scores = runs.pivot(index=[*cell, repeat], columns="method", values=score).sort_index()
    for index, row in numbers[numbers.method != "erm"].iterrows() if "erm" in scores else []:
        pairs = scores.loc[tuple(row[cell])]
        if not len(gaps := (pairs[row.method] - pairs.erm).dropna().to_numpy()):
            continue
        gap = (gaps.mean(), *paired_interval(gaps))
        numbers.loc[index, ["worst_group_minus_erm", "interval_low", "interval_high"]] = gap
        text = "{:+.3f} [{:+.3f}, {:+.3f}]" if len(gaps) > 1 else "{:+.3f}"
        shown.loc[index, "Worst group minus ERM"] = text.format(*gap)
    return "erm" in scores


def _ordered(runs: pd.DataFrame, methods: Sequence[str]) -> pd.DataFrame:
    """JTT's row at 50 copies follows its tuned one."""
    after = methods.index("jtt") + 1
    methods = [*methods[:after], "jtt_50", *methods[after:]]
    kept = runs[runs.method.isin(methods) & (runs.selection == "groups")]
    order = pd.DataFrame({"a": pd.factorize(kept.dataset)[0], "b": kept.noise}, index=kept.index)
    return kept.loc[order.assign(c=kept.method.map(methods.index)).sort_values([*"abc"]).index]


def _accuracy_table(
    title: str, runs: pd.DataFrame, published: pd.DataFrame, datasets: Datasets, stem: Path
) -> None:
    keys = ["dataset", "method", "noise"]
    numbers = _summarise(runs, keys, ACCURACIES, published, datasets)
    caption = (
        f"{title} Mean ± deviation over {runs.repeat.nunique()} repeats, selected on clean "
        "validation labels and groups. Average weights the groups by their training shares."
    )
    shown = _cells(numbers, ACCURACIES, runs.groupby(keys, sort=False))
    shown.insert(1, "Noise", numbers.noise.map(percent))
    if _against_erm(runs, ["dataset", "noise"], "repeat", "worst_group_accuracy", numbers, shown):
        caption += " Brackets hold a paired 95% t interval over the repeats."
    write_table(stem, f"{caption} {_sources(numbers, datasets)}", shown, numbers)


def _summarise(
    runs: pd.DataFrame, keys: list[str], scores: Scores, published: pd.DataFrame, datasets: Datasets
) -> pd.DataFrame:
    columns: dict[str, tuple[str, str]] = {}
    for score, (_, spread) in scores.items():
        columns |= {score: (score, "mean"), spread: (score, "std")}
    ours = runs.groupby(keys, sort=False).agg(**columns).reset_index()
    in_paper = [datasets[name]["published_as"] or "" for name in ours.dataset]
    methods = ours.method.replace("jtt_50", "jtt")
    cells = pd.MultiIndex.from_frame(ours[keys].assign(dataset=in_paper, method=methods))
    theirs = published.set_index(keys).reindex(cells).reset_index(drop=True)
    return ours.join(theirs.add_prefix("published_"))


def _cells(numbers: pd.DataFrame, scores: Scores, runs: DataFrameGroupBy) -> pd.DataFrame:
    empty = runs.size() - runs[next(iter(scores))].count()  # Only an empty set leaves no score.
    shown = pd.DataFrame({"Data": numbers.dataset, "Method": numbers.method.map(method_name)})
    for score, (heading, spread) in scores.items():
        means = map(with_spread, numbers[score], numbers[spread])
        shown[heading] = list(map(with_empty_sets, means, empty, runs.size()))
        if f"published_{score}" in numbers and numbers[f"published_{score}"].notna().any():
            cells = zip(numbers[f"published_{score}"], numbers[f"published_{spread}"], strict=True)
            texts = [f"{mean:.3f} ± {sd:.2f}" if pd.notna(mean) else "" for mean, sd in cells]
            shown[f"{heading} (published)"] = texts
    return shown


def _sources(numbers: pd.DataFrame, datasets: Datasets) -> str:
    text = " ".join(f"{name}: {datasets[name]['caption']}." for name in numbers.dataset.unique())
    if numbers.filter(like="published_").notna().any(axis=None):
        text += " Published columns are the paper's, from fully trained networks, for reference."
    return text
