"""The tables and figures of the input-noise simulations, and the check of the theorems."""

import json
from pathlib import Path

import pandas as pd

from endebias.core.csv import write_csv
from endebias.core.files import write_text
from endebias.study.input_noise.reports.bounds import bounds_figure
from endebias.study.input_noise.reports.comparison import (
    accuracy_figure,
    worst_gaps,
    write_comparison,
)
from endebias.study.input_noise.reports.paper import write_paper_tables
from endebias.study.input_noise.settings import InputNoise
from endebias.study.input_noise.synthetic.excess_risk import DELTA, excess_risks
from endebias.study.reporting.figures import save_figure
from stages.common import param, provenance, run

DATA, METRICS, PLOTS = (Path(kind, "input_noise") for kind in ("data", "metrics", "plots"))


def main() -> None:
    settings = param("input_noise", InputNoise)
    ours = pd.read_csv(DATA / "paper/results.csv", dtype={"table": str})
    published = pd.read_csv("published/input_noise.csv", dtype={"table": str})
    summary = write_paper_tables(ours, published, settings, METRICS)

    corrections = pd.read_csv(DATA / "comparison/results.csv")
    write_csv(corrections, METRICS / "tables/corrections.csv")
    write_comparison(corrections, settings, METRICS / "tables/corrections.md")
    save_figure(accuracy_figure(corrections), PLOTS / "corrections")
    summary |= worst_gaps(corrections)

    risks = excess_risks(settings.design.loss, settings.bounds, param("seed", int))
    write_csv(risks, PLOTS / "bounds.csv")
    save_figure(bounds_figure(risks, settings.design.loss, DELTA), PLOTS / "bounds")

    rounded = {key: value and round(value, 3) for key, value in summary.items()}
    write_text(METRICS / "summary.json", json.dumps(rounded, indent=2) + "\n")
    provenance.gather(METRICS / "provenance.json", [DATA], "seed", "input_noise")


if __name__ == "__main__":
    run(main)
