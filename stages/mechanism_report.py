"""Gather the cases of the mechanism study."""

import pandas as pd

from endebias.study.reporting.mechanism import plot_mechanism, write_mechanism
from stages.common import param, results_folder, run


def main() -> None:
    folder, cases = results_folder("data") / "mechanism", param("profile.mechanism.cases")
    traces = pd.concat([pd.read_csv(folder / f"{c['name']}.csv") for c in cases], ignore_index=True)
    write_mechanism(traces, results_folder("metrics") / "mechanism/sets")
    plot_mechanism(traces, results_folder("plots") / "mechanism/sets")


if __name__ == "__main__":
    run(main)
