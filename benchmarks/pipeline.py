"""Time a cold `quick` in fresh clones of the last commit, and write metrics/pipeline_times.csv."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.machine import processor
from endebias.core.files import digest
from endebias.reporting.tables import write_csv

PARALLEL = "python -m stages.parallel --workers"
RUNS = [[f"{PARALLEL} 1"], [f"{PARALLEL} 2"], ["dvc repro", "dvc repro"]]


def timed(command: str, clone: Path) -> dict[str, object]:
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    cold, began = not (clone / "dvc.lock").exists(), time.perf_counter()
    subprocess.run(command.split(), cwd=clone, env=os.environ | {"PATH": path}, check=True)
    seconds = round(time.perf_counter() - began, 1)
    results = digest(sorted((clone / "metrics").rglob("*.csv")))[:12]
    return {"command": command, "cold": cold, "seconds": seconds, "metrics_sha256": results}


def main() -> None:
    rows = []
    for commands in RUNS:
        with TemporaryDirectory() as clone:
            subprocess.run(["git", "clone", "--quiet", ".", clone], check=True)
            Path(clone, "dvc.lock").unlink(missing_ok=True)
            rows += [timed(command, Path(clone)) for command in commands]
    write_csv(pd.DataFrame(rows).assign(hardware=processor()), Path("metrics/pipeline_times.csv"))


if __name__ == "__main__":
    main()
