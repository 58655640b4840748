"""The header and number parsers on generated text: the right value, or a message."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from endebias import EndebiasError
from endebias.data.cells.numbers import numbers, parse_numbers
from endebias.data.formats.header import under_header
from endebias.data.table import TEXT, Table

fuzz = settings(max_examples=150, derandomize=True, database=None, deadline=None)
NUMBER_LIKE = st.text("0123456789.,+-e ()$%'−٣", max_size=8).map(str.strip)


def column(cells, decimal):
    table = Table(Path("t"), pd.DataFrame({"x": cells}, dtype=TEXT).rename_axis("line"), decimal)
    return table, table.cells.x


@fuzz
@given(
    st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=5),
    st.sampled_from([",.", ".,", " ,", "'."]),
    st.booleans(),
)
def test_numbers_in_any_convention_are_read_exactly(cents, marks, told):
    cells = [f"{value / 100:,.2f}".translate(str.maketrans(",.", marks)) for value in cents]
    values = numbers(*column(cells, marks[1] if told else None))
    assert values.tolist() == pytest.approx([value / 100 for value in cents], rel=1e-12)


@fuzz
@given(NUMBER_LIKE)
def test_the_quick_path_reads_a_cell_as_the_careful_one_does(cell):
    """An empty cell beside it rules the quick path out."""
    alone, beside = (parse_numbers(*column(cells, "."))[0][0] for cells in ([cell], [cell, ""]))
    np.testing.assert_equal(alone, beside)


@fuzz
@given(
    st.lists(NUMBER_LIKE | st.text(max_size=4), min_size=1, max_size=4),
    st.sampled_from([".", ",", None]),
)
def test_any_text_gives_finite_numbers_or_a_message(cells, decimal):
    with suppress(EndebiasError):
        assert not np.isinf(numbers(*column(cells, decimal))).any()


@fuzz
@given(
    st.lists(st.lists(st.sampled_from(["", "-", "y", "a", "1", "Total"]), max_size=4), max_size=6)
)
def test_any_grid_gives_some_of_its_own_lines_or_a_message(lines):
    grid = pd.DataFrame([dict(enumerate(line)) for line in lines], dtype=TEXT).rename_axis("line")
    with suppress(EndebiasError):
        for line, row in under_header(grid, ["y"], Path("t")).iterrows():
            assert [cell for cell in row if cell not in ("", "-")] == [
                cell for cell in lines[line] if cell not in ("", "-")
            ]
