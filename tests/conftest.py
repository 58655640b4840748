import stages  # noqa: F401  (Before NumPy loads: one thread, as in the pipeline.)

# isort: split
import os
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from endebias.cli.app import main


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
    """Saved as loans.csv. The branch is a cue, wrong in 5% of rows; 10% of labels are flipped."""
    rng, rows = np.random.default_rng(0), 600
    y = rng.integers(0, 2, rows)
    rare, flipped = rng.random(rows) < 0.05, rng.random(rows) < 0.1
    frame = pd.DataFrame(
        {
            "loan_id": [f"L{row:04}" for row in range(rows)],
            "income": rng.normal(30_000 + 20_000 * y, 5_000).round(2),
            "debt": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(9 - 3 * y).round(1)),
            "purpose": rng.choice(["car", "home", "study"], rows),
            "branch": np.array(["north", "south"])[y ^ rare],
            "repaid": np.array(["no", "yes"])[y ^ flipped],
        }
    )
    frame.to_csv(tmp_path / "loans.csv", index=False)
    truth = np.array(["no", "yes"])[y]
    return SimpleNamespace(frame=frame, truth=truth, rare=rare, flipped=flipped)


@pytest.fixture
def save(tmp_path):
    def write(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("endebias.inputs.cache.user_cache_path", lambda _: tmp_path / "cache")
