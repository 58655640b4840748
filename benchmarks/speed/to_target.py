"""DeepDTA's time to a validation MSE on Davis: `python -m benchmarks.speed.to_target`.

The target is the best MSE of a few epochs of shuffled batches. Our loop runs those too, as it has
the plain loop's losses. The plain loop's time is its measured step times the steps that they took.
"""

import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import torch

from benchmarks.machine import processor
from benchmarks.speed import plain, work
from benchmarks.speed.__main__ import load
from endebias.core.csv import write_csv
from endebias.core.data import VALIDATION, Observed
from endebias.datasets import davis
from endebias.metrics.scores import mean_squared_error
from endebias.study.runs.prepared import prepared_task
from endebias.training.devices import tune_process
from endebias.training.loop import Observer
from endebias.training.trainer import Member, Trainer

CPU, TIMED_STEPS, STEPS_AN_EPOCH = torch.device("cpu"), 4, 79
EPOCHS = {1: 6, 16: 10}  # by `rows_per_protein`


class Curve(Observer):
    def __init__(self, trainer: Trainer) -> None:
        self.trainer, self.network = trainer, trainer.network()
        self.points: list[dict[str, float]] = []
        self.began = time.perf_counter()

    def __call__(self, epoch: int) -> None:
        found = self.trainer.predict(self.network, VALIDATION)[0, :, 0].numpy()
        target = self.trainer.task.observed.labels[0, self.trainer.rows(VALIDATION)]
        mse, seconds = float(mean_squared_error(found, target)), time.perf_counter() - self.began
        self.points.append({"epoch": epoch, "seconds": seconds, "validation_mse": mse})


def curves(job: work.Work) -> Iterator[dict[str, float]]:
    task = prepared_task(job.folder, Observed(job.labels, job.dataset.split[:1]), 0, CPU)
    for size, epochs in EPOCHS.items():
        trial = job.trials[0].model_copy(update={"rows_per_protein": size, "epochs": epochs})
        curve = Curve(trainer := Trainer(task, [Member(0, 0, trial)]))
        trainer.train("speed", curve.network, trainer.plain_loss(curve.network), observer=curve)
        yield from ({"rows_per_protein": size} | point for point in curve.points)


def main() -> None:
    torch.set_num_threads(1)
    tune_process()
    with TemporaryDirectory() as folder:
        job = work.deepdta(load(davis, "davis"), Path(folder), TIMED_STEPS).in_float32()
        (steps := plain.deepdta(job, CPU))()
        began = time.perf_counter()
        steps()
        plain_epoch = (time.perf_counter() - began) / TIMED_STEPS * STEPS_AN_EPOCH
        table = pd.DataFrame(curves(job))
    table["plain_seconds"] = (table.epoch * plain_epoch).where(table.rows_per_protein == 1)
    write_csv(table.assign(hardware=processor()), Path("metrics/deepdta_batches.csv"))
    print(table.round(3).to_string(index=False))


if __name__ == "__main__":
    main()
