"""Fill the page. Rows go in as JSON, which the script only ever shows as text."""

import hashlib
import json
from base64 import b64encode
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from endebias.core.notices import printable
from endebias.review.page.evidence import embedded_pictures, evidence
from endebias.review.page.listing import advice_data, rows_data
from endebias.review.page.overview import Overview
from endebias.review.page.rows import Advice, Rows, texts

_ASSETS = PackageLoader("endebias.review.page", "assets")
_TEMPLATES = Environment(
    loader=_ASSETS,
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    finalize=lambda value: printable(value) if type(value) is str else value,
)


def review_page(
    title: str, rows: Rows, advice: Advice | None = None, overview: Overview | None = None
) -> str:
    """One file that works offline. Without `advice`, it goes through the rows in their order."""
    priority = _priority(rows, advice, overview)
    data = rows_data(rows) | evidence(rows, priority) | _decisions(rows, advice)
    data["advice"] = advice and advice_data(advice, rows)
    data["pictures"] = rows.pictures and embedded_pictures(rows.pictures, priority)
    parts = overview_parts(rows, advice, overview)
    return _page(title, data, ["offline"], served=False, **parts)


def served_data(rows: Rows, advice: Advice) -> dict[str, Any]:
    """What stays the same for a whole review."""
    data = rows_data(rows) | evidence(rows, _priority(rows, advice, None))
    return data | {"checked": [], "pictures": bool(rows.pictures)}


def served_page(title: str, rows: Rows, data: dict[str, Any]) -> str:
    """The same page, which asks its server for pictures and new rounds, and saves there."""
    return _page(title, data, ["served", "progress"], served=True, rows=rows, overview=True)


def overview_parts(rows: Rows, advice: Advice | None, overview: Overview | None) -> dict[str, Any]:
    counts = pd.Series(advice.verdicts if advice else []).value_counts().to_dict()
    return {"rows": rows, "overview": overview, "counts": counts}


def filled(template: str, **parts: Any) -> str:
    return _TEMPLATES.get_template(f"{template}.html").render(**parts)


def _page(title: str, data: dict[str, Any], keeper: list[str], **parts: Any) -> str:
    """`keeper` names the scripts that keep the decisions."""
    names = ["data", *keeper, "keys", "queue", "card", "main"]
    script = "\n".join(_ASSETS.get_source(_TEMPLATES, f"{name}.js")[0] for name in names)
    return filled(
        "page",
        title=title,
        data=json.dumps(data, separators=(",", ":"), ensure_ascii=False).replace("<", "\\u003c"),
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        **parts,
    )


def _priority(rows: Rows, advice: Advice | None, overview: Overview | None) -> np.ndarray:
    """The groups' examples, the rows to check, and then the most unusual rows."""
    if not advice:
        return np.arange(len(rows.table))
    examples = overview.examples.values() if overview else []
    rarity = np.asarray(0 if advice.rarity is None else advice.rarity)
    rest = np.argsort(-2 * np.asarray(advice.wrong) - rarity, kind="stable")
    return pd.unique(np.concatenate([*examples, advice.order, rest]).astype(int))


def _decisions(rows: Rows, advice: Advice | None) -> dict[str, Any]:
    """Those that the page is made with. A row that was checked keeps the ticket that it had."""
    checked = np.array(rows.texts(rows.checked), object)
    tickets = np.array(texts(rows.design, len(checked)), object)
    if advice:
        tickets = np.where(checked == "", texts(advice.design, len(checked)), tickets)
    pairs = sorted(zip(np.asarray(rows.keys)[checked != ""], checked[checked != ""], strict=True))
    return {
        "checked": [[row, label] for row, label in enumerate(checked) if label],
        "tickets": [[row, ticket] for row, ticket in enumerate(tickets) if ticket],
        "otherLines": rows.other_lines,
        "edition": hashlib.sha256(json.dumps(pairs).encode()).hexdigest()[:8],
    }
