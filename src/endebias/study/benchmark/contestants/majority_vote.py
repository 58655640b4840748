"""Take each row's commonest label, then balance the classes."""

import pandas as pd
from cleanlab.multiannotator import get_majority_vote_label

from endebias.study.benchmark.contestants._contract import Answer, Seen
from endebias.study.benchmark.contestants._learners import balanced


def fit(seen: Seen, annotations: pd.DataFrame) -> Answer:
    merged = get_majority_vote_label(annotations, verbose=False)
    return {"test": balanced(seen, merged), "merged": merged}
