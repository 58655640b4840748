"""What the stages that train share: the device, the task and its checkpoints."""

import hashlib
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import torch
from pydantic import NonNegativeInt

from endebias.core.data import Observed
from endebias.core.files import digest
from endebias.core.settings import Trial
from endebias.study.runs.prepared import prepared_task
from endebias.training.checkpoints import Checkpoints
from endebias.training.devices import choose_device, tune_process
from endebias.training.task import Task
from stages.common import param
from stages.common.cell import Cell
from stages.common.code import file_hash
from stages.common.schema import Runtime


def start_torch() -> torch.device:
    runtime = param("runtime", Runtime)
    torch.set_num_threads(runtime.threads)
    tune_process()
    return choose_device(runtime.device)


@contextmanager
def checkpoints(*identity: object) -> Iterator[Checkpoints]:
    """A folder named by `identity`, the seed and all loaded project code; removed on success."""
    project = [
        m for n, m in sys.modules.items() if n.startswith(("endebias", "stages", "__main__"))
    ]
    code = sorted(
        {file_hash(Path(file)) for m in project if (file := getattr(m, "__file__", None))}
    )
    key = repr((identity, param("seed", NonNegativeInt), code, torch.__version__))
    folder = Path("data/checkpoints", hashlib.sha256(key.encode()).hexdigest()[:24])
    yield Checkpoints(folder, param("runtime", Runtime).checkpoint_seconds)
    shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def cell_task(
    cell: Cell, method: str, trials: Sequence[Trial], *files: Path, identifies: bool = False
) -> Iterator[Task]:
    """The cell's task. `files` are what else the run reads."""
    data = cell.about(), digest([cell.labels, *files])
    with checkpoints(cell, method, trials, data) as saved:
        yield watched_task(cell, cell.observed(), saved, identifies)


def watched_task(cell: Cell, observed: Observed, saved: Checkpoints, identifies: bool) -> Task:
    seed = param("seed", NonNegativeInt)
    task = prepared_task(cell.prepared, observed, seed, start_torch(), saved, identifies)
    return replace(task, watched=True)
