"""The method: infer the flips, then the cue, then fit a model that has no use for the cue."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from endebias.robust.crossfit import TIE, Fit, Folds
from endebias.robust.cue import possible_cues
from endebias.robust.neighbours import neighbour_average
from endebias.robust.noise import Labels, Noise, evened, infer_noise
from endebias.robust.risk import flip_risk
from endebias.robust.softmax import calibrate, fit_softmax, noisy_label_loss, soft_label_loss

ROUGH_RIDGE = 3e-3
MIN_CORE_SKILL = 0.2  # of the way from chance to perfect, without the cue
CORE_GAIN, CORE_GAIN_ROWS = (3, 12), 8000  # in log-likelihood: 12 up to 667 rows, 3 from 2,667


@dataclass(frozen=True)
class Inference:
    theta: np.ndarray  # the classifier: classes × (columns + 1)
    held_out: np.ndarray  # its out-of-fold probabilities: classes × rows
    noise: Noise  # what it was trained on
    posterior: np.ndarray  # the true class by the classifier, the cue and the label: classes × rows
    cue: np.ndarray | None  # each row's likelihood under each value: rows × values


def infer(
    Z: np.ndarray, observed: np.ndarray, attribute: np.ndarray | None, rng: np.random.Generator
) -> Inference:
    """All that the method learns from rows `Z`, `observed` labels and perhaps the cue itself."""
    folds, neighbours = Folds.stratified(Z, observed, rng), neighbour_average(Z, rng)
    labels, noise = first_noise(folds, observed, neighbours)
    if attribute is not None:
        cue = np.eye(attribute.max() + 1, dtype="f4")[attribute]
        return fit_classifier(folds, labels, noise_given_cue(folds, labels, noise, cue), cue)
    for cue in possible_cues(Z, observed, noise.posterior, neighbours):
        result = fit_classifier(folds, labels, noise_given_cue(folds, labels, noise, cue), cue)
        if _leaves_a_core(result, cue, labels):
            return result
    return fit_classifier(folds, labels, noise, None)


def infer_nothing(Z: np.ndarray, labels: np.ndarray) -> Inference:
    """Class-balanced logistic regression that believes every label."""
    same = np.eye(labels.max() + 1, dtype="f4")
    observed = same[labels].T
    loss = soft_label_loss(observed / observed.sum(axis=1, keepdims=True) / len(same))
    start = np.zeros((len(same), Z.shape[1] + 1))
    theta = fit_softmax(Z, loss, np.zeros_like(observed), 1 / Z.size, start)
    believed = Noise(same.astype(float), observed.astype(float), 0.0, [])
    return Inference(theta, observed, believed, believed.posterior, None)


def first_noise(folds: Folds, observed: np.ndarray, neighbours: csr_array) -> tuple[Labels, Noise]:
    """The flips according to two witnesses: a linear model, and each row's neighbours."""
    one_hot = np.eye(observed.max() + 1, dtype="f4")[observed]
    no_hint, votes = np.zeros_like(one_hot.T), (neighbours @ one_hot).T
    # Correcting for guessed flips could explain a small class away, so the first fit is plain.
    _, plain = folds.fit(soft_label_loss(one_hot.T * folds.weights), no_hint, ROUGH_RIDGE)
    labels = Labels(observed, flip_risk(folds, observed, votes.argmax(axis=0)))
    linear = _linear_witness(folds, labels, infer_noise([plain], labels), no_hint)
    alone = evened(infer_noise([linear], labels), labels)
    return labels, infer_noise([linear, votes], labels, alone)


def noise_given_cue(folds: Folds, labels: Labels, first: Noise, cue: np.ndarray) -> Noise:
    """Add two witnesses: the cue, and a model of what the rest of the features say."""
    hint = _hint(first.posterior, cue)
    core = _linear_witness(folds, labels, first, hint)
    second = infer_noise([*first.witnesses, hint, core], labels, first)
    # On image features the two err to opposite sides, and their mean predicts best.
    return replace(second, posterior=(first.posterior + second.posterior) / 2)


