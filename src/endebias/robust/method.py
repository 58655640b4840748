"""The method. Labels are believed, unless checks, further annotators or a strong cue say otherwise.

`Unchecked.of` does all that needs no checks, so a review does it once. `Unchecked.taught` then
learns from the checks. Arrays are classes × rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import softmax

from endebias.crossfit.fit import Fit, Learner, best_blend, cross_fit
from endebias.crossfit.learners.wrapped import Wrapped
from endebias.crossfit.softmax import calibrate
from endebias.crossfit.target import Target
from endebias.metrics.intervals import effective_rows
from endebias.robust.checks.checked import Checked
from endebias.robust.checks.label_model import Sources, true_classes
from endebias.robust.cue.values import Cue
from endebias.robust.flips.even import without_even_flips
from endebias.robust.inference import Inference, infer
from endebias.robust.rows import Rows
from endebias.robust.settings import Settings
from endebias.robust.thresholds import equalise, hedge

LIGHTEST_CELL = 10  # rows: a smaller cell weighs less, or two rows could rule the fit


@dataclass(frozen=True)
class Learnt:
    fit: Fit
    targets: np.ndarray  # the classes that it learnt
    posterior: np.ndarray  # the best guess at the true ones
    taught: bool = False  # whether checks spoke for the other rows too


@dataclass(frozen=True)
class Unchecked:
    rows: Rows
    learners: Sequence[Learner]
    settings: Settings
    tabular: np.ndarray  # the features that mean something by themselves
    plain: Fit  # balanced, on the labels as given
    inference: Inference

    @classmethod
    def of(
        cls,
        rows: Rows,
        learners: Sequence[Learner],
        settings: Settings,
        tabular: np.ndarray,
        rng: np.random.Generator,
    ) -> Self:
        target = balanced(rows, rows.shares[None])
        plain = best_blend(
            fits := [cross_fit(each, rows.design, target) for each in learners], target
        )
        right = plain.held_out.argmax(axis=0) == rows.labels
        independent = effective_rows(right, np.ones(len(rows)), rows.design.folds.unit)
        rows = replace(rows, worth=min(independent / len(rows), 1.0))
        scores = [fit.held_out for fit in ([plain] if plain is fits[0] else [fits[0], plain])]
        inference = infer(rows, scores, settings.cue_policy, tabular, rng)
        if settings.trusts_labels:
            inference = replace(inference, posterior=rows.shares, relabelled=False)
        return cls(rows, learners, settings, tabular, plain, inference)

    @cached_property
    def chances(self) -> np.ndarray:
        """Of each label, by the plain model's held-out scores and the attribute."""
        mass, cue = self.rows.shares * self.rows.weights, self.inference.cue
        offset = cue.adjustment(mass) if cue and self.rows.attribute.max() > 0 else 0.0
        factor, biases, _ = calibrate(self.plain.held_out, mass, offset)
        return softmax(factor * self.plain.held_out + biases[:, None] + offset, axis=0)

    @cached_property
    def learnt(self) -> Learnt:
        """The model without checks."""
        posterior = self.inference.posterior
        if self.inference.overrules:
            return Learnt(self._refit(posterior[None]), posterior, posterior)
        labels = counted = self.rows.shares
        if self.inference.judged.any() and not self.settings.trusts_labels:
            counted = without_even_flips(self.rows, self.chances)
        return Learnt(self._with_thresholds(self.plain, counted[None]), labels, posterior)

    def taught(self, checks: Checked, opinions: list[np.ndarray]) -> Learnt:
        """`opinions` are further guesses at the true classes, for the checks to weigh."""
        rows, before = self.rows, self.learnt
        if self.settings.trusts_labels or not checks.can_teach(rows, self.chances):
            targets = checks.in_place(before.targets[None], rows)
            posterior = checks.in_place(before.posterior[None], rows)[0]
            return Learnt(self._refit(targets), targets[0], posterior)
        sources = Sources.of(rows, self.inference, self.chances, opinions)
        posteriors = checks.in_place(true_classes(sources, checks), rows)
        candidates = [self._refit(posteriors, checks), before.fit, *self._checks_alone(checks)]
        return Learnt(checks.choose(candidates, rows), posteriors[0], posteriors[0], taught=True)

    def _refit(self, posteriors: np.ndarray, judge: Checked | None = None) -> Fit:
        """Any checks choose among the learners, since words can learn a labeller's rules."""
        cue = self.inference.cue if self.inference.removed else None
        target = balanced(self.rows, posteriors, cue)
        fits = [cross_fit(learner, self.rows.design, target) for learner in self.learners]
        fit = best_blend(fits, judge.target(self.rows, target.offset) if judge else target)
        if not cue:
            return self._with_thresholds(fit, posteriors)
        # The few rare rows would place the thresholds badly, so all rows place them.
        factor, biases, _ = calibrate(fit.held_out, target.mass)
        return fit.shifted(biases / factor)

    def _checks_alone(self, checks: Checked) -> list[Fit]:
        """A user's own estimator may need more rows, so it sits this out."""
        design, target = self.rows.design, checks.target(self.rows, 0 * self.rows.shares)
        own = design.take(checks.rows), target.take(checks.rows)
        if isinstance(self.learners[0], Wrapped) or len(own[0].folds.splits) < 3:
            return []
        return [best_blend([cross_fit(each, *own, design) for each in self.learners], target)]

    def _with_thresholds(self, fit: Fit, posteriors: np.ndarray) -> Fit:
        if not self.inference.judged.any():
            return fit
        rows, unnamed = self.rows, self.rows.attribute.max() == 0
        hedges = unnamed and self.tabular.all() and self.settings.cue_policy != "off"
        return (hedges and hedge(fit, rows, posteriors)) or equalise(fit, rows, posteriors)


def balanced(rows: Rows, posteriors: np.ndarray, cue: Cue | None = None) -> Target:
    """`posteriors` has the classes to learn, and then perhaps those that each fold may learn.

    Cells of class and attribute weigh the same. A strong `cue` has cells too small for that, so its
    likelihood is an offset instead, and a model gains nothing by learning it (logit adjustment).
    """
    group = 0 * rows.attribute if cue else rows.attribute + 1  # A gap is a value of its own.
    offset = cue.adjustment(posteriors[0] * rows.weights) if cue else None

    def target(posterior: np.ndarray) -> Target:
        mass = posterior * rows.weights
        cells = np.array([np.bincount(group, each) for each in mass]).clip(LIGHTEST_CELL)
        return Target.classes(mass / cells[:, group], offset)

    return replace(target(posteriors[0]), nested=tuple(map(target, posteriors[1:])))
