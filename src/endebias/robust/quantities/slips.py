"""Slips that multiply the true value by a factor: their names, and the traces that they leave."""

import numpy as np

DECIMAL = (10.0, 100.0, 1000.0, 0.1, 0.01, 0.001)
WRONG_SIGN = -1.0
UNITS = {
    2.2046: ("pounds", "kilograms"),
    2.54: ("centimetres", "inches"),
    3.2808: ("feet", "metres"),
    1.6093: ("kilometres", "miles"),
    12.0: ("months", "years"),
    60.0: ("minutes", "hours"),
}
OTHER_UNITS = (*UNITS, *(1 / factor for factor in UNITS))


def slip_name(factor: float) -> str:
    if factor == WRONG_SIGN:
        return "the wrong sign"
    ratio = round(max(factor, 1 / factor), 4)
    name = f"{round(ratio, 2):g} times too {'large' if factor > 1 else 'small'}"
    if ratio not in UNITS:
        return name
    given, meant = UNITS[ratio][:: 1 if factor > 1 else -1]
    return f"{name}, like {given} for {meant}"


def checked_factors(y: np.ndarray, checked: np.ndarray, error: float) -> np.ndarray:
    """What each check showed: 1 for a right value, a slip's factor, or 0 for any other error.

    A correction within the usual `error` is no gross one. A row without a check has NaN.
    """
    found = np.where(np.isnan(checked), np.nan, 0)
    for factor in (*OTHER_UNITS, *DECIMAL, WRONG_SIGN):
        found[np.isclose(y, factor * checked, rtol=0.003, atol=0)] = factor
    slight = np.isin(found, (0, *OTHER_UNITS)) & (np.abs(y - checked) < error)
    return np.where(slight | (y == checked), 1, found)


def extra_zero(y: np.ndarray) -> np.ndarray:
    """How many times likelier each last digit is after an extra zero: 10 for a zero, or else 0.

    Rounding leaves zeros too, so the answer is 1 for every row wherever there is a sign of that.
    """
    sizes = np.abs(y[y != 0])
    steps = (10.0**power for power in range(12, -7, -1) if sizes.max() < 1e9 * 10.0**power)
    step = next((s for s in steps if sizes.min() > s / 2 and _whole(sizes / s).all()), None)
    if step is None:
        return np.ones(len(y))
    counts = np.rint(sizes / step)
    exact, tens = counts[counts % 10 != 0], counts[counts % 10 == 0] / 10
    signs = [
        (counts[counts <= np.median(counts)] % 10 == 0).mean() > 0.2,  # in small values too
        _heaped(exact[exact > 10] % 5 == 0, 1 / 9),  # to fives
        _heaped(tens % 5 == 0, 1 / 5),  # to fifties and hundreds
        np.log10(exact.max()) % 1 > 0.9,  # to so many significant figures
    ]
    return np.ones(len(y)) if any(signs) else 10.0 * (np.rint(y / step) % 10 == 0)


def _whole(values: np.ndarray) -> np.ndarray:
    return np.isclose(values, np.rint(values), rtol=1e-7, atol=0)


def _heaped(found: np.ndarray, usual: float) -> bool:
    return found.sum() > 1.3 * usual * len(found) + 2 * np.sqrt(usual * len(found))
