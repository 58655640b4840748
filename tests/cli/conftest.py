from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from endebias.cli.app import main


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs a command line in a scratch folder. An exception, a traceback to users, escapes."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        "endebias.userdata.feature_cache.user_cache_path", lambda _: tmp_path / "cache"
    )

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
