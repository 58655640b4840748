"""The true classes of unchecked rows, from the sampled rows of their stratum.

Within a stratum they are Dirichlet-multinomial. Two small priors stand beside the checks:

- `BORROWED` checks' worth of what was found wherever the label and the answers agree in the same
  way, which is all that a stratum without checks has to go on. It tells classes apart only by
  their role: the label, a model's answer, or any other.
- Jeffreys' half a check for each role, for what the sample happened to miss. Halves in every
  stratum would add up to a bias, so the strata that make up one line of the table share theirs.
  It widens intervals, and moves no estimate.

Spread over many strata, a prior would invent rows of a rare class, all of them mistakes. So in half
of the draws a class gets nothing that is mere guesswork, and in the other half twice as much.

Random weights on n checks give their mean a variance of p(1 − p)/(n + 1), where the unbiased one
has n − 1. Strata have few checks each, so that would make every sum of them too sure. The weights'
variance is raised by that ratio, as in Rao and Wu's (1988) bootstrap for stratified samples.
A lone check has no variance to raise, and leaves that to the priors.

The strata are those of the models and groups being scored. If the sample was drawn for others, a
stratum's checks have unequal weights, and count for their effective number (Kish's).
"""

from typing import Any

import numpy as np
import pandas as pd

from endebias.metrics.eval_set import EvalSet, numbered
from endebias.metrics.sample.checks import Checks
from endebias.metrics.sample.design import agreement

BORROWED, JEFFREYS = 1.0, 0.5


