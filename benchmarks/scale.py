"""Time and peak memory of the command line on large tables: `python -m benchmarks.scale`."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from endebias.core.csv import write_csv

SIZES, PART = (50_000, 500_000), 10_000
NUMBERS, CATEGORIES, LEVELS = 20, 5, 8
COMMANDS = {
    "fit": "fit data.csv --target label --out model",
    "fit --learner linear": "fit data.csv --target label --learner linear --out model",
    "predict": "predict model data.csv --out predictions.csv",
    "evaluate": "evaluate model data.csv --group c0",
    "audit": "audit data.csv --target label --out audit",
    "fit --method end": "fit data.csv --target label --method end --out model",
}
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def part(rng: np.random.Generator) -> pd.DataFrame:
    """Two classes, a cue that misleads in 5% of rows, 10% flipped labels and 1% missing numbers."""
    y = rng.integers(0, 2, PART)
    cue, label = y ^ (rng.random(PART) < 0.05), y ^ (rng.random(PART) < 0.1)
    numbers = rng.normal(size=(PART, NUMBERS))
    numbers[:, :10] += y[:, None]
    numbers[:, 10:15] += 3 * cue[:, None]
    numbers[rng.random(numbers.shape) < 0.01] = np.nan
    levels = np.array([f"kind {level}" for level in range(LEVELS)])
    categories = {f"c{i}": rng.choice(levels, PART) for i in range(CATEGORIES)}
    frame = pd.DataFrame(numbers.round(4)).add_prefix("x")
    return frame.assign(**categories, label=np.where(label, "yes", "no"))


def measure(arguments: str, folder: Path) -> dict[str, float]:
    """One run in a process of its own, imports included."""
    command = [str(Path(sys.executable).with_name("endebias")), *arguments.split()]
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, env=os.environ | ONE_THREAD)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"endebias {arguments} failed.")
    return {
        "wall_seconds": round(time.perf_counter() - start, 1),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 1),
        "peak_megabytes": round(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6),
    }


def runs(rows: int) -> Iterator[dict[str, object]]:
    with TemporaryDirectory() as scratch:
        data, rng = Path(scratch, "data.csv"), np.random.default_rng(0)
        # In parts, because a child's peak memory starts from its parent's.
        for start in range(0, rows, PART):
            part(rng).to_csv(data, mode="a", header=not start, index=False)
        size = {"rows": rows, "file_megabytes": round(data.stat().st_size / 1e6)}
        for name, arguments in COMMANDS.items():
            yield {"command": name, **size, **measure(arguments, data.parent)}


if __name__ == "__main__":
    results = pd.DataFrame([run for rows in SIZES for run in runs(rows)])
    write_csv(results, Path("metrics/scale.csv"))
    print(results.to_string(index=False))
