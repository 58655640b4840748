"""Why a model gives a row its score: what each of the user's columns adds to it.

A linear model adds weight × value, and trees their Shapley values (Lundberg et al. 2020). A
network with ReLUs is linear around each row, and is explained as that linear model.
"""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import gen_batches

from endebias.core.errors import EndebiasError
from endebias.crossfit.features import Features
from endebias.data.cells.categories import as_text
from endebias.data.columns.encoding import Array, Prose, tree_widths
from endebias.data.table import Table

if TYPE_CHECKING:
    from endebias.saved.model import Model

BASE = "(base)"
BATCH, MOST_FOR_IMPORTANCE = 1000, 500  # rows
MOST_CHARACTERS, MOST_WORDS = 40, 3  # in a reason


def contributions(model: "Model", features: Features) -> pd.DataFrame:
    """To the quantity, to the second class's log-odds, or to the predicted class's logit."""
    outputs = model.through(features)
    mix = np.ones_like(outputs)
    if classes := len(model.about.classes or []):
        mix = mix * [-1, 1] if classes == 2 else np.eye(classes)[model.decide(outputs)]
    found = _by_column(model, features, mix)
    return found.assign(**{BASE: (outputs * mix).sum(axis=1) - found.sum(axis=1)})


def importances(model: "Model", features: Features) -> pd.Series:
    """Each column's share of what sets rows' scores apart, largest first."""
    features = features.take(slice(None, None, len(features) // MOST_FOR_IMPORTANCE + 1))
    if model.head.trees and model.head.trees.num_feature() == features.X.shape[1]:
        features = Features(features.X, words=features.words)
    outputs = model.through(features)
    if outputs.shape[1] > 2:
        sizes = _by_column(model, features, _for_prediction(outputs.argmax(axis=1), outputs)).abs()
    else:
        found = contributions(model, features).drop(columns=BASE)
        sizes = (found - found.mean()).abs()
    return (sizes.mean() / (sizes.mean().sum() or 1)).sort_values(ascending=False, kind="stable")


def reasons(
    model: "Model", table: Table, count: int, chosen: np.ndarray | None = None
) -> pd.DataFrame:
    """The columns that speak most for each row's `chosen` class, or that move its quantity most."""
    if count < 1:
        raise EndebiasError(f"The number of reasons must be 1 or more, not {count}.")
    features, is_class = model.features(table), bool(model.about.classes)
    outputs = model.through(features)
    mix = np.ones_like(outputs)
    if is_class:
        mix = _for_prediction(model.decide(outputs) if chosen is None else chosen, outputs)
    found = _by_column(model, features, mix)
    sizes = found.to_numpy()
    ranks = np.argsort(-sizes if is_class else -abs(sizes), axis=1, kind="stable")[:, :count]
    texts = np.full(ranks.shape, "", object)
    for at in np.unique(ranks):
        rows, places = np.nonzero(
            (ranks == at) & (sizes[:, [at]] > 0 if is_class else sizes[:, [at]] != 0)
        )
        said = _described(model, table, features, mix, at, str(found.columns[at]), rows)
        texts[rows, places] = [
            f"{text} ({_signed(size)})" for text, size in zip(said, sizes[rows, at], strict=True)
        ]
    return pd.DataFrame(texts).rename(columns=lambda place: f"reason_{place + 1}")


def _for_prediction(chosen: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    """The chosen class's logit, less the mean of the others'."""
    classes = outputs.shape[1]
    return (np.eye(classes)[chosen] * classes - 1) / (classes - 1)


def _by_column(model: "Model", features: Features, mix: np.ndarray) -> pd.DataFrame:
    """Rows × columns. `mix` is rows × outputs, and says which sum of outputs is explained."""
    inputs, head = model.about.inputs, model.head
    names, widths, centre = [each.name for each in inputs], [each.width for each in inputs], 0.0
    if isinstance(array := inputs[0], Array) and array.guards and not array.embedded:
        names = array.columns or [f"column {at}" for at in range(array.width)]
        widths = [1] * array.width
        centre = np.array([guard.mean if guard else 0 for guard in array.guards])  # type: ignore[assignment]
    parts = []
    for rows in gen_batches(len(features), BATCH):
        some, weights = features.take(rows), mix[rows]
        X = some.X.toarray() if sparse.issparse(some.X) else some.X
        part = (_slopes(model, X, weights) * (X - centre)) @ _sums(widths)
        if head.word_weights is not None:
            by_term = _sums([len(each.terms) for each in inputs])
            for output, word_weights in zip(weights.T, head.word_weights, strict=True):
                part += (
                    output[:, None]
                    * (some.words @ by_term.multiply(word_weights[:, None])).toarray()
                )
        if head.trees:
            values = head.trees.predict(
                X if some.for_trees is None else some.for_trees, pred_contrib=True
            )
            values = values.reshape(len(X), -1, head.trees.num_feature() + 1)[..., :-1]
            mixed = np.einsum("ro,rof->rf", weights[:, -values.shape[1] :], values)
            part += (
                head.factor
                * mixed
                @ _sums(widths if some.for_trees is None else tree_widths(inputs))
            )
        parts.append(part)
    return pd.DataFrame(np.vstack(parts), columns=names)


def _sums(widths: list[int]) -> Any:
    """The matrix that adds up each column's features."""
    return sparse.eye_array(len(widths), format="csr")[np.repeat(np.arange(len(widths)), widths)]


def _slopes(model: "Model", X: np.ndarray, mix: np.ndarray) -> np.ndarray:
    active = []
    for weights, biases in model.hidden:
        X = np.maximum(X @ weights.T + biases, 0)
        active.append(X > 0)
    slopes = mix @ model.head.weights
    for (weights, _), on in zip(model.hidden[::-1], active[::-1], strict=True):
        slopes = (slopes * on) @ weights
    return slopes


def _described(
    model: "Model",
    table: Table,
    features: Features,
    mix: np.ndarray,
    at: int,
    name: str,
    rows: np.ndarray,
) -> list[str]:
    """The column's name with each row's own value, or with its most telling words."""
    inputs = model.about.inputs
    if isinstance(inputs[0], Array):
        return [
            f"{name} = {features.X[row, at]:.6g}" if name != inputs[0].name else name
            for row in rows
        ]
    if inputs[at].kind in ("image", "embedding") or not table.match(name):
        return [name] * len(rows)
    cells = as_text(table.column(name)).iloc[rows]
    shown = [
        text if len(text) <= MOST_CHARACTERS else f"{text[:MOST_CHARACTERS]}…" for text in cells
    ]
    said = [f"{name} = {text}" if text else f"{name} is empty" for text in shown]
    if (
        isinstance(prose := inputs[at], Prose)
        and prose.tfidf
        and model.head.word_weights is not None
    ):
        start, terms = sum(len(each.terms) for each in inputs[:at]), prose.tfidf[0]
        own = slice(start, start + len(terms.vocabulary) * (terms.unit == "word"))
        words, weights = features.words[rows][:, own], model.head.word_weights[:, own]
        for place, line in enumerate(words):
            sizes = mix[rows[place]] @ weights[:, line.indices] * line.data
            best = [
                terms.vocabulary[line.indices[k]]
                for k in np.argsort(-sizes)[:MOST_WORDS]
                if sizes[k] > 0
            ]
            said[place] = f"{name} says {', '.join(map(repr, best))}" if best else said[place]
    return said


def _signed(size: float) -> str:
    return f"{size:+,.0f}" if abs(size) >= 100 else f"{size:+.2g}"
