import stages  # noqa: F401  (Before NumPy loads: one thread, as in the pipeline.)

# isort: split
import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from endebias.cli.app import main
from tests.loans import draw_loans


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("ENDEBIAS_TEST_DATA")
    if not folder:
        pytest.skip("ENDEBIAS_TEST_DATA is unset; docs/development.md says what it holds")
    return Path(folder).resolve()


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    import torch

    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("no GPU")
    return torch.device(request.param)


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs a command line in a scratch folder. An exception, a traceback to users, escapes."""
    monkeypatch.chdir(tmp_path)

    def run(line, *more, status=0):
        with pytest.raises(SystemExit) as stop:
            main([*line.split(), *map(str, more)])
        out, err = capsys.readouterr()
        assert stop.value.code == status, err
        return SimpleNamespace(out=out, err=err)

    return run


@pytest.fixture
def loans(tmp_path):
    drawn = draw_loans(0)
    drawn.frame.to_csv(tmp_path / "loans.csv", index=False)
    return drawn


@pytest.fixture
def save(tmp_path):
    def write(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "endebias.data.pretrained.cache.user_cache_path", lambda _: tmp_path / "cache"
    )
