"""`endebias fit`."""

from pathlib import Path

import numpy as np

from endebias.cli.source import Source
from endebias.cli.terminal import say, working
from endebias.core.errors import EndebiasError
from endebias.core.layers import Layer
from endebias.end.estimators import ENDClassifier, ENDRegressor
from endebias.inputs.encoding import encode
from endebias.inputs.examples import Examples
from endebias.inputs.notices import counted, notice
from endebias.robust.classifier import RobustClassifier
from endebias.saved.model import Description, Model, check_model_folder


def run(source: Source, method: str | None, seed: int, out: Path) -> None:
    check_model_folder(out)
    examples = source.examples()
    method = method or ("robust" if examples.classes else "end")
    if method == "robust" and not examples.classes:
        raise EndebiasError(
            f"{examples.target!r} is a quantity, and robust needs classes. Give --method end."
        )
    if examples.group and method != "robust":
        notice(f"The method {method} learns without groups; evaluate will score by them.")
    inputs = source.roles(examples).inputs
    X = encode(examples.table, inputs)
    if method == "robust":
        layers = _robust(X, examples, seed)
    else:
        layers, method = _network(X, examples, method, seed)

    about = Description(
        method=method,
        seed=seed,
        target=examples.target,
        group=examples.group.column if examples.group else None,
        classes=examples.classes,
        inputs=inputs,
    )
    Model(about, layers).write(out)
    say(f"Saved the {method} model in {out}")


def _robust(X: np.ndarray, examples: Examples, seed: int) -> list[Layer]:
    fitted = RobustClassifier(random_state=seed)
    with working("fitting"):
        fitted.fit(X, examples.labels, examples.group.codes if examples.group else None)
    # Exactly 0 means that the data was too small for an estimate, as a warning has said.
    if share := fitted.flip_rates_ @ fitted.posterior_.mean(axis=0):
        cue = "Rare groups were weighted up" if fitted.cue_found_ else "No rare group was found"
        say(f"An estimated {share:.1%} of the labels are wrong. {cue}.")
    weights, biases = fitted.coef_, fitted.intercept_
    if len(biases) == 1:  # Two classes have one score, that of the second.
        weights, biases = np.vstack([0 * weights, weights]), np.append(0.0, biases)
    order = np.searchsorted(fitted.classes_, examples.classes or [])
    return [(weights[order], biases[order])]


def _network(X: np.ndarray, examples: Examples, method: str, seed: int) -> tuple[list[Layer], str]:
    """The layers, and the method that was used: END may fall back on a plain fit."""
    fitted = (ENDClassifier if examples.classes else ENDRegressor)(random_state=seed)
    if method == "plain":
        fitted.set_params(tau=None)
    fitted.fit(X, examples.y)
    if fitted.tau_ is None:
        return fitted.layers_, "plain"
    say(f"END chose tau = {fitted.tau_}, an SCF set of {counted(len(fitted.scf_indices_), 'row')}.")
    return fitted.layers_, "end"
