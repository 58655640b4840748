"""A small task with a spurious cue and flipped labels, and a way to run any method on it."""

from functools import partial

import numpy as np
import torch

from endebias.core.data import TEST, Observed
from endebias.datasets._types import crossed
from endebias.end import scf, steps
from endebias.study.common import plugins
from endebias.study.common.records import Scores
from endebias.study.common.trials import trials
from endebias.study.corruptions import flip_labels
from endebias.study.runs.run import all_members, run_method
from endebias.training.task import feature_task
from endebias.training.trainer import Trainer

CPU = torch.device("cpu")
METHODS = [*plugins.names("methods"), "end"]
SCHEDULE = {"epochs": 4, "batch_size": 64}


def toy(device=CPU, checkpoints=None, repeats=2):
    rng, split = np.random.default_rng(0), np.repeat([0, 1, 2], [400, 200, 200])
    target = rng.integers(2, size=len(split))
    cue = target ^ (rng.random(len(split)) < np.where(split == 0, 0.1, 0.5))
    features = rng.normal(size=(len(split), 6))
    features[:, :2] += np.column_stack([4 * target - 2, 4 * cue - 2])
    labels = [np.where(split == TEST, -1, flip_labels(target, 2, 0.1, rng)) for _ in range(2)]
    observed = Observed(np.array(labels)[:repeats], np.tile(split, (repeats, 1)))
    return feature_task(features, observed, 2, [8], 0, device, checkpoints), crossed(target, cue)


def run(name, task, truth, folder, **settings):
    """Write the method's results to `folder`, and return their bytes."""
    method = (
        (steps if name == "end" else plugins.load("methods", name))
        if isinstance(name, str)
        else name
    )
    fit, defaults = getattr(method, "fit", None), SCHEDULE | {"lr": [0.02, 0.05]}
    if "copies" in method.Settings.model_fields:
        defaults |= {"copies": 2}
    if name == "afr":
        defaults |= {"gamma": 1}  # With more, it learns the flipped labels alone.
    if name == "end":
        members = all_members(task, [steps.Identifier(**SCHEDULE, lr=0.05)])
        snapshots, _ = steps.identify(Trainer(task, members))
        sets = {
            (r, 0.05): scf.select(scf.uncertainty(s), [0.2])[0] for r, s in enumerate(snapshots)
        }
        fit = partial(steps.debias, sets=sets)
    folder.mkdir()
    grid = trials(method.Settings, "toy", defaults, settings)
    run_method(fit, task, all_members(task, grid), truth, folder)
    return {file.name: file.read_bytes() for file in folder.glob("*.safetensors")}


def accuracy(task, truth, folder, repeat):
    """On the test rows, as (trials, epochs)."""
    predictions = Scores.read(folder, repeat).test.argmax(-1)
    return (predictions == truth.target[task.observed.rows(repeat, TEST)]).mean(-1)
