"""The profiles that train networks take real steps on real data."""

import json
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from safetensors.numpy import load
from sklearn.decomposition import PCA

from endebias.datasets import kiba
from tests.stages.checkout import PROFILES, Checkout


def test_end_trains_deepdta(real_data, tmp_path):
    profile, name = "tuned", "kiba"
    matrix, drugs, proteins, folds, test = kiba.SHA256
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
        "profile.regression.identifier.burn_in_epochs": 1,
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


def tuned_on_faces(tmp_path, settings):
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
        "profile.erm": {"lr": [0.003, 0.01, 0.03]},
        "profile.end": {"lr": 0.01, "copies": [1, 5, 20]},
        "profile.identifier.epoch_steps": 2,
        "profile.tau": 0.4,
        "profile.mechanism.cases": [{"name": "a", "data": "celeba_tuned", "noise": 0.2}],
    }
    return Checkout.new(tmp_path / "checkout", short | settings)


def test_the_last_convolution_trains_on_folds_with_one_search(tmp_path):
    every_model = {
        "datasets.celeba_tuned.identifier_only": False,
        "profile.training.search": "first_repeat",
    }
    checkout = tuned_on_faces(tmp_path, every_model)
    checkout.run("dvc repro report stages/mechanism/dvc.yaml:report")
    metrics = checkout.path / "metrics/tuned"
    runs = pd.read_csv(metrics / "runs.csv")
    assert runs.trials.tolist() == [3, 1, 3, 1]
    assert runs.auc.notna().all()
    assert "test folds pooled" in (metrics / "end_table1.md").read_text()
    assert "Not run: JTT, END (w/o both)" in (metrics / "end_table3.md").read_text()
    assert "frozen before layer4.2.conv3" in (metrics / "mechanism/sets.md").read_text()


def test_only_the_identifier_trains_the_backbone_and_the_caption_says_so(tmp_path):
    checkout = tuned_on_faces(tmp_path, {"profile.identifier.lr": 0.01})
    checkout.run("dvc repro evaluate")
    for weights in map(load, checkout.read("data/tuned/**/*.safetensors").values()):
        assert {key: w.shape for key, w in weights.items()} == {
            "weights.0": (2, 2048),
            "biases.0": (1, 2),
        }
    # A head's features would be the prepared ones, whose first component is known.
    home = checkout.path / "data/tuned/classification/celeba_tuned"
    training = np.load(home / "features/prepared/split.npy")[0] == 0
    frozen = np.load(home / "features/prepared/features.npy")[training].astype(float)
    spread = np.load(home / "0.2/end_without_mae/identify/snapshots/components.npy")[:, 0].std()
    assert spread != pytest.approx(PCA(1).fit_transform(frozen).std(), rel=0.05)
    about = json.loads((checkout.path / "metrics/tuned/datasets.json").read_text())
    assert "a linear head on frozen" in about["celeba_tuned"]["caption"]
    assert "END's identifier is fine-tuned" in about["celeba_tuned"]["caption"]


def test_the_rehearsal_scores_each_epoch_and_records_a_failure(real_data, tmp_path):
    short = {"epochs": 2, "epoch_steps": 2, "batch_size": 16, "rows_per_protein": 16}
    cases = {
        "alive": {"data": "davis", "identifier": short | {"burn_in_epochs": 1}},
        "diverged": {"data": "davis", "identifier": short | {"burn_in_epochs": 0, "lr": 1e30}},
    }
    settings = {"rehearsal.cases": cases, "rehearsal.run": list(cases)}
    checkout = Checkout.new(tmp_path, settings | {"sources.davis": str(real_data / "davis")})
    checkout.run("dvc repro stages/rehearsal/dvc.yaml")
    alive, diverged = (pd.read_csv(tmp_path / f"metrics/rehearsal/{n}/curve.csv") for n in cases)
    assert alive.epoch.tolist() == [1, 2]
    assert alive.variance[0] == pytest.approx(0.8, abs=0.01)
    assert (alive.mse < 2).all()
    assert "the loss diverged" in diverged.failure.item()
