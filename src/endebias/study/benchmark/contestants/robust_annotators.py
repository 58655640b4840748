"""Our method, given every annotator's labels."""

import pandas as pd

from endebias.study.benchmark.contestants._contract import Answer, Seen
from endebias.study.benchmark.contestants._ours import answer


def fit(seen: Seen, annotations: pd.DataFrame) -> Answer:
    return answer(seen, annotations.map(dict(enumerate(seen.names)).get))
