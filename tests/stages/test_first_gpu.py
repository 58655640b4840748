"""What a user starts on a GPU runs to its end, here in miniature on the CPU."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import timm
from PIL import Image
from safetensors.torch import save_file

from endebias.core.errors import EndebiasError
from endebias.data.pretrained.backbones import Backbone
from endebias.datasets import davis
from endebias.study.runs.local_weights import local_resnet50
from tests.stages.checkout import BIN, ENVIRONMENT, ROOT, TINY, Checkout

MINIATURE = {
    "rates": [0.3] * 4,
    "datasets.waterbirds.side": 32,
    "profile.backbone": "random/test_resnet",
    "profile.repeats": 1,
    "profile.training.epochs": 3,
    "profile.training.patience": 1,
    "profile.jtt.first_epochs": 1,
    "profile.jtt.copies": 2,
    "profile.identifier.epochs": 10,
    "profile.tau": [0.2, 0.4],
    "profile.end.copies": 2,
    "profile.regression.datasets": ["davis"],
    "profile.regression.repeats": 1,
    "profile.regression.training.epochs": 2,
    "profile.regression.hard.first_epochs": 1,
    "profile.regression.identifier.burn_in_epochs": 1,
    "profile.regression.identifier.epochs": 2,
    "profile.regression.identifier.evaluate_every": 1,
    "profile.regression.tau": 0.3,
    "profile.two_d": ["small"],
}


def birds(folder, count):
    """Noise in Waterbirds' layout. Red tells the class and green the background."""
    folder.mkdir()
    rng, row = np.random.default_rng(0), np.arange(count)
    y, split = row % 2, row // 2 % 3
    place = y ^ (row // 6 % 4 == 0)
    for number, tint in enumerate(np.column_stack([y, place, 0 * y])):
        pixels = rng.integers(128, size=(8, 8, 3)) + 127 * tint
        Image.fromarray(pixels.astype(np.uint8)).save(folder / f"{number}.png")
    names = [f"{number}.png" for number in row]
    table = pd.DataFrame({"img_filename": names, "y": y, "place": place, "split": split})
    table.to_csv(folder / "metadata.csv")
    return folder


def affinities(folder):
    (folder / "folds").mkdir(parents=True)
    matrix, *others = davis.SHA256
    rng = np.random.default_rng(0)
    np.savetxt(folder / matrix, 10 ** rng.uniform(1, 4, (6, 5)))
    drugs, proteins = (
        {str(key): "".join(rng.choice(list(letters), 40)) for key in range(count)}
        for letters, count in (("CNO", 6), ("ACDE", 5))
    )
    *folds, test = rng.permutation(30).reshape(6, 5).tolist()
    for name, content in zip(others, (drugs, proteins, folds, test), strict=True):
        (folder / name).write_text(json.dumps(content))
    return folder


def make(checkout, *words, **variables):
    done = subprocess.run(
        ["make", *words, f"BIN={BIN}"],
        cwd=checkout.path,
        env=ENVIRONMENT | variables,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_make_paper_reaches_its_tables(tmp_path):
    sources = {
        "sources.waterbirds": str(birds(tmp_path / "birds", 120)),
        "sources.davis": str(affinities(tmp_path / "davis")),
    }
    checkout = Checkout.new(tmp_path / "checkout", TINY | sources)
    changes = (f"++{key}={json.dumps(value)}".replace(" ", "") for key, value in MINIATURE.items())
    make(
        checkout,
        *("-o", "setup", "paper"),
        f"PARALLEL={sys.executable} {ROOT}/tests/stages/forked_parallel.py",
        f"ARGS=--workers 1 {' '.join(f'-S {change!r}' for change in changes)}",
    )
    metrics = checkout.path / "metrics/paper"
    runs = pd.read_csv(metrics / "runs.csv").set_index("method")
    assert runs.worst_group_accuracy[["erm", "gce", "lff", "jtt", "end", "robust"]].notna().all()
    assert set(runs.selection) == {"groups"}
    assert pd.read_csv(metrics / "regression.csv").mse.notna().tolist() == [True] * 3
    page = metrics.with_suffix(".md").read_text()
    assert all(words in page for words in ("Table 3", "fine-tuned", "DeepDTA", "stand-in"))


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    state = timm.create_model("resnet50", zero_init_last=True).state_dict()
    save_file(state, path := tmp_path_factory.mktemp("weights") / "resnet50.safetensors")
    return path, state


def test_a_file_of_weights_becomes_the_backbone(weights, tmp_path):
    path, state = weights
    backbone = Backbone(local_resnet50(path, tmp_path / "weights"))
    assert backbone.network.conv1.weight.equal(state["conv1.weight"])
    assert backbone.mean.tolist() == pytest.approx([123.675, 116.28, 103.53])
    save_file({"conv1.weight": state["conv1.weight"]}, tmp_path / "part.safetensors")
    for wrong in (tmp_path / "part.safetensors", tmp_path / "absent", ROOT / "params.yaml"):
        with pytest.raises(EndebiasError, match="must be a safetensors file of ResNet-50"):
            local_resnet50(wrong, tmp_path / "other")


def test_the_slice_needs_no_network_no_dvc_and_no_setup(weights, tmp_path):
    short = {"epochs": 1, "epoch_steps": 1, "batch_size": 8}
    plan = {
        "noise": 0.3,
        "side": 32,
        "erm": short,
        "jtt": short | {"first_epochs": 1},
        "identifier": short | {"epochs": 2, "evaluate_every": 1},
        "end": short | {"tau": 0.4},
    }
    checkout = Checkout.new(tmp_path / "checkout", {"slice": plan})
    for absent in ("dvc", "pooch"):
        (checkout.path / f"{absent}.py").write_text("raise ImportError")
    files = f"WEIGHTS={weights[0]}", f"IMAGES={birds(tmp_path / 'birds', 48)}"
    make(checkout, "slice", *files, HF_HUB_OFFLINE="1", HF_HOME=str(tmp_path / "empty"))
    results = pd.read_csv(checkout.path / "metrics/slice.csv")
    assert results.method.tolist() == ["erm", "end", "jtt"]
    assert results.worst_group_accuracy.between(0, 1).all()
    assert results.caption[0].endswith("fine-tuned ResNet-50 at 32 pixels")
    assert not (checkout.path / ".venv").exists()
