"""Say which rows are meant: describe a known set of rows, or find sets on which a model is weak."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from endebias.review.traits import Trait

FEWEST_IN_WEAK_GROUP = 30  # of the weak class, in a weak group
BEAM, MOST_WEAK = 8, 3
CHANCE_ERRORS = 4.0  # standard errors; a search over thousands of groups finds three by luck
CLOSE_MATCH, EXACT_MATCH = 0.5, 0.97  # correlations between a description and its rows
WORDS_SHOWN = 6


def _matrix(traits: Sequence[Trait]) -> np.ndarray:
    return np.array([trait.rows for trait in traits], "f4")


def _correlations(members: np.ndarray, rows: np.ndarray) -> np.ndarray:
    shares, centred = members.mean(axis=1), (rows - rows.mean()).astype("f4")
    spread = np.sqrt(shares * (1 - shares)) * rows.std() * len(rows)
    return members @ centred / (spread + 1e-9)


def describe(rows: np.ndarray, traits: Sequence[Trait]) -> str | None:
    """One or two conditions that pick out about these rows, or else their telling words."""
    if conditions := [trait for trait in traits if trait.column and not trait.word]:
        members = _matrix(conditions)
        first = (alone := _correlations(members, rows)).argmax()
        second = (paired := _correlations(members * members[first], rows)).argmax()
        both = paired[second] > alone[first] + 0.05
        text = " and ".join(conditions[i].text for i in [first, second][: 1 + both])
        if (match := paired[second] if both else alone[first]) > CLOSE_MATCH:
            return text if match > EXACT_MATCH else f"mostly {text}"
    if words := [trait for trait in traits if trait.word]:
        telling = np.argsort(-_correlations(_matrix(words), rows))[:WORDS_SHOWN]
        return f"{words[telling[0]].column} with words like " + ", ".join(
            f"“{words[i].word}”" for i in telling
        )
    return None


def weak_groups(
    traits: Sequence[Trait], posterior: np.ndarray, guesses: np.ndarray
) -> list[tuple[int, ...]]:
    """Sets of one or two traits, in whose rows some class is missed far more than elsewhere."""
    if not traits:
        return []
    members, mass = _matrix(traits), posterior.T.astype("f4")
    missed = mass * (guesses[:, None] != np.arange(len(posterior)))
    mass, missed = (np.column_stack([values, values.sum(axis=1)]) for values in (mass, missed))
    usual = missed.sum(axis=0) / (mass.sum(axis=0) + 1e-9)

    def weakness(within: np.ndarray) -> np.ndarray:
        """For each trait together with `within`, in standard errors, in its weakest class."""
        sizes, errors = (members @ (values * within[:, None]) for values in (mass, missed))
        excess = (errors - usual * sizes) / np.sqrt(sizes * (usual * (1 - usual) + 0.01) + 1e-9)
        weakest = np.where(sizes >= FEWEST_IN_WEAK_GROUP, excess, 0)[:, :-1].max(axis=1)
        # Any good predictor's low end hides one class, so errors in all classes together rank it.
        return weakest + (weakest >= CHANCE_ERRORS) * excess[:, -1].clip(0)

    alone = weakness(np.ones(len(guesses), "f4"))
    scored: dict[tuple[int, ...], float] = {(first,): score for first, score in enumerate(alone)}
    for first in np.argsort(-alone, kind="stable")[:BEAM]:
        paired = weakness(members[first]) * [
            trait.column != traits[first].column for trait in traits
        ]
        scored[first, paired.argmax()] = paired.max() / 1.1  # A second trait must earn its place.

    found: dict[tuple[int, ...], np.ndarray] = {}
    for chosen in sorted(scored, key=lambda chosen: -scored[chosen]):
        if scored[chosen] < CHANCE_ERRORS or len(found) == MOST_WEAK:
            break
        rows = reduce(np.logical_and, (traits[i].rows for i in chosen))
        if all(
            (rows & other).sum() < 0.5 * min(rows.sum(), other.sum()) for other in found.values()
        ):
            found[chosen] = rows
    return list(found)
