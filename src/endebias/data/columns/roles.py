"""Decide what each column is: a number, a category, a date, text, an image, or nothing."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from endebias.core.errors import EndebiasError
from endebias.core.notices import listed, notice
from endebias.data import ENCODER
from endebias.data.cells.categories import as_text, is_missing
from endebias.data.cells.dates import are_dates
from endebias.data.cells.numbers import parse_numbers, refuse_unusable
from endebias.data.columns.arrays import Array, Vector, array_column
from endebias.data.columns.categories import MOST_DENSE, Category
from endebias.data.columns.dates import Date
from endebias.data.columns.embedded import Networks, Picture, Prose
from endebias.data.columns.encoding import Input
from endebias.data.columns.numbers import Number
from endebias.data.columns.scaling import (
    FEWEST_COMPONENTS,
    SAMPLE,
    are_components,
    evenly_spread,
    is_embedding,
    is_wide_embedding,
)
from endebias.data.columns.strings import ShortText
from endebias.data.formats.header import UNNAMED
from endebias.data.formats.pictures import any_found, names_images
from endebias.data.table import TEXT, Table, folded

MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FEW = 10  # distinct values; so few are categories, even if some are numbers or the name ends in id
OFTEN_UNSEEN = 0.1
FEWEST_WORDS = 3  # in prose, on average; a name has fewer
ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid)$|^id[\W_]|^(index|row)$|^unnamed: |^__index)")
CAMEL_ID = re.compile(r"[a-z]I[dD]$")


class NoInputs(EndebiasError):
    """Every column was left out."""


@dataclass(frozen=True)
class Roles:
    inputs: list[Input]  # sorted by name, so the order of the file's columns changes nothing
    left_out: dict[str, str]  # the reason, by name

    @property
    def picture(self) -> Picture | None:
        """The first column of images."""
        return next((column for column in self.inputs if isinstance(column, Picture)), None)

    def repeated_id(self, table: Table, named: str | None = None) -> pd.Series | None:
        """An identifier that several rows share, such as a patient's."""
        found = [n for n, why in self.left_out.items() if why == "identifier" and n in table.cells]
        ids = (as_text(table.column(name)) for name in [*filter(None, [named]), *found])
        return next((c for c in ids if 1 < c[c != ""].nunique() < (c != "").sum()), None)

    def describe(self) -> list[str]:
        names: dict[str, list[str]] = {}
        for column in self.inputs:
            network = getattr(column, "backbone", None) or getattr(column, "encoder", None)
            through = f" through {network}" if network else ""
            names.setdefault(f"Used as {column.kind}{through}", []).append(column.name)
        for name, reason in self.left_out.items():
            names.setdefault(f"Left out ({reason})", []).append(name)
        return [f"{role}: {listed(names[role], 30)}" for role in sorted(names, reverse=True)]


def no_signal_advice(inputs: Sequence[Input]) -> str:
    """What to add to a warning that the inputs predict nothing."""
    if not any(isinstance(column, Prose) and column.encoder == ENCODER for column in inputs):
        return ""
    return (
        " The default encoder of prose knows only English. For another language, name one with "
        f"--encoder, such as {MULTILINGUAL_ENCODER}."
    )


def assign_roles(
    table: Table,
    skip: Sequence[str],
    categorical: Sequence[str],
    networks: Networks,
    prose: Sequence[str] = (),
    measured: Sequence[str] = (),
) -> Roles:
    """A role for every column but those in `skip`, and the `measured`, which get theirs later."""
    if table.array is not None:
        return _array_roles(table, table.array, networks)
    found: dict[str, Input | str] = {}
    as_category, as_prose = (
        [table.column(n).name for n in names] for names in (categorical, prose)
    )
    for name in sorted(set(table.cells) - {*skip, *measured}, key=natural_order):
        if name in as_category:
            found[name] = Category.learn(table.cells[name], table.literal)
        elif name in as_prose:
            found[name] = Prose.learn(table.cells[name], networks.encoder)
        else:
            found[name] = _role(table, table.cells[name], networks)
    roles = Roles(
        _with_embedding(table, [role for role in found.values() if not isinstance(role, str)]),
        {name: role for name, role in found.items() if isinstance(role, str)},
    )
    if not roles.inputs and not measured:
        reasons = "".join(f" {line}." for line in roles.describe())
        raise NoInputs(f"{table.path} has no column to learn from.{reasons}")
    return roles


def natural_order(name: str) -> tuple[str, str]:
    """So that e2 comes before e10, as in the array that they came from."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), folded(name)), name


def _array_roles(table: Table, array: np.ndarray, networks: Networks) -> Roles:
    """Its columns are guarded as a table's are, unless it is sparse or an embedding."""
    width = array.shape[1]
    if sparse.issparse(array) or is_wide_embedding(array):
        return Roles([Array(width=width, embedded=True)], {})
    columns = (array_column(table, at) for at in range(width))
    found = {str(cells.name): _role(table, cells, networks) for cells in columns}
    guards = [role if isinstance(role, Number) else None for role in found.values()]
    if not any(guards):  # An estimator must take any array of numbers.
        return Roles([Array(width=width)], {})
    left_out = {name: role for name, role in found.items() if isinstance(role, str)}
    return Roles([Array(width=width, guards=guards, embedded=is_embedding(array))], left_out)


