"""`endebias audit`."""

from pathlib import Path

import numpy as np

from endebias.cli.outputs import OutputFolder
from endebias.cli.report import render
from endebias.cli.source import Source
from endebias.cli.terminal import say
from endebias.core.errors import EndebiasError
from endebias.reporting.tables import write_csv
from endebias.robust.audit import audit
from endebias.userdata.encoding import Picture, encode

AUDIT_FOLDER = OutputFolder(("report.html", "audit.csv"), 'name="generator" content="endebias"')


def run(source: Source, seed: int, out: Path) -> None:
    AUDIT_FOLDER.check(out)
    examples = source.examples()
    if not examples.classes:
        raise EndebiasError(f"{examples.target!r} is a quantity, and an audit needs classes.")
    roles = source.roles(examples)
    result = audit(
        encode(examples.table, roles.inputs),
        np.array(examples.classes, object)[examples.y],
        sensitive_features=examples.group.codes if examples.group else None,
        random_state=seed,
    )

    # A row without a label keeps its line, so that the lines match the input's.
    everyone = np.arange(len(examples.whole))
    lines = result.rows.set_axis(examples.rows).reindex(everyone).assign(row=everyone)
    for picture in [column for column in roles.inputs if isinstance(column, Picture)][:1]:
        lines["image"] = picture.cells(examples.whole).to_numpy()
    with AUDIT_FOLDER.replacing(out) as draft:
        write_csv(lines, draft / "audit.csv")
        (draft / "report.html").write_bytes(
            render(result, examples, roles).encode(errors="replace")
        )

    counts = result.rows.verdict.value_counts()
    say(", ".join(f"{counts.get(kind, 0):,} {kind}" for kind in ("typical", "rare", "mislabelled")))
    say(f"Wrote {out / 'audit.csv'} and {out / 'report.html'}")
