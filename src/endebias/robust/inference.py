"""What the labels suggest by themselves: which of them may be wrong, and whether there is a cue.

That is only a guess, as a model learns its labellers' mistakes. The method acts on it in two
cases: where several annotators labelled the same rows, and where a strong cue is removed.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import sparse
from scipy.special import softmax

from endebias.crossfit.fit import cross_fit
from endebias.crossfit.learners.linear import Linear
from endebias.crossfit.softmax import CLEAR, calibrate
from endebias.crossfit.target import Target
from endebias.robust.cue.neighbours import neighbour_average
from endebias.robust.cue.search import beyond_cue, same_column, search
from endebias.robust.cue.values import Cue, attribute_cue, probed
from endebias.robust.flips.evidence import Evidence, forward_corrected
from endebias.robust.flips.risk import flip_risk
from endebias.robust.flips.transition import fit_flips
from endebias.robust.flips.votes import Votes
from endebias.robust.rows import FEWEST_TO_JUDGE, Rows
from endebias.robust.settings import Policy

MOST_CLASSES = 20  # to fit a model through the flips, or to search for a cue
FEWEST_IN_CLASS = 10  # rows, to doubt any of its labels
FEWEST_RELABELLED = 50  # rows with several labels, for the annotators to be weighed
LENIENCE = 0.15  # weight on labels at face value: under a strong cue, rare rows pass for flips
STRONG = 12.0  # the odds of a value of the attribute in one class, over those in another


@dataclass(frozen=True)
class Inference:
    posterior: np.ndarray  # classes × rows: the chance of each true class
    judged: np.ndarray  # for each class, whether its labels can be doubted at all
    evident: bool = False  # whether flips stand out from outcomes that are hard to predict
    relabelled: bool = False  # whether enough rows have several labels
    cue: Cue | None = None  # given or found
    removed: bool = False  # whether it is strong, and set apart from the evidence
    column: int | None = None  # the feature that a found cue turned out to be

    @property
    def overrules(self) -> bool:
        return self.relabelled or self.removed


def infer(
    rows: Rows,
    plain: list[np.ndarray],
    policy: Policy,
    tabular: np.ndarray,
    rng: np.random.Generator,
) -> Inference:
    """`plain` has the held-out scores of the simplest learner, and of any better one."""
    if len(rows) < FEWEST_TO_JUDGE:
        return Inference(rows.shares, np.zeros(rows.classes, bool))
    sample, kept = rows.sample
    sources, cue, column, informed = plain[:1], None, None, None
    if rows.attribute.max() > 0:  # The plain model has left out what the groups say.
        cue = attribute_cue(rows.design, rows.attribute, rows.shares)
        sources.append(cue.adjustment(rows.shares * rows.weights))
    evidence = Evidence([each[:, kept] for each in sources], Votes.of(sample))
    if plain[1:]:  # Trees also win by mimicking the plateau that flips cause, which hides them.
        both = evidence.plus(plain[1][:, kept])
        if both.flips.loss < evidence.flips.loss - CLEAR:
            evidence, sources = both, [*sources, plain[1]]
    judged = _judged(sample, evidence)

    few = rows.classes <= MOST_CLASSES and not sparse.issparse(rows.design.Z)
    if judged.any() and few and cue and _strong(cue.take(kept), evidence.posterior):
        informed = _given(sample, _sharpened(sample, evidence, rng)[0], cue.take(kept))
        informed = informed if beyond_cue(cue.take(kept), informed) > CLEAR else None
    elif judged.any() and few and not cue and policy != "off":
        cue, column, informed = _found(sample, evidence, policy, tabular, rng)
        if cue and len(sample) < len(rows):
            cue = Cue(probed(sample.design, cue.likelihood, evidence.posterior, rows.design))

    if informed and cue and len(sample) < len(rows):
        posterior = _beyond_sample(rows, informed, cue)
    elif informed:
        posterior = informed.posterior
    else:
        flips = evidence.flips
        posterior = flips.posterior(flips.prior(np.array(sources)), Votes.of(rows))
    posterior = posterior * judged[:, None] + 1e-12 * rows.shares
    posterior = np.where(judged[rows.labels], posterior / posterior.sum(axis=0), rows.shares)
    relabelled = ((rows.votes >= 0).sum(axis=1) > 1).sum() >= FEWEST_RELABELLED
    evident = relabelled or _evident(sample, informed or evidence)
    return Inference(posterior, judged, evident, relabelled, cue, bool(informed), column)


def _found(
    rows: Rows, evidence: Evidence, policy: Policy, tabular: np.ndarray, rng: np.random.Generator
) -> tuple[Cue | None, int | None, Evidence | None]:
    """A cue, the column that it is, and the evidence without it if it is to be removed.

    A table's columns may be real predictors, so a cue among them is removed only on request.
    """
    Z, embedded = rows.design.Z, not tabular.all()
    evidence, neighbours = _sharpened(rows, evidence, rng)
    found = search(Z, rows.labels, evidence, neighbours, partial(_given, rows, evidence), embedded)
    if not found:
        return None, None, None
    values = found.cue.likelihood.argmax(axis=1)
    column = same_column(rows.design.features.X, np.flatnonzero(tabular), values)
    removed = policy == "accept" or (found.strong and embedded and column is None)
    return found.cue, column, found.evidence if removed else None


def _sharpened(
    rows: Rows, evidence: Evidence, rng: np.random.Generator
) -> tuple[Evidence, sparse.csr_array]:
    """Neighbours' labels can speak for a rare group. Flips that follow the input would hide it."""
    neighbours = neighbour_average(rows.design.Z, rows.design.folds.unit, rng)
    evidence = evidence.plus(nearby := (neighbours @ rows.shares.T).T)
    if (risk := flip_risk(rows.design, rows.labels, evidence.prior.argmax(axis=0))) is not None:
        # Disputes also gather where classes overlap, but the evidence explains those.
        risky = replace(evidence, votes=Votes.of(rows, risk))
        if risky.flips.loss < evidence.flips.loss - CLEAR:
            through = forward_corrected(rows.design, risky, 0 * rows.shares)
            evidence = replace(risky, sources=[nearby, through])
    return evidence, neighbours


