import pytest

from endebias.core.errors import EndebiasError
from endebias.core.files import atomic_folder, write_text


def test_an_interrupted_folder_leaves_the_old_one_alone(tmp_path):
    write_text(tmp_path / "out/old.txt", "old")
    with pytest.raises(KeyboardInterrupt), atomic_folder(tmp_path / "out") as draft:
        (draft / "new.txt").write_text("half")
        raise KeyboardInterrupt
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["old.txt", "out"]


def test_a_finished_folder_replaces_the_old_one_whole(tmp_path):
    write_text(tmp_path / "out/old.txt", "old")
    with atomic_folder(tmp_path / "out") as draft:
        (draft / "new.txt").write_text("new")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["new.txt", "out"]


def test_an_unwritable_place_is_named(tmp_path):
    write_text(tmp_path / "file", "")
    with pytest.raises(EndebiasError, match=r"Could not write .*inside"):
        write_text(tmp_path / "file/inside", "")
