"""A table's columns, side by side, as the features that each learner takes."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field
from scipy import sparse

from endebias.crossfit.features import Features
from endebias.data.columns.arrays import Array, Vector
from endebias.data.columns.categories import Category
from endebias.data.columns.dates import Date
from endebias.data.columns.embedded import Picture, Prose
from endebias.data.columns.numbers import Number
from endebias.data.columns.strings import ShortText
from endebias.data.limits import check_limit
from endebias.data.table import Table

Input = Annotated[
    Number | Category | Date | ShortText | Picture | Prose | Vector | Array,
    Field(discriminator="kind"),
]


def features_of(
    table: Table, inputs: Sequence[Input], dtype: str = "f4", **wanted: bool
) -> Features:
    if not _is_array(inputs):
        values = len(table) * sum(column.width for column in inputs)
        check_limit(table.path, values, "input values (rows × encoded columns)")
    return joined((column.read(table) for column in inputs), inputs, len(table), dtype, **wanted)


def encode(table: Table, inputs: Sequence[Input], dtype: str = "f4") -> np.ndarray:
    """Only the dense features."""
    return features_of(table, inputs, dtype, trees=False, words=False).X


def joined(
    columns: Iterable[Any],
    inputs: Sequence[Input],
    rows: int,
    dtype: str = "f4",
    trees: bool = True,
    words: bool = True,
) -> Features:
    """From the values that each of the `inputs` has read."""
    if _is_array(inputs):
        return Features(*columns)
    trees = trees and any(column.tree_width for column in inputs)
    X = np.empty((rows, sum(column.width for column in inputs)), dtype)
    for_trees = np.empty((rows, sum(tree_widths(inputs))), "f4") if trees else None
    at, tree_at, categorical, blocks = 0, 0, [], []
    for column, values in zip(inputs, columns, strict=True):
        X[:, at : at + column.width] = block = column.dense(values)
        at += column.width
        if for_trees is not None:
            block = column.for_trees(values) if column.tree_width else block
            for_trees[:, tree_at : tree_at + block.shape[1]] = block
            categorical += [tree_at] * isinstance(column, Category)
            tree_at += block.shape[1]
        if words and column.terms:
            blocks.append(column.words(values))
    terms = sparse.hstack(blocks, "csr") * np.float32(len(blocks) ** -0.5) if blocks else None
    return Features(X, for_trees, tuple(categorical), terms)


def tree_widths(inputs: Sequence[Input]) -> list[int]:
    return [column.tree_width or column.width for column in inputs]


def source_column(inputs: Sequence[Input], feature: int) -> str | int:
    """The column that an encoded feature came from: its name, or its position in an array."""
    if _is_array(inputs):
        return feature
    ends = np.cumsum([column.width for column in inputs])
    return inputs[int(ends.searchsorted(feature, "right"))].name


def _is_array(inputs: Sequence[Input]) -> bool:
    """An array is a model's only input."""
    return len(inputs) == 1 and isinstance(inputs[0], Array)
