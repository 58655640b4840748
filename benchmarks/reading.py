"""Reading and encoding wide tables, beside pandas' `read_csv`: `python -m benchmarks.reading`."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import repeat

import numpy as np
import pandas as pd

from benchmarks.machine import processor
from endebias.core.csv import write_csv
from endebias.data.from_file import Source

ROWS = 2000


def read_and_encode(path: Path) -> None:
    Source(path, target="y").read()


def seconds(work: Callable[[], object]) -> float:
    return min(repeat(work, timer=time.process_time, number=1, repeat=3))


def main() -> None:
    lines = []
    with TemporaryDirectory() as folder:
        for columns in (300, 1000):
            path, values = (
                Path(folder, "wide.csv"),
                np.random.default_rng(0).normal(size=(ROWS, columns)),
            )
            pd.DataFrame(values.round(4)).add_prefix("x").assign(y=values[:, 0] > 0).to_csv(
                path, index=False
            )
            ours, theirs = (seconds(partial(read, path)) for read in (read_and_encode, pd.read_csv))
            lines.append({"rows": ROWS, "columns": columns, "cpu_seconds": ours, "pandas": theirs})
    table = pd.DataFrame(lines).eval("ratio = cpu_seconds / pandas").round(3)
    write_csv(table.assign(hardware=processor()), Path("metrics/reading.csv"))
    print(table.to_string(index=False))


if __name__ == "__main__":
    main()
