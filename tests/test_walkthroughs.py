"""The docs' walk-throughs run as written, and do what they say."""

import json
import re
import runpy
import subprocess
from pathlib import Path

import pandas as pd
import pytest
import torch

from tests.stages.checkout import ENVIRONMENT

PAGES = Path(__file__).parents[1] / "docs/walkthroughs"


def blocks(page):
    return re.findall(r"```(sh|python)\n(.*?)```", (PAGES / page).read_text(), re.S)


@pytest.fixture
def follow(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(PAGES / "make_data.py")

    def run(page):
        names, said = {}, ""
        for kind, code in blocks(page):
            if kind == "python":
                with torch.random.fork_rng(devices=[]):
                    torch.manual_seed(0)
                    exec(code, names)
            else:
                said += subprocess.check_output(["sh", "-ec", code], env=ENVIRONMENT, text=True)
        return names, said

    return run


def test_table(cli, real_data):
    """On a part of the benchmark's copy of the same data, and in this process, to be quick."""
    reviews = pd.read_csv(real_data / "real/cebab/data.csv.gz")
    write = runpy.run_path(PAGES / "get_restaurants.py")["write"]
    write(reviews[reviews.original_id < 700])
    names = {}
    for kind, code in blocks("table.md"):
        if kind == "python":
            exec(code, names)
        else:
            said = [cli(line.removeprefix("endebias")).out for line in code.splitlines()]
    scores = json.loads(Path("scores.json").read_text())
    assert said[-1].splitlines()[-1] == scores["verdict"]["sentence"]
    cli("predict model test.csv --out predictions.csv")
    answers = pd.read_csv("predictions.csv")
    true = (answers.prediction == answers.id.map(names["truth"])).mean()
    assert scores["all"]["accuracy"] == pytest.approx(true, abs=0.04)


def test_measurements(follow):
    assert "The model expects precise values in 'clinic'" in follow("measurements.md")[1]
    precise, noisy = (
        json.loads(Path(name).read_text())["all"]["accuracy"]
        for name in ("scores.json", "home_scores.json")
    )
    assert precise > 0.85 > noisy > 0.75


def test_quantity(cli, follow):
    """`follow` makes the data; the commands run in this process, to be quick."""
    said = ""
    for kind, code in blocks("quantity.md"):
        if kind == "python":
            exec(code, {})
        else:
            said += cli(code.removeprefix("endebias")).out
    for words in ("10 times too large", "a placeholder: -1", "10 of its labels corrected"):
        assert words in said
    new = pd.read_csv("new_houses.csv")
    mean = new.area * new.district.map({"centre": 4000, "suburb": 2500}) * 1.046
    least = ((new.price - mean) ** 2).mean()
    assert json.loads(Path("scores.json").read_text())["all"]["mse"] < 1.15 * least


def test_text(follow):
    names, said = follow("text.md")
    assert "lowest first: 'worker 4" in said
    assert pd.read_csv("predictions.csv").prediction.tolist() == ["good", "bad"]
    assert names["reliability"].tolist() == pytest.approx([0.95, 0.9, 0.8, 0.55], abs=0.08)


def test_images(follow):
    from sklearn.datasets import load_digits

    names, _ = follow("images.md")
    rows = [int(Path(path).stem) for path, _ in names["folder"].samples]
    is_zero = torch.tensor(load_digits(n_class=2).target[rows] == 0)
    right = names["network"](names["images"]).argmax(1) == is_zero
    assert right[names["colour"] == is_zero].float().mean() > 0.85  # the unusual colour
    assert (pd.read_csv("audit/audit.csv").verdict == "mislabelled").sum() > 15
