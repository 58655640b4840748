"""Every correction on the paper's cases, against the number of precise rows."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from endebias.input_noise.expectation import Expectation, from_pairs, from_repeats
from endebias.input_noise.linear.corrections import simex, weighted_pooling
from endebias.input_noise.linear.solver import Rows, Solver
from endebias.study.input_noise.settings import Comparison, Design
from endebias.study.input_noise.synthetic.sampling import Case, cases, mean_and_error, score


def compare_corrections(design: Design, settings: Comparison, seed: int) -> pd.DataFrame:
    """Accuracy in percent on precise test inputs (`value`), and on their noisy readings.

    `gap` is to the true classifier, paired by repetition. A method that uses no precise row
    appears once, at 0.
    """
    results = []
    for case in cases(design, seed):
        test = case.draw("test", design.test_rows)
        accuracy = {}
        for method, size, coefficients in _classifiers(case, design, settings):
            accuracy[method] = score(coefficients, test.precise)["accuracy"]
            gap = mean_and_error(accuracy[method] - accuracy["true"])
            results.append(
                {"model": case.model, "case": case.number, "method": method, "precise_rows": size}
                | mean_and_error(accuracy[method])
                | {"gap": gap["value"], "gap_error": gap["standard_error"]}
                | {"on_noisy_inputs": score(coefficients, test.noisy)["accuracy"].mean()}
            )
    return pd.DataFrame(results)


def _classifiers(
    case: Case, design: Design, settings: Comparison
) -> Iterator[tuple[str, int, np.ndarray]]:
    solver = Solver(design.loss)
    study = case.draw("study", design.noisy_rows)
    noisy = study.noisy

    def corrected(source: str, size: int, calibration: Expectation) -> Iterator:
        yield f"calibration_{source}", size, solver.fit(Rows(calibration.expected, noisy.labels))
        rng = case.stream("simex")
        extrapolated = simex(solver, calibration, noisy.labels, rng, settings.simex_draws)
        yield f"simex_{source}", size, extrapolated

    yield "true", 0, solver.fit(study.precise)
    naive = solver.fit(noisy)
    for method in ("naive", "pooled", "weighted"):
        yield method, 0, naive
    yield from corrected("model", 0, case.noise.calibrate(noisy.inputs))
    if case.model == "additive":  # A Berkson reading is a setting: repeating it changes nothing.
        _, again = case.noise.pair(study.precise.inputs, case.stream("repeat"))
        # Repeats cannot reveal an offset that all readings share, so it is given.
        readings = np.stack([noisy.inputs, again], axis=2) - case.mean
        yield from corrected("repeats", 0, from_repeats(readings))

    for size in sorted(set(settings.sizes) - {0}):
        extra = case.draw("auxiliary", size)
        yield "precise", size, solver.fit(extra.precise)
        yield "pooled", size, solver.fit(noisy + extra.precise)
        yield "weighted", size, weighted_pooling(solver, noisy, extra.precise)[0]
        pairs = from_pairs(noisy.inputs, extra.noisy.inputs, extra.precise.inputs)
        yield from corrected("pairs", size, pairs)
