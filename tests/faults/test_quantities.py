"""Tables in which no value is wrong, however odd some look."""

from pathlib import Path

import pandas as pd
import pytest

from endebias import RobustRegressor

INPUTS = Path(__file__).parent / "inputs"
CLEAN = sorted(INPUTS.glob("real-*/*.csv"))


@pytest.mark.filterwarnings("ignore:Some values of")
@pytest.mark.parametrize("path", CLEAN, ids=lambda path: path.stem)
def test_the_mean_is_kept(path):
    X = pd.read_csv(path)
    y = X.pop("y")
    model = RobustRegressor("auto", random_state=0).fit(X, y)
    assert model.predict(X).mean() == pytest.approx(y.mean(), rel=0.02)


def test_the_command_line_asks_about_values_that_decide_the_model(cli):
    claims = INPUTS / "real-extremes-removed/claims.csv"
    said = cli("fit --target y --task regression --out model", claims, status=1).err
    assert "would settle it" in said and "--trust-labels" in said and not Path("model").exists()
    cli("fit --target y --task regression --out model --trust-labels", claims)


def test_exact_products_are_not_accused(cli):
    cli("audit --target y --out audit", INPUTS / "exact-product-accused/orders.csv")
    assert (pd.read_csv("audit/audit.csv").verdict == "mislabelled").sum() <= 2
