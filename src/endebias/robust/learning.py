"""From a data set to a finished fit. The classifier, the audit and `fit` all come this way."""

import warnings
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import softmax

from endebias.core.notices import notice
from endebias.crossfit.learners.choice import learners_for
from endebias.crossfit.learners.wrapped import own_rows
from endebias.data.dataset import Dataset
from endebias.metrics.by_sample import sampled_checks
from endebias.robust import cautions
from endebias.robust.checks.checked import Checked
from endebias.robust.method import Unchecked
from endebias.robust.outcome import Outcome
from endebias.robust.rows import Rows
from endebias.robust.settings import Settings

NAME_SHARPNESS = 20  # from a text's cosine with a class's name to a logit


@dataclass(frozen=True)
class Start:
    """All that is learnt without checks. It serves again if only the checks have changed."""

    unchecked: Unchecked
    position: np.ndarray  # of each of the data set's rows among `unchecked.rows`
    votes: np.ndarray

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings) -> Self:
        estimator, seed, tabular = settings.estimator, settings.seed(), dataset.tabular
        features = replace(dataset.features, own=own_rows(estimator, dataset.own, dataset.y))
        rows, position = Rows.of(dataset, features, rng := np.random.default_rng(seed))
        learners = learners_for(estimator, features, (~tabular).sum(), rows.classes, seed)
        return cls(Unchecked.of(rows, learners, settings, tabular, rng), position, dataset.votes)

    def quick(self) -> Self:
        """With only its simplest learner left to refit."""
        unchecked = replace(self.unchecked, learners=self.unchecked.learners[:1])
        return replace(self, unchecked=unchecked)

    def serves(self, dataset: Dataset, settings: Settings) -> bool:
        same = self.unchecked.rows.classes == len(dataset.class_names or [])
        return (
            same
            and settings == self.unchecked.settings
            and np.array_equal(dataset.votes, self.votes)
        )


def learn(dataset: Dataset, settings: Settings, start: Start | None = None) -> Outcome:
    """Cautions are raised as warnings too."""
    start = start or Start.of(dataset, settings)
    unchecked, position, sample = start.unchecked, start.position, sampled_checks(dataset)
    learnt = unchecked.learnt
    if dataset.is_checked.any():
        checks = Checked.of(dataset.checked, position, unchecked.rows.classes, sample is not None)
        opinions = []
        if (likeness := dataset.class_likeness) is not None:
            first = np.unique(position, return_index=True)[1]
            opinions.append(softmax(NAME_SHARPNESS * likeness[first].T, axis=0))
        learnt = unchecked.taught(checks, opinions)

    outcome = Outcome.of(dataset, unchecked, learnt, position, sample)
    grave, mild = [*cautions.grave(outcome, unchecked.rows)], [*cautions.left_in(outcome)]
    for caution in grave:
        warnings.warn(caution, stacklevel=3)
    for caution in mild:
        notice(caution)
    return replace(outcome, cautions=[*grave, *mild])
