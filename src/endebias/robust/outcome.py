"""A finished fit, as the classifier, the audit and the command line read it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import softmax

from endebias.crossfit.design import Design
from endebias.crossfit.model import Model
from endebias.crossfit.softmax import calibrate
from endebias.data.columns.encoding import source_column
from endebias.data.dataset import Dataset
from endebias.metrics.by_sample import SampleScores
from endebias.metrics.eval_set import Predictions
from endebias.metrics.sample.checks import Checks
from endebias.robust.cue.values import Cue
from endebias.robust.inference import Inference
from endebias.robust.method import Learnt, Unchecked
from endebias.saved.trained import Trained


@dataclass(frozen=True)
class Outcome:
    """Arrays are classes × the data set's rows."""

    dataset: Dataset
    model: Callable[[], Model]
    learner: str
    held_out: np.ndarray  # the model's logits, from fits that have not seen the row's fold
    plain: np.ndarray  # the plain model's
    chances: np.ndarray  # of each label, by the plain model
    real_shares: tuple[float, np.ndarray]  # a factor and biases, for logits that are not balanced
    targets: np.ndarray  # the classes that the model learnt
    posterior: np.ndarray  # the best guess at the true classes
    inference: Inference  # whose arrays follow the design, and not the data set
    cue: Cue | None  # given or found
    taught: bool  # whether checks spoke for the other rows too
    trusted: bool  # whether the user vouched for the labels
    design: Design
    position: np.ndarray  # of each row in the design
    sample: Checks | None  # if some checks are a random sample
    cautions: list[str] = field(default_factory=list)

    @classmethod
    def of(
        cls,
        dataset: Dataset,
        start: Unchecked,
        learnt: Learnt,
        position: np.ndarray,
        sample: Checks | None,
    ) -> Self:
        fit, inference, mass = learnt.fit, start.inference, learnt.targets * start.rows.weights
        real_shares = 1.0, np.log(mass.sum(axis=1) + 1e-9)
        if inference.judged.any() or learnt.taught:
            fit *= calibrate(fit.held_out, mass / (mass.sum(axis=1)[:, None] + 1))[0]
            real_shares = calibrate(fit.held_out, mass)[:2]
        return cls(
            dataset=dataset,
            model=fit.model,
            learner=fit.name,
            held_out=fit.held_out[:, position],
            plain=start.plain.held_out[:, position],
            chances=start.chances[:, position],
            real_shares=real_shares,
            targets=learnt.targets[:, position],
            posterior=learnt.posterior[:, position],
            inference=inference,
            cue=inference.cue and inference.cue.take(position),
            taught=learnt.taught,
            trusted=start.settings.trusts_labels,
            design=start.rows.design,
            position=position,
            sample=sample,
        )

    @property
    def classes(self) -> np.ndarray:
        return np.asarray(self.dataset.classes)

    @cached_property
    def group_names(self) -> list[str]:
        return self.dataset.attribute_codes()[1]

    @property
    def balances_cue(self) -> bool:
        """Whether a cue was given, or found and removed."""
        return self.cue is not None and (self.inference.removed or len(self.group_names) > 1)

    @property
    def cue_name(self) -> Any:
        """Of the column that a found cue turned out to be."""
        column = self.inference.column
        return None if column is None else source_column(self.dataset.roles.inputs, column)

    @cached_property
    def trained(self) -> Trained:
        factor, biases = self.real_shares
        chances = softmax(factor * self.held_out.T + biases, axis=1)
        held_out = {
            "plain": Predictions(self.plain.argmax(axis=0)),
            "robust": Predictions(self.held_out.argmax(axis=0), chances),
        }
        units = self.design.folds.unit[self.position]
        return Trained("robust", self.model(), held_out, units, self.learner, self.real_shares)

    @cached_property
    def by_sample(self) -> SampleScores | None:
        """What a random sample of checks says. Nothing else says how many labels are wrong."""
        return (
            SampleScores(self.dataset, self.sample, self.trained.held_out) if self.sample else None
        )

    @cached_property
    def scores(self) -> pd.DataFrame:
        return self.trained.scores(self.dataset, self.by_sample)

    @cached_property
    def values(self) -> np.ndarray:
        """Each row's chance of each value of the cue that was balanced: rows × values."""
        if self.cue and self.balances_cue:
            return self.cue.values(self.posterior)
        return np.ones((len(self.dataset), 1))

    def guessed_rates(self, among: np.ndarray | float = 1.0) -> np.ndarray:
        """For each true class, the share of its labels that name another, by the posterior."""
        data, posterior = self.dataset, self.posterior * among * self.dataset.weights
        row, annotator = np.nonzero(data.votes >= 0)
        labels = data.votes[row, annotator]
        kept = np.bincount(labels, posterior[labels, row], len(posterior))
        return (1 - (kept + 1e-9) / (posterior @ np.bincount(row) + 1e-9)).clip(0)

    @cached_property
    def flip_rates(self) -> pd.DataFrame:
        """An `estimate`, `low` and `high` for each class. Without a sample, anything may be so."""
        guess = {"estimate": self.guessed_rates(), "low": 0.0, "high": 1.0 - self.trusted}
        rates = pd.DataFrame(guess, self.classes)
        if self.by_sample:
            rates.update(pd.DataFrame(self.by_sample.flip_rates._asdict(), self.classes))
        return rates

    @cached_property
    def reliability(self) -> np.ndarray:
        """Each annotator's share of right labels."""
        votes = self.dataset.votes
        row, annotator = np.nonzero(votes >= 0)
        chances, given = self.posterior[votes[row, annotator], row], (votes >= 0).sum(axis=0)
        return np.bincount(annotator, chances, votes.shape[1]) / np.where(given, given, np.nan)

    @cached_property
    def balanced_mass(self) -> np.ndarray:
        """Each row's weight on each class, if all cells of class and cue weigh the same."""
        values = np.eye(self.values.shape[1])[self.values.argmax(axis=1)]
        return self.targets * (1 / (self.targets @ values + 1) @ values.T)

    @cached_property
    def rarity(self) -> np.ndarray:
        """From 0 to 1. Without a cue, a row is unusual in a class if it looks like another."""
        if not (cue := self.cue):
            return 1 - np.exp(self.held_out - self.held_out.max(axis=0))
        shares = cue.shares(self.posterior)
        typical = shares**2 / shares.max(axis=1, keepdims=True) @ cue.likelihood.T
        return (1 - typical / (shares @ cue.likelihood.T)).clip(0, 1)
