"""An audit of classes, as the page shows it."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from endebias.cli.source import Data
from endebias.cli.story import HEADINGS, held_out_tables
from endebias.core.notices import counted
from endebias.review.audit import Audit
from endebias.review.page.overview import Overview, Sheet
from endebias.review.page.rows import Advice

COUNT, PERCENT, SCORE = "{:,}".format, "{:.1%}".format, "{:.3f}".format
PICTURED_GROUPS = 6


def advice_of(audit: Audit, order: np.ndarray) -> Advice:
    rows = audit.rows
    groups = dict(zip(_group_names(audit), audit._members, strict=True))
    return Advice(
        rows.verdict, rows.p_mislabelled, rows.suggested_label, order, rows.rarity, groups=groups
    )


def overview_of(
    audit: Audit, data: Data, findings: list[str], notices: list[str], sheets: Sequence[Sheet]
) -> Overview:
    examples, names = data.examples, _group_names(audit)
    if unlabelled := len(examples.whole) - len(audit.rows):
        findings = [*findings, f"Without a label, and so a verdict: {counted(unlabelled, 'row')}."]
    return Overview(
        findings,
        audit.cautions,
        [*sheets, *_sheets(audit, names)],
        examples.describe() + data.roles.describe() + notices,
        examples=dict(zip(names[:PICTURED_GROUPS], audit.groups.examples, strict=False)),
    )


def _group_names(audit: Audit) -> list[str]:
    """Numbered, as two groups of pictures may have one description."""
    return [f"{place}. {text}" for place, text in enumerate(audit.groups.description, 1)]


def _sheets(audit: Audit, group_names: list[str]) -> Iterator[Sheet]:
    for title, table in held_out_tables(audit.held_out):
        yield Sheet(title, table.reset_index(names="Model"))
    if len(audit.groups):
        yield _groups(audit.groups, group_names)
    yield _suspects(audit.accusations.reset_index(names=["group", "label"]))
    if (audit.rows.verdict != "not_judged").any():
        yield _flip_rates(audit.flip_rates, audit.flip_range)
        if audit.scores.notna().any(axis=None):
            yield _scores(audit.scores)
    if len(audit.annotators) > 1:
        yield _annotators(audit.annotators.sort_values("reliability"))


def _groups(groups: pd.DataFrame, names: list[str]) -> Sheet:
    def commonest(shares: dict[str, float]) -> str:
        top = sorted(shares, key=shares.__getitem__, reverse=True)[:3]
        return ", ".join(f"{name}: {shares[name]:.0%}" for name in top)

    columns = {
        "Which rows": names,
        "Kind": groups.kind,
        "Rows": groups.rows.map(COUNT),
        "Inferred classes": groups.class_shares.map(commonest),
        "Wrong labels": groups.noise.map(PERCENT),
        "Weakest class": groups.weakest_class,
        "Plain": groups.before.map("{:.2f}".format),
        "Robust": groups.after.map("{:.2f}".format),
    }
    note = (
        "A cue goes with the class without being its reason. In a weak group, a plain model often "
        "misses one class. Plain and Robust are held-out accuracies on the weakest class. The "
        "shares are those of the inferred true classes, so they differ from the file's."
    )
    return Sheet("Groups", pd.DataFrame(columns), note, inferred=True)


def _suspects(counts: pd.DataFrame) -> Sheet:
    columns = {
        "Group": counts.group,
        "Label": counts.label,
        "Rows": counts.rows.map(COUNT),
        "Mislabelled": (counts.mislabelled / counts.rows).map(PERCENT),
        "Check": (counts.check / counts.rows).map(PERCENT),
    }
    return Sheet("Who is suspected", pd.DataFrame(columns), "The verdicts, by the label as given.")


def _flip_rates(rates: pd.Series, allowed: pd.DataFrame) -> Sheet:
    columns = {
        "True class": rates.index,
        "Carry another label": rates.map(PERCENT),
        "The data allow": allowed.low.map(PERCENT) + " to " + allowed.high.map(PERCENT),
    }
    return Sheet("Estimated flip rates", pd.DataFrame(columns), inferred=True)


def _scores(scores: pd.DataFrame) -> Sheet:
    frame = scores.map(SCORE).rename(columns=HEADINGS).reset_index(names="Model")
    note = "Scoring against the classes that the robust model inferred favours that model."
    return Sheet("Held-out accuracy on inferred classes", frame, note, inferred=True)


def _annotators(annotators: pd.DataFrame) -> Sheet:
    columns = {
        "Annotator": annotators.index,
        "Labels": annotators.labels.map(COUNT),
        "Right": annotators.reliability.map(PERCENT),
    }
    return Sheet("Annotators", pd.DataFrame(columns), inferred=True)
