"""Labels and advice as the page's script reads them: by column, which halves their size."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from endebias.data.cells.categories import MISSING
from endebias.review.page.rows import Advice, Rows, texts
from endebias.review.verdicts import VERDICTS


def rows_data(rows: Rows) -> dict[str, Any]:
    table, spelling = rows.table, rows.spelling
    is_spelt = spelling and rows.labels is not None
    return {
        "name": table.path.resolve().name.removesuffix(".gz").rsplit(".", 1)[0],
        "target": rows.target,
        "classes": texts(rows.classes) if rows.classes else None,
        "noValue": sorted(MISSING),
        "spelling": spelling and vars(spelling),
        "keys": texts(rows.keys),
        "positions": np.asarray(rows.positions).tolist(),
        "identifier": rows.identifier,
        "identifiers": texts(table.cells[rows.identifier]) if rows.identifier else None,
        "labels": rows.texts(rows.labels),
        "cells": texts(table.cells[rows.target]) if is_spelt else None,
        "votes": None if rows.votes is None else _votes(rows.votes),
    }


def advice_data(advice: Advice, rows: Rows) -> dict[str, Any]:
    pairs = zip(rows.texts(advice.suggested), rows.texts(rows.labels), strict=True)
    return {
        "names": [name.replace("_", " ") for name in VERDICTS],
        "verdicts": pd.Index(VERDICTS).get_indexer(np.asarray(advice.verdicts)).tolist(),
        "wrong": _numbers(np.asarray(advice.wrong).round(3)),
        "suggested": ["" if suggested == label else suggested for suggested, label in pairs],
        "order": np.asarray(advice.order).tolist(),
        "rarity": None if advice.rarity is None else _numbers(np.asarray(advice.rarity).round(2)),
        "plausible": None if advice.plausible is None else _numbers(advice.plausible),
        "slips": None if advice.slips is None else texts(advice.slips),
        "groups": [
            {"name": name, "rows": np.flatnonzero(members).tolist()}
            for name, members in advice.groups.items()
        ],
    }


def _votes(votes: pd.DataFrame) -> dict[str, Any]:
    """Only the labels that were given, as most annotators see few of the rows."""
    given: list[list[tuple[int, str]]] = [[] for _ in range(len(votes))]
    cells = votes.to_numpy()
    for row, who in np.argwhere(pd.notna(cells)).tolist():
        given[row].append((who, str(cells[row, who])))
    return {"annotators": texts(votes.columns), "rows": given}


def _numbers(values: ArrayLike) -> list[Any]:
    """JSON has no NaN or infinity."""
    numbers = np.asarray(values, float)
    return np.where(np.isfinite(numbers), numbers, np.array(None)).tolist()
