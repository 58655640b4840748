"""The grid of trials that a section of params describes."""

from itertools import product
from typing import Any, TypeVar

from endebias.core.errors import EndebiasError
from endebias.core.settings import Schedule, Trial

T = TypeVar("T", bound=Trial)


def trials(kind: type[T], dataset: str, *sections: dict[str, Any]) -> list[T]:
    """A trial for each combination of the values given as lists.

    Later sections win over earlier ones, and a section's `per_dataset` entries over the rest of it.
    """
    values: dict[str, Any] = {}
    for section in sections:
        values |= section
        for entry in values.pop("per_dataset", []):
            if entry.get("dataset") == dataset:
                values |= {key: value for key, value in entry.items() if key != "dataset"}
    axes = {key: value if isinstance(value, list) else [value] for key, value in values.items()}
    for key, axis in axes.items():
        shared = key in Schedule.model_fields or key.endswith("epochs")
        if not axis or (shared and len(axis) > 1):
            raise EndebiasError(f"{key} needs {'one' if shared else 'a'} value, not {axis}.")
    return [kind(**dict(zip(axes, point, strict=True))) for point in product(*axes.values())]
