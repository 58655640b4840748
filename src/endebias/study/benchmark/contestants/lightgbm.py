"""LightGBM at its defaults on the raw file, with its own categories and the parts of dates."""

from typing import Any

import pandas as pd
from lightgbm import LGBMClassifier, LGBMRegressor

from endebias.study.benchmark.contestants._contract import Answer, Seen

DATE_PARTS = ("year", "month", "day", "dayofweek")


def fit(seen: Seen) -> Answer:
    rows = pd.concat([pd.DataFrame(seen.raw), pd.DataFrame(seen.raw_test)], ignore_index=True)
    for name, cells in rows.select_dtypes(exclude="number").items():
        rows[name] = cells.astype("category")
        dates = pd.to_datetime(cells, format="%Y-%m-%d", errors="coerce")
        if dates.count() == cells.count():
            rows = rows.drop(columns=name)
            rows = rows.assign(**{f"{name} {part}": getattr(dates.dt, part) for part in DATE_PARTS})
    rows.columns = pd.RangeIndex(rows.shape[1])  # It refuses some characters in names.
    train, test = rows[: len(seen.labels)], rows[len(seen.labels) :]
    if seen.classes:
        classifier: Any = LGBMClassifier(random_state=seen.seed % 2**31, n_jobs=0, verbose=-1)
        return {"test": classifier.fit(train, seen.labels).predict_proba(test)}
    model: Any = LGBMRegressor(random_state=seen.seed % 2**31, n_jobs=0, verbose=-1)
    return {"test": model.fit(train, seen.labels).predict(test)}
