"""Time our training beside a plain PyTorch loop, and write metrics/benchmarks.csv.

Data is read from the folder in ENDEBIAS_TEST_DATA, or downloaded. Other devices' rows are kept.
"""

import argparse
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType

import numpy as np
import pandas as pd
import torch

from benchmarks.machine import processor
from benchmarks.speed import ours, plain, work
from benchmarks.speed.contest import Start, contest
from endebias.core.csv import write_csv
from endebias.core.errors import EndebiasError
from endebias.datasets import davis, waterbirds
from endebias.datasets._types import Dataset, Images
from endebias.inputs.features import ImageEncoder
from endebias.training.devices import choose_device, has_bfloat16

NAMES = ["resnet50_training", "deepdta_training", "head_training"]
MAX_LOSS_GAP = 0.1  # DeepDTA's dropout masks differ between the two.


def load(loader: ModuleType, name: str) -> Dataset:
    folder = os.environ.get("ENDEBIAS_TEST_DATA")
    return loader.load(loader.fetch(Path(folder, name) if folder else None, Path("data/downloads")))


def workload(name: str, folder: Path, device: torch.device) -> tuple[Start, work.Work]:
    def featurise(images: Images) -> np.ndarray:
        return ImageEncoder("timm/resnet50.a1_in1k", images.crop, str(device))(images.paths)

    on_gpu = device.type == "cuda"
    if name == "resnet50_training":
        images = load(waterbirds, "waterbirds-sample")
        return plain.resnet50, work.resnet50(images, folder, 50 if on_gpu else 2)
    if name == "deepdta_training":
        return plain.deepdta, work.deepdta(load(davis, "davis"), folder, 78 if on_gpu else 4)
    return plain.heads, work.heads(load(waterbirds, "waterbirds-resnet50"), folder, featurise)


def measure(name: str, device: torch.device, threads: int, rounds: int) -> list[dict]:
    """Where bfloat16 is used, a second row shows what is left without it."""
    with TemporaryDirectory() as folder:
        baseline, job = workload(name, Path(folder), device)
        variants = [(name, "float32", job.in_float32())]
        if job.trials[0].precision == "bfloat16" and has_bfloat16(device):
            variants = [(name, "bfloat16", job), (f"{name}_float32", "float32", job.in_float32())]
        return [
            {"benchmark": label, "device": device.type}
            | contest(baseline, ours.start, variant, device, threads, rounds)
            | {"precision": precision, "rounds": rounds, "threads": threads}
            for label, precision, variant in variants
        ]


def record(table: pd.DataFrame, path: Path) -> None:
    print(table.T.to_string(header=False), flush=True)
    if not (table.loss_gap <= MAX_LOSS_GAP).all():
        raise EndebiasError("The fast path's losses are not the plain loop's; no row is written.")
    if path.exists():
        old, first = pd.read_csv(path), table.iloc[0]
        # A float32 row from other hardware goes too, though no new row has its name.
        replaced = old.benchmark.str.startswith(first.benchmark) & (old.device == first.device)
        table = pd.concat([old[~replaced], table])
    write_csv(table, path)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    parser.add_argument("--only", choices=NAMES)
    parser.add_argument("--device", default="auto", choices=["auto", "cpu", "cuda"])
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--out", type=Path, default=Path("metrics/benchmarks.csv"))
    options = parser.parse_args()
    device = choose_device(options.device)
    hardware = torch.cuda.get_device_name(device) if device.type == "cuda" else processor()
    for name in [options.only] if options.only else NAMES:
        print(f"Timing {name}; this takes minutes.", flush=True)
        table = pd.DataFrame(measure(name, device, options.threads, options.rounds))
        record(table.assign(hardware=hardware, torch=torch.__version__), options.out)


if __name__ == "__main__":
    try:
        main()
    except EndebiasError as error:
        sys.exit(f"Error: {error}")
