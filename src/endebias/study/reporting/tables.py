"""One table as Markdown, CSV and LaTeX."""

import re
from pathlib import Path

import pandas as pd
from tabulate import tabulate

from endebias.core.csv import write_csv
from endebias.core.files import write_text

LATEX_SYMBOLS = {
    "±": r"$\pm$",
    "τ": r"$\tau$",
    "λ": r"$\lambda$",
    "×": r"$\times$",
    "−": "$-$",
    "–": "--",
}


def write_table(stem: Path, caption: str, shown: pd.DataFrame, numbers: pd.DataFrame) -> None:
    """Write the formatted cells `shown` to `stem`.md and .tex, and `numbers` to `stem`.csv."""
    cells = shown.fillna("").astype(str)
    write_csv(numbers, Path(f"{stem}.csv"))
    write_text(Path(f"{stem}.md"), f"{_markdown(caption)}\n\n{_grid(cells, 'github')}\n")
    body = f"\\caption{{{_latex(caption)}}}\n{_grid(cells, 'latex_raw')}"
    write_text(Path(f"{stem}.tex"), f"\\begin{{table}}\n\\centering\n{body}\n\\end{{table}}\n")


def write_markdown(path: Path, caption: str, shown: pd.DataFrame) -> None:
    """A diagnostic table, which is for reading. Its numbers are in the runs."""
    write_text(path, f"{_markdown(caption)}\n\n{_grid(shown.fillna('').astype(str), 'github')}\n")


def _grid(cells: pd.DataFrame, style: str) -> str:
    escape = _markdown if style == "github" else _latex
    headers = [escape(str(name)) for name in cells.columns]
    return tabulate(cells.map(escape).to_numpy(), headers, tablefmt=style, disable_numparse=True)


def _markdown(text: str) -> str:
    return re.sub(r"([\\|<*`]|\](?=\())", r"\\\1", text)


def _latex(text: str) -> str:
    special = {char: f"\\{char}" for char in "&%$#_{}"} | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
    }
    return text.translate(str.maketrans(special | LATEX_SYMBOLS))
