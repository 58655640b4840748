"""Write the table walk-through's data into the working folder, from CEBaB (2 MB).

CEBaB is by Abraham, D'Oosterlinck, Feder, Gat, Geiger, Potts, Reichart and Wu (NeurIPS 2022; CC BY
4.0). It holds restaurant reviews and crowd workers' edits of them, each rated by five people.
"""

import json
from pathlib import Path
from urllib.request import urlretrieve
from zipfile import ZipFile

import numpy as np
import pandas as pd

ADDRESS = "https://github.com/CEBaBing/CEBaB/raw/40e68518fe66a3b5e53b52741c5b180c8a096295"
ARCHIVE = Path("CEBaB-v1.1.zip")  # A copy in the working folder saves the download.
RATINGS = {"1": "negative", "2": "negative", "3": "neutral", "4": "positive", "5": "positive"}


def reviews() -> pd.DataFrame:
    """`label` is one rater's, drawn at random, and `true_label` is the majority's."""
    if not ARCHIVE.exists():
        urlretrieve(f"{ADDRESS}/{ARCHIVE}", ARCHIVE)
    rng, rows = np.random.default_rng(0), []
    with ZipFile(ARCHIVE) as archive:
        for part in ("train_inclusive", "dev", "test"):
            for review in json.loads(archive.read(f"{ARCHIVE.stem}/{part}.json")):
                votes = [RATINGS[stars] for stars in review["review_workers"].values()]
                most = max(sorted(votes), key=votes.count)
                if votes.count(most) > len(votes) / 2:
                    rows.append(
                        {"original_id": review["original_id"], "text": review["description"]}
                        | {"food": review["food_aspect_majority"].lower()}
                        | {"label": rng.choice(votes), "true_label": most}
                    )
    return pd.DataFrame(rows)


def write(rows: pd.DataFrame) -> None:
    """One version of each review, so that the rows are independent, if it judges the food."""
    rows = rows[rows.food.isin(["positive", "negative"])].sample(frac=1, random_state=0)
    rows = rows.drop_duplicates("original_id").assign(
        id=lambda kept: [f"R{number:04}" for number in range(len(kept))],
        food=lambda kept: kept.food.map({"positive": "praised", "negative": "criticised"}),
        rating=lambda kept: kept.label,
    )
    table, half = rows[["id", "text", "food", "rating"]], len(rows) // 2
    table[:half].to_csv("train.csv", index=False)
    table[half:].to_csv("test.csv", index=False)
    rows[["id", "true_label"]].to_csv("truth.csv", index=False)


if __name__ == "__main__":
    write(reviews())
