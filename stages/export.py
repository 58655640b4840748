"""Save a model that the pipeline trained on your table, for `endebias predict` and `evaluate`.

It has the trial and epoch that did best on the validation rows.

example:
  python -m stages.export people end --out model
"""

import argparse
import json
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from endebias.core.errors import EndebiasError
from endebias.core.layers import Layer
from endebias.crossfit.model import Model as Head
from endebias.data.columns.scaling import Scaling
from endebias.saved.model import Description, Model
from stages.common import param, run
from stages.common.cell import FOLDS, Cell


def trained_cell(scenario: str, method: str, noise: float) -> Cell:
    """`0` and `0.0` are two folders but one rate, and a regression has only its folds."""
    home = Cell(scenario).home
    rates = sorted(folder.parents[1].name for folder in home.glob(f"*/{method}/run"))
    for rate in rates:
        if rate == FOLDS or float(rate) == noise:
            return Cell(scenario, rate)
    raise EndebiasError(
        f"{home} holds no run of {method} at a noise of {noise}. "
        + (f"Choose --noise from {', '.join(rates)}." if rates else "Run the pipeline first.")
    )


def unscaled_layers(weights: Path, prepared: Path) -> list[Layer]:
    stored = {key: values.astype(float) for key, values in load_file(weights).items()}
    if "weights.0" not in stored:
        raise EndebiasError("This method trains no network of the profile's, so none can be saved.")
    layers = [(stored[f"weights.{i}"], stored[f"biases.{i}"][0]) for i in range(len(stored) // 2)]
    with np.load(prepared / "scaling.npz") as scaling:
        return [Scaling(scaling["mean"], scaling["deviation"]).restore(*layers[0]), *layers[1:]]


def main(*words: str) -> None:
    parser = argparse.ArgumentParser(
        "python -m stages.export",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("dataset", help="its name under `datasets` in params.yaml")
    parser.add_argument("method", help="such as end, erm or jtt")
    parser.add_argument("--noise", type=float, default=0.0, help="the share of labels flipped (0)")
    parser.add_argument("--repeat", type=int, default=0, help="or the fold of a regression (0)")
    parser.add_argument("--out", type=Path, required=True, help="the folder to write")
    options = parser.parse_args(words)

    cell = trained_cell(options.dataset, options.method, options.noise)
    if not (columns := cell.prepared / "columns.json").exists():
        raise EndebiasError(
            f"{cell.data} is not a table of your own. For images, use endebias fit."
        )
    weights = cell.path(options.method, "run", f"repeat{options.repeat}.safetensors")
    if not weights.exists():
        raise EndebiasError(
            f"Repeat {options.repeat} has no model: it was not run, or its SCF sets were empty."
        )
    about = Description(
        method=options.method, seed=param("seed", int), **json.loads(columns.read_bytes())
    )
    *hidden, last = unscaled_layers(weights, cell.prepared)
    Model(about, Head(*last), hidden).write(options.out)
    print(f"Saved to {options.out}. Use it with: endebias predict {options.out} FILE")


if __name__ == "__main__":
    run(main)
