"""What users may set in Python, checked before anything trains."""

from typing import Annotated, Any, TypeVar

import numpy as np
from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)

from endebias.core.errors import EndebiasError
from endebias.core.settings import Strict

Tau = Annotated[float, Field(gt=0, lt=1)]
Several = BeforeValidator(lambda value: np.atleast_1d(value).tolist())


class IdentifierOptions(Strict):
    epochs: int = Field(ge=2)  # a snapshot follows each
    lr: PositiveFloat
    seed: NonNegativeInt


class NetworkOptions(IdentifierOptions):
    tau: Annotated[tuple[Tau, ...], Several] = ()
    copies: NonNegativeFloat
    hidden: Annotated[tuple[PositiveInt, ...], Several]
    weight_decay: NonNegativeFloat


class OwnModelOptions(IdentifierOptions):
    tau: Tau
    batch_size: PositiveInt
    workers: NonNegativeInt


Options = TypeVar("Options", bound=IdentifierOptions)


def checked(kind: type[Options], **values: Any) -> Options:
    try:
        return kind(**values)
    except ValidationError as error:
        problem = error.errors()[0]
        name = problem["loc"][0]
        raise EndebiasError(f"{name}: {problem['msg']} (got {problem['input']!r}).") from None