def _given(rows: Rows, evidence: Evidence, cue: Cue) -> Evidence:
    """With two more sources: the cue, and a model of what the features say beyond it."""
    adjustment = cue.adjustment((evidence.posterior + LENIENCE * rows.shares) * rows.weights)
    return evidence.plus(adjustment, forward_corrected(rows.design, evidence, adjustment))


def _strong(cue: Cue, posterior: np.ndarray) -> bool:
    """Whether one of its common values is far likelier in one class than in another."""
    shares = cue.shares(posterior)[posterior.sum(axis=1) >= FEWEST_IN_CLASS]
    odds = shares / (1 - shares + 1e-9)
    return bool((odds.max(axis=0) > np.maximum(1, STRONG * odds.min(axis=0))).any())


def _beyond_sample(rows: Rows, informed: Evidence, cue: Cue) -> np.ndarray:
    """A model of the sample's inferred classes stands in for all the evidence but the cue."""
    sample, kept = rows.sample
    mass = informed.posterior * sample.weights
    adjustment = np.log(cue.take(kept).shares(mass) @ cue.likelihood.T)
    target = Target.classes(mass, adjustment[:, kept])
    sources = np.array(
        [adjustment, cross_fit(Linear(), sample.design, target, rows.design).held_out]
    )
    flips = fit_flips(sources[..., kept], Votes.of(sample))
    posterior = flips.posterior(flips.prior(sources), Votes.of(rows))
    posterior[:, kept] = informed.posterior
    return posterior


def _judged(rows: Rows, evidence: Evidence) -> np.ndarray:
    """No label can be doubted unless the features clearly predict the labels."""
    blind = fit_flips(np.zeros((1, *rows.shares.shape)), evidence.votes)
    return (rows.shares.sum(axis=1) >= FEWEST_IN_CLASS) & (evidence.flips.loss < blind.loss - CLEAR)


def _evident(rows: Rows, evidence: Evidence) -> bool:
    """Flips must explain the labels clearly better than none, and outnumber the model's misses."""
    mass = rows.shares * rows.weights
    without = calibrate(evidence.prior, mass)[2] * mass.sum()
    missed = 1 - softmax(evidence.prior, axis=0).max(axis=0).mean()
    flipped = 1 - (evidence.posterior * rows.shares).sum(axis=0).mean()
    return bool(evidence.flips.loss < without - CLEAR and flipped > missed)
