"""Train END's identifier on a prepared data set, and settle how many of its snapshots count."""

import numpy as np
from sklearn.metrics import roc_auc_score

from endebias.core.data import TRAIN, VALIDATION, Truth
from endebias.end import scf, steps
from endebias.study.evaluation.classification import is_minority
from endebias.training.networks import Network
from endebias.training.trainer import Trainer


def identify(trainer: Trainer, truth: Truth) -> tuple[list[np.ndarray], Network]:
    """Each member's snapshots of the training rows, and the last network."""
    if trainer.settings.snapshots == "all":
        snapshots, network = steps.identify(trainer)
        return list(snapshots), network
    snapshots, network = steps.identify(trainer, (TRAIN, VALIDATION))
    train, validation = truth[trainer.rows(TRAIN)], truth[trainer.rows(VALIDATION)]
    rare, kept = in_rare_groups(validation, train), []
    for member, outputs in zip(trainer.members, snapshots, strict=True):
        own, held_out = np.split(outputs, [len(train.target)], axis=1)
        kept.append(own[: useful_snapshots(held_out, rare)])
        print(f"Repeat {member.repeat}: the first {len(kept[-1])} of {len(own)} snapshots count.")
    return kept, network


def in_rare_groups(rows: Truth, train: Truth) -> np.ndarray:
    return np.isin(rows.group, train.group[is_minority(train)])


def useful_snapshots(snapshots: np.ndarray, rare: np.ndarray) -> int:
    """The number of first snapshots whose entropy best marks the `rare` rows, by its AUC.

    SGLD's noise adds up over the steps, and in the end it drowns what the network has learnt.
    """
    if rare.all() or not rare.any():
        return len(snapshots)
    counts = range(1, len(snapshots) + 1)
    return max(counts, key=lambda count: roc_auc_score(rare, scf.uncertainty(snapshots[:count])))
