"""Merge the annotators' labels with cleanlab's CROWDLAB, then balance the classes."""

import pandas as pd
from cleanlab.multiannotator import get_label_quality_multiannotator, get_majority_vote_label

from endebias.study.benchmark.contestants._contract import Answer, Seen
from endebias.study.benchmark.contestants._learners import balanced, unweighted


def fit(seen: Seen, annotations: pd.DataFrame) -> Answer:
    held_out = unweighted(seen, get_majority_vote_label(annotations, verbose=False)).held_out()
    found = get_label_quality_multiannotator(annotations, held_out, verbose=False)
    merged = found["label_quality"].consensus_label.to_numpy(int)
    return {"test": balanced(seen, merged), "merged": merged}
