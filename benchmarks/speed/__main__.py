"""Time our training beside a plain PyTorch loop, and write metrics/benchmarks.csv.

Data is read from the folder in ENDEBIAS_TEST_DATA, or downloaded. With --weights and --images
nothing is downloaded, and DeepDTA is timed on random sequences. Other devices' rows are kept.
"""

import argparse
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType

import pandas as pd
import torch
from joblib import cpu_count

from benchmarks.machine import processor
from benchmarks.speed import ours, plain, work
from benchmarks.speed.contest import Start, contest
from endebias.core.csv import write_csv
from endebias.core.errors import EndebiasError
from endebias.datasets import davis, waterbirds
from endebias.datasets._types import Dataset
from endebias.study.runs.local_weights import local_resnet50
from endebias.training.devices import choose_device, has_bfloat16

NAMES = ["resnet50_training", "cached_trunk", "deepdta_training", "head_training", "features"]
DOWNLOADS = Path("data/downloads")
MAX_LOSS_GAP = 0.1  # DeepDTA's dropout masks differ between the two.
MAX_COSINE_GAP = 0.01


def load(loader: ModuleType, name: str) -> Dataset:
    folder = os.environ.get("ENDEBIAS_TEST_DATA")
    return loader.load(loader.fetch(Path(folder, name) if folder else None, DOWNLOADS))


def workload(
    name: str, folder: Path, device: torch.device, options: argparse.Namespace
) -> tuple[Start, Start, work.Work]:
    on_gpu, local = device.type == "cuda", options.images
    if name == "deepdta_training":
        pairs = work.random_pairs() if local else load(davis, "davis")
        return plain.deepdta, ours.start, work.deepdta(pairs, folder, 78 if on_gpu else 4)
    backbone = local_resnet50(options.weights, folder / "weights") if local else work.RESNET50
    (folder := folder / "prepared").mkdir()
    copy = "waterbirds-resnet50" if name == "head_training" else "waterbirds-sample"
    birds = waterbirds.load(waterbirds.fetch(local, DOWNLOADS)) if local else load(waterbirds, copy)
    steps = 50 if on_gpu else 2
    if name == "head_training":
        return plain.heads, ours.start, work.heads(birds, folder, backbone)
    if name == "features":
        return plain.features, ours.features, work.features(birds, folder, backbone)
    if name == "cached_trunk":
        job = work.last_convolution(birds, folder, steps, backbone)
        return plain.last_convolution, ours.start, job
    return plain.resnet50, ours.start, work.images(birds, folder, steps)


def measure(name: str, device: torch.device, options: argparse.Namespace) -> list[dict]:
    """Where training uses bfloat16, a second row shows what is left without it."""
    threads, rounds = options.threads, options.rounds
    with TemporaryDirectory() as folder:
        baseline, fast, job = workload(name, Path(folder), device, options)
        halved = has_bfloat16(device) and name != "head_training"
        variants = [(name, "bfloat16" if halved else "float32", job)]
        if halved and job.trials:
            variants.append((f"{name}_float32", "float32", job.in_float32()))
        return [
            {"benchmark": label, "device": device.type}
            | contest(baseline, fast, variant, device, threads, rounds)
            | {"precision": precision, "rounds": rounds, "threads": threads}
            for label, precision, variant in variants
        ]


def record(table: pd.DataFrame, path: Path) -> None:
    print(table.T.to_string(header=False), flush=True)
    limit = MAX_COSINE_GAP if table.benchmark[0] == "features" else MAX_LOSS_GAP
    if not (table.loss_gap <= limit).all():
        raise EndebiasError("The fast path's results are not the plain loop's; no row is written.")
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
    parser.add_argument("--threads", type=int, default=cpu_count())
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--out", type=Path, default=Path("metrics/benchmarks.csv"))
    parser.add_argument("--weights", type=Path, help="ResNet-50's, as a safetensors file")
    parser.add_argument("--images", type=Path, help="the folder of Waterbirds, with metadata.csv")
    options = parser.parse_args()
    if bool(options.weights) != bool(options.images):
        parser.error("--weights and --images go together")
    device = choose_device(options.device)
    hardware = torch.cuda.get_device_name(device) if device.type == "cuda" else processor()
    for name in [options.only] if options.only else NAMES:
        print(f"Timing {name}; this takes minutes.", flush=True)
        table = pd.DataFrame(measure(name, device, options))
        record(table.assign(hardware=hardware, torch=torch.__version__), options.out)


if __name__ == "__main__":
    try:
        main()
    except EndebiasError as error:
        sys.exit(f"Error: {error}")
