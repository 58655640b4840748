"""`python -m stages.parallel`, with each stage in a fork, so that torch is imported only once."""

import os
import sys
import traceback
from pathlib import Path
from tempfile import NamedTemporaryFile

sys.path.insert(0, str(Path.cwd()))
import stages  # noqa: F401  (Before NumPy loads: one thread.)

# isort: split
import forks
import sklearn.ensemble  # noqa: F401
import timm  # noqa: F401
import torch._dynamo  # noqa: F401

from stages.common import all_params, run
from stages.parallel.__main__ import main
from stages.parallel.workers import Local


def in_a_fork(self, name, command):
    all_params.cache_clear()
    sys.stdout.flush()
    with NamedTemporaryFile() as log:
        if not (child := os.fork()):
            os._exit(status_of(command, log.name))
        return os.waitpid(child, 0)[1] == 0, Path(log.name).read_text()


def status_of(command, log):
    try:
        forks._logged(command, Path.cwd(), dict(os.environ), log)
    except BaseException:
        traceback.print_exc()
        return 1
    finally:
        sys.stdout.flush()
    return 0


if __name__ == "__main__":
    Local.run = in_a_fork
    run(main)
