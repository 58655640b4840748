import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from endebias.core.data import TEST, TRAIN, VALIDATION
from endebias.core.errors import EndebiasError
from endebias.data.pretrained.features import ImageEncoder
from endebias.datasets import adult, celeba, colored_mnist, davis, kiba, rand_health, waterbirds
from endebias.datasets._download import checked


def load(loader, source=None, **options):
    return loader.load(loader.fetch(source, Path("unused")), **options)


def test_waterbirds_has_the_published_groups(real_data):
    data = load(waterbirds, real_data / "waterbirds-resnet50")
    counts = [np.bincount(data.truth.group[data.split == part]).tolist() for part in range(3)]
    assert counts == [[3498, 184, 56, 1057], [467, 466, 133, 133], [2255, 2255, 642, 642]]


def test_a_sample_is_named_a_stand_in(real_data):
    data = load(waterbirds, real_data / "waterbirds-sample")
    assert np.bincount(data.truth.group).tolist() == [60] * 4
    assert "stand-in" in data.caption
    assert data.published_as is None


@pytest.mark.parametrize(("loader", "pairs", "groups"), [(davis, 30_056, 68), (kiba, 118_254, 229)])
def test_affinities_have_the_standard_folds(loader, pairs, groups, real_data):
    folder = real_data / loader.__name__.split(".")[-1]
    data = load(loader, folder)
    assert (data.split.shape, len(data.groups)) == ((5, pairs), groups)
    test = json.loads((folder / "folds/test_fold_setting1.txt").read_text())
    assert np.flatnonzero((data.split == TEST).all(axis=0)).tolist() == sorted(test)
    assert ((data.split == VALIDATION).sum(axis=0) == (data.split[0] != TEST)).all()
    assert all(checked(folder / name, digest) for name, digest in loader.SHA256.items())


def test_adult_has_the_published_rows(real_data):
    data = load(adult, real_data / "adult")
    assert [(data.split != TEST).sum(), (data.split == TEST).sum()] == [32_561, 16_281]
    assert data.truth.target.sum() == 11_687


@pytest.mark.parametrize("classes", [2, 10])
def test_colour_gives_the_class_away_only_in_training(classes):
    data = load(colored_mnist, classes=classes)
    agrees = data.truth.attribute == data.truth.target
    assert agrees[data.split == TRAIN].mean() == pytest.approx(0.95, abs=0.015)
    assert agrees[data.split == TEST].mean() == pytest.approx(0.5, abs=0.04)


def test_no_rand_person_is_in_two_parts():
    data = load(rand_health)
    train, test = (
        {row.tobytes() for row in data.inputs[data.split[0] == p]} for p in (TRAIN, TEST)
    )
    assert len(data.inputs) == 20_190
    assert not train & test


CELEBA = {
    "txt": (
        "3\r\nBald Blond_Hair Male \r\n1.jpg -1  1 -1\r\n2.jpg  1 -1  1\r\n3.jpg -1  1  1\r\n",
        "3.jpg 2\n1.jpg 0\n2.jpg 1\n",
    ),
    "csv": (
        "image_id,Bald,Blond_Hair,Male\n1.jpg,-1,1,-1\n2.jpg,1,-1,1\n3.jpg,-1,1,1\n",
        "image_id,partition\n1.jpg,0\n2.jpg,1\n3.jpg,2\n",
    ),
}


@pytest.mark.parametrize("suffix", CELEBA)
def test_celeba_in_both_layouts(suffix, tmp_path):
    (tmp_path / "img_align_celeba").mkdir()
    for number in (1, 2, 3):
        Image.new("RGB", (89, 109)).save(tmp_path / f"img_align_celeba/{number}.jpg")
    for name, text in zip(("attr_celeba", "eval_partition"), CELEBA[suffix], strict=True):
        (tmp_path / f"list_{name}.{suffix}").write_bytes(text.encode())
    data = load(celeba, tmp_path)
    assert (data.truth.group.tolist(), data.split.tolist()) == ([2, 1, 3], [0, 1, 2])
    assert [path.name for path in data.inputs.paths] == ["1.jpg", "2.jpg", "3.jpg"]
    assert data.inputs.crop.centre == 89
    (tmp_path / "img_align_celeba/1.jpg").unlink()
    part = load(celeba, tmp_path)
    assert (part.truth.group.tolist(), part.caption) == ([1, 3], "A subset: 2 faces of CelebA")
    assert (part.split == 2).sum(axis=0).tolist() == [1, 1]  # Each is tested in one fold.


def test_celeba_without_a_copy_says_where_to_get_one():
    with pytest.raises(EndebiasError, match=r"sources\.celeba"):
        load(celeba)


MATRIX, DRUGS, PROTEINS, FOLDS, TEST_FOLD = davis.SHA256
TINY_DAVIS = {
    MATRIX: "10000 1 10\n100 1000 0.1\n",
    DRUGS: '{"b": "CCO", "a": "CC"}',
    PROTEINS: '{"x": "MKV", "y": "MKA", "z": "MKV"}',
    FOLDS: "[[0], [1], [2], [3], [4]]",
    TEST_FOLD: "[5]",
}


def tiny_davis(folder, changes):
    (folder / "folds").mkdir()
    for name, text in (TINY_DAVIS | changes).items():
        (folder / name).write_text(text)
    return load(davis, folder)


def test_davis_is_pkd_by_drug_with_equal_proteins_encoded_once(tmp_path):
    data = tiny_davis(tmp_path, {})
    assert data.truth.target == pytest.approx([5, 9, 8, 7, 6, 10])
    assert [data.groups[group] for group in data.truth.group] == list("bbbaaa")
    assert [data.inputs.drugs[i] for i in data.inputs.pairs[:, 0]] == ["CCO"] * 3 + ["CC"] * 3
    assert len(data.inputs.proteins) == 2


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({PROTEINS: '{"x": "MK?", "y": "M", "z": "M"}'}, r"x has the unknown character '\?'"),
        ({MATRIX: "1 1\n1 1\n1 1\n"}, "3 × 2, but there are 2 drugs and 3 proteins"),
        ({MATRIX: "1,5 1 1\n1 1 1\n"}, "not a matrix of numbers"),
        ({TEST_FOLD: "[4]"}, "each of the 6 measured pairs"),
        ({DRUGS: "CCO"}, "not JSON"),
    ],
)
def test_bad_affinity_files_are_named(changes, message, tmp_path):
    with pytest.raises(EndebiasError, match=message):
        tiny_davis(tmp_path, changes)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (Path.unlink, "bird.jpg.*No such file"),
        (lambda path: path.write_bytes(path.read_bytes()[:700]), "bird.jpg is corrupt"),
    ],
)
def test_a_bad_image_is_named_and_nothing_is_cached(damage, message, tmp_path):
    Image.effect_noise((64, 64), 50).save(tmp_path / "bird.jpg")
    damage(tmp_path / "bird.jpg")
    with pytest.raises(EndebiasError, match=message):
        ImageEncoder("random/resnet10t")([tmp_path / "bird.jpg"])
    assert not (tmp_path / "cache").exists()
