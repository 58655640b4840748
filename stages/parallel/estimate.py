"""A stage's time and disk, from the arithmetic that its params imply. Nothing needs to have run."""

from dataclasses import dataclass
from itertools import pairwise

from endebias.core.settings import Trial
from endebias.end import steps
from endebias.study.common import plugins
from endebias.study.common.trials import trials
from endebias.study.toys.settings import Plane
from stages.common import param
from stages.common.cell import FOLDS, Cell
from stages.common.schema import Taus

STARTUP_SECONDS = 4.0
BACKBONE_FLOPS, BACKBONE_BYTES, IMAGE_BYTES = 8.2e9, 94e6, 224 * 224 * 3  # ResNet-50's
BLOCKS = 16  # of which one is taken to train, given a `first_block`
DEEPDTA_FLOPS, DEEPDTA_BYTES = 2e8, 8e6
PLANE_FLOPS = 4000  # a step and unit, counting the wait for memory
NETWORKS = {"lff": 2, "xrm": 2}  # trained at once


@dataclass(frozen=True)
class Size:
    train: int
    held_out: int
    width: int
    kind: str = "table"
    source_bytes: float = 0


SIZES = {
    "colored_mnist": Size(3000, 2000, 392),
    "waterbirds": Size(4795, 6993, 2048, "images", 1e9),
    "celeba": Size(162_770, 39_829, 2048, "images"),
    "adult": Size(26_049, 22_793, 107),
    "rand_health": Size(13_460, 6730, 9),
    "davis": Size(20_037, 10_019, 323, "pairs"),
    "kiba": Size(78_836, 39_418, 484, "pairs"),
}
UNKNOWN = Size(10_000, 5000, 100)


@dataclass(frozen=True)
class Cost:
    flops: float = 0
    disk: float = 0

    def seconds(self, gflops: float) -> float:
        return STARTUP_SECONDS + self.flops / (gflops * 1e9)


def stage_cost(command: str) -> Cost:
    script, *words = command.removeprefix("python -m stages.").split()
    if script == "input_noise.images":
        study = param("profile.input_images")
        passes = 3 * study["training"]["epochs"] if study["fine_tune"] else 1
        fits = (
            3 * study["repeats"] * (study["folds"] + 1)
            if study["fine_tune"]
            else 2 * study["repeats"]
        )
        return Cost(bool(study["backbone"]) * BACKBONE_FLOPS * study["rows"] * passes * fits)
    if script == "toys.two_d":
        plane = param(f"two_d.{words[0]}", Plane)
        steps = (plane.seeds + 1) * plane.identifier_steps + len(plane.final_models) * plane.steps
        return Cost(PLANE_FLOPS * plane.width * steps)
    if script == "mechanism.trace":  # Taken to be the profile's identifier.
        [data] = (c["data"] for c in param("profile.mechanism.cases") if c["name"] == words[0])
        return Cost(stage_cost(f"identify {data} 0 end").flops / param("profile.repeats", int))
    if not words or (cell := Cell(*words[:2])).data not in param("datasets"):
        return Cost()
    entry = cell.entry
    size = SIZES.get(entry.loader, UNKNOWN)
    full = param("profile.full_networks", bool) and not entry.frozen
    rows, images = size.train + size.held_out, size.kind == "images"
    if script == "download":
        return Cost(disk=size.source_bytes)
    if script == "features":
        # Outputs are on disk twice, in the workspace and in DVC's cache.
        stored = 2 * size.width * (size.kind != "pairs") + IMAGE_BYTES * (images and full)
        shared = cell.corruption is not None  # with the data set that it varies
        return Cost(rows * BACKBONE_FLOPS * (images and not shared), 2 * rows * stored)
    trained = {"end": ["identify", "debias"]} | {s: [s] for s in ("train", "identify", "debias")}
    costs = [
        _training(s, cell, words[2], size, entry.hidden, full) for s in trained.get(script, [])
    ]
    return Cost(sum(cost.flops for cost in costs), sum(cost.disk for cost in costs))


def _training(
    script: str, cell: Cell, method: str, size: Size, hidden: list[int], full: bool
) -> Cost:
    full = full and (script == "identify" or not cell.entry.identifier_only)
    widths = [size.width, *hidden, 2]
    weights = sum(narrow * wide for narrow, wide in pairwise(widths))
    forward, model_bytes = 2.0 * weights, 4.0 * weights
    if full and size.kind == "images":
        part = ((cell.entry.side or 224) / 224) ** 2 / (BLOCKS if cell.entry.first_block else 1)
        forward, model_bytes = part * BACKBONE_FLOPS, BACKBONE_BYTES
    elif full and size.kind == "pairs":
        forward, model_bytes = DEEPDTA_FLOPS, DEEPDTA_BYTES
    repeats_rows = size.kind == "pairs" or (full and size.kind == "images")

    flops = stored = 0.0
    for trial in (grid := _trials(script, cell, method)):
        # JTT's error set is about the flipped rows and the minority.
        errors = 0.01 if cell.rate == FOLDS else float(cell.rate) + 0.05
        growth = repeats_rows * getattr(trial, "copies", 0) * getattr(trial, "tau", errors)
        fixed = (trial.epoch_steps or 0) * trial.batch_size
        seen = trial.epochs * (fixed or size.train * (1 + growth))
        seen += getattr(trial, "first_epochs", 0) * (fixed or size.train)
        scored = trial.epochs / trial.evaluate_every * size.held_out
        flops += forward * (3 * seen * NETWORKS.get(method, 1) + scored) / trial.rows_per_protein
        stored += scored * (4 if cell.regression or script == "identify" else 2)
    repeats = param(cell.key("repeats"), int)
    grids = 1 + (repeats - 1) / len(grid) if grid[0].search == "first_repeat" else repeats
    return Cost(grids * flops, 2 * repeats * (stored + model_bytes * (script != "identify")))


def _trials(script: str, cell: Cell, method: str) -> list[Trial]:
    training = cell.section("training")
    if script == "identify":
        return [*trials(steps.Identifier, cell.data, training, cell.section("identifier"))]
    if script == "debias":
        taus = {"tau": param(cell.key("tau"), Taus)}
        return [*trials(steps.Settings, cell.data, training, cell.section("end"), taus)]
    return trials(
        plugins.load("methods", method).Settings, cell.data, training, cell.section(method)
    )
