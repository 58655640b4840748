"""A scratch copy of the repository with its real dvc.yaml, and params made tiny."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from functools import reduce
from pathlib import Path

import yaml

from tests.stages import forks

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
COPIED = [
    "src", "stages", "profile", "published", "data/own/README.md", "plots/by_method.json",
    "metrics/published/summary.json", "metrics/cpu/summary.json",
    "metrics/tuned/summary.json", "metrics/real/benchmark/summary.json",
    "metrics/input_noise/framingham", "data/fingerprints",
    ".dvc/config", ".dvc/.gitignore", ".dvcignore", ".gitignore",
    "dvc.yaml", "params.yaml", "experiment.yaml", "Makefile",
]  # fmt: skip
PLACEHOLDERS = [path.relative_to(ROOT) for path in ROOT.glob("data/**/.gitkeep")]
PROFILES = {
    path.stem: {k: v for k, v in yaml.safe_load(path.read_text()).items() if k != "defaults"}
    for path in ROOT.glob("profile/[a-z]*.yaml")
}
TINY = {
    "rates": [0.2, 0.2, 0.3, 0.3],  # Equal rates are one cell.
    "datasets.colored_mnist.hidden": [8],
    "profile.repeats": 2,
    "profile.methods.baselines": ["jtt"],
    "profile.methods.ablations": ["end_without_both"],
    "profile.methods.robust": [],
    "profile.training.epochs": 2,
    "profile.identifier.epochs": 2,
    "profile.tau": [0.1, 0.3],
    "profile.regression.repeats": 2,
    "profile.regression.methods.baselines": ["erm"],
    "profile.regression.training.epochs": 1,
    "profile.regression.identifier.epochs": 2,
    "profile.input_images.repeats": 1,
    "profile.input_images.folds": 2,
    "profile.input_images.training.epochs": 1,
    "two_d.small.steps": 50,
    "two_d.small.identifier_steps": 50,
    "theory.rows": 200,
    "input_noise.design.repetitions": 2,
    "input_noise.paper.precise_rows": 200,
    "input_noise.paper.sizes": [100],
    "input_noise.comparison.sizes": [0, 100],
    "input_noise.bounds": {"levels": [0.1, 1], "sizes": [30, 100], "repetitions": 2},
}
ENVIRONMENT = os.environ | {
    "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
    **{f"GIT_{who}_NAME": "test" for who in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{who}_EMAIL": "test@example.org" for who in ("AUTHOR", "COMMITTER")},
}


class Checkout:
    def __init__(self, path):
        self.path = path

    @classmethod
    def new(cls, path, settings=TINY):
        for name in [*COPIED, *PLACEHOLDERS]:
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, path / name)
        for lock in path.glob("stages/*/dvc.lock"):
            lock.unlink()
        checkout = cls(path)
        checkout.set(settings)
        checkout.run("git init --quiet")
        checkout.commit()
        return checkout

    def copy(self, path):
        return Checkout(shutil.copytree(self.path, path))

    def set(self, settings):
        params = yaml.safe_load((self.path / "params.yaml").read_text())
        for key, value in settings.items():
            *sections, name = key.split(".")
            reduce(dict.__getitem__, sections, params)[name] = value
        (self.path / "params.yaml").write_text(yaml.safe_dump(params, sort_keys=False))

    def start(self, command):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command.split(), cwd=self.path, env=ENVIRONMENT, **streams)

    def run(self, command, fails=False, fork=True):
        if fork and command.startswith(("dvc ", "python -m ")):
            status, output = forks.run(command, self.path, ENVIRONMENT)
        else:
            process = self.start(command)
            output, status = process.communicate()[0], process.wait()
        assert bool(status) == fails, output
        assert "Traceback" not in output, output
        return output

    def commit(self):
        self.run("git add --all")
        self.run("git commit --quiet --message results")

    def stages_run(self, command):
        names = re.findall(r"Running stage '(.*?)(?:@papers)?'", self.run(command))
        return short(names)

    def stale(self):
        """The stages whose own deps or params changed; what follows them may rerun too."""
        self.run("python -m stages.fingerprint")
        return short(json.loads(self.run("dvc status --json")))

    def read(self, pattern):
        found = {str(p.relative_to(self.path)): p.read_bytes() for p in self.path.glob(pattern)}
        assert found
        return found

    def wait_for_checkpoint(self, process):
        while not list(self.path.glob("data/checkpoints/*/*.pt")):
            assert process.poll() is None, process.stdout.read()
            time.sleep(0.01)


def short(stages):
    """`regression:train` for a side pipeline's stage; no stage that only keeps the books."""
    names = {re.sub(r"stages/(\w+)/dvc.yaml", r"\1", stage) for stage in stages}
    return names - {"fingerprint", "check_params", "page"}


def kinds(stages):
    return {stage.partition("@")[0] for stage in stages}
