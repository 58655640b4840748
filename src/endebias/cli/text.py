"""What `fit` and `audit` print: about a screen. The rest is in the page and the files."""

from collections.abc import Iterator

import pandas as pd
from tabulate import tabulate

from endebias.core.notices import counted, listed
from endebias.input_noise.measurements.calibration import Calibration
from endebias.review.audit import Audit
from endebias.review.checked_file import CheckedFile
from endebias.review.findings import held_out_tables
from endebias.review.verdicts import VERDICTS
from endebias.saved.description import Description

MOST_GROUPS, MOST_COLUMNS = 3, 6
INFERRED = "These rest on inferred {}, and only checked rows can confirm them:"


def reading(file: CheckedFile) -> Iterator[str]:
    yield from file.dataset.describe()
    if file.calibration is None or file.reliability is None:
        return
    for each in file.calibration.measurements:
        facts = [f"a reading's error is {each.error:.3g}"] if each.error else []
        if each.precise_rows:
            facts.append(f"calibrated on {counted(each.precise_rows, 'precise row')}")
        source = "" if each.columns == [each.name] else f", from {listed(each.columns, 10)}"
        yield (
            f"Measured with error: {each.name!r}{source} "
            f"({'; '.join(facts)}; reliability {file.reliability[each.name]:.2f})"
        )


def scores(held_out: pd.DataFrame) -> Iterator[str]:
    for title, table in held_out_tables(held_out):
        yield from ("", f"{title}:", *tabulate(table, "keys").split("\n"))


def verdicts(audit: Audit) -> str:
    counts = audit.rows.verdict.value_counts()
    return ", ".join(f"{counts[kind]:,} {kind}" for kind in VERDICTS if kind in counts)


def findings(audit: Audit) -> Iterator[str]:
    yield from ("", *audit.findings)
    if inferred := [*_groups(audit.groups), *_annotators(audit.annotators)]:
        yield INFERRED.format("labels" if len(audit.flip_rates) else "values")
        yield from inferred


def shipping(about: Description, importances: pd.Series) -> Iterator[str]:
    if len(importances) > 1:
        main = importances[importances >= 0.01].head(MOST_COLUMNS)
        shares = ", ".join(f"{name!r} {share:.0%}" for name, share in main.items())
        yield f"Columns that matter most: {shares or 'none'}"
    if saved := about.threshold:
        rule = (
            f"a miss costs {saved.cost_ratio:g} false alarms"
            if saved.share is None
            else (
                f"its probability is above {saved.probability:.3g}, "
                f"as in {saved.share:.1%} of held-out rows"
            )
        )
        yield f"The model flags {saved.flag!r} where {rule}."


def measured_inputs(calibration: Calibration) -> Iterator[str]:
    """Which inputs the scores were measured on, and which the model expects."""
    if calibration.predict_from == "noisy":
        yield "All held-out scores were measured on noisy readings, as the model will get them."
    else:
        some = any(measurement.precise_rows for measurement in calibration.measurements)
        yield (
            "All held-out scores, a plain model's too, were measured on calibrated noisy readings"
            f"{some * ' mixed with precise values'}. For a score on precise values, run evaluate."
        )
    yield calibration.expectation()


def _groups(groups: pd.DataFrame) -> Iterator[str]:
    """Those that were found come first, as the user knows the others."""
    ranked = groups.sort_values("kind", key=lambda kinds: kinds == "given", kind="stable")
    for group in ranked.head(MOST_GROUPS).itertuples():
        size = f"{counted(group.rows, 'row')}, {group.noise:.0%} suspected"
        yield f"{group.kind.capitalize()} group: {group.description} ({size})"
    if len(groups) > MOST_GROUPS:
        yield f"The audit's page has all {len(groups)} groups."


def _annotators(annotators: pd.DataFrame) -> Iterator[str]:
    if len(annotators) > 1:
        ranked = annotators.sort_values("reliability").reliability
        shown = (f"{name}: {value:.0%}" for name, value in ranked.items())
        yield f"Annotators' shares of right labels, lowest first: {listed(shown, 10)}"
