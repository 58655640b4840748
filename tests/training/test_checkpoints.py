import errno
from pathlib import Path

import pytest
import torch

from endebias.core.errors import EndebiasError
from endebias.study.common.records import Scores
from endebias.training.checkpoints import Checkpoints
from tests.toy_task import METHODS, run, toy

LOOPLESS = {"dfr", "robust", "robust_given_attribute"}


class Interrupting(Checkpoints):
    """Stops the run after every save."""

    def save(self, name, state):
        super().save(name, state)
        raise KeyboardInterrupt


@pytest.mark.parametrize("name", sorted(set(METHODS) - LOOPLESS))
def test_a_run_stopped_at_every_epoch_ends_with_the_same_weights(name, tmp_path):
    for stops in range(20):
        try:
            resumed = run(name, *toy(checkpoints=Interrupting(tmp_path, 0)), tmp_path / str(stops))
            break
        except KeyboardInterrupt:
            continue
    assert stops >= 4
    assert resumed == run(name, *toy(), tmp_path / "unbroken")


def test_a_run_that_stopped_early_is_not_resumed(tmp_path):
    plan = {"epochs": 30, "patience": 2}
    run("erm", *toy(checkpoints=Checkpoints(tmp_path, 0)), tmp_path / "first", **plan)
    run("erm", *toy(checkpoints=Interrupting(tmp_path, 0)), tmp_path / "again", **plan)
    first, again = (Scores.read(tmp_path / name, 0).epochs for name in ("first", "again"))
    assert len(first) == len(again) < 30


@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.99])
def test_a_truncated_checkpoint_is_named_and_passed_over(kept, tmp_path):
    expected = run("erm", *toy(checkpoints=Checkpoints(tmp_path, 0)), tmp_path / "first")
    [path] = tmp_path.glob("*.pt")
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.warns(UserWarning, match="truncated"):
        assert run("erm", *toy(checkpoints=Checkpoints(tmp_path, 0)), tmp_path / "next") == expected


def test_a_full_disk_is_named_and_keeps_the_last_checkpoint(tmp_path, monkeypatch):
    def fill(path, content):
        path.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    checkpoints = Checkpoints(tmp_path, 0)
    checkpoints.save("phase", {"weights": torch.tensor(1)})
    monkeypatch.setattr(Path, "write_bytes", fill)
    with pytest.raises(EndebiasError, match=r"phase\.pt.*No space left"):
        checkpoints.save("phase", {"weights": torch.tensor(2)})
    assert checkpoints.load("phase") == {"weights": 1}
    assert len(list(tmp_path.iterdir())) == 1
