"""The same rows in each of the forms that a learner reads."""

from dataclasses import dataclass, replace
from typing import Any, Self


@dataclass(frozen=True)
class Features:
    X: Any  # numbers without gaps, dense or sparse
    for_trees: Any = None  # with categories as codes and gaps as NaN; None if that is `X`
    categorical: tuple[int, ...] = ()  # positions in `for_trees`
    words: Any = None  # sparse TF-IDF of the prose
    own: Any = None  # the user's own frame or texts, for the user's own estimator

    def __len__(self) -> int:
        return self.X.shape[0]

    def take(self, rows: Any) -> Self:
        return replace(
            self,
            X=self.X[rows],
            for_trees=None if self.for_trees is None else self.for_trees[rows],
            words=None if self.words is None else self.words[rows],
            own=None if self.own is None else self.own.iloc[rows],
        )

    @property
    def tree_input(self) -> Any:
        return self.X if self.for_trees is None else self.for_trees

    @property
    def estimator_input(self) -> Any:
        return self.X if self.own is None else self.own
