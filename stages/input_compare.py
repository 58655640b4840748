"""Every correction of input noise, against the number of precise rows."""

from pathlib import Path

from endebias.input_noise.settings import Comparison, Design
from endebias.input_noise.synthetic.comparison import compare_corrections
from endebias.reporting.tables import write_csv
from stages.common import param, run


def main() -> None:
    settings = param("input_noise.comparison", Comparison)
    results = compare_corrections(param("input_noise.design", Design), settings, param("seed", int))
    write_csv(results, Path("data/input_noise/corrections.csv"))


if __name__ == "__main__":
    run(main)
