import os
from itertools import count
from pathlib import Path

import pytest

from endebias.core import publishing
from endebias.core.errors import EndebiasError
from endebias.core.publishing import current, published

NAMES = ("audit.csv", "report.html")


def write(folder, text):
    with published(folder) as draft:
        for name in NAMES:
            (draft / name).write_text(text)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("case", ["alone", "among other files", "no exchange"])
def test_a_kill_at_any_step_leaves_all_old_or_all_new(case, tmp_path, monkeypatch):
    if case == "no exchange":
        monkeypatch.setattr(publishing, "_exchange", lambda *_: False)
    for fatal in count():
        write(folder := tmp_path / str(fatal), "old")
        if case == "among other files":
            (folder / "notes.txt").write_text("mine")
        if not (child := os.fork()):
            steps = count()
            for name in ("rename", "replace", "unlink", "rmdir"):
                real = getattr(Path, name)
                setattr(
                    Path,
                    name,
                    lambda *a, real=real, steps=steps, fatal=fatal, **k: (
                        os._exit(9) if next(steps) == fatal else real(*a, **k)
                    ),
                )
            write(folder, "new")
            os._exit(0)
        survived = not os.waitpid(child, 0)[1]
        assert {current(folder / name).read_text() for name in NAMES} in ({"new"}, {"old"})
        assert len({(folder / name).read_text() for name in NAMES if (folder / name).exists()}) < 2
        write(folder, "next")
        assert {path.read_text() for path in folder.iterdir()} - {"mine"} == {"next"}
        assert (folder / "notes.txt").exists() == (case == "among other files")
        if survived:
            break


def test_a_folder_under_the_name_of_an_output_is_not_deleted(tmp_path):
    (tmp_path / NAMES[0]).mkdir()
    with pytest.raises(EndebiasError, match="is a folder"):
        write(tmp_path, "new")
