"""Values that rows share exactly: zero, a cap, or a code such as 999 for "unknown"."""

import re

import numpy as np
from scipy import stats

CODE = re.compile(r"-1|-9|-?(9{2,}[78]?|8{3,}|7{3,})(\.9+)?")
FEWEST = 3  # rows, for a value to count as repeated


def codes(y: np.ndarray) -> list[float]:
    """Those that look like a placeholder, and lie apart or heap up as no other value does."""
    values, counts = np.unique(y, return_counts=True)
    suited = (counts < len(y) / 2) & ((counts >= FEWEST) | (np.abs(values) >= 999))
    suited &= (values == values.round()) | (counts >= FEWEST)
    found = [value for value in values[suited].tolist() if CODE.fullmatch(f"{value:.12g}")]
    others = y[~np.isin(y, found)]
    if not found or not len(others):
        return []
    if np.mean([f"{v:.12g}"[-1] == "9" for v in others[:: len(y) // 500 + 1]]) > 0.5:
        return []  # Where most prices end in 9, so may any.
    spiked = spikes(y)
    rival = max((n for value, n in spiked.items() if value and value not in found), default=0)
    return [
        value
        for value in found
        if apart(value, others) or value < 0 <= others.min() or spiked.get(value, 0) > 2 * rival
    ]


def other_heaps(y: np.ndarray, checked: np.ndarray) -> list[float]:
    """Zero; the commonest, least or greatest value if it stands out; and codes that checks show."""
    spiked, (values, counts) = spikes(y), np.unique(y, return_counts=True)
    found = spiked.keys() & {*values[[0, int(counts.argmax()), -1]].tolist()}
    corrected = ~np.isnan(checked) & (checked != y)
    for value in spiked.keys() & set(y[corrected]):
        if len(np.unique(checked[corrected & (y == value)])) >= FEWEST:
            found.add(value)
    return sorted(found | ({0.0} if 0 in spiked or y.min() == 0 else set()))


def spikes(y: np.ndarray) -> dict[float, int]:
    """The values that are far commoner than those beside them, with their counts."""
    values, counts = np.unique(y, return_counts=True)
    around = np.lib.stride_tricks.sliding_window_view(np.pad(counts, 2, constant_values=1), 5)
    usual = np.sort(around[:, [0, 1, 3, 4]])[:, 2]  # One of the four may be a spike itself.
    spiked = counts > np.maximum(usual + 4 * np.sqrt(usual), 2 * usual)
    return dict(zip(values[spiked].tolist(), counts[spiked].tolist(), strict=True))


def apart(value: float, others: np.ndarray) -> bool:
    """Whether it lies further from the others than their whole range."""
    low, high = (others.min(), others.max()) if len(others) else (0, 0)
    return bool(max(low - value, value - high) > high - low > 0)


def among_peers(value: float, y: np.ndarray, forecast: np.ndarray) -> bool:
    """Whether its rows' forecasts are more like those of the nearest values than of all rows."""
    own, fifth = y == value, fifths(forecast)
    order = np.argsort(y[~own], kind="stable")
    at, reach = np.searchsorted(y[~own][order], value), max(len(order) // 20, 10)
    counts = np.bincount(fifth[~own][order[max(at - reach, 0) : at + reach]], minlength=5) + 1
    return bool(np.log(5 * counts / counts.sum())[fifth[own]].sum() > 2)


def fifths(forecast: np.ndarray) -> np.ndarray:
    return ((stats.rankdata(forecast) - 0.5) * 5 / len(forecast)).astype(int)
