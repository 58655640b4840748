"""Whether one model is better than another, in one sentence.

There are two headlines: the overall score and the worst group's. A change is clear if its interval
excludes 0 once widened for the number of changes of its kind: the headlines, or the table's lines.
"""

from dataclasses import dataclass

import numpy as np
from scipy.stats import norm

from endebias.core.notices import listed
from endebias.metrics.comparison import Comparison, Gains
from endebias.metrics.intervals import TAIL, Interval
from endebias.metrics.sample.checks import Checks
from endebias.metrics.scorecard import ALL, Scorecard

MOST_NAMED = 3


@dataclass(frozen=True)
class Verdict:
    outcome: str  # "better", "worse", "trade" or "too close"
    sentence: str
    better_for: list[str]
    worse_for: list[str]
    more_checks: int | None  # if too close, and some number would probably settle it


def judge(card: Scorecard, comparison: Comparison, checks: Checks | None, costly: bool) -> Verdict:
    """`costly` says that the overall score is a cost, which unweighted accuracy cannot outvote."""
    gains, lines = comparison.by_both, card.lines
    names = ["in cost" if costly else "overall", "in the worst group"]
    headlines = _headlines(card, gains)
    parts = np.flatnonzero(lines.index > 0)
    if costly:
        parts = parts[lines.label[parts] != ALL]
    changes = _changes(gains, parts)

    def clear(sign: int) -> tuple[list[str], list[str]]:
        heads, each = (headlines, changes) if sign > 0 else (-headlines, -changes)
        largest = [part for part in np.argsort(-each.estimate) if each.low[part] > 0]
        found = lines.loc[parts[largest]]
        if len(card.keys) == 2:  # A group goes without saying if one of its cells is named.
            found = found[(found.label != ALL) | ~found.group.duplicated(keep=False)]
        return (
            [f"{names[i]} by {heads.estimate[i]:.3g}" for i in np.flatnonzero(heads.low > 0)],
            [named(card, line) for line in found.index],
        )

    (up, better), (down, worse), more = clear(1), clear(-1), None
    if (up or better) and (down or worse):
        outcome = "trade"
        sentence = f"A trade: better {_where(better, up)}, but worse {_where(worse, down)}"
    elif up or down:
        outcome, opposite = ("better", "worse") if up else ("worse", "better")
        sentence = f"{outcome.title()}: {' and '.join(up or down)}, and nowhere clearly {opposite}"
    else:
        outcome, sentence = "too close", "Too close to call"
        if better or worse:
            sentence += f", though {'better' if better else 'worse'} {_where(better or worse, [])}"
        more, chance = _more_checks(card, comparison, checks, parts) if checks else (None, 0.0)
        if more:
            sentence += f": about {more:,} more checks would probably settle it"
        elif chance > 0.05:
            sentence += (
                ": no number of checks is likely to settle it (checking every row has "
                f"about a {round(chance, 1):.0%} chance)"
            )
        else:
            sentence += ": no number of checks is likely to settle it, as it takes more test data"
    if not (checks and checks.is_sample):
        sentence += ", if the labels are right"
    return Verdict(outcome, f"{sentence}.", better, worse, more)


def named(card: Scorecard, line: int) -> str:
    names = [listed([name]) for name in card.lines.loc[line, card.keys] if name != ALL]
    return " in ".join(reversed(names))


def _where(lines: list[str], headlines: list[str]) -> str:
    rest = [f"{len(lines) - MOST_NAMED} more"] * (len(lines) > MOST_NAMED)
    named = [f"for {', '.join(lines[:MOST_NAMED] + rest)}"] * bool(lines)
    return " and ".join(named + headlines)


def _headlines(card: Scorecard, gains: Gains) -> Interval:
    both = [gains.overall, gains.worst_group][: 1 + bool(card.keys)]
    return Interval(*np.transpose(both)).among(len(both))


def _changes(gains: Gains, parts: np.ndarray) -> Interval:
    return gains.lines.at(parts).among(len(parts))


def _more_checks(
    card: Scorecard, comparison: Comparison, checks: Checks, parts: np.ndarray
) -> tuple[int | None, float]:
    """The fewest that are likely to make a headline or a trade clear, and the chance with all."""
    if not comparison.by_checks or checks.known.all():
        return None, 0.0
    done, left = len(checks.checked), int((~checks.known).sum())
    # At least as many again: a small step seldom settles it, and every look is a chance to err.
    more = np.unique(np.geomspace(min(done, left), left, 50).round())
    kept = (1 / (done + more) - 1 / (done + left)) / (1 / done - 1 / (done + left))
    sources = (comparison.by_checks, comparison.by_rows)
    headline = _chances(kept, *(_headlines(card, gains) for gains in sources)).max(axis=0)
    trade = _chances(kept, *(_changes(gains, parts) for gains in sources)).prod(axis=0)
    chances = np.maximum(headline, trade)
    enough = more[chances > 0.5]
    return min(int(float(f"{enough.min():.2g}")), left) if len(enough) else None, chances[-1]


def _chances(kept: np.ndarray, by_checks: Interval, by_rows: Interval) -> np.ndarray:
    """That one of these becomes clearly a gain, and a loss, as the sample's variance is cut.

    More checks move an estimate by as much variance as they remove. They do nothing about the
    chance in the test rows.
    """
    kept, sampling = kept[:, None], (by_checks.high - by_checks.low) / 2
    needed = np.sqrt(kept * sampling**2 + ((by_rows.high - by_rows.low) / 2) ** 2)
    moves = np.sqrt(1 - kept) * sampling / norm.isf(TAIL / len(sampling)) + 1e-12
    unclear = (norm.cdf((needed - side * by_rows.estimate) / moves) for side in (1, -1))
    return np.array([1 - each.prod(axis=1) for each in unclear])
