"""`endebias audit`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from endebias.cli import options as o
from endebias.cli.learning_options import LearningOptions
from endebias.cli.terminal import recorded_notices, say, working


@o.spread
def audit(
    out: Annotated[Path, Option(metavar="DIR", help="For audit.csv and report.html.")],
    options: LearningOptions,
    budget: Annotated[
        int, Option(min=0, metavar="N", help="Pick the N rows most worth checking.")
    ] = 0,
    probabilities: Annotated[
        Path | None, o.file("Your own model's held-out p_<class> for each row.")
    ] = None,
) -> None:
    """Tell mislabelled rows from rows that are merely rare, and name the weak groups.

    \b
    Examples:
      endebias audit loans.csv --target repaid --budget 100 --out audit
      endebias audit houses.xlsx --target price --out audit
      endebias audit photos --out audit
    """
    from endebias.cli import text
    from endebias.review.audit import investigate
    from endebias.review.checked_file import CheckedFile
    from endebias.review.files import CSV, REPORT, read_probabilities, write_audit
    from endebias.saved.outputs import check_file, check_folder

    check_folder(out)
    check_file(out / CSV, *options.files, probabilities)
    options.check_corrected()
    with o.on_device(options.device), recorded_notices() as notices:
        file = CheckedFile.read(options.source(classes_first=True), options.decisions)
    say(*text.reading(file))
    with options.correcting(file):
        own = read_probabilities(probabilities, file) if probabilities else None
        with working("auditing"):
            result = investigate(file.dataset, options.settings(), own)
        write_audit(out, file, result, budget, notices)
        say("", f"Verdicts: {text.verdicts(result)}", *text.scores(result.held_out))
        say(*text.findings(result), "", f"Wrote {out / CSV} and {out / REPORT}")
    if budget:
        say("Next: check rows in that page, and give its download to fit as --decisions.")
    else:
        say("Next: run endebias review to check rows, or add --budget 200 for a page to send.")
