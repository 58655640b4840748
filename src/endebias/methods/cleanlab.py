"""Drop the rows that the cleanlab package flags (Northcutt et al. 2021), then run ERM."""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict

from endebias.core.data import TRAIN
from endebias.core.errors import EndebiasError
from endebias.core.settings import Trial
from endebias.training.recorder import Record
from endebias.training.trainer import Member, Trainer

Settings = Trial


def fit(trainer: Trainer) -> Record:
    try:
        from cleanlab.filter import find_label_issues
    except ImportError as error:
        raise EndebiasError("This method needs its extra: pip install '.[cleanlab]'.") from error

    components = _components(trainer.features(TRAIN))

    def flagged(member: Member, labels: np.ndarray) -> np.ndarray:
        folds = StratifiedKFold(5, shuffle=True, random_state=trainer.seed(member, "folds"))
        search = GridSearchCV(
            LogisticRegression(max_iter=300),
            {"C": [1e-4, 1e-3, 1e-2, 1e-1]},
            scoring="neg_log_loss",
            cv=folds,
        )
        best = search.fit(components, labels).best_estimator_
        held_out = cross_val_predict(best, components, labels, cv=folds, method="predict_proba")
        return find_label_issues(labels, held_out, n_jobs=1)

    return trainer.fit(counts=(~trainer.tensor(trainer.each_repeat(flagged))).float())


def _components(features: np.ndarray) -> np.ndarray:
    """cleanlab needs out-of-fold probabilities; the leading components make the refits quick."""
    return PCA(min(384, *features.shape), random_state=0).fit_transform(features)
