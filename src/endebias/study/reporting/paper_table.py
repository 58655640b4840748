"""A table in its paper's layout, as Markdown and as LaTeX, with the published values beneath ours.

    Noise level   Clean           10% noise         a span names several columns
    Waterbirds    WG Acc   Acc    WG Acc   Acc      a block starts with its title and its columns
    ERM           ...                               a row of ours
      published   ...                               the paper's values for that row

Cells with no value of ours are the paper's alone. They form blocks whose titles say so.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Literal, NamedTuple

import pandas as pd

from endebias.core.csv import write_csv
from endebias.core.files import write_text
from endebias.study.reporting.tables import markdown, markdown_grid

CELL = ["block", "row", "span", "column", "ours", "published"]
LATEX = {char: f"\\{char}" for char in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # At the start of a row, these two would be options of the line break before it.
    "*": "{*}",
    "\n": " ",
    "±": r"$\pm$",
    "×": r"$\times$",
    "†": r"\dag{}",
    "–": "--",
}


class Line(NamedTuple):
    kind: Literal["spans", "heading", "ours", "published"]
    name: str
    cells: list[str]


@dataclass(frozen=True)
class PaperTable:
    paper: str  # for the label, such as tab:end-1
    number: str
    caption: str
    cells: pd.DataFrame  # a row for each cell, in reading order, with the texts of `CELL`
    corner: str = ""  # what the spans or the columns are, such as "Noise level"

    def write(self, stem: Path, numbers: pd.DataFrame) -> None:
        write_text(Path(f"{stem}.md"), self.markdown())
        write_text(Path(f"{stem}.tex"), self.latex())
        write_csv(numbers, Path(f"{stem}.csv"))

    def lines(self) -> Iterator[Line]:
        previous = None
        cells = self.cells.reindex(columns=CELL).astype(object).fillna("")
        for (title, has_ours), block in cells.groupby(["block", cells.ours != ""], sort=False):
            by_span = block.groupby("span", sort=False).column.unique()
            columns = [(span, column) for span, names in by_span.items() for column in names]
            spans = [str(span) for span, _ in columns]
            if any(spans) and spans != previous:
                yield Line("spans", self.corner, spans)
            previous = spans
            heading = str(title) if has_ours else f"{title}, published"
            yield Line("heading", heading, [column for _, column in columns])
            for name, row in block.groupby("row", sort=False):
                texts = row.set_index(["span", "column"]).reindex(columns, fill_value="")
                if has_ours:
                    yield Line("ours", str(name), list(texts.ours))
                if any(texts.published):
                    yield Line("published", "" if has_ours else str(name), list(texts.published))

    def markdown(self) -> str:
        marks = {"spans": "**", "heading": "**", "ours": "", "published": "*"}
        rows = []
        for kind, name, cells in self.lines():
            if kind == "spans":  # Markdown cannot join cells, so a span names its first column.
                cells = [
                    text for span, count in _joined(cells) for text in [span, *[""] * (count - 1)]
                ]
            elif kind == "published":
                name = name or "published"
            rows.append(
                [text and f"{marks[kind]}{markdown(text)}{marks[kind]}" for text in [name, *cells]]
            )
        width = max(map(len, rows))
        grid = markdown_grid([row + [""] * (width - len(row)) for row in rows])
        return f"**Table {self.number}.** {markdown(self._caption())}\n\n{grid}\n"

    def latex(self) -> str:
        lines = list(self.lines())
        body, above = [], "spans"
        for line in lines:
            if line.kind in ("spans", "heading") and above != "spans":
                body.append(r"\midrule")
            body += _latex_line(line)
            above = line.kind
        text = [
            r"% Needs \usepackage{booktabs, graphicx}",
            r"\begin{table}",
            r"\centering",
            rf"\renewcommand{{\thetable}}{{{self.number}}}  % Delete to use your own number.",
            rf"\caption{{{_latex(self._caption())}}}",
            rf"\label{{tab:{self.paper}-{self.number}}}",
            r"\smallskip\setlength{\tabcolsep}{4pt}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{l{'c' * max(len(line.cells) for line in lines)}}}",
            r"\toprule",
            *body,
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table}",
        ]
        return "\n".join(text) + "\n"

    def _caption(self) -> str:
        if any(line.kind == "published" for line in self.lines()):
            return f"{self.caption} Values in italics are the paper's, for reference."
        return self.caption


def _latex_line(line: Line) -> list[str]:
    """A row, and the rules beneath it."""
    texts, rules = [_latex(text) for text in [line.name, *line.cells]], []
    if line.kind == "spans":
        texts, start = texts[:1], 2
        for span, count in _joined(line.cells):
            texts.append(rf"\multicolumn{{{count}}}{{c}}{{{_latex(span)}}}")
            rules.append(rf"\cmidrule(lr){{{start}-{start + count - 1}}}")
            start += count
    elif line.kind == "heading":
        texts[0], rules = rf"\textbf{{{texts[0]}}}", [r"\midrule"]
    elif line.kind == "published":
        texts[0] = texts[0] or r"\quad published"
        texts = [text and rf"\textit{{{text}}}" for text in texts]
    return [" & ".join(texts) + r" \\", *rules]


def _joined(spans: list[str]) -> list[tuple[str, int]]:
    """Each span, and how many columns it covers."""
    return [(span, len(list(columns))) for span, columns in groupby(spans)]


def _latex(text: str) -> str:
    return text.translate(str.maketrans(LATEX))
