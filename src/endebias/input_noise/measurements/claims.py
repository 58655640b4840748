"""What a user knows about the errors in a table's columns."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf
from numbers import Real
from typing import Any, Self

from endebias.core.errors import EndebiasError
from endebias.data.table import Table


@dataclass(frozen=True)
class Claim:
    """That the columns `readings` measure one thing, which the model will call `name`."""

    name: str
    readings: list[str]
    error: float | None = None  # the standard deviation of a reading's error, if it is known
    validated: bool = False  # whether the column `name` holds the precise value in some rows

    @property
    def columns(self) -> list[str]:
        return [*self.readings, self.name] if self.validated else self.readings

    def spelt_as_in(self, table: Table) -> Self:
        readings = [str(table.column(column).name) for column in self.readings]
        name = str(table.column(self.name).name) if self.validated else table.match(self.name)
        if name is not None and name not in readings and not self.validated:
            raise EndebiasError(
                f"{table.path} already has a column {name!r}. Call the readings something else "
                "or, if that column holds their precise value, give it as precise."
            )
        return replace(self, name=name or self.name, readings=readings)


def claims_of(
    errors: Mapping[Any, Any], readings: Mapping[Any, Any], precise: Mapping[Any, Any]
) -> list[Claim]:
    for name, error in errors.items():
        if not isinstance(error, Real) or not 0 < float(error) < inf:
            raise EndebiasError(
                f"The error of {name!r} must be a standard deviation above 0, not {error!r}."
            )
    claims = [
        *(Claim(str(name), [str(name)], float(error)) for name, error in errors.items()),
        *(Claim(str(name), _names(columns)) for name, columns in readings.items()),
        *(Claim(str(name), _names(columns), validated=True) for name, columns in precise.items()),
    ]
    for claim in claims:
        if not claim.name or not claim.readings:
            raise EndebiasError(f"{claim.name!r} needs a name and a column of readings.")
        if claim.error is None and len(claim.columns) < 2:
            raise EndebiasError(
                f"One reading of {claim.name!r} cannot show its error. Name at least two columns, "
                "or give the error as a standard deviation."
            )
    return claims


def find(claims: Sequence[Claim], table: Table) -> list[Claim]:
    """With the table's own spellings, and in an order that does not depend on the user's."""
    found = [claim.spelt_as_in(table) for claim in claims]
    named = Counter(column for claim in found for column in claim.columns)
    named.update(claim.name for claim in found if claim.name not in claim.columns)
    for column, times in named.items():
        if times > 1:
            raise EndebiasError(f"{column!r} is named twice. Describe its error in one way.")
    return sorted(found, key=lambda claim: claim.name)


def _names(columns: Any) -> list[str]:
    return [str(name) for name in ([columns] if isinstance(columns, str | int) else columns)]
