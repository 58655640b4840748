"""Run DVC's ready stages side by side, and leave dvc.lock and the cache as `dvc repro` would.

examples:
  python -m stages.parallel --workers 2
  python -m stages.parallel -S profile=paper --dry
  python -m stages.parallel -S profile=cpu --keep
  python -m stages.parallel --repeat cpu
  python -m stages.parallel -S profile=paper --workers 40 --slurm --sbatch gpus=1 --sbatch mem=32G
"""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from dvc.exceptions import DvcException
from hydra.errors import HydraException
from joblib import cpu_count

from endebias.core.errors import EndebiasError
from endebias.core.files import write_text
from endebias.core.gpus import visible_gpus
from stages.common import run
from stages.common.arguments import script_parser
from stages.parallel import graph, recipe
from stages.parallel.schedule import Schedule
from stages.parallel.signals import interrupt_when_stopped
from stages.parallel.workers import Local, Slurm

MOST_CPU_WORKERS = 8  # each loads its own torch
CPU_GFLOPS, GPU_GFLOPS = 50, 30_000
PRELIMINARY = ("fingerprint", "check_params")  # That these run makes nothing else stale.


def parse(words: tuple[str, ...]) -> argparse.Namespace:
    parser = script_parser("parallel", __doc__)
    add = parser.add_argument
    add("targets", nargs="*", help="stages to bring up to date (default: all)")
    add(
        "-S",
        "--set-param",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="as in dvc exp run",
    )
    add("--keep", action="store_true", help="keep the params and locks in metrics/PROFILE/recipe")
    add("--repeat", metavar="PROFILE", help="start from the params and targets that --keep kept")
    add("--make", type=int, help=argparse.SUPPRESS)  # the Makefile passes its process
    add("--workers", type=int, help="stages at once (default: one a GPU or core; 16 on Slurm)")
    add("--slurm", action="store_true", help="submit each stage as a Slurm job")
    add("--sbatch", action="append", default=[], metavar="KEY=VALUE", help="an option for sbatch")
    add(
        "--minutes",
        type=int,
        default=720,
        help="a job's time limit; it then requeues (default: 720)",
    )
    add("--dry", action="store_true", help="only list the stages to run, with their time and disk")
    add("--gflops", type=float, help="a worker's sustained speed, for --dry")
    options = parser.parse_intermixed_args(words)
    if any(value is not None and value <= 0 for value in (options.workers, options.gflops)):
        parser.error("--workers and --gflops must be positive")
    if not all("=" in option for option in options.sbatch):
        parser.error("--sbatch takes KEY=VALUE, such as partition=gpu")
    return options


@contextmanager
def chosen_params(options: argparse.Namespace) -> Iterator[None]:
    """Put them in params.yaml, where they stay unless this is a dry run."""
    params = Path("params.yaml")
    original = params.read_text(encoding="utf-8")
    try:
        if options.repeat:
            recipe.restore_params(options.repeat)
        if options.set_param:
            graph.set_params(options.set_param)
        yield
    finally:
        if options.dry and params.read_text(encoding="utf-8") != original:
            write_text(params, original)


def print_plan(needs: graph.Needs, workers: int, gflops: float) -> None:
    from stages import check_params, fingerprint
    from stages.parallel.estimate import stage_cost

    check_params.check()
    stale: dict[graph.Stage, float] = {}  # when each could be done, given unlimited workers
    total = disk = 0.0
    edited = {str(path.absolute()) for path in fingerprint.changes()}
    for stage, upstream in needs.items():
        before = [stale[s] for s in upstream if s in stale and s.name not in PRELIMINARY]
        if before or stage.changed() or any(dep.fs_path in edited for dep in stage.deps):
            cost = stage_cost(stage.cmd)
            seconds = cost.seconds(gflops)
            stale[stage] = seconds + max(before, default=0)
            total, disk = total + seconds, disk + cost.disk
            print(f"{stage.addressing:<80}{_clock(seconds):>18}{cost.disk / 1e6:>10,.0f} MB")
    wall = max([total / workers, *stale.values()])
    print(
        f"{len(stale)} stages to run, at most. A rough estimate, at {gflops:,g} GFLOP/s a worker:",
        f"{_clock(total)} of work, {_clock(wall)} on {workers} workers,",
        f"{disk / 1e9:.1f} GB of disk. Runs that stop early take less.",
    )


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))


def execute(options: argparse.Namespace) -> None:
    gpus = visible_gpus()
    slots = options.workers or (
        16 if options.slurm else len(gpus) or min(cpu_count(), MOST_CPU_WORKERS)
    )
    targets = options.targets or (recipe.targets(options.repeat) if options.repeat else [])
    with chosen_params(options), graph.locked_pipeline(targets) as needs:
        if options.dry:
            print_plan(
                needs,
                slots,
                options.gflops or (GPU_GFLOPS if gpus or options.slurm else CPU_GFLOPS),
            )
            return
        sbatch = dict(option.split("=", 1) for option in options.sbatch)
        workers = Slurm(sbatch, options.minutes) if options.slurm else Local(slots, gpus)
        if failed := Schedule(needs, workers, slots).run():
            raise EndebiasError(
                f"Failed: {', '.join(stage.addressing for stage in failed)}. Stages that do not "
                "depend on these are done. Run the same command again to finish the rest."
            )
        if options.keep:
            recipe.keep(targets, list(needs))


def main(*words: str) -> None:
    options = parse(words)
    try:
        interrupt_when_stopped(options.make)
        execute(options)
    except (DvcException, HydraException) as error:
        raise EndebiasError(str(error)) from error
    except KeyboardInterrupt:
        sys.exit("Interrupted. Finished stages are kept; run the same command again to go on.")


if __name__ == "__main__":
    run(main)
