"""Tables 2, 3 and E.1 to E.4: the true, naive and corrected (Algorithm 1) classifiers."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from endebias.core.errors import EndebiasError
from endebias.input_noise.linear.solver import Solver
from endebias.study.input_noise.settings import Design, PaperTables
from endebias.study.input_noise.synthetic.sampling import Case, cases, mean_and_error, score

TABLES = {"additive": ("2", "E.1", "E.3"), "berkson": ("3", "E.2", "E.4")}


def paper_tables(design: Design, settings: PaperTables, seed: int) -> pd.DataFrame:
    """A row for each cell: table, case, column, metric, value and standard_error, in percent."""
    cells = []
    for case in cases(design, seed):
        test = case.draw("test", design.test_rows).precise
        cells += [
            {"table": table, "case": case.number, "column": column, "metric": metric}
            | mean_and_error(values)
            for table, column, coefficients in _classifiers(case, design, settings)
            for metric, values in score(coefficients, test).items()
        ]
    return pd.DataFrame(cells).sort_values("table", kind="stable", ignore_index=True)


def _classifiers(
    case: Case, design: Design, settings: PaperTables
) -> Iterator[tuple[str, str, np.ndarray]]:
    main, by_size, by_situation = TABLES[case.model]
    solver = Solver(design.loss)
    study = case.draw("study", design.noisy_rows)
    yield main, "true", solver.fit(study.precise)
    yield main, "naive", solver.fit(study.noisy)

    sizes = sorted({settings.precise_rows, *settings.sizes})
    auxiliary = case.draw("auxiliary", sizes[-1]).precise
    pooled, start = {}, None
    for size in sizes:
        pooled[size] = start = solver.fit(study.noisy + auxiliary[:size], start=start)
    corrected = pooled[settings.precise_rows]
    yield main, "corrected", corrected
    for size in sorted(set(settings.sizes)):
        yield by_size, f"n{size}", pooled[size]

    for number, (shift, spread) in enumerate(settings.situations, 1):
        assumed = replace(case, mean=case.mean + shift, deviation=case.deviation + spread)
        if assumed.deviation < 0:
            raise EndebiasError(
                f"Situation {number} gives {case.model} case {case.number} a negative deviation."
            )
        rows = study.noisy + assumed.draw("auxiliary", settings.precise_rows).precise
        yield by_situation, f"situation{number}", solver.fit(rows, start=corrected)
