"""The largest data that is accepted. All of it is held in memory."""

from endebias.core.errors import EndebiasError

LIMITS = {
    "rows": 1_000_000,
    "columns": 10_000,
    "cells": 30_000_000,
    "bytes of text": 500_000_000,
    "bytes of workbook": 50_000_000,
    "bytes of arrays": 2_000_000_000,
    "images": 100_000,
    "input values (rows × encoded columns)": 250_000_000,
    "annotators": 2_000,
    "classes": 1_000,
    "probabilities (rows × classes)": 20_000_000,
    "groups to learn from": 100,
    "groups to score": 1_000,
}


def check_limit(subject: object, amount: int, unit: str, advice: str = "") -> None:
    if amount > LIMITS[unit]:
        raise EndebiasError(
            f"{subject} is past the limit of {LIMITS[unit]:,} {unit}. {advice}".strip()
        )


def check_shape(subject: object, rows: int, columns: int) -> None:
    for amount, unit in ((rows, "rows"), (columns, "columns"), (rows * columns, "cells")):
        check_limit(subject, amount, unit)
