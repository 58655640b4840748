"""END's Tables 1, 2 and 3 from the runs, and each method's paired gap to ERM."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from endebias.metrics.intervals import paired_interval
from endebias.study.common.privileges import PRIVILEGES
from endebias.study.reporting.names import (
    ABLATION,
    dataset_name,
    empty_sets_note,
    method_name,
    percent,
    table1_methods,
    with_empty_sets,
)
from endebias.study.reporting.paper_table import PaperTable
from endebias.study.reporting.tables import write_markdown

Datasets = Mapping[str, Mapping[str, Any]]  # each one's caption and name in the paper

# Each score, and the column of its deviation.
ACCURACIES = {
    "worst_group_accuracy": "worst_group_std",
    "accuracy": "accuracy_std",
    "unweighted_accuracy": "unweighted_accuracy_std",
}
ERRORS = {"mse": "mse_std", "worst_group_mse": "worst_group_std", "concordance": "concordance_std"}
GAP = ["worst_group_minus_erm", "interval_low", "interval_high"]
KEYS = ["dataset", "noise", "method"]


def table1(runs: pd.DataFrame, published: pd.DataFrame, datasets: Datasets, stem: Path) -> None:
    protocol, runs = _protocol(runs, datasets), _of_methods(runs, table1_methods(runs.method))
    numbers = _summarise(runs, KEYS, ACCURACIES, published, datasets)
    numbers = numbers.join(_gaps(runs, KEYS, "repeat", "worst_group_accuracy"), on=KEYS)
    others = published[~published.dataset.isin(_in_paper(numbers, datasets))]
    headings = {"worst_group_accuracy": "WG Acc", "accuracy": "Acc"}
    cells = _cells(numbers, others, datasets, headings)
    seen = {
        m: p.split() for m, p in runs.groupby("method").privileges.first().dropna().items() if p
    }
    cells = cells.assign(
        block=cells.data,
        row=cells.row + cells.method.map(lambda method: " †" * (method in seen)),
        span=cells.noise.map(_noise_level),
    )
    notes = [f"† {m} also saw: {', '.join(PRIVILEGES[p] for p in seen[m])}." for m in seen]
    title = "Worst-group accuracy (WG Acc) and average accuracy (Acc), by label noise."
    caption = " ".join([title, protocol, *notes])
    _write("1", caption, cells, numbers, stem)


def table2(runs: pd.DataFrame, published: pd.DataFrame, datasets: Datasets, stem: Path) -> None:
    keys = ["dataset", "method"]
    numbers = _summarise(runs, keys, ERRORS, published, datasets)
    sizes = runs.groupby(keys).worst_group_size.agg(["min", "max"]).add_prefix("worst_group_size_")
    numbers = numbers.join(sizes, on=keys).join(_gaps(runs, keys, "fold", "worst_group_mse"), keys)
    others = published[~published.dataset.isin(_in_paper(numbers, datasets))]
    cells = _cells(numbers, others, datasets, {"mse": "MSE", "worst_group_mse": "WG MSE"})
    smallest = runs.groupby("dataset", sort=False).worst_group_size.min().dropna()
    caption = (
        "Mean squared error (MSE) on all test rows, and on the worst group (WG). Mean (deviation) "
        f"over {_count(runs.fold.nunique(), 'fold')}, selected on validation MSE. "
        f"{_sources(runs, datasets)} The paper trains DeepDTA. Fewest test rows in a worst group: "
        + ", ".join(
            f"{rows:.0f} in {_name(str(name), datasets)}" for name, rows in smallest.items()
        )
        + "."
    )
    _write("2", caption, cells.assign(block=cells.data), numbers, stem)


def table3(runs: pd.DataFrame, published: pd.DataFrame, datasets: Datasets, stem: Path) -> None:
    """`runs` are those at one noise rate."""
    ablation = _of_methods(runs, ABLATION)
    numbers = _summarise(ablation, KEYS, ACCURACIES, published, datasets)
    same = published.dataset.isin(_in_paper(numbers, datasets)) & published.noise.isin(runs.noise)
    headings = {"accuracy": "Avg Acc", "worst_group_accuracy": "WG Acc"}
    cells = _cells(numbers, published[~same], datasets, headings)
    cells = cells.assign(
        block="Method",
        span=[f"{data} {percent(rate)} noise" for data, rate in cells[["data", "noise"]].values],
    )
    caption = (
        "END without its MAE loss, its regulariser or both: average accuracy (Avg Acc) and "
        f"worst-group accuracy (WG Acc). {_protocol(runs, datasets)} "
        "The paper swaps its two values for JTT, and we swap them back."
    )
    if missing := [method_name(m) for m in ABLATION if m not in set(runs.method)]:
        caption += f" Not run: {', '.join(missing)}."
    _write("3", caption, cells, numbers, stem)


def write_gaps(runs: pd.DataFrame, datasets: Datasets, path: Path) -> None:
    """Whether the differences in Table 1 are larger than those between repeats."""
    runs = _of_methods(runs, table1_methods(runs.method))
    rows: dict[tuple[str, str], dict[str, str]] = {}
    gaps = _gaps(runs, KEYS, "repeat", "worst_group_accuracy").dropna(how="all")
    for dataset, noise, method, gap, low, high in gaps.reset_index().to_numpy():
        names = {"Data": _name(dataset, datasets), "Method": method_name(method)}
        interval = f" [{low:+.3f}, {high:+.3f}]" if pd.notna(low) else ""
        rows.setdefault((dataset, method), names)[_noise_level(noise)] = f"{gap:+.3f}{interval}"
    caption = (
        "Table 1's worst-group accuracy minus ERM's, with a paired 95% t interval over the "
        f"repeats. {_sources(runs, datasets)}"
    )
    shown = pd.DataFrame(rows.values()) if rows else pd.DataFrame(columns=["Data", "Method"])
    write_markdown(path, caption, shown)


def _write(
    number: str, caption: str, cells: pd.DataFrame, numbers: pd.DataFrame, stem: Path
) -> None:
    caption += empty_sets_note(numbers.scored_repeats, numbers.repeats)
    corner = "Noise level" if number == "1" else ""
    PaperTable("end", number, caption, cells, corner).write(stem, numbers)


def _of_methods(runs: pd.DataFrame, methods: Sequence[str]) -> pd.DataFrame:
    """Their runs, in the order of a table."""
    kept = runs[runs.method.isin(methods)]
    order = {"data": pd.factorize(kept.dataset)[0], "place": kept.method.map(methods.index)}
    return kept.assign(**order).sort_values(["data", "noise", "place"])


def _summarise(
    runs: pd.DataFrame,
    keys: list[str],
    scores: Mapping[str, str],
    published: pd.DataFrame,
    datasets: Datasets,
) -> pd.DataFrame:
    """Means and deviations, beside the published ones of the same cell."""
    columns: dict[str, tuple[str, str]] = {}
    for score, spread in scores.items():
        columns |= {score: (score, "mean"), spread: (score, "std")}
    # Only an empty SCF set leaves a repeat without a score.
    columns |= {"repeats": (score, "size"), "scored_repeats": (score, "count")}
    ours = runs.groupby(keys, sort=False).agg(**columns).reset_index()
    cells = pd.MultiIndex.from_frame(ours[keys].assign(dataset=_in_paper(ours, datasets)))
    theirs = published.set_index(keys).reindex(cells).reset_index(drop=True)
    return ours.join(theirs.add_prefix("published_"))


def _gaps(runs: pd.DataFrame, keys: list[str], repeat: str, score: str) -> pd.DataFrame:
    """The mean and the interval of each method's score minus ERM's in the same repeat."""
    pairing = [repeat, *(key for key in keys if key != "method")]
    erm = runs[runs.method == "erm"].set_index(pairing)[score].rename("erm")
    others = runs[runs.method != "erm"].join(erm, on=pairing)
    rows = []
    for key, cell in others.groupby(keys, sort=False):
        gaps = (cell[score] - cell.erm).dropna()
        rows.append([*key, gaps.mean(), *paired_interval(gaps.to_numpy())])
    types = {key: runs[key].dtype for key in keys}  # With no rows, a join still needs them.
    return pd.DataFrame(rows, columns=[*keys, *GAP]).astype(types).set_index(keys)


def _cells(
    numbers: pd.DataFrame, others: pd.DataFrame, datasets: Datasets, headings: Mapping[str, str]
) -> pd.DataFrame:
    """The texts of our cells, then those of `others`, the published cells that we did not run."""
    cells, spreads = [], ACCURACIES | ERRORS
    for row in numbers.to_dict("records"):
        for score, heading in headings.items():
            ours = _text(row[score], row[spreads[score]])
            texts = {
                "data": _name(row["dataset"], datasets),
                "ours": with_empty_sets(ours, row["scored_repeats"], row["repeats"]),
                "published": _text(row[f"published_{score}"], row[f"published_{spreads[score]}"]),
            }
            cells.append(row | texts | {"column": heading})
    for row in others.to_dict("records"):
        for score, heading in headings.items():
            text = _text(row[score], row[spreads[score]])
            texts = {"data": dataset_name(row["dataset"]), "ours": "", "published": text}
            cells.append(row | texts | {"column": heading})
    return pd.DataFrame(cells).assign(row=lambda frame: frame.method.map(method_name))


def _text(mean: float, deviation: float) -> str:
    if pd.isna(mean):
        return ""
    return f"{mean:.3f}" if pd.isna(deviation) else f"{mean:.3f} ({deviation:.2f})"


def _noise_level(rate: float) -> str:
    return f"{percent(rate)} noise" if rate else "Clean"


def _in_paper(rows: pd.DataFrame, datasets: Datasets) -> list[str]:
    return [datasets[name]["published_as"] or "" for name in rows.dataset]


def _name(dataset: str, datasets: Datasets) -> str:
    """Its name in the paper, unless another has it too, and whether it is the paper's data."""
    about = datasets[dataset]
    alone = [other["published_as"] for other in datasets.values()].count(about["published_as"]) == 1
    name = dataset_name(about["published_as"] if about["published_as"] and alone else dataset)
    marks = [word for word in ("subset", "stand-in") if word in about["caption"]]
    return name + "".join(f" ({word})" for word in marks)


def _protocol(runs: pd.DataFrame, datasets: Datasets) -> str:
    return (
        f"Test rows; mean (deviation) over {_count(runs.repeat.nunique(), 'repeat')}, selected on "
        "clean validation labels and groups. The average weights the groups by their training "
        f"shares. {_sources(runs, datasets)} The paper fine-tunes a ResNet-50 on whole data sets."
    )


def _sources(runs: pd.DataFrame, datasets: Datasets) -> str:
    return " ".join(f"{datasets[name]['caption']}." for name in runs.dataset.unique())


def _count(number: int, thing: str) -> str:
    return f"{number} {thing}{'s' * (number != 1)}"
