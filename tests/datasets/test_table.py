"""Users' data as a data set of the experiment."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from endebias import EndebiasError
from endebias.core.data import TEST, TRAIN, VALIDATION
from endebias.datasets import table

FRAME = pd.DataFrame(
    {"x": np.linspace(0, 9, 72), "site": ["n", "n", "s"] * 24, "sick": ["no", "yes"] * 36}
)


def load(path, **options):
    return table.load(table.fetch(path, path.parent), **options)


def test_groups_cross_the_label_and_are_split_evenly(save):
    data = load(save(FRAME.to_csv(sep=";", decimal=",")), target="Sick", group="site")
    assert [data.groups[g] for g in data.truth.group] == list(FRAME.sick + ", " + FRAME.site)
    shares = pd.crosstab(data.truth.group, data.split, normalize="index")
    np.testing.assert_allclose(shares[[TRAIN, VALIDATION, TEST]], [[4 / 6, 1 / 6, 1 / 6]] * 4)
    training = FRAME.x[data.split == TRAIN]
    expected = (FRAME[["x"]] - training.mean()) / training.std(ddof=0)
    np.testing.assert_allclose(data.inputs, expected, atol=1e-6)


def test_a_regression_has_five_folds_and_one_test_set(save):
    data = load(save(FRAME.to_csv(index=False)), target="x", group="site")
    np.testing.assert_allclose(data.truth.target, FRAME.x)
    assert set((data.split == TEST).sum(axis=0)) == {0, 5}
    assert (data.split == VALIDATION).sum() == 60


@pytest.mark.parametrize("listed", [False, True])
def test_images_are_among_the_files_whose_change_reruns_the_stages(listed, tmp_path, save):
    names = [f"{label}/{i}.png" for label in "ab" for i in range(6)]
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        Image.new("L", (4, 4)).save(tmp_path / name)
    source = tmp_path
    if listed:
        source = save("file,label\n" + "".join(f"{name},{name[0]}\n" for name in names))
    data = load(source, target="label")
    assert data.inputs.paths == [tmp_path / name for name in names]
    assert table.fetch(source, tmp_path)[-12:] == data.inputs.paths
    assert data.truth.target.tolist() == [0] * 6 + [1] * 6


def test_an_entry_needs_a_file(tmp_path):
    with pytest.raises(EndebiasError, match="needs a file, under data/own"):
        table.fetch(None, tmp_path)


def test_a_file_can_bring_true_labels_several_attributes_and_its_own_split(save):
    parts = np.resize(["Train", "train", "dev", "TEST"], 72)
    frame = FRAME.assign(right=FRAME.sick.to_numpy()[::-1], sex=list("fm" * 36), part=parts)
    options = {"target": "sick", "truth": "right", "group": ("site", "sex"), "split": "part"}
    data = load(save(frame.to_csv(index=False)), **options)
    assert data.inputs.shape == (72, 1)
    assert data.observed.tolist() == (1 - data.truth.target).tolist() == [0, 1] * 36
    assert data.split.tolist() == [TRAIN, TRAIN, VALIDATION, TEST] * 18
    names = frame.right + ", " + frame.site + " & " + frame.sex
    assert [data.groups[g] for g in data.truth.group] == list(names)
    with pytest.raises(EndebiasError, match=r"line 4, column 'part': 'holdout' must be one of"):
        load(save(frame.replace("dev", "holdout").to_csv(index=False)), **options)
