"""Write Table 2, from regression.csv alone."""

import json

import pandas as pd

from endebias.study.reporting.end_tables import table2
from stages.common import results_folder, run


def main() -> None:
    metrics = results_folder("metrics")
    runs, published = map(pd.read_csv, [metrics / "regression.csv", "published/end_table2.csv"])
    datasets = json.loads((metrics / "regression_datasets.json").read_text())
    table2(runs, published, datasets, metrics / "end_table2")


if __name__ == "__main__":
    run(main)
