"""Fill the page. Rows go in as JSON, which the script only ever shows as text."""

import hashlib
import json
from base64 import b64encode
from importlib.resources import files
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, StrictUndefined

from endebias.cli.source import Data
from endebias.cli.story import HEADINGS
from endebias.cli.terminal import printable
from endebias.inputs.categories import as_text
from endebias.inputs.images import open_image
from endebias.inputs.pictures import image_paths
from endebias.review.audit import Audit
from endebias.review.verdicts import VERDICTS

MOST_COLUMNS, MOST_CHARACTERS = 30, 2000
MOST_CELLS = 4_000_000  # past that, a browser struggles, so fewer columns are shown
MOST_PICTURES, PICTURE_SIDE = 5000, 160


def render(
    audit: Audit, data: Data, order: np.ndarray, findings: list[str], notices: list[str]
) -> str:
    """`order` lists the rows to check first, and `notices` say how the data was read."""
    examples, source = data.examples, files(__package__)
    script, style = (source.joinpath(f"page.{kind}").read_text("utf-8") for kind in ("js", "css"))
    rows = _rows(audit, data, order)
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, finalize=_shown
    )
    return environment.from_string(source.joinpath("page.html").read_text("utf-8")).render(
        name=examples.table.path.resolve().name,
        target=data.target,
        total=len(audit.rows),
        unlabelled=len(examples.whole) - len(audit.rows),
        counts=audit.rows.verdict.value_counts().reindex(VERDICTS, fill_value=0).to_dict(),
        audit=audit,
        findings=findings,
        headings=HEADINGS,
        pictures=rows["pictures"],
        reading=examples.describe() + data.roles.describe() + notices,
        rows=json.dumps(rows, separators=(",", ":")).replace("<", "\\u003c"),
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        style=style,
    )


def _shown(value: Any) -> Any:
    return printable(value) if type(value) is str else value


def _rows(audit: Audit, data: Data, order: np.ndarray) -> dict[str, Any]:
    """Column by column, which is half the size of row by row."""
    examples, rows, classes = data.examples, audit.rows, pd.Index(data.examples.classes or [])
    table = examples.table
    inputs = {column.name: column.kind for column in data.roles.inputs}
    names = (
        [n for n in table.cells if n not in (data.target, data.identifier)]
        if table.array is None
        else []
    )
    names = [name for name in names if name not in examples.label_columns[10:]]
    names.sort(key=lambda name: inputs.get(name) != "text")  # Prose comes first.
    shown = names[: min(MOST_COLUMNS, MOST_CELLS // len(rows))]
    cells = {
        name: as_text(table.cells[name]).str.slice(0, MOST_CHARACTERS).tolist() for name in shown
    }
    positions, labels = data.positions[examples.rows], classes.get_indexer(rows.label)
    identifiers = as_text(table.cells[data.identifier]).tolist() if data.identifier else None
    # Decisions stay with the data, whatever the verdicts of a later audit.
    identity = hashlib.sha256(json.dumps([[*classes], examples.y.tolist(), identifiers]).encode())
    return {
        "key": f"endebias-{identity.hexdigest()[:16]}",
        "classes": [*classes],
        "verdicts": VERDICTS,
        "row": positions.tolist(),
        "identifier": data.identifier,
        "identifiers": identifiers,
        "label": labels.tolist(),
        "suggested": classes.get_indexer(rows.suggested_label).tolist(),
        "verdict": pd.Index(VERDICTS).get_indexer(rows.verdict).tolist(),
        "wrong": rows.p_mislabelled.round(3).tolist(),
        "rarity": rows.rarity.round(2).tolist(),
        "checked": {int(row): int(data.checked[row]) for row in np.flatnonzero(data.checked >= 0)},
        "order": order.tolist(),
        "groups": [
            {"name": name, "rows": np.flatnonzero(members).tolist()}
            for name, members in zip(audit.groups.description, audit._members, strict=True)
        ],
        "cells": [[name, values, inputs.get(name) == "text"] for name, values in cells.items()],
        "hidden": len(names) - len(shown),
        "pictures": _pictures(audit, data, order),
    }


def _pictures(audit: Audit, data: Data, order: np.ndarray) -> dict[int, str]:
    """Thumbnails of the groups' examples, the rows to check, and then the most unusual rows."""
    if not (picture := data.roles.picture):
        return {}
    table, rows, found = data.examples.table, audit.rows, {}
    paths = image_paths(table, picture.cells(table))
    unusual = np.argsort(-(2 * rows.p_mislabelled + rows.rarity).to_numpy(), kind="stable")
    wanted = dict.fromkeys(map(int, [*audit.groups.examples.explode().dropna(), *order, *unusual]))
    for row in list(wanted)[:MOST_PICTURES]:
        image = open_image(paths[row], picture.white)
        image.thumbnail((PICTURE_SIDE, PICTURE_SIDE))
        image.save(buffer := BytesIO(), "jpeg", quality=80)
        found[row] = f"data:image/jpeg;base64,{b64encode(buffer.getvalue()).decode()}"
    return found
