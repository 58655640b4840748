"""A benchmark data set's features, or a notice if it has not been supplied."""

import numpy as np

from endebias.core.errors import NotSupplied
from endebias.core.files import atomic, atomic_folder
from endebias.study.benchmark.cases import EXTRAS
from endebias.study.benchmark.extras import ANNOTATIONS, extras
from endebias.study.benchmark.settings import Benchmark
from stages import features
from stages.common import param, run, source
from stages.common.cell import Cell


def main(data: str) -> None:
    cell = Cell(data)
    try:
        features.main(data)
    except NotSupplied as error:
        print(f"Skipped {data}. {error}")
        with atomic_folder(cell.prepared) as folder:
            (folder / "skipped.txt").write_text(str(error))
        return
    cases = param("profile.real", Benchmark).schedule(data)
    attributes = sorted({case.attribute for case, _, _ in cases} - {""})
    if attributes or data in ANNOTATIONS:
        found = extras(data, source.files(data)[0], attributes, len(cell.truth().target))
        with atomic(cell.prepared / EXTRAS) as draft:
            np.savez(draft, allow_pickle=False, **found)


if __name__ == "__main__":
    run(main)
