"""Write the tutorial's data into the working folder (0.3 MB is downloaded).

The questions are TREC's (Li and Roth 2002). The 68 keyword rules that label the training rows are
by Awasthi, Ghosh, Goyal and Sarawagi (ICLR 2020).
"""

import re
from collections import Counter
from pathlib import Path
from urllib.request import urlretrieve

import pandas as pd

ADDRESS = (
    "https://raw.githubusercontent.com/awasthiabhijeet/Learning-From-Rules/"
    "217c2d3b0cdaec1b22bc498c4cd17c5262b3fd13/data/TREC"
)
TOPICS = {
    "ABBR": "ABBREVIATION",
    "DESC": "DESCRIPTION",
    "ENTY": "ENTITY",
    "HUM": "HUMAN",
    "LOC": "LOCATION",
    "NUM": "NUMERIC",
}


def lines(name: str) -> list[str]:
    if not Path(name).exists():
        urlretrieve(f"{ADDRESS}/{name}", name)
    return Path(name).read_text(encoding="latin-1").splitlines()


def questions() -> pd.DataFrame:
    """`label` is the vote of the rules. A question that no rule covers is left out."""
    rules, rows = [line.split("\t")[:2] for line in lines("rule.txt")], []
    for line in lines("train.txt"):
        topic, text = line.split(":", 1)
        if votes := Counter(vote for vote, pattern in rules if re.search(pattern, text)):
            rows.append((text, votes.most_common(1)[0][0], TOPICS[topic]))
    return pd.DataFrame(rows, columns=["text", "label", "true_label"])


def write(rows: pd.DataFrame, training: int = 2000, test: int = 1000) -> None:
    rows = rows.drop_duplicates("text").sample(training + test, random_state=0)
    rows = rows.assign(id=[f"Q{number:04}" for number in range(len(rows))], topic=rows.label)
    rows[["id", "text", "topic"]][:training].to_csv("train.csv", index=False)
    rows[["id", "true_label"]][:training].to_csv("truth.csv", index=False)
    rows.assign(topic=rows.true_label)[["id", "text", "topic"]][training:].to_csv(
        "test.csv", index=False
    )


if __name__ == "__main__":
    write(questions())
