"""A column of dates."""

from datetime import datetime
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from endebias.core.notices import counted, listed, notice
from endebias.data.cells.categories import as_text, is_missing
from endebias.data.cells.dates import day_orders, seconds
from endebias.data.columns.encoder import Encoder
from endebias.data.table import Table

DAY, YEAR = 86_400, 31_556_952  # seconds


class Date(Encoder):
    """Its time, and its parts: the month, the weekday, the day of the month and the hour."""

    kind: Literal["date"] = "date"
    first: float  # in seconds since 1970
    last: float
    day_first: bool | None  # None if the training rows were not spelt so

    @classmethod
    def learn(cls, cells: pd.Series) -> Self | str:
        """Or the reason to leave it out."""
        if len(orders := day_orders(cells)) > 1:
            return "dates whose day and month may be either way round; write them as 2024-12-31"
        times = seconds(cells, day_first := next(iter(orders), None))
        if np.isnan(times).all():
            return "dates that do not exist"
        return cls(
            name=cells.name, first=np.nanmin(times), last=np.nanmax(times), day_first=day_first
        )

    @property
    def width(self) -> int:
        return 1 + 12 + 7 + 1 + 4 + 1

    def times(self, table: Table) -> np.ndarray:
        cells = table.column(self.name)
        orders = day_orders(cells)
        if len(orders) > 1 and self.day_first is None:
            problem = "may have its day or its month first. Write the dates as 2024-12-31."
            raise table.cell_error(cells, as_text(cells).str.match(r"\d\d?\D").to_numpy(), problem)
        return seconds(cells, orders == {True} or (len(orders) > 1 and self.day_first))

    def read(self, table: Table) -> np.ndarray:
        cells, times = table.column(self.name), self.times(table)
        if (unread := np.isnan(times) & ~is_missing(cells, table.literal)).any():
            notice(
                f"{self.name!r} holds no date in {counted(unread.sum(), 'row')} "
                f"({listed(as_text(cells[unread]).unique())}), which count as gaps."
            )
        return self._noted(times)

    def read_one(self, value: Any) -> np.ndarray | None:
        if not isinstance(value, str | datetime) or str(value)[4:5] != "-":
            return None
        try:
            moment = datetime.fromisoformat(str(value)).replace(tzinfo=None, microsecond=0)
        except ValueError:
            return None
        return self._noted(np.array([(moment - datetime(1970, 1, 1)).total_seconds()]))

    def _noted(self, times: np.ndarray) -> np.ndarray:
        if later := (times > self.last).sum():
            end = np.datetime64(int(self.last), "s").astype("M8[D]")
            notice(
                f"{self.name!r} lies past the training period, which ends on {end}, in "
                f"{counted(later, 'row')}. The model cannot know what has changed since."
            )
        return times

    def dense(self, values: np.ndarray) -> np.ndarray:
        time, month, weekday, day, hour, _ = np.nan_to_num(self.for_trees(values)).T
        angles = 2 * np.pi * np.outer(hour / 24, [1, 2])
        months, weekdays = (
            np.eye(12)[month.astype(int)] - 1 / 12,
            np.eye(7)[weekday.astype(int)] - 1 / 7,
        )
        known = np.column_stack(
            [time, months, weekdays, day / 31 - 0.5, np.sin(angles), np.cos(angles)]
        )
        gaps = np.isnan(values)[:, None]
        return np.hstack([np.where(gaps, 0, known), gaps])

    @property
    def tree_width(self) -> int:
        return 6

    def for_trees(self, values: np.ndarray) -> np.ndarray:
        """A trend goes on past the training period for at most as long again."""
        span = self.last - self.first or 1
        time = ((values - self.first) / span).clip(-1, 2) - 0.5
        days = np.nan_to_num(values // DAY).astype("i8").astype("M8[D]")
        months = days.astype("M8[M]")
        # Less than a year cannot tell a season from a trend.
        in_year = span >= YEAR * 0.9
        parts = [
            time * np.sqrt(12),
            months.astype(int) % 12 * in_year,
            (days.astype(int) + 3) % 7,  # Monday is 0.
            (days - months).astype(int),
            values % DAY / 3600,
            (days - days.astype("M8[Y]")).astype(int) * in_year,
        ]
        return np.where(np.isnan(values)[:, None], np.nan, np.column_stack(parts))
