"""What each column is taken for, and the features that it becomes."""

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import scale

from endebias import EndebiasError
from endebias.data.columns.encoding import encode
from endebias.data.formats.reading import read_table
from endebias.data.from_file import Source

ROWS = 120
SIZES = np.random.default_rng(0).normal(50, 10, ROWS).round(2)


def cycle(*values):
    return np.resize(np.array(values, object), ROWS)


@pytest.fixture
def examples(save):
    def read(task=None, group=None, ignore=(), categorical=(), **columns):
        frame = pd.DataFrame({"size": SIZES, "label": cycle("a", "b")} | columns)
        options = {"groups": [group] if group else [], "ignore": ignore, "categorical": categorical}
        return Source(save(frame.to_csv(index=False)), task=task, target="label", **options).read()

    return read


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("visits", cycle(0, 1, 2, "NA"), "Used as number"),
        ("paid", np.arange(ROWS) * 7, "Used as number"),
        ("town", cycle("Oslo", "Rome", ""), "Used as category"),
        ("children", cycle(0, 1, 2, "3+"), "Used as category"),
        ("shop_id", cycle("s1", "s2"), "Used as category"),
        ("patientId", np.arange(ROWS) // 2 * 977, "Left out (identifier)"),
        ("serial", np.arange(ROWS) + 5000, "Left out (identifier)"),
        ("code", [f"K-{i}" for i in range(ROWS)], "Left out (identifier or free text)"),
        ("opened", cycle("2024-01-02", "2024-03-04"), "Used as date"),
        ("country", cycle("Norway"), "Left out (constant)"),
        ("notes", cycle(""), "Left out (empty)"),
    ],
)
def test_each_columns_role_is_stated(name, cells, role, examples):
    lines = examples(**{name: cells}).roles.describe()
    assert [line.split(":")[0] for line in lines if repr(name) in line] == [role]


def test_options_overrule_the_roles_and_the_group_is_no_input(examples):
    data = examples(
        group="SITE",
        site=cycle("x", "y", "z"),
        zip=cycle(10, 20, 30),
        ignore=["Size"],
        categorical=["zip"],
    )
    assert data.roles.describe() == ["Used as category: 'zip'"]


def test_text_among_numbers_is_never_passed_over(examples, caplog):
    with pytest.raises(EndebiasError, match=r"line 2, column 'size': '12 kg' .* --categorical"):
        examples(size=["12 kg", *SIZES[1:]])
    examples(weight=["heavy"] * 60 + list(SIZES[60:]))
    assert "'weight' is not read as numbers, because 50% of it is text" in caplog.text


def test_features_are_standard_scores_and_centred_indicators(examples, save):
    data = examples(town=cycle("Oslo", "Oslo", "OSLO", "Rome"), age=cycle(20, 40, ""))
    inputs = data.roles.inputs
    np.testing.assert_allclose(encode(data.table, inputs)[:, 2], scale(SIZES), atol=1e-6)

    new = read_table(save(f"town,age,size\nrome,50,{SIZES.mean()}\nLima,,\n"))
    expected = [[2, 0, 0, -0.75, 0.75], [0, 1, 0, 0, 0]]  # age, its flag, size, Oslo, Rome
    np.testing.assert_allclose(encode(new, inputs), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (cycle("yes", "yes", "Yes", "no"), ["no", "yes"]),
        (cycle("2", "2", "2.0", "10"), ["2", "10"]),
        (cycle("a", "A"), ["A", "a"]),
        (cycle("007", "None"), ["007", "None"]),
        (SIZES, None),
        ((SIZES * 100).round().astype(int), None),
    ],
)
def test_a_target_is_classes_or_a_quantity(labels, classes, examples):
    assert examples(label=labels).class_names == classes


def test_a_target_that_could_be_either_needs_the_task(examples):
    labels = cycle(*range(24))
    with pytest.raises(EndebiasError, match=r"24 different numbers.* Give --task"):
        examples(label=labels)
    assert len(examples("classification", label=labels).class_names) == 24
    assert examples("regression", label=labels).y.tolist() == labels.tolist()
