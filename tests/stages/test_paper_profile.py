"""The profiles that train networks take real steps on real data. ResNet-50 has random weights."""

import json
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from safetensors.numpy import load

from endebias.datasets import davis, kiba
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


@pytest.mark.parametrize(("profile", "name"), [("paper", "davis"), ("tuned", "kiba")])
def test_end_trains_deepdta(profile, name, real_data, tmp_path):
    matrix, drugs, proteins, folds, test = {"davis": davis, "kiba": kiba}[name].SHA256
    whole, source = real_data / name, tmp_path / name
    (source / "folds").mkdir(parents=True)
    np.savetxt(source / matrix, np.nan_to_num(np.loadtxt(whole / matrix)[:6, :10], nan=11))
    parts = np.random.default_rng(0).permutation(60).reshape(6, 10).tolist()
    contents = {folds: parts[:5], test: parts[5]}
    for file, count in ((drugs, 6), (proteins, 10)):
        contents[file] = dict(list(json.loads((whole / file).read_text()).items())[:count])
    for file, content in contents.items():
        (source / file).write_text(json.dumps(content))
    short = {
        "profile": deepcopy(PROFILES[profile]),
        f"sources.{name}": str(source),
        "profile.regression.datasets": [name],
        "profile.regression.training.epoch_steps": 1,
        "profile.regression.repeats": 1,
        "profile.regression.methods.baselines": [],
        "profile.regression.training.epochs": 2,
        "profile.regression.identifier.epochs": 3,
        "profile.regression.identifier.evaluate_every": 1,
        "profile.regression.tau": 0.3,
    }
    checkout = Checkout.new(tmp_path / "checkout", short)
    checkout.run("dvc repro stages/regression/dvc.yaml:report")
    assert 0 < pd.read_csv(checkout.path / f"metrics/{profile}/regression.csv").mse.item() < 5
    assert "DeepDTA" in (checkout.path / f"metrics/{profile}/end_table2.md").read_text()


def generated_faces(folder, count=100):
    (folder / "img_align_celeba").mkdir(parents=True)
    rng, row = np.random.default_rng(0), np.arange(count)
    for number, pixels in enumerate(rng.integers(256, size=(count, 12, 10, 3), dtype=np.uint8)):
        Image.fromarray(pixels).save(folder / f"img_align_celeba/{number}.jpg")
    signs = {"Blond_Hair": row % 2 * 2 - 1, "Male": np.where(row % 5 < 1 + 3 * (row % 2), -1, 1)}
    table = pd.DataFrame({"image_id": [f"{number}.jpg" for number in row]} | signs)
    table.to_csv(folder / "list_attr_celeba.csv", index=False)
    return folder


def test_tuned_trains_the_last_convolution_on_folds_and_studies_the_identifier(tmp_path):
    methods = {"baselines": ["erm"], "end": [], "ablations": ["end_without_mae"], "robust": []}
    short = {
        "profile": deepcopy(PROFILES["tuned"]),
        "sources.celeba": str(generated_faces(tmp_path / "faces")),
        "datasets.celeba_tuned.side": 32,
        "rates": [0.2] * 4,
        "profile.datasets": ["celeba_tuned"],
        "profile.harder.datasets": [],
        "profile.repeats": 2,
        "profile.methods": methods,
        "profile.training.epochs": 2,
        "profile.training.epoch_steps": 2,
        "profile.identifier.epoch_steps": 2,
        "profile.tau": 0.4,
        "profile.mechanism.cases": [{"name": "a", "data": "celeba_tuned", "noise": 0.2}],
    }
    checkout = Checkout.new(tmp_path / "checkout", short)
    checkout.run("dvc repro report stages/mechanism/dvc.yaml:report")
    metrics = checkout.path / "metrics/tuned"
    runs = pd.read_csv(metrics / "runs.csv")
    assert runs.trials.tolist() == [3, 1, 3, 1]
    assert runs.auc.notna().all()
    assert "test folds pooled" in (metrics / "end_table1.md").read_text()
    assert "Not run: JTT, END without both" in (metrics / "end_table3.md").read_text()
    assert "frozen before layer4.2.conv3" in (metrics / "mechanism/sets.md").read_text()
