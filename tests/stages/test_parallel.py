import os
import re
import shutil
import signal
import subprocess
import time

import psutil
import pytest
import yaml

from stages.parallel.workers import Local, Slurm
from tests.stages.checkout import ENVIRONMENT, PROFILES, ROOT, Checkout
from tests.stages.toy import MAKE, toy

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

    output = warm.run(f"{PARALLEL} -S profile.jtt.lr={PROFILES['quick']['jtt']['lr']}")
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
    workers.cancel()
    assert seen == [(True, "GPU-a\n"), (True, "GPU-b\n")]


def test_jobs_submitted_from_a_job_do_not_inherit_its_allocation(monkeypatch):
    monkeypatch.setattr("stages.parallel.workers.which", lambda _: "sbatch")
    monkeypatch.setattr(os, "environ", {"SLURM_CPUS_PER_TASK": "64", "SLURM_CONF": "here"})
    Slurm({}, 10)
    assert os.environ == {"SLURM_CONF": "here"}


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def heed_signals():
    for number in (signal.SIGINT, signal.SIGHUP):  # Tests in the background inherit them ignored.
        signal.signal(number, signal.SIG_DFL)


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(
    ("victim", "name"),
    [
        ("make", "SIGTERM"),
        ("make", "SIGKILL"),
        ("scheduler", "SIGKILL"),
        ("job", "SIGINT"),  # Ctrl-C
        pytest.param("make", "SIGHUP", marks=pytest.mark.skipif(not psutil.LINUX, reason="/proc")),
    ],
)
def test_killing_make_repro_ends_its_stages(tmp_path, victim, name):
    stages = {
        "first": {"cmd": "touch first", "outs": ["first"]},
        "slow": {"cmd": "sleep 100 & touch started; wait", "deps": ["first"]},
    }
    toy(tmp_path, stages)
    command = [*MAKE.split(), "repro"]
    options = {"cwd": tmp_path, "env": ENVIRONMENT, "process_group": 0, "preexec_fn": heed_signals}
    with subprocess.Popen(command, **options) as make:
        wait_until((tmp_path / "started").exists)
        [scheduler] = psutil.Process(make.pid).children()
        family = [scheduler, *scheduler.children(recursive=True)]
        assert len(family) >= 4
        pids = {"make": make.pid, "scheduler": scheduler.pid, "job": -make.pid}
        os.kill(pids[victim], signal.Signals[name])
        wait_until(lambda: not any(map(alive, family)))
    if victim != "scheduler":
        assert list(yaml.safe_load((tmp_path / "dvc.lock").read_text())["stages"]) == ["first"]


def test_a_frozen_stage_and_its_upstream_are_left_alone(tmp_path):
    stages = {
        "a": {"cmd": "echo ${seed} > a", "outs": ["a"]},
        "b": {"cmd": "cp a b", "deps": ["a"], "outs": ["b"]},
        "c": {"cmd": "cp b c", "deps": ["b"], "outs": ["c"]},
    }
    checkout = toy(tmp_path, stages)
    checkout.run(PARALLEL)
    checkout.run("dvc freeze b")
    (tmp_path / "b").write_text("by hand")
    checkout.run(f"{PARALLEL} -S seed=1 c")
    assert checkout.read("[abc]") == {"a": b"0\n", "b": b"by hand", "c": b"by hand"}
    (tmp_path / "b").unlink()
    assert "b: FAILED" in checkout.run(f"{PARALLEL} c", fails=True)


def test_kept_results_are_repeated_and_name_no_local_path(tmp_path):
    stages = {
        "score": {
            "cmd": "mkdir -p metrics/toy && echo ${seed} > metrics/toy/score",
            "params": ["sources", "profile.backbone"],
            "outs": [{"metrics/toy/score": {"cache": False}}],
        },
        "unwanted": {"cmd": "false"},
    }
    profile = {"name": "toy", "backbone": "/home/me/weights.pt"}
    checkout = toy(tmp_path, stages, sources={"birds": None, "faces": None}, profile=profile)
    checkout.run(f"{PARALLEL} -S seed=7 -S sources.birds=../me/birds --keep score")
    kept = checkout.read("metrics/toy/recipe/*")
    assert b"me/" not in b"".join(kept.values())
    ours, dvcs = (
        yaml.safe_load(text)["stages"]["score"]
        for text in (kept["metrics/toy/recipe/dvc.lock"], (tmp_path / "dvc.lock").read_text())
    )
    assert ours | {"params": None} == dvcs | {"params": None}

    checkout.run("git restore params.yaml")
    checkout.set({"sources.faces": "/mine"})
    (tmp_path / "metrics/toy/score").unlink()
    assert "a local copy of birds" in checkout.run(f"{MAKE} repeat PROFILE=toy")
    assert (tmp_path / "metrics/toy/score").read_text() == "7\n"
    sources = yaml.safe_load((tmp_path / "params.yaml").read_text())["sources"]
    assert sources == {"birds": None, "faces": "/mine"}
    assert "Choose from: toy" in checkout.run(f"{PARALLEL} --repeat other", fails=True)


def test_nothing_committed_names_a_path_of_one_machine():
    absolute = r"""(^|[ "',=])(~|/(home|Users|root|tmp|work|mnt|scratch))/"""
    files = ["metrics", "plots", "profile", "params.yaml", "*dvc.lock"]
    found = subprocess.run(
        ["git", "grep", "-IlE", absolute, "--", *files], cwd=ROOT, capture_output=True
    )
    assert not found.stdout
