"""Time a cold `quick` on one worker and on two, in fresh clones of the last commit."""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.machine import processor
from endebias.core.csv import write_csv
from endebias.core.files import digest


def cold_run(workers: int, clone: Path) -> dict[str, object]:
    subprocess.run(["git", "clone", "--quiet", ".", clone], check=True)
    for lock in clone.rglob("dvc.lock"):
        lock.unlink()
    command = [sys.executable, "-m", "stages.parallel", f"--workers={workers}"]
    began = time.perf_counter()
    subprocess.run(command, cwd=clone, check=True)
    seconds = round(time.perf_counter() - began, 1)
    results = digest(sorted((clone / "metrics").rglob("*.csv")))[:12]
    return {"workers": workers, "seconds": seconds, "metrics_sha256": results}


def main() -> None:
    with TemporaryDirectory() as folder:
        table = pd.DataFrame(cold_run(count, Path(folder, str(count))) for count in (1, 2))
    table = table.assign(speedup=table.seconds[0] / table.seconds, hardware=processor())
    write_csv(table, Path("metrics/workers.csv"))


if __name__ == "__main__":
    main()