class Strata:
    def __init__(self, data: EvalSet, checks: Checks) -> None:
        stratum = numbered(data.groups, *data.opinions.T)
        first = np.unique(stratum, return_index=True)[1]
        self.groups, self.opinions = data.groups[first], data.opinions[first]
        self.kinds, self.sizes = agreement(self.opinions), np.bincount(stratum)
        self.unchecked = np.bincount(stratum, ~checks.known).astype(int)

        # Strata × classes: a class's role, and its share of that role's prior.
        roles, every = self.opinions.shape[1] + 1, np.arange(len(first))
        self.roles = np.full((len(first), len(data.classes)), roles - 1, np.int8)
        for role in reversed(range(roles - 1)):
            self.roles[every, self.opinions[:, role]] = role
        np.add.at(named := np.ones(data.shape), (data.groups[:, None], data.opinions), 1)
        named = named[self.groups]  # Other classes share by how often the group's rows name them.
        sharing = np.stack([(named * (self.roles == r)).sum(axis=1) for r in range(roles)], axis=1)
        self.shares = named / np.take_along_axis(sharing, self.roles, axis=1)

        lines = checks.sampled
        where, true = stratum[lines.row], checks.labels[lines.row]
        worth, done = _effective(lines, where), checks.known[lines.row]
        lent = _effective(lines, self.kinds[where])
        self.skipped, self.skipped_lent = (
            np.bincount(where, each * lines.skipped, len(first))[:, None] for each in (worth, lent)
        )
        self.passed_over = np.bincount(where[~done], minlength=len(first))
        # Strata × classes: what the checks found, in their worth to the stratum and to its kind.
        self.found, self.lent = np.zeros((2, *self.roles.shape))
        where, true = where[done], true[done]
        np.add.at(self.found, (where, true), worth[done])
        np.add.at(self.lent, (where, true), lent[done])
        self.possible = np.zeros((self.kinds.max() + 1, roles))  # kinds × roles
        self.possible[self.kinds] = sharing > 0

    def expected(self) -> np.ndarray:
        """Strata × classes: how many unchecked rows are of each."""
        pooled = self._pooled(self.lent[None], self.roles)[0] + 1e-9 * self.possible
        borrowed = BORROWED * _normalised(pooled)[self.kinds[:, None], self.roles] * self.shares
        return self.unchecked[:, None] * _normalised(self.found + borrowed)

    def draw(
        self, lines: np.ndarray, times: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Classes, and how many unchecked rows are of each, as times × strata × a few classes.

        `lines` numbers the strata by the line of the table that they belong to.
        """
        classes, slots, shares = self._slots(times, rng)
        found, lent, roles = self.found[slots], self.lent[slots], self.roles[slots]
        leaning = self._leaning(classes, shares > 0, rng) if self.skipped.any() else 0
        found, lent = found + self.skipped * leaning, lent + self.skipped_lent * leaning
        # A check has one random weight in its stratum and the pool, or it would count twice.
        checks = self.found.sum(axis=1, keepdims=True)
        worth = np.where(checks.round() > 1, (checks - 1) / (checks + 1), 1)
        weighed = rng.gamma(worth * found, size=classes.shape) / worth
        pooled = self._pooled(weighed * lent / found.clip(1e-9), roles)
        pooled = _normalised(pooled + rng.gamma(JEFFREYS * self.possible, size=pooled.shape))
        block = numbered(lines, self.kinds)
        own = JEFFREYS * self.sizes / np.bincount(block, self.sizes)[block]
        all_or_none = 2 * rng.integers(2, size=(times, self.roles.shape[1]))
        guesswork = all_or_none[np.arange(times)[:, None, None], classes]
        borrowed = BORROWED * pooled[:, self.kinds[:, None], roles]
        borrowed *= np.where(self.shares[slots] < 1, guesswork, 1)  # where classes share a role
        prior = shares * (borrowed + guesswork * own[:, None])
        rates = weighed + rng.gamma(prior) + 1e-300 * shares  # A gamma of a tiny shape may be 0.
        unseen = rng.multinomial(self.unchecked - self.passed_over, _normalised(rates))
        return classes, unseen + self.passed_over[:, None] * leaning

    def _pooled(self, lent: np.ndarray, roles: np.ndarray) -> np.ndarray:
        """From times × strata × classes to times × kinds × roles."""
        places = np.ravel_multi_index((self.kinds[:, None], roles), self.possible.shape).ravel()
        sums = lent.reshape(len(lent), -1) @ (places[:, None] == np.arange(self.possible.size))
        return sums.reshape(-1, *self.possible.shape)

    def _slots(self, times: int, rng: np.random.Generator) -> tuple[Any, ...]:
        """Of many classes, a stratum has few that were named or found. One stands for the rest."""
        rest = (self.roles == self.opinions.shape[1]) & (self.found == 0)
        order, seen = np.argsort(rest, axis=1, kind="stable"), (~rest).sum(axis=1)
        slots, every = order[:, : seen.max() + 1], np.arange(len(order))[:, None]
        shares = self.shares[every, slots] * (np.arange(slots.shape[1]) < seen[:, None])
        classes = np.repeat(slots[None], times, axis=0)
        some = np.flatnonzero(rest.any(axis=1))
        left = (self.shares * rest)[some]
        shares[some, seen[some]] = left.sum(axis=1)
        lots = np.arange(len(some)) + rng.uniform(1e-6, 1 - 1e-6, (times, len(some)))
        stand_ins = np.searchsorted(np.cumsum(_normalised(left)), lots) % rest.shape[1]
        classes[:, some, seen[some]] = stand_ins
        return classes, (every, slots), shares

    def _leaning(self, classes: np.ndarray, used: np.ndarray, rng: np.random.Generator) -> Any:
        """Rows are skipped for a reason, so in a draw they all lean one way: for a model, say."""
        liking = rng.normal(size=(self.opinions.shape[1], len(classes), 1, 1))
        liked = (liking * (classes == self.opinions.T[:, None, :, None])).sum(axis=0)
        return np.where(used, liked, -np.inf).argmax(axis=2)[..., None] == np.arange(used.shape[1])


def _effective(lines: pd.DataFrame, where: np.ndarray) -> np.ndarray:
    """What each line is worth, in checks, among those of its sample in the same place."""
    weights, part = lines.weight.to_numpy(), numbered(lines["sample"].to_numpy(), where)
    return weights * (np.bincount(part, weights) / np.bincount(part, weights**2))[part]


def _normalised(values: np.ndarray) -> np.ndarray:
    return values / values.sum(axis=-1, keepdims=True)
