"""Train END's identifier, and keep its snapshots' predictions."""

from dataclasses import replace

import numpy as np
import torch

from endebias.core.data import TRAIN
from endebias.core.files import atomic_folder
from endebias.end import steps
from endebias.study.common.trials import trials
from endebias.study.runs.identifier import identify
from endebias.study.runs.run import all_members
from endebias.training.trainer import Trainer, teams
from stages.common import provenance, run
from stages.common.cell import Cell
from stages.common.training import cell_task


def first_components(features: torch.Tensor) -> np.ndarray:
    centred = features - features.mean(0)
    directions = torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -2:].flip(1)
    return (centred @ directions).cpu().numpy()


def main(scenario: str, rate: str, variant: str) -> None:
    cell = Cell(scenario, rate)
    sections = cell.section("training"), cell.section("identifier"), steps.VARIANTS[variant]
    grid = trials(steps.Identifier, cell.data, *sections)
    output = cell.path(variant, "identify/snapshots")
    with cell_task(cell, variant, grid, identifies=True) as task, atomic_folder(output) as folder:
        provenance.record(folder)
        # What an ablation breaks is its result: without the regulariser, MAE may collapse.
        watched = replace(task, watched=variant == "end")
        for team in teams(task, all_members(task, grid)):
            trainer = Trainer(watched, team)
            snapshots, network = identify(trainer, cell.truth())
            for member, outputs in zip(team, snapshots, strict=True):
                np.save(folder / f"repeat{member.repeat}.npy", outputs)
            if team[0].repeat == 0 and task.classes:  # For Figure 4.
                features = trainer.predict(network, TRAIN, lambda b, n=network: n.embed(b)[:1])
                np.save(folder / "components.npy", first_components(features[0]))


if __name__ == "__main__":
    run(main)
