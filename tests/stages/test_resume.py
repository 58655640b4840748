import shutil
import signal

import pytest

pytestmark = pytest.mark.xdist_group("cold")
IDENTIFY = "python -m stages.identify colored_mnist 0.2 end"
CELL = "data/quick/classification/colored_mnist"


@pytest.fixture(scope="module")
def killed(cold, tmp_path_factory):
    """A checkout in which the SGLD identifier was killed after its first checkpoint."""
    checkout = cold.copy(tmp_path_factory.mktemp("killed") / "checkout")
    checkout.set({"profile.identifier.epochs": 25, "runtime.checkpoint_seconds": 0})
    shutil.rmtree(checkout.path / CELL / "0.2/end/identify/snapshots")
    with checkout.start(IDENTIFY) as process:
        checkout.wait_for_checkpoint(process)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert not (checkout.path / CELL / "0.2/end/identify/snapshots").exists()
    return checkout


def test_a_killed_stage_ends_as_an_unbroken_one(killed, tmp_path):
    checkout = killed.copy(tmp_path / "checkout")
    assert "Resuming" in checkout.run(IDENTIFY)
    resumed = checkout.read(f"{CELL}/0.2/end/identify/snapshots/*")
    assert "Resuming" not in checkout.run(IDENTIFY)
    assert checkout.read(f"{CELL}/0.2/end/identify/snapshots/*") == resumed


@pytest.mark.parametrize("change", ["params", "code", "data"])
def test_a_checkpoint_of_another_run_is_never_used(change, killed, tmp_path):
    checkout = killed.copy(tmp_path / "checkout")
    if change == "params":
        checkout.set({"profile.identifier.lr": 0.02})
    elif change == "code":
        with (checkout.path / "src/endebias/training/losses.py").open("a") as module:
            module.write("EDITED = True\n")
    else:
        shutil.copy(
            checkout.path / CELL / "0.3/labels/labels.npz", checkout.path / CELL / "0.2/labels"
        )
    assert "Resuming" not in checkout.run(IDENTIFY)
