"""Cells as dates: 2024-03-01, 1.3.2024, 3/1/24, 1 Mar 2024 or March 1, 2024, and any time."""

import numpy as np
import pandas as pd

from endebias.data.cells.categories import as_text

DAY_AND_MONTH = r"^(\d\d?)([-/.])(\d\d?)[-/.]"


def seconds(cells: pd.Series) -> np.ndarray:
    """Since 1970, or NaN."""
    which, distinct = as_text(cells).factorize()
    texts = pd.Series(distinct)
    first, mark, second = (part for _, part in texts.str.extract(DAY_AND_MONTH).items())
    day_first = (first.astype(float) > 12).any() or (
        (mark == ".").any() and not (second.astype(float) > 12).any()
    )
    times = pd.to_datetime(texts, format="mixed", dayfirst=day_first, errors="coerce", utc=True)
    return (times - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy(float)[which]
