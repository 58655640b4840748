"""Text as Markdown, and the diagnostic tables, which have no other format."""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from tabulate import tabulate

from endebias.core.files import write_text


def write_markdown(path: Path, caption: str, shown: pd.DataFrame) -> None:
    """Write a caption and formatted cells."""
    rows = [list(shown.columns), *shown.fillna("").to_numpy()]
    grid = markdown_grid([[markdown(str(cell)) for cell in row] for row in rows])
    write_text(path, f"{markdown(caption)}\n\n{grid}\n")


def markdown_grid(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header."""
    return tabulate(rows[1:], rows[0], tablefmt="github", disable_numparse=True)


def markdown(text: str) -> str:
    """Text that stays text, on one line."""
    return re.sub(r"[\\|<*`]|\](?=\()|\b_|_\b", r"\\\g<0>", " ".join(text.split()))
