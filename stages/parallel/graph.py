"""All that we ask of DVC: the steps of its own `repro`, with the command left to a worker."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dvc.repo import Repo, lock_repo
from dvc.repo.reproduce import collect_stages, get_active_graph, plan_repro
from dvc.stage import PipelineStage as Stage
from dvc.stage.cache import RunCacheNotFoundError
from dvc.utils.hydra import compose_and_dump

Needs = dict[Stage, list[Stage]]  # upstream stages come first


def set_params(overrides: list[str]) -> None:
    """As `dvc exp run -S` does: the new values stay in params.yaml."""
    root = str(Path.cwd())
    overrides = [override.removeprefix("params.yaml:") for override in overrides]
    compose_and_dump("params.yaml", root, None, "experiment", root, overrides)


@contextmanager
def locked_pipeline(targets: list[str]) -> Iterator[Needs]:
    """The targets and all they need. Only this process touches the lock and the cache."""
    logging.getLogger("dvc").setLevel(logging.WARNING)
    with Repo() as repo, lock_repo(repo):
        graph = get_active_graph(repo.index.graph)  # A frozen stage needs nothing.
        stages = plan_repro(graph, collect_stages(repo, targets or ["dvc.yaml"]))
        yield {stage: list(graph.successors(stage)) for stage in stages}


def restore(stage: Stage) -> bool:
    """Clear the stage's outputs, and bring them back from the run cache if it has them."""
    stage.remove_outs(ignore_remove=False, force=False)
    try:
        stage.repo.stage_cache.restore(stage)
    except RunCacheNotFoundError:
        return False
    return True


def store(stage: Stage) -> None:
    """Put a finished stage's outputs in the cache."""
    stage.save(run_cache=all(out.use_cache or out.is_metric or out.is_plot for out in stage.outs))
    stage.commit()


def write_lock(stages: list[Stage]) -> None:
    for path in {stage.path for stage in stages}:  # Each dvc.yaml has a lock of its own.
        own = [stage for stage in stages if stage.path == path]
        own[0].dvcfile.dump_stages(own, update_pipeline=False)
