"""An audit of classes or of a quantity, as the page shows it."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from endebias.core.notices import counted
from endebias.data.cells.categories import as_text
from endebias.review.audit import Audit
from endebias.review.checked_file import CheckedFile
from endebias.review.findings import HEADINGS, figure, held_out_tables
from endebias.review.page.overview import Overview, Sheet
from endebias.review.page.render import review_page
from endebias.review.page.rows import Advice, Rows

COUNT, PERCENT = "{:,}".format, "{:.1%}".format
PICTURED_GROUPS = 6
NOTES = {
    "classes": "A cue goes with the class without being its reason. In a weak group, a plain model "
    "often misses one class. Plain and Robust are held-out accuracies on the weakest class. The "
    "classes are those that the model learnt, which may differ from the file's.",
    "quantity": "Wrong values gather in a noisy group, and right ones are predicted badly in a "
    "weak one. Plain and Robust are held-out squared errors on the inferred true values.",
}


def audit_page(file: CheckedFile, audit: Audit, picks: pd.DataFrame, notices: Sequence[str]) -> str:
    """`picks` are the rows to check first, as `to_check` gives them."""
    return review_page(
        f"Audit of {file.source.path.resolve().name}",
        rows_of(file, audit),
        advice_of(audit, picks),
        overview_of(file, audit, notices),
    )


def rows_of(file: CheckedFile, audit: Audit) -> Rows:
    dataset, lost = file.dataset, file.decisions and file.decisions.lost
    votes, checked = None, dataset.checked
    if classes := dataset.class_names:
        names = np.array([*classes, None], object)
        checked = names[checked]
        if len(dataset.label_columns) > 1:
            votes = pd.DataFrame(names[dataset.votes], columns=dataset.label_columns)
    return Rows(
        dataset.table,
        keys=file.keys[dataset.rows],
        positions=file.positions[dataset.rows],
        labels=audit.rows.label,
        classes=classes,
        target=file.lines.label_columns[0],
        inputs=dataset.roles.inputs,
        hide=dataset.label_columns,
        identifier=file.identifier,
        votes=votes,
        checked=checked,
        design=dataset.design,
        other_lines=lost.cells.apply(as_text).to_dict("records") if lost else (),
    )


def advice_of(audit: Audit, picks: pd.DataFrame) -> Advice:
    rows = audit.rows
    return Advice(
        rows.verdict,
        rows.p_mislabelled,
        rows.suggested_label,
        picks.row.to_numpy(),
        rarity=rows.get("rarity"),
        plausible=rows[["plausible_low", "plausible_high"]] if "plausible_low" in rows else None,
        slips=rows.get("slip"),
        design=picks.design.reindex(rows.index, fill_value=""),
        groups=dict(zip(_group_names(audit), audit._members, strict=True)),
    )


def overview_of(file: CheckedFile, audit: Audit, notices: Sequence[str]) -> Overview:
    dataset, names, findings = file.dataset, _group_names(audit), list(audit.findings)
    if unlabelled := len(dataset.index) - len(dataset):
        findings.append(f"Without a label, and so a verdict: {counted(unlabelled, 'row')}.")
    pictured = zip(names[:PICTURED_GROUPS], audit.groups.examples, strict=False)
    return Overview(
        findings,
        [
            *(each for each in notices if each.startswith("Left out") and "decision" in each),
            *audit.cautions,
        ],
        list(_sheets(audit)),
        [*dataset.describe(), *notices],
        examples={name: rows for name, rows in pictured if len(rows)},
    )


def _group_names(audit: Audit) -> list[str]:
    """Numbered, as two groups of pictures may have one description."""
    return [f"{place}. {text}" for place, text in enumerate(audit.groups.description, 1)]


def _sheets(audit: Audit) -> Iterator[Sheet]:
    for title, table in held_out_tables(audit.held_out):
        yield Sheet(title, table.reset_index(names="Model"))
    if len(audit.flip_rates) and audit.wrong_share:
        yield _flip_rates(audit.flip_rates, audit.flip_range)
    if len(audit.groups):
        yield _groups(audit.groups, _group_names(audit))
    if len(audit.accusations):
        yield _suspects(audit.accusations.reset_index(names=["group", "label"]))
    if len(audit.flip_rates) and not audit.scores.accuracy.equals(
        audit.scores.agreement_with_labels
    ):
        yield _scores(audit.scores)
    if len(audit.annotators) > 1:
        yield _annotators(audit.annotators.sort_values("reliability"))


def _groups(groups: pd.DataFrame, names: list[str]) -> Sheet:
    def commonest(shares: dict[str, float]) -> str:
        top = sorted(shares, key=shares.__getitem__, reverse=True)[:3]
        return ", ".join(f"{name}: {shares[name]:.0%}" for name in top)

    kind = "classes" if "class_shares" in groups else "quantity"
    columns = {"Which rows": names, "Kind": groups.kind, "Rows": groups.rows.map(COUNT)}
    if kind == "classes":
        columns["Classes"] = groups.class_shares.map(commonest)
        columns["Weakest class"] = groups.weakest_class
    columns["Suspected"] = groups.noise.map(PERCENT)
    columns |= {"Plain": groups.before.map(figure), "Robust": groups.after.map(figure)}
    return Sheet("Groups", pd.DataFrame(columns), NOTES[kind], inferred=True)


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
        "95% interval": allowed.low.map(PERCENT) + " to " + allowed.high.map(PERCENT),
    }
    return Sheet("Wrong labels, by the random sample", pd.DataFrame(columns))


def _scores(scores: pd.DataFrame) -> Sheet:
    frame = scores.map(figure).rename(columns=HEADINGS).reset_index(names="Model")
    note = "Scoring against the classes that the robust model inferred favours that model."
    return Sheet("Held-out accuracy on inferred classes", frame, note, inferred=True)


def _annotators(annotators: pd.DataFrame) -> Sheet:
    columns = {
        "Annotator": annotators.index,
        "Labels": annotators.labels.map(COUNT),
        "Right": annotators.reliability.map(PERCENT),
    }
    return Sheet("Annotators", pd.DataFrame(columns), inferred=True)
