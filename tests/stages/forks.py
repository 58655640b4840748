"""Run DVC and stage scripts in forks of one process that has loaded the heavy libraries.

A tiny stage spends most of its time importing torch. The project's own code is not preloaded,
so each fork reads it from its checkout, as a new process would.
"""

import multiprocessing
import os
import runpy
import sys
from pathlib import Path
from tempfile import NamedTemporaryFile

SERVER = multiprocessing.get_context("forkserver")
SERVER.set_forkserver_preload(
    [
        *("pytest", "dvc.cli.parser", "dvc.repo", "dvc.repo.experiments", "dvc.utils.hydra"),
        *("torch", "torch._dynamo", "pandas", "pydantic", "scipy.stats", "matplotlib.figure"),
        *("sklearn.linear_model", "sklearn.ensemble", "sklearn.metrics", "sklearn.neighbors"),
    ]
)


def run(command, folder, environment):
    """The exit status and output of `dvc ...` or `python -m ...`."""
    with NamedTemporaryFile() as log:
        process = SERVER.Process(target=_logged, args=(command, folder, environment, log.name))
        process.start()
        process.join()
        return process.exitcode, Path(log.name).read_text()


def _logged(command, folder, environment, log):
    import dvc.stage.run
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    dvc.stage.run._run = _run_stage
    # Figures are still drawn, but no test looks at their margins, which are slow to fit.
    ConstrainedLayoutEngine.execute = lambda *_: None
    with Path(log).open("a") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    _become(command, folder, environment)


def _run_stage(executable, command, cwd, env, **_):
    from dvc.stage.exceptions import StageCmdFailedError

    process = multiprocessing.get_context("fork").Process(target=_become, args=(command, cwd, env))
    process.start()
    process.join()
    if process.exitcode:
        raise StageCmdFailedError(command, process.exitcode)


def _become(command, folder, environment):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.path.insert(0, str(folder))
    sys.argv = command.removeprefix("python -m ").split()
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
