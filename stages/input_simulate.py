"""The cells of the input-noise paper's Tables 2, 3 and E.1 to E.4."""

from pathlib import Path

from endebias.input_noise.settings import Design, PaperTables
from endebias.input_noise.synthetic.paper import paper_tables
from endebias.reporting.tables import write_csv
from stages.common import param, run


def main() -> None:
    design, tables = param("input_noise.design", Design), param("input_noise.paper", PaperTables)
    write_csv(paper_tables(design, tables, param("seed", int)), Path("data/input_noise/paper.csv"))


if __name__ == "__main__":
    run(main)
