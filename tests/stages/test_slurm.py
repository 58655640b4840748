import os
import subprocess

import pytest

from tests.stages.checkout import TINY, Checkout


@pytest.mark.skipif("ENDEBIAS_TEST_SLURM" not in os.environ, reason="needs .ci/with-slurm")
def test_a_pre_empted_job_requeues_and_resumes(tmp_path):
    slow = {"profile.identifier.epochs": 200, "profile.identifier.evaluate_every": 50}
    checkout = Checkout.new(tmp_path, TINY | slow | {"runtime.checkpoint_seconds": 0})
    target = "select@colored_mnist-0.2-end"
    with checkout.start(f"python -m stages.parallel --slurm --minutes 10 {target}") as process:
        checkout.wait_for_checkpoint(process)
        urgent = "sbatch --wait --partition urgent --exclusive --output /dev/null --wrap true"
        subprocess.run(urgent.split(), check=True, timeout=120)
        output = process.communicate(timeout=300)[0]
    assert process.returncode == 0, output
    assert b"Resuming" in b"".join(checkout.read("data/slurm/*.out").values())
    assert not checkout.stages_run(f"dvc repro {target}")

    resumed = checkout.read("data/quick/**/snapshots/*")
    checkout.run("python -m stages.identify colored_mnist 0.2 end")
    assert checkout.read("data/quick/**/snapshots/*") == resumed
