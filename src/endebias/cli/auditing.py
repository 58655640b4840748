"""`endebias audit`."""

from pathlib import Path

import numpy as np

from endebias.cli.report import render
from endebias.cli.source import Source
from endebias.cli.terminal import recorded_notices, say, working
from endebias.core.csv import write_csv
from endebias.core.files import atomic
from endebias.inputs.encoding import encode
from endebias.robust.audit import audit
from endebias.saved.outputs import check_csv, check_folder


def run(source: Source, seed: int, out: Path) -> None:
    csv, report = out / "audit.csv", out / "report.html"
    check_folder(out)
    check_csv(csv, source.path)
    with recorded_notices() as notices:
        examples = source.examples()
        roles = source.roles(examples)
        X = encode(examples.table, roles.inputs)
    with recorded_notices() as cautions, working("auditing"):
        groups = examples.group.codes if examples.group else None
        result = audit(X, examples.labels, sensitive_features=groups, random_state=seed)
    page = render(result, examples, roles, notices, cautions)

    # A row without a label keeps its line, so that the lines match the input's.
    everyone = np.arange(len(examples.whole))
    lines = result.rows.set_axis(examples.rows).reindex(everyone).assign(row=everyone)
    if roles.picture:
        lines["image"] = roles.picture.cells(examples.whole).to_numpy()
    with atomic(report) as draft:  # Both are written in full before either replaces its old self.
        draft.write_text(page, encoding="utf-8", errors="replace")
        write_csv(lines, csv)

    counts = result.rows.verdict.value_counts()
    say(", ".join(f"{counts.get(kind, 0):,} {kind}" for kind in ("typical", "rare", "mislabelled")))
    say(f"Wrote {csv} and {report}")
