"""Place the thresholds so that in each group the classes are equally often right."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import softmax

from endebias.robust.cue.values import Cue
from endebias.robust.learners.base import Design, Lesson
from endebias.robust.rows import FOLDS

SHARPNESS = 4.0  # of the softmax that stands in for the best class, so that recalls have slopes
USUAL_SHIFT = 0.3  # of a threshold, in log-odds
PROBE_RIDGE = 1e-4


@dataclass(frozen=True)
class Cells:
    """Cells of class and group. A row's weight in one is `mass` for the class × `member`."""

    mass: np.ndarray  # classes × rows
    member: np.ndarray  # rows × groups

    @classmethod
    def of(cls, mass: np.ndarray, cue: Cue) -> "Cells":
        return cls(mass, cue.values(mass / (mass.sum(axis=0) + 1e-12)))

    @cached_property
    def sizes(self) -> np.ndarray:
        return self.mass @ self.member + 1e-6

    def recalls(self, chosen: np.ndarray) -> np.ndarray:
        return (self.mass * chosen) @ self.member / self.sizes

    def slope(self, chosen: np.ndarray, by_recall: np.ndarray) -> np.ndarray:
        """From a slope in each recall to the slope in each score."""
        pull = self.mass * ((by_recall / self.sizes) @ self.member.T) * chosen
        return SHARPNESS * (pull - chosen * pull.sum(axis=0))


def choices(scores: np.ndarray) -> np.ndarray:
    return softmax(SHARPNESS * scores, axis=0)


def equalise(
    scores: np.ndarray, design: Design, cells: Cells, as_labelled: Cells, distrust: float
) -> tuple[np.ndarray, np.ndarray]:
    """Weights over Z to add to the model, and what they add to the held-out `scores`.

    Balanced training already gives thresholds that flips do not move. Equal recalls depend on the
    flips, so a cell counts less the more its recall differs with the labels taken at face value.
    Prediction has no attribute, so a linear probe of it mixes the groups' thresholds.
    """
    weights, basis = _probe(design, cells.member - cells.member.mean(axis=0))
    recalls = cells.recalls(choices(scores))
    unsettled = distrust * (recalls - as_labelled.recalls(choices(scores)))
    trust = 1 / ((recalls * (1 - recalls) + 0.02) / cells.sizes + unsettled**2 + 1e-4)

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        chosen = choices(scores + flat.reshape(len(scores), -1) @ basis)
        recalls = cells.recalls(chosen)
        gaps = recalls - np.average(recalls, axis=0, weights=trust)
        value = (trust * gaps**2).sum() + flat @ flat / USUAL_SHIFT**2
        return value / 2, (
            cells.slope(chosen, trust * gaps) @ basis.T
        ).ravel() + flat / USUAL_SHIFT**2

    found = minimize(objective, np.zeros(len(scores) * len(basis)), jac=True, method="L-BFGS-B")
    shifts, luck = found.x.reshape(len(scores), -1), 0.5 / np.sqrt(cells.sizes)

    def worst(part: float) -> float:
        return (cells.recalls(choices(scores + part * shifts @ basis)) + luck).min()

    # Where the probe cannot tell groups apart, many small ones could outvote the one that is worst.
    shifts = shifts * max((1.0, 0.5, 0.0), key=worst)
    return shifts @ weights, shifts @ basis


def undo_overshoot(
    scores: np.ndarray, design: Design, lesson: Lesson
) -> tuple[np.ndarray, np.ndarray]:
    """Weights over Z that make a model neutral to the cue, and what they add to held-out `scores`.

    A shrunken model learns to oppose the offset that it was given. Leaning on the cue is left
    alone: the posterior leans on it too, and cannot judge that.
    """
    hint, mass = lesson.offset - lesson.offset.mean(axis=0), lesson.mass
    within_classes = hint * mass.sum(axis=0) - (hint @ mass.T / (mass.sum(axis=1) + 1e-9)) @ mass
    overshoot = -(scores * within_classes).sum()
    if overshoot <= 0 or sparse.issparse(design.Z):
        return np.zeros((len(scores), design.Z.shape[1] + 1)), np.zeros_like(scores)
    weights, held_out = (part[1:] for part in _probe(design, hint.T))
    # The model was given the offset once, so it can have opposed it at most once.
    step = overshoot / max((held_out * within_classes).sum(), overshoot)
    return step * weights, step * held_out


def _probe(design: Design, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Ridge regressions of a constant and of `values` on Z, and their held-out predictions."""
    width = design.Z.shape[1]
    constant = np.eye(1, width + 1, width), np.ones((1, len(values)))
    if sparse.issparse(design.Z):  # Too wide to solve; the groups then share their thresholds.
        return constant
    Z = np.column_stack([design.Z, np.ones(len(values))])
    parts = [design.fold == fold for fold in range(FOLDS)]
    gram = Z.T @ Z + np.diag(np.append(np.full(width, PROBE_RIDGE * len(Z)), 0))
    moment, held_out = Z.T @ values, np.empty(values.shape)
    for part in parts:
        others = gram - Z[part].T @ Z[part], moment - Z[part].T @ values[part]
        held_out[part] = Z[part] @ np.linalg.solve(*others)
    return np.vstack([constant[0], np.linalg.solve(gram, moment).T]), np.vstack(
        [constant[1], held_out.T]
    )
