"""Values that repeat: placeholders that stand for no measurement, and heaps that are real."""

import re

import numpy as np
from scipy import stats

CODE = re.compile(r"-1|-9|-?(9{2,}[78]?|8{3,}|7{3,})(\.9+)?")
FEWEST_REPEATS = 3


def spikes(y: np.ndarray) -> dict[float, int]:
    """The values that are far commoner than those beside them, with their counts."""
    values, counts = np.unique(y, return_counts=True)
    around = np.lib.stride_tricks.sliding_window_view(np.pad(counts, 2, constant_values=1), 5)
    usual = np.sort(around[:, [0, 1, 3, 4]])[:, 2]  # One of the four may be a spike itself.
    spiked = counts > np.maximum(usual + 4 * np.sqrt(usual), 2 * usual)
    return dict(zip(values[spiked].tolist(), counts[spiked].tolist(), strict=True))


def placeholders(y: np.ndarray, checked: np.ndarray, forecast: np.ndarray) -> list[float]:
    """A placeholder lies apart from all other values, or is a code such as 999 that heaps up in
    rows whose inputs do not point to it. Checks overrule both signs.

    Without checks, zero is believed, and so is a value that most rows have.
    """
    values, counts = np.unique(y, return_counts=True)
    repeated = (counts >= FEWEST_REPEATS) & (counts < len(y) / 2) & (values != 0)
    codes = [value for value in values[repeated].tolist() if CODE.fullmatch(f"{value:.12g}")]
    spiked, found = spikes(y), []
    # Prices heap up at 999, but at 499 and 799 too.
    rival = max((n for value, n in spiked.items() if value and value not in codes), default=0)
    for value in sorted({*codes, *spiked}):
        true = checked[(y == value) & ~np.isnan(checked)]
        if 2 * (true == value).sum() > len(true):
            continue
        proven = len(np.unique(true[true != value])) >= FEWEST_REPEATS
        at_an_end = value in values[[0, -1]][repeated[[0, -1]]]
        apart = (at_an_end or value in codes) and _apart(value, y[~np.isin(y, [value, *codes])])
        lone = value in codes and spiked.get(value, 0) > 2 * rival
        if proven or apart or (lone and not _foreseen(value, y, forecast)):
            found.append(value)
    return found


def heaps(y: np.ndarray) -> list[float]:
    """Zero, and the commonest value if it stands out, as a cap or a 40-hour week does."""
    spiked, most = spikes(y), np.unique(y, return_counts=True)[1].max()
    found = {value for value, count in spiked.items() if count == most > 0.01 * len(y)}
    return sorted(found | ({0.0} if 0 in spiked or y.min() == 0 else set()))


def resolution(y: np.ndarray) -> float:
    """The usual step between neighbouring values."""
    values, counts = np.unique(y, return_counts=True)
    steps = np.repeat(np.diff(values), np.minimum(counts[1:], counts[:-1]))
    return float(np.median(steps)) if len(steps) else 0.0


def _apart(value: float, others: np.ndarray) -> bool:
    if not len(others) or not np.ptp(others):
        return False
    low, high = others.min(), others.max()
    return bool(value < 0 <= low or max(low - value, value - high) > high - low)


def _foreseen(value: float, y: np.ndarray, forecast: np.ndarray) -> bool:
    """Whether its rows' forecasts are more like those of the nearest values than of all rows."""
    own, fifth = y == value, ((stats.rankdata(forecast) - 0.5) * 5 / len(y)).astype(int)
    order = np.argsort(y[~own], kind="stable")
    at, reach = np.searchsorted(y[~own][order], value), max(len(order) // 20, 10)
    counts = np.bincount(fifth[~own][order[max(at - reach, 0) : at + reach]], minlength=5) + 1
    return bool(np.log(5 * counts / counts.sum())[fifth[own]].sum() > 2)
