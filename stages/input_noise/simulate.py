"""The input-noise paper's Tables 2, 3 and E.1 to E.4, or the comparison of all corrections."""

from pathlib import Path

from endebias.core.csv import write_csv
from endebias.core.files import atomic_folder
from endebias.study.input_noise.settings import Comparison, Design, PaperTables
from endebias.study.input_noise.synthetic.comparison import compare_corrections
from endebias.study.input_noise.synthetic.paper import paper_tables
from stages.common import param, provenance, run


def main(part: str) -> None:
    design, seed = param("input_noise.design", Design), param("seed", int)
    with atomic_folder(Path("data/input_noise", part)) as folder:
        provenance.record(folder)
        if part == "paper":
            results = paper_tables(design, param("input_noise.paper", PaperTables), seed)
        else:
            results = compare_corrections(design, param("input_noise.comparison", Comparison), seed)
        write_csv(results, folder / "results.csv")


if __name__ == "__main__":
    run(main)
