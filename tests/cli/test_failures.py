"""Bad input gets a message and status 1, and no failure damages what was there."""

from pathlib import Path

import pytest

from endebias.data.limits import LIMITS

FIT, AUDIT = (f"{command} loans.csv --target repaid" for command in ("fit", "audit"))
WRITERS = [
    f"{FIT} --out model",
    f"{AUDIT} --out audit",
    "predict model loans.csv --out out.csv",
    "evaluate model loans.csv --out out.csv",
]


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize("command", ["fit", "audit"])
@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        (None, "", "Give --target, one of 'loan_id', 'income'"),
        (None, "--target repayed", "no column 'repayed'. Did you mean 'repaid'?"),
        (None, "--target repaid --group brunch", "Did you mean 'branch'?"),
        (None, "--target repaid --ignore dept", "Did you mean 'debt'?"),
        (None, "--target repaid --group repaid", "both the target and the group"),
        (None, "--target repaid --group income", "limit of 100 groups"),
        (None, "--target loan_id", "like a quantity or an identifier"),
        ("yes", "--target repaid", "only one class, 'yes'"),
        ("", "--target repaid", "No row has a label"),
        (
            ["no", "ys", *["yes", "no"] * 299],
            "--target repaid",
            "line 3, column 'repaid': 'ys' is a class with too few rows: 1, and each needs 5",
        ),
    ],
)
def test_unusable_labels_and_columns(command, labels, options, message, cli, loans):
    if labels is not None:
        loans.frame.assign(repaid=labels).to_csv("loans.csv", index=False)
    assert message in cli(f"{command} loans.csv {options} --out result", status=1).err
    assert not Path("result").exists()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit absent.csv --target y --out new", "absent.csv does not exist"),
        ("audit loans.csv --target income --task classification --out new", "like a quantity"),
        ("predict model renamed.csv --out out.csv", "no column 'income'. Did you mean 'incomes'?"),
        ("predict . loans.csv --out out.csv", "not a folder written by fit"),
        ("evaluate model loans.csv --target branch", "not among the model's classes"),
        ("predict model loans.csv --out loans.csv", "would replace the data"),
        ("predict model loans.csv --out model", "ends in .csv"),
        (f"{FIT} --out loans.csv", "is a file"),
        (f"{AUDIT} --out loans.csv", "is a file"),
        (f"{FIT} --out .", "working folder"),
        (f"{FIT} --out theirs", "holds 'model.json', which this command did not write"),
        (f"{FIT} --out loans.csv/model", "Could not write"),
    ],
)
def test_a_refused_command_changes_nothing(line, message, cli, loans):
    loans.frame.head(40).to_csv("loans.csv", index=False)
    loans.frame.rename(columns={"income": "incomes"}).to_csv("renamed.csv", index=False)
    cli(f"{FIT} --out model")
    Path("out.csv").write_text("earlier")
    Path("theirs").mkdir()
    Path("theirs/model.json").write_text("{}")
    before = everything()
    assert message in cli(line, status=1).err
    assert everything() == before


@pytest.mark.parametrize("line", WRITERS)
@pytest.mark.parametrize(
    ("trouble", "status"), [(OSError("Disk full"), 1), (KeyboardInterrupt, 130)]
)
def test_a_run_that_stops_at_its_last_file_leaves_the_old_output(
    line, trouble, status, cli, loans, monkeypatch
):
    loans.frame.head(40).to_csv("loans.csv", index=False)
    for earlier in WRITERS:
        cli(earlier)
    loans.frame.tail(40).to_csv("loans.csv", index=False)
    before = everything()

    def stopping(write):
        def half(path, content, **options):
            write(path, content[: len(content) // 2], **options)
            if path.suffix in (".csv", ".safetensors"):
                raise trouble

        return half

    for name in ("write_text", "write_bytes"):
        monkeypatch.setattr(Path, name, stopping(getattr(Path, name)))
    cli(line, status=status)
    assert everything() == before


def test_an_audit_leaves_other_files_in_its_folder(cli, loans):
    before = everything()
    cli(f"{AUDIT} --out .")
    assert set(everything()) == {*before, Path("audit.csv"), Path("report.html")}


def test_a_file_past_the_size_limit_is_refused_unread(cli):
    with Path("loans.csv").open("wb") as file:
        file.truncate(LIMITS["bytes of text"] + 1)  # Reading its zeros would be another error.
    assert "past the limit of 500,000,000 bytes" in cli(f"{FIT} --out model", status=1).err
    Path("loans.csv").unlink()
