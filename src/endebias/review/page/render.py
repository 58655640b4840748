"""Fill the page. Rows go in as JSON, which the script only ever shows as text."""

import hashlib
import json
from base64 import b64encode
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from numpy.typing import ArrayLike

from endebias.cli.source import Data
from endebias.cli.terminal import printable
from endebias.data.cells.categories import as_text
from endebias.review.audit import Audit
from endebias.review.page.audit import advice_of, overview_of
from endebias.review.page.evidence import evidence
from endebias.review.page.overview import Overview, Sheet
from endebias.review.page.rows import Advice, Rows
from endebias.review.verdicts import VERDICTS

SCRIPTS = ("data", "decisions", "keys", "queue", "card", "main")


def render(
    audit: Audit,
    data: Data,
    order: np.ndarray,
    findings: list[str],
    notices: list[str],
    sheets: Sequence[Sheet] = (),
) -> str:
    """An audit's page. `order` lists the rows to check first; `sheets` lead the overview."""
    return review_page(
        f"Label audit of {data.examples.table.path.resolve().name}",
        Rows.of(data, audit.rows.label),
        advice_of(audit, order),
        overview_of(audit, data, findings, notices, sheets),
    )


def review_page(
    title: str, rows: Rows, advice: Advice | None = None, overview: Overview | None = None
) -> str:
    """Without `advice` the review is blind, and goes through the rows in their order."""
    loader = PackageLoader("endebias.review.page", "assets")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, finalize=_shown
    )
    script = "\n".join(loader.get_source(environment, f"{name}.js")[0] for name in SCRIPTS)
    data = _labels(rows) | evidence(rows, _priority(rows, advice, overview))
    data["advice"] = advice and _advice(advice, data["labels"])
    return environment.get_template("page.html").render(
        title=title,
        rows=rows,
        advice=advice,
        overview=overview,
        counts=pd.Series(advice.verdicts if advice else []).value_counts().to_dict(),
        pictured=bool(data["pictures"]),
        data=json.dumps(data, separators=(",", ":"), ensure_ascii=False).replace("<", "\\u003c"),
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _shown(value: Any) -> Any:
    return printable(value) if type(value) is str else value


def _priority(rows: Rows, advice: Advice | None, overview: Overview | None) -> np.ndarray:
    """The groups' examples, the rows to check, and then the most unusual rows."""
    if not advice:
        return np.arange(len(rows.table))
    examples = overview.examples.values() if overview else []
    rarity = np.asarray(0 if advice.rarity is None else advice.rarity)
    rest = np.argsort(-2 * np.asarray(advice.wrong) - rarity, kind="stable")
    return pd.unique(np.concatenate([*examples, advice.order, rest]).astype(int))


def _labels(rows: Rows) -> dict[str, Any]:
    """Column by column, which is half the size of row by row."""
    keys = _texts(rows.keys)
    known = [] if rows.checked is None else _texts(rows.checked)
    checked = {key: label for key, label in zip(keys, known, strict=False) if label}
    carried = rows.carried
    return {
        "target": rows.target,
        "classes": _texts(rows.classes) if rows.classes else None,
        "decimalComma": rows.table.decimal == ",",
        "keys": keys,
        "positions": np.asarray(rows.positions).tolist(),
        "identifier": rows.identifier,
        "identifiers": _texts(rows.table.cells[rows.identifier]) if rows.identifier else None,
        "labels": [""] * len(keys) if rows.labels is None else _texts(rows.labels),
        "votes": None if rows.votes is None else _votes(rows.votes),
        "checked": list(checked.items()),
        "edition": hashlib.sha256(json.dumps(sorted(checked.items())).encode()).hexdigest()[:8],
        "carried": None if carried is None else [[name, _texts(carried[name])] for name in carried],
    }


def _votes(votes: pd.DataFrame) -> dict[str, Any]:
    """Only the labels that were given, as most annotators see few of the rows."""
    given: list[list[tuple[int, str]]] = [[] for _ in range(len(votes))]
    cells = votes.to_numpy()
    for row, who in np.argwhere(pd.notna(cells)).tolist():
        given[row].append((who, str(cells[row, who])))
    return {"annotators": _texts(votes.columns), "rows": given}


def _advice(advice: Advice, labels: list[str]) -> dict[str, Any]:
    suggested = _texts(advice.suggested)
    return {
        "names": [name.replace("_", " ") for name in VERDICTS],
        "verdicts": pd.Index(VERDICTS).get_indexer(np.asarray(advice.verdicts)).tolist(),
        "wrong": _numbers(np.asarray(advice.wrong).round(3)),
        "suggested": ["" if a == b else a for a, b in zip(suggested, labels, strict=True)],
        "order": np.asarray(advice.order).tolist(),
        "rarity": None if advice.rarity is None else _numbers(np.asarray(advice.rarity).round(2)),
        "plausible": None if advice.plausible is None else _numbers(advice.plausible),
        "slips": None if advice.slips is None else _texts(advice.slips),
        "groups": [
            {"name": name, "rows": np.flatnonzero(members).tolist()}
            for name, members in advice.groups.items()
        ],
    }


def _texts(values: ArrayLike) -> list[str]:
    """A missing value is ""."""
    return as_text(pd.Series(values).infer_objects()).fillna("").tolist()


def _numbers(values: ArrayLike) -> list[Any]:
    """JSON has no NaN or infinity."""
    numbers = np.asarray(values, float)
    return np.where(np.isfinite(numbers), numbers, np.array(None)).tolist()
