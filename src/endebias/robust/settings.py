"""What users may set, for classes and for quantities."""

from dataclasses import dataclass
from typing import Any, Literal

from sklearn.utils import check_random_state

from endebias.core.errors import EndebiasError

Policy = Literal["auto", "accept", "off"]


@dataclass(frozen=True)
class Settings:
    """The fields are `RobustClassifier`'s parameters."""

    estimator: Any = "auto"
    cue: Any = "auto"
    flips: str = "auto"
    random_state: Any = 0

    def __post_init__(self) -> None:
        if self.flips not in ("auto", "none"):
            raise EndebiasError(f"flips must be 'auto' or 'none', not {self.flips!r}.")

    @property
    def trusts_labels(self) -> bool:
        return self.flips == "none"

    @property
    def cue_column(self) -> Any:
        """The column that `cue` names, or None."""
        is_policy = self.cue in ("auto", "accept", "off", None) or isinstance(self.cue, bool)
        return None if is_policy else self.cue

    @property
    def cue_policy(self) -> Policy:
        if self.cue in ("off", None) or self.cue is False:
            return "off"
        return "accept" if self.cue == "accept" else "auto"

    def seed(self) -> int:
        return check_random_state(self.random_state).randint(2**31 - 1)
