"""Score the real-world benchmark, and write its leaderboard."""

import json
from collections.abc import Iterator
from typing import Any

import pandas as pd
from pydantic import NonNegativeInt

from endebias.core.csv import write_csv
from endebias.core.errors import EndebiasError
from endebias.core.files import atomic_folder
from endebias.study.real import reports, scores, standings
from endebias.study.real.cases import Draw, draws
from endebias.study.real.settings import Benchmark
from stages.common import param, provenance, results_folder, run
from stages.common.cell import Cell


def score(cell: Cell, draw: Draw, bins: list[dict]) -> Iterator[dict[str, Any]]:
    found = [pair for team in ("ours", "peers") for pair in scores.answers(cell.home / team, draw)]
    wrong, case = draw.seen.labels != draw.train.target, {"dataset": cell.data, "case": draw.case}
    flags = [answer["flagged"] for entry, answer in found if "cleanlab" in entry["method"]]
    caught = max(flagged[wrong].sum() for flagged in flags)
    for entry, answer in found:
        row = case | {key: entry[key] for key in ("repeat", "method", "seconds")}
        row |= {"privileges": " ".join(entry["privileges"])} | scores.model_scores(answer, draw)
        if wrong.any() and "suspicion" in answer and "checked" not in entry["privileges"]:
            row |= scores.audit_scores(answer, draw, caught)
            if entry["method"] == "robust":
                bins += [case | line for line in scores.reliability(answer, draw)]
        yield row


def main() -> None:
    settings, rows, sources = param("profile.real", Benchmark), [], []
    bins: list[dict] = []
    parts = dict.fromkeys(settings.kept_back, "kept back") | dict.fromkeys(
        settings.designed_on, "designed on"
    )
    for cell in map(Cell, settings.datasets):
        if (cell.prepared / "skipped.txt").exists():
            sources.append(f"{cell.data}: not supplied, and skipped.")
            continue
        sources.append(f"{cell.data}: {cell.about().inputs}.")
        for draw in draws(cell.prepared, settings, param("seed", NonNegativeInt)):
            part = {"part": parts.get(cell.data, "developed on")}
            rows += [row | part for row in score(cell, draw, bins)]
    if not rows:
        raise EndebiasError("No data set of the benchmark was supplied. See docs/data.md.")
    runs = pd.DataFrame(rows)
    results = pd.DataFrame(standings.contests(runs))
    totals = standings.tally(results)

    with atomic_folder(results_folder("metrics") / "benchmark") as folder:
        write_csv(runs, folder / "runs.csv")
        reports.write_tables(runs, results, totals, " ".join(sources), folder)
        gaps = {t.match: round(t.mean_gap, 4) for t in totals.itertuples() if t.part == "all"}
        (folder / "summary.json").write_text(json.dumps({"mean_gap": gaps}, indent=1) + "\n")
        provenance.gather(folder / "provenance.json", [], "seed", "profile.real")
    with atomic_folder(results_folder("plots") / "benchmark") as folder:
        reports.plot_gaps(results, folder / "gaps")
        reports.plot_reliability(pd.DataFrame(bins), folder / "reliability")


if __name__ == "__main__":
    run(main)
