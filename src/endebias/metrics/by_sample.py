"""What a random sample of checked training rows says of the labels, and of held-out models."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from endebias.core.notices import notice
from endebias.data.attributes import Coded
from endebias.data.dataset import Dataset
from endebias.metrics.eval_set import EVERY, EvalSet, Predictions
from endebias.metrics.intervals import Interval
from endebias.metrics.sample.checks import Checks, broken_tickets
from endebias.metrics.scorecard import HELD_OUT_WORTH, Scorecard, scorecard
from endebias.metrics.tallies import Tallies, accuracies
from endebias.metrics.true_scores import wrong_share


def eval_set(dataset: Dataset, *models: np.ndarray) -> EvalSet:
    codes, names = dataset.attribute_codes()
    used, codes = np.unique(codes, return_inverse=True)
    group = Coded("group", [*map(str, used)], codes) if len(names) > 1 else None
    classes = [*map(str, dataset.class_names or [])]
    return EvalSet(dataset.y, classes, group, [*map(Predictions, models)])


def known_checks(dataset: Dataset) -> Checks:
    data = eval_set(dataset)
    design = np.full(len(data), "") if dataset.design is None else dataset.design
    rows = np.flatnonzero(dataset.is_checked | (design != ""))
    texts = design[rows].tolist()
    if broken_tickets(data, rows, texts).any():
        notice(
            "Some rows of the random sample have other labels than when it was drawn, as in a "
            "corrected copy. Its checks still count, but no longer as a sample."
        )
        texts = [""] * len(rows)
    return Checks.of(data, dataset.checked, rows.tolist(), texts)


def sampled_checks(dataset: Dataset) -> Checks | None:
    """None unless some checks speak for all the rows."""
    if dataset.design is None and not dataset.is_checked.all():
        return None
    return checks if (checks := known_checks(dataset)).is_sample else None


@dataclass(frozen=True)
class SampleScores:
    dataset: Dataset
    checks: Checks
    held_out: Mapping[str, Predictions]  # The plain model is the first.

    @cached_property
    def wrong_share(self) -> Interval | None:
        return wrong_share(eval_set(self.dataset, self._plain), self.checks)

    @cached_property
    def flip_rates(self) -> Interval:
        """For each true class, the share of its rows that carry another label."""
        tallies = Tallies.of(eval_set(self.dataset, self.dataset.y, self._plain), self.checks, 0)
        estimate, draws = (1 - each for each in _recalls(tallies))
        return Interval.around(estimate, draws)

    def scores(self) -> pd.DataFrame:
        """Laid out as `held_out_scores` does, under the labels `true`."""
        lines = {
            ("true", name, score): _widened(interval, self.dataset.classes is None)
            for name, model in self.held_out.items()
            for score, interval in self._scores(eval_set(self.dataset, model.values))
        }
        index = pd.MultiIndex.from_tuples(lines, names=["labels", "model", "score"])
        return pd.DataFrame([*lines.values()], index, Interval._fields, float)

    @property
    def _plain(self) -> np.ndarray:
        """It sorts the rows into strata. A model that learnt from the sample would bias them."""
        return next(iter(self.held_out.values())).values

    def _scores(self, data: EvalSet) -> Iterator[tuple[str, Interval]]:
        if data.classes:
            card = Scorecard.of_classes(
                data, 0, tallies := Tallies.of(data, self.checks, 0), self.checks
            )
        else:
            card = scorecard(data, self.checks)
        yield card.score, Interval(*card.lines.loc[0, [card.score, "low", "high"]])
        if data.classes:
            estimate, draws = _recalls(tallies)
            found = ~np.isnan(estimate)
            draws = np.where(np.isnan(draws), estimate, draws)[:, found]
            yield "balanced_accuracy", Interval.around(estimate[found].mean(), draws.mean(axis=1))
        yield "worst_group", card.worst_group()


def sample_scores(dataset: Dataset, held_out: Mapping[str, Predictions]) -> SampleScores | None:
    checks = sampled_checks(dataset)
    return SampleScores(dataset, checks, held_out) if checks else None


def _widened(interval: Interval, quantity: bool) -> Interval:
    """As for any held-out score: the folds' models share most rows, so they err together."""
    estimate = interval.estimate
    wider = Interval(*(estimate + (end - estimate) / HELD_OUT_WORTH**0.5 for end in interval))
    return wider.within(0, np.inf if quantity else 1)


def _recalls(tallies: Tallies) -> tuple[np.ndarray, np.ndarray]:
    """The first model's, for each true class, and draws of them."""
    draws = tallies.counts[None] if tallies.draws is None else tallies.draws
    return accuracies(tallies.counts[EVERY, :-1])[:, 0], accuracies(draws[:, EVERY, :-1])[..., 0]
