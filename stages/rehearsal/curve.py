"""Train `paper`'s identifier, whole, in one case, and write its validation scores by epoch."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import yaml
from pydantic import NonNegativeInt

from endebias.core.csv import write_csv
from endebias.core.data import Truth
from endebias.core.files import atomic_folder
from endebias.datasets._about import About
from endebias.datasets._prepare import Model, no_features, prepare
from endebias.end import steps
from endebias.study.common.trials import trials
from endebias.study.rehearsal import Rehearsal, curve, first_fold
from endebias.study.runs.prepared import prepared_task
from stages.common import param, provenance, run, source
from stages.common.training import checkpoints, start_torch


def main(name: str) -> None:
    rehearsal, seed = param("rehearsal", Rehearsal), param("seed", NonNegativeInt)
    case, paper = rehearsal.cases[name], yaml.safe_load(Path("profile/paper.yaml").read_text())
    section = paper["regression"] if case.data in paper["regression"]["datasets"] else paper
    sections = section["training"], section["identifier"], case.identifier
    [settings] = trials(steps.Identifier, case.data, *sections)
    model = Model(backbone=paper["backbone"], full_networks=True, hidden=[], side=rehearsal.side)
    with (
        TemporaryDirectory(dir="data") as scratch,
        checkpoints(case, settings, model) as saved,
        atomic_folder(Path("metrics/rehearsal", name)) as folder,
    ):
        provenance.record(folder)
        prepare(source.load(case.data), model, no_features, prepared := Path(scratch))
        observed = first_fold(prepared, case.noise, seed)
        task = prepared_task(prepared, observed, seed, start_torch(), saved)
        rows = pd.DataFrame(curve(task, settings, Truth.read(prepared)))
        shown = settings.model_dump(include={"lr", "momentum", "temperature", "batch_size"})
        described = {"caption": About.read(prepared).caption, "noise": case.noise, **shown}
        write_csv(pd.DataFrame(described, rows.index).join(rows), folder / "curve.csv")


if __name__ == "__main__":
    run(main)
