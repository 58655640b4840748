"""Merge the annotators' labels with cleanlab's CROWDLAB, then balance the classes."""

import numpy as np
import pandas as pd
from cleanlab.multiannotator import get_label_quality_multiannotator, get_majority_vote_label

from endebias.study.benchmark.contestants._contract import Answer, Seen
from endebias.study.benchmark.contestants._learners import Plain, balanced


def fit(seen: Seen, annotations: pd.DataFrame) -> Answer:
    """It leans on logistic regression, with which it merges better than with boosting."""
    majority = get_majority_vote_label(annotations, verbose=False)
    held_out = Plain.tuned(seen, majority, np.ones(len(majority)), linear=True).held_out()
    found = get_label_quality_multiannotator(annotations, held_out, verbose=False)
    merged = found["label_quality"].consensus_label.to_numpy(int)
    return {"test": balanced(seen, merged), "merged": merged}
