"""The tutorial on `review` runs as written, on a part of the same questions."""

import json
import re
import runpy
from pathlib import Path

import pandas as pd

from tests.review.test_server import Client

PAGES = Path(__file__).parents[2] / "docs/tutorials"


def test_checks_buy_a_clearly_better_model(cli, real_data, monkeypatch):
    rows = pd.read_csv(real_data / "real/trec_weak/data.csv.gz").query("split == 'train'")
    rows = rows[rows.label != "ABBREVIATION"]  # So few rows would hold too few of these.
    runpy.run_path(PAGES / "get_questions.py")["write"](rows, training=800, test=400)
    page = (PAGES / "review.md").read_text(encoding="utf-8")
    for line in re.findall(r"```sh\nendebias (.*?)\n```", page):
        if line.startswith("review"):
            client = Client(line, monkeypatch)
            runpy.run_path(PAGES / "play_reviewer.py")["play"](client.server.address)
            client.ask("finish")
            client.thread.join()
        else:
            cli(line)
    scores = json.loads(Path("scores.json").read_text())
    assert scores["difference"]["accuracy"]["low"] > 0.1
    assert pd.read_csv("predictions.csv").reason_1.str.startswith("text says").mean() > 0.5
