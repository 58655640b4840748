"""Write the walk-throughs' data into the working folder.

The loans, patients, houses and reviews, with their annotators, are simulated. The digits are
Alpaydin and Kaynak's (UCI; CC BY 4.0), from scikit-learn, with colours and wrong labels added. The
loans are for trying the examples in the reference pages.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from sklearn.datasets import load_digits

rng = np.random.default_rng(0)


def loans(rows: int, wrong: float) -> pd.DataFrame:
    repaid = rng.random(rows) < 0.6
    south = repaid ^ (rng.random(rows) < 0.1)
    return pd.DataFrame(
        {
            "loan_id": [f"L{row:04}" for row in range(rows)],
            "income": rng.normal(30_000 + 15_000 * repaid, 6000).round(2),
            "debt": rng.normal(9 - 2 * repaid).round(1),
            "branch": np.where(south, "south", "north"),
            "repaid": np.where(repaid ^ (rng.random(rows) < wrong), "yes", "no"),
        }
    )


def reviews(rows: int) -> pd.DataFrame:
    words = {"good": ["lovely", "delicious", "excellent"], "bad": ["awful", "stale", "dreadful"]}
    things, lines = ["soup", "pasta", "coffee", "curry", "cake", "salad", "bread"], []
    for review in range(rows):
        truth, other = rng.permutation(list(words))
        thing, guests = rng.choice(things), rng.integers(2, 30)
        text = f"The {thing} was {rng.choice(words[truth])}, said our party of {guests}."
        for worker, error in rng.permutation([(1, 5), (2, 10), (3, 20), (4, 45)])[:2]:
            label = other if rng.random() < error / 100 else truth
            lines.append({"review": review, "text": text, "worker": worker, "rating": label})
    return pd.DataFrame(lines)


def digits(folder: Path) -> None:
    """Zeros are mostly red and ones mostly green. A tenth lie in the wrong folder."""
    images, digit = load_digits(n_class=2, return_X_y=True)
    for row, (ink, true) in enumerate(zip(images, digit, strict=True)):
        colour = np.eye(3)[true ^ (rng.random() < 0.1)]
        path = folder / ("zero", "one")[true ^ (rng.random() < 0.1)] / f"{row}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray((15 * ink.reshape(8, 8, 1) * colour).astype(np.uint8)).save(path)


def patients(rows: int, wrong: float) -> pd.DataFrame:
    age, smoker = rng.normal(55, 10, rows).round(), rng.random(rows) < 0.3
    clinic = rng.normal(90 + 0.7 * age, 12).round()
    referred = clinic + 8 * smoker + rng.logistic(0, 2, rows) > 135
    return pd.DataFrame(
        {
            "age": np.where(rng.random(rows) < 0.02, np.nan, age),
            "smoker": np.where(smoker, "yes", "no"),
            "home": rng.normal(clinic + 10, 12).round(),
            "clinic": clinic,
            "referred": np.where(referred ^ (rng.random(rows) < wrong), "yes", "no"),
        }
    )


def houses(rows: int, tenfold: float, unknown: float) -> pd.DataFrame:
    area, central = rng.lognormal(4.6, 0.4, rows).round(), rng.random(rows) < 0.3
    price = (area * np.where(central, 4000, 2500) * rng.lognormal(0, 0.3, rows)).round(-2)
    price *= np.where(rng.random(rows) < tenfold, 10, 1)
    return pd.DataFrame(
        {
            "area": area,
            "district": np.where(central, "centre", "suburb"),
            "price": np.where(rng.random(rows) < unknown, -1, price).astype(int),
        }
    )


loans(2000, wrong=0.15).to_csv("loans.csv", index=False)
loans(2000, wrong=0).to_csv("test.csv", index=False)
reviews(300).to_json("reviews.jsonl", orient="records", lines=True)
digits(Path("digits"))
measured = patients(2000, wrong=0.1)
measured.assign(clinic=measured.clinic[:200]).to_csv("patients.csv", index=False)
patients(2000, wrong=0).to_csv("new_patients.csv", index=False)
houses(1500, tenfold=0.08, unknown=0.03).to_csv("houses.csv", index=False)
houses(1500, tenfold=0, unknown=0).to_csv("new_houses.csv", index=False)
