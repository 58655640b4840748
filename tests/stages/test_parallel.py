import os
import re
import shutil

import pytest
import yaml

from stages.parallel.workers import Local, Slurm
from tests.stages.checkout import Checkout

pytestmark = pytest.mark.xdist_group("cold")
PARALLEL = "python -m stages.parallel"


def test_a_failure_stops_only_its_dependants_and_the_rest_matches_dvc_repro(cold, warm):
    for folder in (".dvc/cache/runs", "data/quick/classification/colored_mnist/0.3"):
        shutil.rmtree(warm.path / folder)
    lock = yaml.safe_load((warm.path / "dvc.lock").read_text())
    lock["stages"] = {name: stage for name, stage in lock["stages"].items() if "0.3" not in name}
    (warm.path / "dvc.lock").write_text(yaml.safe_dump(lock))

    output = warm.run(f"{PARALLEL} -S profile.jtt.lr=1e30 report", fails=True)
    assert "loss diverged" in output
    assert "debias@colored_mnist-0.3-end: ran" in output
    assert "evaluate" not in output

    output = warm.run(f"{PARALLEL} -S profile.jtt.lr=[0.01,0.04]")
    assert "debias" not in output
    assert not warm.stale()
    for pattern in ("metrics/**/*.csv", "data/**/*.safetensors"):
        assert warm.read(pattern) == cold.read(pattern)


def test_a_dry_run_plans_a_profile_that_has_never_run(tmp_path):
    checkout = Checkout.new(tmp_path, {})
    output = checkout.run(f"{PARALLEL} -S profile=paper --dry --gflops 30000")
    [line] = re.findall(r"train@waterbirds-0.3-erm .*", output)
    # 3 repeats × 300 epochs × (3 × 4,795 + 6,993) passes of 8.2 GFLOP
    assert "1:27:" in line
    assert re.search(r"\d+ stages to run.*GB of disk", output)
    assert not checkout.run("git status --porcelain")


def test_each_local_worker_gets_its_own_gpu():
    workers = Local(2, ["GPU-a", "GPU-b"])
    seen = [workers.run("stage", "echo $CUDA_VISIBLE_DEVICES") for _ in range(2)]
    assert seen == [(True, "GPU-a\n"), (True, "GPU-b\n")]


def test_jobs_submitted_from_a_job_do_not_inherit_its_allocation(monkeypatch):
    monkeypatch.setattr("stages.parallel.workers.which", lambda _: "sbatch")
    monkeypatch.setattr(os, "environ", {"SLURM_CPUS_PER_TASK": "64", "SLURM_CONF": "here"})
    Slurm({}, 10)
    assert os.environ == {"SLURM_CONF": "here"}
