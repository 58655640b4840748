"""What any column's encoder does. Saved models hold encoders, so fields only get added."""

from typing import Annotated, Any

import numpy as np
from pydantic import PlainSerializer, PlainValidator, SerializationInfo, ValidationInfo

from endebias.core.settings import Strict
from endebias.data.table import Table


def _fetched(value: Any, info: ValidationInfo) -> np.ndarray:
    return value if isinstance(value, np.ndarray) else (info.context or {})[value]


def _stored(value: np.ndarray, info: SerializationInfo) -> str:
    arrays: Any = {} if info.context is None else info.context
    arrays[key := f"inputs.{len(arrays)}"] = np.ascontiguousarray(value)
    return key


# It lies among a saved model's weights, and the description holds only its key.
Stored = Annotated[np.ndarray, PlainValidator(_fetched), PlainSerializer(_stored)]


class Encoder(Strict):
    """`read` gives a column's values. The other methods give what each learner makes of them."""

    name: str

    def read(self, table: Table) -> Any:
        raise NotImplementedError

    def read_one(self, value: Any) -> Any:
        """As `read` for one Python value, but many times quicker; or None if it takes `read`."""
        return None

    def dense(self, values: Any) -> np.ndarray:
        """Rows × `width`, without gaps."""
        return values

    @property
    def tree_width(self) -> int | None:
        """The width of `for_trees`, or None if trees take the dense features."""
        return None

    def for_trees(self, values: Any) -> np.ndarray:
        raise NotImplementedError

    @property
    def terms(self) -> list[str]:
        """What each column of `words` stands for."""
        return []

    def words(self, values: Any) -> Any:
        """A sparse block, whose rows have a length of at most 1."""
        raise NotImplementedError

    def encode(self, table: Table) -> np.ndarray:
        return self.dense(self.read(table))