def _with_embedding(table: Table, inputs: list[Input]) -> list[Input]:
    """An embedding among a table's columns keeps their relative sizes, as it does in an array."""
    found = {c.name: c for c in inputs if isinstance(c, Number) and not c.flags_missing}
    if len(found) < FEWEST_COMPONENTS:
        return inputs
    sample = table.take(np.arange(0, len(table), len(table) // SAMPLE + 1))
    families = defaultdict(list)  # Columns such as e0, e1 and e2 may stand beside other numbers.
    for name in found:
        families[re.sub(r"\d+", "", name)].append(name)
    for names in (max(families.values(), key=len), list(found)):
        values = np.column_stack([parse_numbers(sample, sample.cells[name])[0] for name in names])
        if is_embedding(values):
            variance = np.array([found[name].deviation ** 2 for name in names])
            update: dict[str, float] = {"embedded": True}
            if evenly_spread(variance) or are_components(values):
                update |= {"deviation": float(np.sqrt(variance.mean()))}
            return [c.model_copy(update=update) if c.name in names else c for c in inputs]
    return inputs


def _role(table: Table, cells: pd.Series, networks: Networks) -> Input | str:
    """The column's encoding, or the reason to leave it out."""
    if cells.name in table.vectors:
        return Vector.learn(table, str(cells.name))
    # Numbers are counted many times faster by sorting than by hashing.
    distinct = cells.nunique(dropna=False) if cells.dtype == TEXT else len(np.unique(cells))
    name = str(cells.name)
    if distinct == 1:
        return "empty" if is_missing(cells.iloc[:1])[0] else "constant"
    if names_images(cells):
        if any_found(table, cells):
            return Picture.learn(table, cells, networks.backbone)
        return f"images that are not found from {table.path.absolute().parent}"
    if name == UNNAMED and distinct == len(cells):
        return "identifier"
    if distinct > FEW and (ID_NAME.search(name) or CAMEL_ID.search(name)):
        return "identifier"

    values, unreadable = parse_numbers(table, cells)
    read = values[~np.isnan(values)]
    varied = len(np.unique(read[:1000])) > FEW or len(np.unique(read)) > FEW
    if len(read) and (not unreadable.any() or (varied and len(read) > 4 * unreadable.sum())):
        advice = "Correct it, or name the column in --ignore or --categorical."
        refuse_unusable(table, cells, values, unreadable, advice)
        if not (len(values) > FEW and distinct == len(values) and (values % 1 == 0).all()):
            return Number.learn(cells, values)
        if np.ptp(values) < 1.5 * len(values):  # with few gaps
            return "identifier"
        if values.min() >= 10**5:
            notice(
                f"{name!r} is used as a number, but no value repeats, as in an identifier. If it "
                "is one, name it in --id or --ignore."
            )
        return Number.learn(cells, values)
    if varied:
        notice(
            f"{name!r} is not read as numbers, because {unreadable.mean():.0%} of it is text "
            f"such as {listed(cells[unreadable][:1])}."
        )

    return _text_role(table, cells, networks)


def _text_role(table: Table, cells: pd.Series, networks: Networks) -> Input | str:
    filled = cells[~is_missing(cells, table.literal)]
    counts, distinct = filled.value_counts(), cells.nunique()
    if len(filled) and np.average(are_dates(counts.index.to_series()), weights=counts) > 0.8:
        return Date.learn(cells)
    rarely_repeats = distinct > max(FEW, len(filled) / 2)
    many = distinct > MOST_DENSE
    words = (
        filled.drop_duplicates().str.count(r"\s+|[\p{Han}\p{Hiragana}\p{Thai}]").sum()
        / max(len(counts), 1)
        + 1
    )
    # Text that repeats is a category, unless it has too many values and they are whole sentences.
    if words >= FEWEST_WORDS * (1 if rarely_repeats else 2) and (rarely_repeats or many):
        return Prose.learn(cells, networks.encoder)
    # The share of rows that are alone with their value is the chance that a new row's is unseen.
    open_ended = rarely_repeats or (many and (counts == 1).sum() > OFTEN_UNSEEN * len(filled))
    repeats = len(counts) < (1 - OFTEN_UNSEEN / 2) * len(filled)
    in_words = filled.str.contains(r"\d").mean() < 0.5 if len(filled) else False
    if open_ended and repeats and in_words and (short := ShortText.learn(cells)):
        return short
    if rarely_repeats:
        return "identifier or free text"
    return Category.learn(cells, table.literal)
