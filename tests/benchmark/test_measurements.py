"""The study of wrong labels and noisy inputs together."""

import numpy as np
import pandas as pd
import pytest

from endebias.study.benchmark import measurements
from endebias.study.benchmark.contest import compete
from endebias.study.benchmark.draws import Draw, Sample


def test_every_kind_of_knowledge_describes_the_same_readings():
    rng = np.random.default_rng(0)
    X, errors = pd.DataFrame(rng.normal(size=(20_000, 2)), columns=["a", "b"]), pd.Series({"a": 2})
    noisy = measurements.with_error(X, errors, rng)
    known = measurements.knowledge(X, noisy, errors, rng)
    twice, some = known["readings"][0][["a first", "a second"]], known["precise"][0]
    np.testing.assert_allclose(twice.mean(axis=1), noisy.a)
    assert twice.sub(X.a, axis=0).cov().to_numpy() == pytest.approx(8 * np.eye(2), abs=0.3)
    assert some["a read"].equals(noisy.a)
    assert some.a.dropna().equals(X.a[:200])
    assert noisy.b.equals(X.b)


def test_precise_rows_mend_an_offset():
    rng = np.random.default_rng(0)

    def sample(rows):
        truth = rng.integers(2, size=rows)
        return Sample(pd.DataFrame({"x": rng.normal(3 * truth)}), truth, truth, 0 * truth)

    draw = Draw(sample(600), sample(2000), np.arange(2), 0, {"flips": "none"})
    lines = (compete(one, ["class_balanced"]) for one in measurements.misread(draw))
    score = {line["case"]: line["balanced"] for (line,) in lines}
    assert score["error with an offset, precise rows"] > 0.91  # Φ(1.5) is 0.933.
    assert score["error with an offset, uncorrected"] < 0.87
