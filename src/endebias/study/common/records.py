"""What training hands to evaluation."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import BaseModel

from endebias.core.settings import Schedule

EMPTY_SET = "empty SCF set"  # stands for the settings of a repeat that has no final model


def describe(settings: dict[str, Any]) -> str:
    """A trial's own settings, without the schedule that all trials share."""
    own = (item for item in settings.items() if item[0] not in Schedule.model_fields)
    return " ".join(f"{key}={value}" for key, value in own)


class RunInfo(BaseModel):
    """The trials of one method on one cell, and what the method was allowed to see."""

    trials: dict[int, dict[str, Any]]
    privileges: list[str]
    failures: list[str] = []  # the trials that did not learn, and why

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / "run.json").read_bytes())

    def chosen_in_training(self) -> bool:
        """If so, the rule `groups` has decided what to train, and which epoch has test scores."""
        shared = {
            k: v for k, v in self.trials[min(self.trials)].items() if k in Schedule.model_fields
        }
        return Schedule(**shared).chooses_in_training

    def describe(self, trial: int) -> str:
        return describe(self.trials[trial])


@dataclass(frozen=True)
class Scores:
    """One repeat's logits or predicted values, as (trials, evaluated epochs, rows, outputs)."""

    validation: np.ndarray
    test: np.ndarray
    trials: np.ndarray  # keys of `RunInfo.trials`; absent if it failed, or its SCF set is empty
    epochs: np.ndarray
    oversampled: np.ndarray  # (trials, training rows)

    @staticmethod
    def exist(folder: Path, repeat: int) -> bool:
        """They do unless all of the repeat's SCF sets are empty."""
        return (folder / f"repeat{repeat}.npz").exists()

    @classmethod
    def read(cls, folder: Path, repeat: int) -> Self:
        return cls(**np.load(folder / f"repeat{repeat}.npz"))

    def write(self, folder: Path, repeat: int) -> None:
        np.savez_compressed(folder / f"repeat{repeat}.npz", **vars(self))
