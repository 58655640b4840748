from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image

from endebias.core.errors import EndebiasError
from endebias.study.input_noise.reports.images import image_means, write_image_table
from endebias.study.input_noise.settings import ImageStudy
from endebias.study.input_noise.xrays.learner import Learner
from endebias.study.input_noise.xrays.measurements import measure
from endebias.study.input_noise.xrays.protocol import sensitivity_analysis, splits
from endebias.study.input_noise.xrays.sources import (
    FINDINGS,
    read_chexpert,
    read_digits,
    read_pneumonia,
)

CPU = torch.device("cpu")
PUBLISHED = Path(__file__).parents[3] / "published/input_noise_table1.csv"
PATIENTS = 8


def settings(epochs=15, **changes):
    training = {"optimiser": "adam", "batch_size": 10, "epochs": epochs}
    network = {"backbone": None, "fine_tune": False, "hidden": [32], "side": 14}
    sizes = {"datasets": [], "rows": 100, "folds": 2, "precise_share": 0.8, "repeats": 1}
    return ImageStudy(**network | sizes | changes, training=training)


@pytest.fixture
def chexpert(tmp_path):
    """Two frontal views and a lateral one a patient. Patient p has finding f if bit f of p is 1."""
    rows = []
    for patient in range(PATIENTS):
        for study, view in ((1, "Frontal"), (1, "Lateral"), (2, "Frontal")):
            name = f"valid/patient{64541 + patient}/study{study}/view1_{view.lower()}.jpg"
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            Image.new("L", (39, 32), 30 * patient).save(tmp_path / name)
            about = {"Path": f"CheXpert-v1.0-small/{name}", "Sex": "Male", "Frontal/Lateral": view}
            rows.append(about | {f: float(patient >> bit & 1) for bit, f in enumerate(FINDINGS)})
    pd.DataFrame(rows).to_csv(tmp_path / "valid.csv", index=False)
    return tmp_path


def test_chexpert_keeps_frontal_views_with_their_labels(chexpert):
    images = read_chexpert(chexpert, 32)
    patients = np.repeat(np.arange(PATIENTS), 2)
    assert images.pixels.shape == (16, 32, 32, 3)
    assert np.allclose(images.pixels.mean(axis=(1, 2, 3)), 30 * patients, atol=1)
    assert (images.labels @ 2 ** np.arange(5) == patients).all()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Edema", "Oedema", "no column 'Edema'"),
        ("Frontal,1.0", "Frontal,-1.0", "Cardiomegaly.* must be 0 or 1"),
        ("Male,Frontal", "Male,Front", "Frontal or Lateral"),
        ("/valid/", "/train/", "must be of the form"),
        ("study2", "study1", "listed only once"),
        ("study2", "study3", "is missing"),
    ],
)
def test_a_bad_chexpert_names_its_fault(chexpert, old, new, message):
    path = chexpert / "valid.csv"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(EndebiasError, match=message):
        read_chexpert(chexpert, 32)


def test_each_image_is_held_out_once_and_never_with_its_patient(chexpert):
    images = read_chexpert(chexpert, 32)
    (everything, _), *folds = splits(images, settings(folds=3), np.random.default_rng(0))
    assert sorted(np.concatenate([rows["held_out"] for _, rows in folds])) == list(everything)
    for train, rows in folds:
        assert not set(images.patients[train]) & set(images.patients[rows["held_out"]])


def test_the_precise_image_is_the_noisy_one_plus_the_papers_error():
    precise, noisy = measure(np.full((8, 28, 28), 100, np.uint8), 64, np.random.default_rng(0))
    error = ((precise - noisy) / 255 / [0.229, 0.224, 0.225]).reshape(-1, 3)
    assert np.allclose(error.mean(axis=0), [0.8, 0.7, 0.6], atol=0.03)
    assert np.allclose(np.cov(error.T), np.eye(3), atol=0.03)
    assert (noisy[:, 24:40, 24:40] == 100).all()
    assert len({image.tobytes() for image in noisy}) == 8


def test_frozen_features_give_table_1_with_the_published_figures(chexpert, tmp_path):
    frozen = settings(2, backbone="random/test_resnet", hidden=[], side=32)
    runs = sensitivity_analysis(read_chexpert(chexpert, 32), frozen, 0, CPU)
    runs = runs.assign(dataset="chexpert", caption="A miniature")
    published = pd.read_csv(PUBLISHED)
    write_image_table(image_means(runs, published), published, frozen, tmp_path / "table")
    cells = pd.read_csv(tmp_path / "table.csv")
    assert cells.groupby("scoring")["published"].count().to_dict() == {
        "training": 60,
        "held_out": 0,
    }
    assert cells["value"].count() == 120
    assert "frozen random/test_resnet" in (tmp_path / "table.md").read_text(encoding="utf-8")


def test_fine_tuning_a_densenet_learns_its_training_images():
    tuned = settings(25, backbone="random/densenet121", fine_tune=True, hidden=[], side=32)
    learner = Learner(tuned, CPU)
    labels = np.column_stack([np.arange(8) % 2, np.arange(8) // 4]) == 1
    pixels = np.random.default_rng(0).uniform(0, 55, (8, 32, 32, 3)).astype(np.float32)
    pixels[..., :2] += 200 * labels[:, None, None]
    inputs = learner.encode(pixels)
    assert (learner.fit_predict(inputs, labels, inputs, seed=0) == labels).mean() >= 0.75


def test_scoring_the_training_images_flatters_the_true_classifier():
    digits = read_digits()
    runs = sensitivity_analysis(digits, settings(), 0, CPU)
    accuracy = runs.query("metric == 'accuracy'").set_index(["scoring", "column"])["value"]
    assert accuracy["training", "true"] > accuracy["training", "naive"] + 5
    assert accuracy["training", "true"] - 15 > accuracy["held_out", "true"] > 55
    assert runs.equals(sensitivity_analysis(digits, settings(), 0, CPU))


def test_real_xrays_can_be_told_apart(real_data):
    images = read_pneumonia(real_data / "pneumonia/pneumonia.npz")
    runs = sensitivity_analysis(images, settings(side=28), 0, CPU)
    held_out = runs.query("metric == 'accuracy' and scoring == 'held_out' and column == 'true'")
    assert held_out["images"].item() == 468
    assert held_out["value"].item() > 60


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"test_labels": np.array([[0], [2]])}, "0 or 1"),
        ({"test_labels": np.array([[0]])}, "one label"),
        ({"test_images": np.zeros((2, 28, 28))}, "uint8"),
        ({"test_labels": np.array([0, None])}, "Could not read"),
    ],
)
def test_a_bad_medmnist_file_names_its_fault(tmp_path, changes, message):
    parts = {"images": np.zeros((2, 28, 28), np.uint8), "labels": np.array([[0], [1]])}
    arrays = {f"{split}_{name}": parts[name] for split in ("train", "test") for name in parts}
    np.savez(tmp_path / "file.npz", **arrays | changes)
    with pytest.raises(EndebiasError, match=message):
        read_pneumonia(tmp_path / "file.npz")
