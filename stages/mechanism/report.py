"""Gather the cases of the mechanism study."""

import pandas as pd

from endebias.core.csv import write_csv
from endebias.study.reporting.mechanism import plot_mechanism, write_mechanism
from stages.common import param, provenance, results_folder, run


def main() -> None:
    cases = param("profile.mechanism.cases")
    folders = [results_folder("data") / "mechanism" / case["name"] for case in cases]
    traces = pd.concat([pd.read_csv(folder / "sets.csv") for folder in folders], ignore_index=True)
    write_csv(traces.drop(columns="caption"), results_folder("metrics") / "mechanism/sets.csv")
    write_mechanism(traces, results_folder("metrics") / "mechanism/sets.md")
    plot_mechanism(traces, results_folder("plots") / "mechanism/sets")
    record = results_folder("metrics") / "mechanism/provenance.json"
    provenance.gather(record, folders, "seed", "profile.identifier", "profile.mechanism")


if __name__ == "__main__":
    run(main)
