"""Simulate END's Theorems 1 and 2."""

from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import NonNegativeInt

from endebias.core.csv import write_csv
from endebias.core.seeds import derive
from endebias.study.toys.bernoulli import Bernoulli, top_rows
from endebias.study.toys.figures import plot_theorems
from endebias.study.toys.settings import Theory
from stages.common import param, provenance, run


def main() -> None:
    theory, rows = param("theory", Theory), []
    for repeat in range(theory.repeats):
        rng = np.random.default_rng(derive(param("seed", NonNegativeInt), "theory", repeat))
        model = Bernoulli.random(theory.features, theory.margin, rng)
        for rate in theory.rates:
            tops = top_rows(model, rate, theory.rows, theory.share, rng)
            rows += [{"repeat": repeat} | top for top in tops]
    results = pd.DataFrame(rows)
    write_csv(results, Path("metrics/theory.csv"))
    provenance.gather(Path("metrics/theory_provenance.json"), [], "seed", "theory")
    title = (
        f"The top {theory.share:.0%} of {theory.rows:,} rows of the Bernoulli model with "
        f"{theory.features} features; mean ± deviation over {theory.repeats} draws"
    )
    plot_theorems(results, theory.share, title, Path("plots/theory"))


if __name__ == "__main__":
    run(main)
