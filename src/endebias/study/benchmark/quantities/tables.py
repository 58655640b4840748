"""Real tables with a quantity to predict, and draws from them with planted errors."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.resources import files
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator
from sklearn.datasets import load_diabetes

from endebias.core.seeds import derive

Locate = Callable[[str], Path]  # from a benchmark table's name to its file
RATES = (0.05, 0.1, 0.2)
TRAINING_SHARE, TEST_ROWS = 0.6, 10_000  # at most
IN_GROUP = 0.8  # of the errors that are mostly in one group, as far as it has room


@dataclass(frozen=True)
class Quantity:
    source: str  # a table of the benchmark, or one inside statsmodels or scikit-learn
    target: str
    group: str  # an expression that is true in the smaller group
    left_out: tuple[str, ...] = ()
    repeated: bool = False  # whether rows with equal inputs are one person's

    def read(self, locate: Locate) -> pd.DataFrame:
        if self.source == "diabetes":
            return load_diabetes(as_frame=True, scaled=False).frame
        if self.source in ("randhie", "fair"):
            return pd.read_csv(
                str(files("statsmodels") / f"datasets/{self.source}/{self.source}.csv")
            )
        return pd.read_csv(locate(self.source))


TABLES = {
    "crime": Quantity("communities_crime", "label", "black_share_high == 0", ("state",)),
    "doctor_visits": Quantity("randhie", "mdvis", "hlthg == 1", repeated=True),
    "loan_amount": Quantity("german_credit", "credit-amount", "sex == 'female'", ("label",)),
    "bank_balance": Quantity("bank_marketing", "balance", "marital == 'single'", ("label",)),
    "law_grades": Quantity("law_school", "zgpa", "male == 0", ("label",)),
    "affairs": Quantity("fair", "affairs", "children == 0"),
    "card_bill": Quantity("taiwan_credit", "BILL_AMT1", "sex == 'male'", ("label",)),
    "prior_offences": Quantity(
        "compas", "priors_count", "race == 'Caucasian'", ("label", "c_charge_desc")
    ),
    "diabetes": Quantity("diabetes", "target", "sex == 2"),
}
UNSEEN = ("prior_offences", "diabetes")  # The method was developed on other draws of the rest.


def _tenfold(y: np.ndarray, rng: Generator) -> np.ndarray:
    return 10 * y


def _placeholder(y: np.ndarray, rng: Generator) -> np.ndarray:
    """The first of 99, 999… that is twice any true value."""
    return np.full(len(y), max(10 ** np.ceil(np.log10(2 * y.max())) - 1, 99))


def _shifted(y: np.ndarray, rng: Generator) -> np.ndarray:
    """Up by two to eight standard deviations, in whole steps if the values are whole."""
    shifts = y.std() * rng.uniform(2, 8, len(y))
    return y + (shifts if (y % 1).any() else shifts.round())


def _mixed(y: np.ndarray, rng: Generator) -> np.ndarray:
    """A fifth each; the last two are of kinds that our method has no name for."""
    kinds = [100 * y, y / 10, -y, y * rng.uniform(3, 30, len(y)), rng.permutation(y)]
    return np.choose(rng.integers(len(kinds), size=len(y)), kinds)


ERRORS = {"tenfold": _tenfold, "placeholder": _placeholder, "shifted": _shifted, "mixed": _mixed}


@dataclass(frozen=True)
class Draw:
    about: dict[str, object]
    seed: int
    X: np.ndarray
    y: np.ndarray
    truth: np.ndarray
    people: np.ndarray
    test_X: np.ndarray
    test_truth: np.ndarray
    test_group: np.ndarray


def draws(name: str, locate: Locate, training_rows: int, seed: int) -> Iterator[Draw]:
    """For each rate, new rows: clean, and with three kinds of error, even or in a group."""
    quantity = TABLES[name]
    table = quantity.read(locate)
    inputs = pd.get_dummies(table.drop(columns=[quantity.target, *quantity.left_out]), dtype=float)
    X, truth = (
        inputs.fillna(inputs.median()).to_numpy(float),
        table[quantity.target].to_numpy(float),
    )
    group = table.eval(quantity.group).to_numpy(int)
    person = (
        np.unique(X, axis=0, return_inverse=True)[1] if quantity.repeated else np.arange(len(X))
    )

    for (turn, rate), (kind, errors) in product(enumerate(RATES), enumerate(["none", *ERRORS])):
        if kind == 1 + (list(TABLES).index(name) - turn) % len(ERRORS):
            continue
        rng = np.random.default_rng(derive(seed, "quantities", name, turn))
        place = rng.permutation(person.max() + 1)[person]
        order = np.argsort(place, kind="stable")
        first = place[order] < place[order[min(training_rows, int(TRAINING_SHARE * len(X)))]]
        train, test = order[first], order[~first][:TEST_ROWS]
        y, even = truth[train], (turn + kind + list(TABLES).index(name)) % 2 == 0
        if errors != "none":
            share = group[train].mean()
            inside = rate if even else min(IN_GROUP * rate / share, 0.4)
            chance = np.where(group[train], inside, (rate - share * inside) / (1 - share))
            y = np.where(rng.random(len(y)) < chance, ERRORS[errors](y, rng), y)
        where = "" if errors == "none" else "even" if even else "in a group"
        about: dict[str, object] = {
            "table": name,
            "errors": errors,
            "rate": rate * bool(where),
            "where": where,
        }
        about |= {"repeat": turn, "rows": len(y)}
        training = X[train], y, truth[train], person[train]
        yield Draw(about, derive(seed, turn) % 2**31, *training, X[test], truth[test], group[test])