def fit_classifier(folds: Folds, labels: Labels, noise: Noise, cue: np.ndarray | None) -> Inference:
    """Fit the posterior, class-balanced, with what the cue says supplied free as an offset."""
    posterior = noise.posterior
    hint = np.zeros_like(posterior) if cue is None else _hint(posterior, cue)
    mass = posterior / (posterior.mean(axis=1, keepdims=True) * len(posterior) + 1e-9)
    loss = soft_label_loss(mass.astype("f4") * folds.weights)
    path = folds.ridge_path(
        loss, hint, lambda scores: calibrate(scores, mass, hint)[2] * mass.sum()
    )
    # The posterior came from linear models, and flatters a weak ridge that can mimic them.
    best = int(np.argmin([fit.surprise for fit in path]))
    fit = path[max(best - (1 if cue is None else 2), 0)]
    if cue is not None:
        fit = _undo_overshoot(fit, folds.Z, hint, mass)
    # The few rare rows would place the threshold badly, so all rows place it, without the offset.
    factor, bias, _ = calibrate(fit.held_out, mass)
    theta = factor * fit.theta
    theta[:, -1] += bias
    scores = factor * fit.held_out + bias[:, None]
    joint = posterior.mean(axis=1, keepdims=True) * labels.likelihood(noise.transition)
    verdict = softmax(scores + hint + np.log(joint + 1e-300), axis=0)
    return Inference(theta, softmax(scores, axis=0), noise, verdict, cue)


def cue_shares(posterior: np.ndarray, cue: np.ndarray) -> np.ndarray:
    """P(value of the cue | class) by EM, with one row's worth of doubt spread over the values."""
    shares = np.ones((len(posterior), cue.shape[1]))
    for _ in range(20):
        counts = shares * (posterior / (shares @ cue.T) @ cue) + cue.mean(axis=0) + 1e-9
        shares = counts / counts.sum(axis=1, keepdims=True)
    return shares


def _hint(posterior: np.ndarray, cue: np.ndarray) -> np.ndarray:
    """The log-likelihood of each row's cue under each class."""
    return np.log(cue_shares(posterior, cue) @ cue.T)


def _linear_witness(folds: Folds, labels: Labels, noise: Noise, hint: np.ndarray) -> np.ndarray:
    """Held-out logits of a model of the true class, trained through the flips."""
    loss = noisy_label_loss(
        labels.likelihood(noise.transition).astype("f4").clip(1e-6), folds.weights
    )
    path = folds.ridge_path(loss, hint, lambda scores: infer_noise([scores, hint], labels).surprise)
    # Among ties the weakest ridge, since a strong one sees only the cue and condemns rare rows.
    least = min(fit.surprise for fit in path)
    return [fit for fit in path if fit.surprise <= least + TIE][-1].held_out


def _undo_overshoot(fit: Fit, Z: np.ndarray, hint: np.ndarray, mass: np.ndarray) -> Fit:
    """A shrunken model learns to oppose the offset. Make it neutral to the cue within classes.

    Leaning on the cue is left alone: the posterior leans on it too, and cannot judge that.
    """
    hint = hint - hint.mean(axis=0)
    contrast = hint * mass.sum(axis=0) - (hint @ mass.T / (mass.sum(axis=1) + 1e-9)) @ mass
    direction = contrast.astype("f4") @ Z / (Z.var(axis=0) + 4 * fit.ridge)
    scores = direction @ Z.T
    step = max(-(fit.held_out * contrast).sum(), 0) / ((scores * contrast).sum() + 1e-12)
    theta = fit.theta + step * np.pad(direction, ((0, 0), (0, 1)))
    return replace(fit, theta=theta, held_out=fit.held_out + step * scores)


def _leaves_a_core(result: Inference, cue: np.ndarray, labels: Labels) -> bool:
    """Whether anything else tells the classes apart. If not, the supposed cue is the signal."""
    posterior, count = result.noise.posterior, len(result.held_out)
    chosen = result.held_out.argmax(axis=0) == np.arange(count)[:, None]
    recall = (posterior * chosen).sum(axis=1) / (posterior.sum(axis=1) + 1e-9)
    skill = (recall.mean() * count - 1) / (count - 1)
    # The posterior can invent that skill from flips, so the observed labels must show it too.
    gain = infer_noise([_hint(posterior, cue)], labels).surprise - result.noise.surprise
    # The fewer the rows, the more flips are left to pose as rare rows.
    return skill >= MIN_CORE_SKILL and gain >= np.clip(CORE_GAIN_ROWS / len(cue), *CORE_GAIN)
