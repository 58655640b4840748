"""The audit as one HTML file that needs no network and runs no script."""

from base64 import b64encode
from importlib.resources import files
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
from jinja2 import Environment, StrictUndefined
from matplotlib.figure import Figure

from endebias.cli.terminal import printable
from endebias.inputs.categories import as_text
from endebias.inputs.examples import Examples
from endebias.inputs.images import open_image
from endebias.inputs.pictures import image_paths
from endebias.inputs.roles import Roles
from endebias.robust.audit import Audit

# Colours that the colour-blind can tell apart, and a marker each.
STYLES = {"typical": ("#8a94a0", "."), "rare": ("#0072b2", "^"), "mislabelled": ("#c24e00", "x")}
SHOWN = {"mislabelled": 24, "rare": 24, "typical": 8}
MOST_COLUMNS, MOST_POINTS = 30, 2000
JITTER = 0.015  # a standard deviation


def render(
    audit: Audit, examples: Examples, roles: Roles, notices: list[str], cautions: list[str]
) -> str:
    """`notices` say how the data was read, and `cautions` why the verdicts may be weak."""
    rows, table = audit.rows, examples.table
    columns = [] if table.path.is_dir() else [c for c in table.cells if c != examples.target]

    def shown(verdict: str) -> list[dict]:
        top = _top_rows(rows, verdict)
        part = table.take(top.index.to_numpy())
        entries = top.assign(row=examples.rows[top.index], place=part.cells.index)
        entries["cells"] = list(_cells(part.cells[columns[:MOST_COLUMNS]]))
        if roles.picture:
            names = roles.picture.cells(table).iloc[top.index]
            entries["image"] = names.to_numpy()
            entries["thumbnail"] = [_thumbnail(path) for path in image_paths(table, names)]
        return entries.to_dict("records")

    template = files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["printable"] = printable
    return environment.from_string(template).render(
        name=table.path.resolve().name,
        target=examples.target,
        total=len(rows),
        unlabelled=len(examples.whole) - len(rows),
        counts=rows.verdict.value_counts().reindex(STYLES, fill_value=0).to_dict(),
        colours={verdict: colour for verdict, (colour, _) in STYLES.items()},
        classes=pd.crosstab(rows.label, rows.verdict)
        .reindex(index=examples.classes, columns=list(STYLES), fill_value=0)
        .assign(flip_rate=audit.flip_rates)
        .to_dict("index"),
        cue_found=audit.cue_found,
        plot=_plot(rows),
        most_points=MOST_POINTS,
        top={verdict: shown(verdict) for verdict in SHOWN},
        has_images=bool(roles.picture),
        has_lines=table.cells.index.name == "line",
        columns=columns[:MOST_COLUMNS],
        hidden_columns=len(columns[MOST_COLUMNS:]),
        reading=examples.describe() + roles.describe() + notices,
        cautions=cautions,
    )


def _top_rows(rows: pd.DataFrame, verdict: str) -> pd.DataFrame:
    """The clearest cases. Among those that are nearly level, the classes take turns."""
    rows = rows[rows.verdict == verdict]
    wrong, rarity = rows.p_mislabelled, rows.rarity
    clarity = {"mislabelled": wrong, "rare": rarity - wrong, "typical": -rarity - wrong}[verdict]
    ranked = rows.assign(level=(-clarity).round(1), clarity=clarity)
    ranked = ranked.sort_values("clarity", ascending=False, kind="stable")
    ranked["turn"] = ranked.groupby(["level", "label"]).cumcount()
    return rows.loc[ranked.sort_values(["level", "turn"]).index[: SHOWN[verdict]]]


def _cells(cells: pd.DataFrame) -> list[list[str]]:
    text = [as_text(column).tolist() for _, column in cells.items()]
    return [[column[row] for column in text] for row in range(len(cells))]


def _plot(rows: pd.DataFrame) -> str:
    figure = Figure(figsize=(5.6, 2.8), layout="constrained")
    axes = figure.subplots()
    rng = np.random.default_rng(0)
    for verdict, (colour, marker) in STYLES.items():
        points = rows.loc[rows.verdict == verdict, ["p_mislabelled", "rarity"]].to_numpy()
        points = rng.permutation(points)[:MOST_POINTS]
        points += rng.normal(0, JITTER, points.shape)  # Many rows share their values.
        axes.plot(*points.T, marker, color=colour, markersize=4, alpha=0.5, label=verdict)
    limits = (-4 * JITTER, 1 + 4 * JITTER)
    axes.set(xlabel="Chance of a wrong label", ylabel="Rarity", xlim=limits, ylim=limits)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=3, frameon=False, markerscale=1.6)
    figure.savefig(buffer := BytesIO(), format="png", dpi=170)
    return _address("png", buffer)


def _thumbnail(path: Path) -> str:
    image = open_image(path)
    image.thumbnail((256, 256))
    image.save(buffer := BytesIO(), "jpeg", quality=85)
    return _address("jpeg", buffer)


def _address(kind: str, image: BytesIO) -> str:
    return f"data:image/{kind};base64,{b64encode(image.getvalue()).decode()}"
