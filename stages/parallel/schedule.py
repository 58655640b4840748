"""Start each stage when those it needs are done. A failure stops only what depends on it."""

import time
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from graphlib import TopologicalSorter

from dvc.exceptions import DvcException

from stages.parallel import graph
from stages.parallel.graph import Needs, Stage
from stages.parallel.workers import Workers

LOCK_SECONDS = 120  # Rewriting dvc.lock is slow, and the run cache covers the time between.


class Schedule:
    def __init__(self, needs: Needs, workers: Workers, slots: int) -> None:
        self.workers, self.pool = workers, ThreadPoolExecutor(slots)
        self.order = TopologicalSorter(needs)
        self.running: dict[Future[tuple[bool, str, str]], Stage] = {}
        self.unlocked: list[Stage] = []  # finished, but not yet in dvc.lock
        self.failed: list[Stage] = []

    def run(self) -> list[Stage]:
        """Run all that can run, and return the stages that failed."""
        self.order.prepare()
        locked_at = time.monotonic()
        try:
            while (ready := self.order.get_ready()) or self.running:
                for stage in ready:
                    self._start(stage)
                if not ready:
                    for future in wait(self.running, return_when=FIRST_COMPLETED).done:
                        self._finish(self.running.pop(future), *future.result())
                if time.monotonic() - locked_at > LOCK_SECONDS:
                    graph.write_lock(self.unlocked)
                    self.unlocked, locked_at = [], time.monotonic()
        finally:
            self.pool.shutdown(wait=False, cancel_futures=True)
            self.workers.cancel()
            graph.write_lock(self.unlocked)
        return self.failed

    def _start(self, stage: Stage) -> None:
        try:
            if not stage.changed():
                self.order.done(stage)
            elif stage.frozen or not stage.cmd:
                self._finish(stage, True, "", "kept as it is")
            elif graph.restore(stage):
                self._finish(stage, True, "", "from the cache")
            else:
                self.running[self.pool.submit(self._timed, stage)] = stage
        except DvcException as error:
            self._finish(stage, False, str(error))

    def _timed(self, stage: Stage) -> tuple[bool, str, str]:
        start = time.monotonic()
        succeeded, output = self.workers.run(stage.addressing, stage.cmd)
        return succeeded, output, f"ran in {time.monotonic() - start:.0f} s"

    def _finish(self, stage: Stage, succeeded: bool, output: str, outcome: str = "") -> None:
        if succeeded:
            try:
                graph.store(stage)
            except DvcException as error:
                succeeded, output = False, f"{output}{error}"
        if succeeded:
            self.unlocked.append(stage)
            self.order.done(stage)
        else:
            self.failed.append(stage)
            outcome = "FAILED"
        print(f"{stage.addressing}: {outcome}\n{output}".rstrip(), flush=True)
