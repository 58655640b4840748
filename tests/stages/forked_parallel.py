"""`python -m stages.parallel`, with each stage in a fork, so that torch is imported only once."""

import multiprocessing
import os
import sys
from pathlib import Path
from tempfile import NamedTemporaryFile

sys.path.insert(0, str(Path.cwd()))
import stages  # noqa: F401  (Before NumPy loads: one thread.)

# isort: split
import forks
import sklearn.ensemble  # noqa: F401
import timm  # noqa: F401

from stages.common import all_params, run
from stages.parallel.__main__ import main
from stages.parallel.workers import Local


def in_a_fork(self, name, command):
    all_params.cache_clear()
    with NamedTemporaryFile() as log:
        arguments = command, Path.cwd(), dict(os.environ), log.name
        process = multiprocessing.get_context("fork").Process(target=forks._logged, args=arguments)
        process.start()
        process.join()
        return process.exitcode == 0, Path(log.name).read_text()


if __name__ == "__main__":
    Local.run = in_a_fork
    run(main)
