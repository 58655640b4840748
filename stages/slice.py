"""A slice of `paper` for one GPU: ERM, END and JTT on Waterbirds, at one rate, in one repeat.

It needs no network and no DVC. The key `slice` of params.yaml shortens the paper's schedule.
"""

import argparse
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import torch
import yaml
from pydantic import NonNegativeInt

from endebias.core.csv import write_csv
from endebias.core.data import TEST, TRAIN, VALIDATION, Truth
from endebias.core.errors import EndebiasError
from endebias.core.files import digest
from endebias.core.settings import Trial
from endebias.datasets import waterbirds
from endebias.datasets._about import About
from endebias.datasets._prepare import Model, no_features, prepare
from endebias.end import scf, steps
from endebias.methods import erm, jtt
from endebias.metrics.scores import answers
from endebias.study.common.records import RunInfo, Scores
from endebias.study.common.trials import trials
from endebias.study.evaluation import selection
from endebias.study.evaluation.classification import accuracies, composition
from endebias.study.rehearsal import Slice, first_fold
from endebias.study.runs.identifier import identify
from endebias.study.runs.local_weights import local_resnet50
from endebias.study.runs.prepared import prepared_task
from endebias.study.runs.run import all_members, run_method
from endebias.training.task import Task
from endebias.training.trainer import Trainer
from stages.common import param, run
from stages.common.training import checkpoints, start_torch

SHOWN = ["method", "worst_group_accuracy", "accuracy", "epoch", "seconds", "failure"]


@dataclass(frozen=True)
class Runs:
    task: Task
    truth: Truth
    plan: Slice
    paper: dict[str, Any]
    scratch: Path

    def rows(self) -> Iterator[dict[str, Any]]:
        """One method's failure is recorded, and the others go on."""
        methods = {
            "erm": lambda: self.scored("erm", erm.fit, self.grid(erm.Settings, "erm")),
            "end": self.end,
            "jtt": lambda: self.scored("jtt", jtt.fit, self.grid(jtt.Settings, "jtt")),
        }
        for name, train in methods.items():
            began = time.monotonic()
            try:
                row = train()
            except EndebiasError as error:
                row = {"failure": str(error)}
            yield {"method": name, "seconds": round(time.monotonic() - began)} | row

    def grid(self, kind: type[Trial], name: str) -> list[Any]:
        sections = self.paper["training"], self.paper[name], getattr(self.plan, name)
        return trials(kind, "waterbirds", *sections)

    def end(self) -> dict[str, Any]:
        members = all_members(self.task, self.grid(steps.Identifier, "identifier"))
        [snapshots], _ = identify(Trainer(self.task, members), self.truth)
        grid = self.grid(steps.Settings, "end")
        masks = scf.select(scf.uncertainty(snapshots), [trial.tau for trial in grid])
        sets = {(0, trial.tau): mask for trial, mask in zip(grid, masks, strict=True)}
        grid = [trial for trial in grid if sets[0, trial.tau].any()]
        scores = self.scored("end", partial(steps.debias, sets=sets), grid)
        return scores | {"snapshots": len(snapshots)}

    def scored(self, name: str, fit: Any, grid: list[Trial]) -> dict[str, Any]:
        (folder := self.scratch / name).mkdir()
        run_method(fit, self.task, all_members(self.task, grid), self.truth, folder)
        recorded, observed = Scores.read(folder, 0), self.task.observed
        train, validation, test = (observed.rows(0, part) for part in (TRAIN, VALIDATION, TEST))
        curves = selection.true_groups(self.truth[validation]).scores(answers(recorded.validation))
        trial, epoch = selection.best(curves)
        predictions = answers(recorded.test[trial, epoch])
        row = {
            "epoch": recorded.epochs[epoch],
            "settings": RunInfo.read(folder).describe(recorded.trials[trial]),
            "validation_curve": " ".join(f"{score:.3f}" for score in curves[trial]),
            **accuracies(predictions, self.truth[test], self.truth[train]),
        }
        if len(recorded.oversampled):
            labels = observed.labels[0, train]
            row |= composition(recorded.oversampled[trial], self.truth[train], labels)
        return row


def main(*words: str) -> None:
    parser = argparse.ArgumentParser("python -m stages.slice", description=__doc__)
    parser.add_argument("weights", type=Path, help="ResNet-50's, as a safetensors file")
    parser.add_argument("images", type=Path, help="the folder of Waterbirds, with metadata.csv")
    parser.add_argument("--out", type=Path, default=Path("metrics/slice.csv"))
    options = parser.parse_args(words)
    plan, seed, device = param("slice", Slice), param("seed", NonNegativeInt), start_torch()
    paper = yaml.safe_load(Path("profile/paper.yaml").read_text())
    files = waterbirds.fetch(options.images, Path("data/downloads"))
    hardware = torch.cuda.get_device_name(device) if device.type == "cuda" else "CPU"

    with TemporaryDirectory(dir="data") as name:
        scratch = Path(name)
        backbone = local_resnet50(options.weights, scratch / "weights")
        print(f"Decoding the images, to train on: {hardware}.", flush=True)
        (prepared := scratch / "prepared").mkdir()
        model = Model(backbone=backbone, full_networks=True, hidden=[], side=plan.side)
        prepare(waterbirds.load(files), model, no_features, prepared)
        about, observed = About.read(prepared), first_fold(prepared, plan.noise, seed)
        described = {
            "caption": about.caption.replace(backbone, "ResNet-50"),
            "noise": plan.noise,
            "hardware": hardware,
        }
        with checkpoints(plan, paper, about.digest, digest([options.weights])) as saved:
            task = replace(prepared_task(prepared, observed, seed, device, saved), watched=True)
            rows = []
            for row in Runs(task, Truth.read(prepared), plan, paper, scratch).rows():
                rows.append(row | described)
                write_csv(table := pd.DataFrame(rows), options.out)
                print(table.filter(SHOWN).to_string(index=False), flush=True)
    print(f"The results are in {options.out}.")
    if "failure" in table:
        raise EndebiasError(table.failure.dropna().iloc[0])


if __name__ == "__main__":
    run(main)
