import pytest

from endebias.core.errors import EndebiasError
from endebias.core.files import atomic_folder, write_text


def test_an_interrupted_folder_leaves_the_old_one_alone(tmp_path):
    write_text(tmp_path / "out/old.txt", "old")
    with pytest.raises(KeyboardInterrupt), atomic_folder(tmp_path / "out") as draft:
        (draft / "new.txt").write_text("half")
        raise KeyboardInterrupt
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["old.txt", "out"]


@pytest.mark.parametrize("exchange", [True, False])
def test_a_finished_folder_replaces_the_old_one_whole(exchange, tmp_path, monkeypatch):
    if not exchange:
        monkeypatch.setattr("endebias.core.publishing._exchange", lambda *_: False)
    for name in ("old.txt", "stale/old.txt", "inner/old.txt"):
        write_text(tmp_path / "out" / name, "old")
    with atomic_folder(tmp_path / "out") as draft:
        write_text(draft / "inner/new.txt", "new")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["inner", "new.txt", "out"]


def test_an_unwritable_place_is_named(tmp_path):
    write_text(tmp_path / "file", "")
    with pytest.raises(EndebiasError, match=r"Could not write .*inside"):
        write_text(tmp_path / "file/inside", "")
