"""Places to run a stage's command. Each `run` blocks, and returns success and the output."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from queue import SimpleQueue
from shutil import which
from subprocess import DEVNULL, PIPE, STDOUT
from typing import Any, Protocol

import submitit
from submitit.core.utils import FailedJobError, UncompletedJobError

from endebias.core.errors import EndebiasError

TIDY_SECONDS = 3
KILL_WAIT_SECONDS = 600
INHERITED = ("SLURM_", "SLURMD_", "SRUN_", "SUBMITIT_")


class Workers(Protocol):
    def run(self, name: str, command: str) -> tuple[bool, str]: ...

    def cancel(self) -> None: ...


def shell(command: str, variables: dict[str, str], **options: Any) -> subprocess.CompletedProcess:
    # dvc.yaml says `python`, which must be this one even if no environment is active.
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | variables | {"PATH": path}
    return subprocess.run(command, shell=True, env=environment, **options)


class Local:
    """Processes on this machine. The GPUs are dealt out among them in turn."""

    def __init__(self, count: int, gpus: list[str]) -> None:
        self.count = count
        self.free: SimpleQueue[dict[str, str]] = SimpleQueue()
        for worker in range(count):
            self.free.put({"CUDA_VISIBLE_DEVICES": gpus[worker % len(gpus)]} if gpus else {})
        # The stages join this shell's process group. It kills the group when its input closes,
        # which happens however we end, even by SIGKILL.
        self.guard = subprocess.Popen(
            "trap '' INT HUP; read _; kill -KILL 0", shell=True, stdin=PIPE, process_group=0
        )

    def run(self, name: str, command: str) -> tuple[bool, str]:
        streams = {"stdin": DEVNULL, "stdout": PIPE, "stderr": STDOUT, "text": True}
        seat = self.free.get()
        try:
            done = shell(command, seat, process_group=self.guard.pid, **streams)
        finally:
            self.free.put(seat)
        return done.returncode == 0, done.stdout

    def cancel(self) -> None:
        """Interrupt the stages, so that they remove their half-written files. Then kill them."""
        deadline = time.monotonic() + TIDY_SECONDS
        try:
            os.killpg(self.guard.pid, signal.SIGINT)
            while self.free.qsize() < self.count and time.monotonic() < deadline:
                time.sleep(0.05)
        finally:
            self.guard.communicate()


class Requeued(submitit.helpers.Checkpointable):
    """submitit requeues this when pre-empted or out of time; the stage finds its checkpoint."""

    def __call__(self, command: str) -> bool:
        status = shell(command, {}, stderr=STDOUT).returncode
        if status in (-signal.SIGTERM, 128 + signal.SIGTERM):
            # Slurm is ending the job and kills us next. An answer would outlive the requeue.
            time.sleep(KILL_WAIT_SECONDS)
        return status == 0


class Slurm:
    """A job a stage. Nodes must see this folder and its environment at the same path."""

    def __init__(self, options: dict[str, str], minutes: int) -> None:
        if not which("sbatch"):
            raise EndebiasError("--slurm needs sbatch, which is not on the PATH.")
        # Inside a job, its variables would describe our own allocation to the jobs that we submit.
        for name in [name for name in os.environ if name.startswith(INHERITED)]:
            if name not in ("SLURM_CONF", "SLURM_CONF_SERVER"):
                del os.environ[name]
        self.options, self.minutes = options, minutes
        self.jobs: set[submitit.Job] = set()

    def run(self, name: str, command: str) -> tuple[bool, str]:
        executor = submitit.SlurmExecutor("data/slurm", max_num_timeout=100)
        executor.update_parameters(
            job_name=name, time=self.minutes, additional_parameters=self.options
        )
        try:
            job = executor.submit(Requeued(), command)
            self.jobs.add(job)
            succeeded = job.result()
        except (FailedJobError, UncompletedJobError) as error:
            return False, str(error)
        self.jobs.discard(job)
        return succeeded, "" if succeeded else job.stdout() or ""

    def cancel(self) -> None:
        for job in list(self.jobs):
            job.cancel(check=False)
