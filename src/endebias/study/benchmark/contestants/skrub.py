"""skrub's tabular pipeline at its defaults, on the raw file."""

import pandas as pd
from skrub import tabular_pipeline

from endebias.study.benchmark.contestants._contract import Answer, Seen


def fit(seen: Seen) -> Answer:
    model = tabular_pipeline("classifier" if seen.classes else "regressor")
    seeds = [key for key in model.get_params() if key.endswith("random_state")]
    model.set_params(**dict.fromkeys(seeds, seen.seed)).fit(pd.DataFrame(seen.raw), seen.labels)
    predict = model.predict_proba if seen.classes else model.predict
    return {"test": predict(pd.DataFrame(seen.raw_test))}
