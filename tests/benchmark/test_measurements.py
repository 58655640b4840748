"""The study of wrong labels and noisy inputs together."""

import numpy as np
import pandas as pd
import pytest

from endebias.study.benchmark import measurements
from endebias.study.benchmark.draws import Draw, Sample
from endebias.study.benchmark.settings import Benchmark


def test_every_kind_of_knowledge_describes_the_same_readings():
    rng = np.random.default_rng(0)
    X, errors = pd.DataFrame(rng.normal(size=(20_000, 2)), columns=["a", "b"]), pd.Series({"a": 2})
    noisy = measurements.with_error(X, errors, rng)
    known = measurements.knowledge(X, noisy, errors, 200, rng)
    twice, some = known["readings"][0][["a first", "a second"]], known["precise"][0]
    np.testing.assert_allclose(twice.mean(axis=1), noisy.a)
    assert twice.sub(X.a, axis=0).cov().to_numpy() == pytest.approx(8 * np.eye(2), abs=0.3)
    assert some["a read"].equals(noisy.a)
    assert some.a.dropna().equals(X.a[:200])
    assert noisy.b.equals(X.b)


def test_precise_rows_mend_an_offset_and_the_wrong_inputs_undo_that(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)

    def sample(rows):
        truth = rng.integers(2, size=rows)
        labels = truth ^ (rng.random(rows) < 0.1)
        return Sample(pd.DataFrame({"x": rng.normal(3 * truth)}), labels, truth, 0 * truth)

    monkeypatch.setattr(measurements, "SCENARIOS", {"offset": (1, ["precise"])})
    draw = Draw(sample(600), sample(2000), None, 0, {})
    lines = pd.DataFrame(measurements.compare(draw, 200, rng)).assign(dataset="toy", repeat=0)
    measurements.write_tables(pd.concat([lines, lines.assign(repeat=1)]), Benchmark(), tmp_path)
    table = pd.read_csv(tmp_path / "balanced.csv").query("dataset == 'Mean'")
    score = table.set_index(["test_inputs", "corrected"])["mean"]
    assert score["precise", "Both, precise rows"] > 91  # Φ(1.5) is 93.3%.
    assert score["precise", "Labels"] < 87
    assert score["noisy, passed as precise", "Both, precise rows"] < score["noisy", "Labels"] - 3
