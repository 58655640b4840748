"""Drop the rows that the cleanlab package flags (Northcutt et al. 2021), then run ERM."""

import numpy as np
from sklearn.decomposition import PCA

from endebias.core.data import TRAIN
from endebias.core.errors import EndebiasError
from endebias.core.settings import Trial
from endebias.study.benchmark.contestants._learners import Problem, logistic
from endebias.training.recorder import Record
from endebias.training.trainer import Member, Trainer

Settings = Trial


def fit(trainer: Trainer) -> Record:
    try:
        from endebias.study.benchmark.contestants.cleanlab import flagged
    except ImportError as error:
        raise EndebiasError("This method needs its extra: pip install '.[cleanlab]'.") from error

    components = _components(trainer.features(TRAIN)).astype(float)

    def issues(member: Member, labels: np.ndarray) -> np.ndarray:
        seed = trainer.seed(member, "folds")
        problem = Problem(components, labels, np.ones(len(labels)), seed=seed)
        return flagged(labels, problem.held_out(logistic(problem)[1]))

    return trainer.fit(counts=(~trainer.tensor(trainer.each_repeat(issues))).float())


def _components(features: np.ndarray) -> np.ndarray:
    """cleanlab needs out-of-fold probabilities; the leading components make the refits quick."""
    return PCA(min(384, *features.shape), random_state=0).fit_transform(features)
