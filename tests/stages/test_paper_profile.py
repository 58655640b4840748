"""The `paper` profile takes real steps on real data. Backbones have random weights."""

import json

import numpy as np
import pandas as pd
from safetensors.numpy import load

from endebias.datasets import davis
from tests.stages.checkout import PROFILES, Checkout

PAPER = {"profile": PROFILES["paper"]}


def test_end_fine_tunes_resnet50_on_waterbirds(real_data, tmp_path):
    sample, source = real_data / "waterbirds-sample", tmp_path / "birds"
    source.mkdir()
    index = pd.read_csv(sample / "metadata.csv").groupby(["split", "y", "place"]).head(1)
    index["img_filename"] = [sample / name for name in index.img_filename]
    index.to_csv(source / "metadata.csv")
    short = {
        "sources.waterbirds": str(source),
        "profile.backbone": "random/resnet50",
        "profile.repeats": 1,
        "profile.training.epochs": 1,
        "profile.training.batch_size": 4,
        "profile.identifier.epochs": 2,
        "profile.tau": 0.4,
        "profile.end.copies": 2,
    }
    checkout = Checkout.new(tmp_path / "checkout", PAPER | short)
    checkout.run("dvc repro debias@waterbirds-0.2-end")
    [weights] = map(load, checkout.read("data/paper/**/*.safetensors").values())
    assert weights["body.network.bn1.num_batches_tracked"] >= 2
    # A new network's residual branches end in a scale of zero, which only a gradient moves.
    assert np.abs(weights["body.network.layer1.0.bn3.weight"]).max() > 0


def test_end_trains_deepdta_on_davis(real_data, tmp_path):
    matrix, drugs, proteins, folds, test = davis.SHA256
    whole, source = real_data / "davis", tmp_path / "davis"
    (source / "folds").mkdir(parents=True)
    np.savetxt(source / matrix, np.loadtxt(whole / matrix)[:6, :10])
    parts = np.random.default_rng(0).permutation(60).reshape(6, 10).tolist()
    contents = {folds: parts[:5], test: parts[5]}
    for name, count in ((drugs, 6), (proteins, 10)):
        contents[name] = dict(list(json.loads((whole / name).read_text()).items())[:count])
    for name, content in contents.items():
        (source / name).write_text(json.dumps(content))
    short = {
        "sources.davis": str(source),
        "profile.regression.datasets": ["davis"],
        "profile.regression.repeats": 1,
        "profile.regression.methods.baselines": [],
        "profile.regression.training.epochs": 2,
        "profile.regression.identifier.epochs": 3,
        "profile.regression.identifier.evaluate_every": 1,
        "profile.regression.tau": 0.3,
    }
    checkout = Checkout.new(tmp_path / "checkout", PAPER | short)
    checkout.run("dvc repro regress_report")
    assert 0 < pd.read_csv(checkout.path / "metrics/paper/regression.csv").mse.item() < 5
    assert "DeepDTA" in (checkout.path / "metrics/paper/end_table2.md").read_text()
