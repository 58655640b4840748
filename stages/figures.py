"""Figures of the identifier's first repeat at `noise`. Only the digits' galleries go into git."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from endebias.core.data import TRAIN, VALIDATION
from endebias.core.files import atomic_folder
from endebias.data.pretrained.pixels import read_pixels
from endebias.datasets._types import Images
from endebias.metrics.scores import answers
from endebias.study.common.records import RunInfo, Scores
from endebias.study.evaluation import selection
from endebias.study.evaluation.classification import is_minority
from endebias.study.reporting import identifier_figures as draw
from endebias.study.reporting.names import percent
from stages.common import param, results_folder, run, source
from stages.common.cell import Cell
from stages.common.grid import expected_runs


def chosen_tau(cell: Cell, folder: Path) -> float:
    """The τ that the rule `groups` chose, or the largest if every SCF set is empty."""
    trials = RunInfo.read(folder).trials
    if not Scores.exist(folder, 0):
        return max(trial["tau"] for trial in trials.values())
    recorded, validation = Scores.read(folder, 0), cell.observed().rows(0, VALIDATION)
    rule = selection.true_groups(cell.truth()[validation], cell.about().too_small)
    trial, _ = selection.best(rule.scores(answers(recorded.validation)))
    return trials[recorded.trials[trial]]["tau"]


def identified(cell: Cell, variant: str) -> draw.Identified:
    return draw.Identified(
        entropy=np.load(cell.path(variant, "select/sets", "repeat0.npz"))["uncertainty"],
        tau=chosen_tau(cell, cell.path(variant, "run")),
        components=np.load(cell.path(variant, "identify/snapshots", "components.npy")),
    )


def pictures(data: str) -> Callable[[int], np.ndarray] | None:
    dataset = source.load(data)
    inputs, shape = dataset.inputs, dataset.image_shape
    if isinstance(inputs, Images):
        crop = replace(inputs.crop, by_backbone=False)  # A gallery loads no network.
        return lambda row: read_pixels(inputs.paths[row], crop)
    if shape and isinstance(inputs, np.ndarray):
        return lambda row: np.pad(inputs[row].reshape(shape), [(0, 0), (0, 0), (0, 3 - shape[2])])
    return None


def draw_all(data: str, variants: dict[str, Cell], public: Path, private: Path) -> None:
    cell = variants["end"]
    about, observed = cell.about(), cell.observed()
    rows = observed.rows(0, TRAIN)
    truth, found = cell.truth()[rows], {name: identified(c, name) for name, c in variants.items()}
    flipped = observed.labels[0, rows] != truth.target
    title = f"{about.caption}; {percent(float(cell.rate))} noise"

    kinds = {"minority": is_minority(truth), "flipped": flipped}
    draw.plot_entropy(found["end"], kinds, title, public / f"{data}_entropy")
    groups = {name: truth.group == group for group, name in enumerate(about.groups)}
    draw.plot_features(found, flipped, groups, title, public / f"{data}_features")
    if picture := pictures(cell.data):
        galleries = {
            "uncertain": np.argsort(-found["end"].entropy)[:12],
            "random": np.random.default_rng(0).permutation(len(rows))[:12],
        }
        for kind, shown in galleries.items():
            names = [about.groups[truth.group[i]] + "\nflipped" * flipped[i].item() for i in shown]
            stem = (public if about.image_shape else private) / f"{data}_{kind}"
            draw.plot_gallery(rows[shown], picture, names, f"Twelve {kind} rows. {title}", stem)


def main() -> None:
    with (
        atomic_folder(results_folder("plots") / "identifier") as public,
        atomic_folder(results_folder("data") / "galleries") as private,
    ):
        for data in param("profile.datasets", list[str]):
            variants = {
                method: cell
                for cell, method in expected_runs()
                if (cell.scenario, float(cell.rate)) == (data, param("noise", float))
                and method in ("end", "end_without_both")
            }
            if "end" in variants:
                draw_all(data, variants, public, private)


if __name__ == "__main__":
    run(main)
