"""List the results that are older than their code: `python -m stages.outdated [FOLDER ...]`."""

import json
import subprocess
from pathlib import Path
from typing import Any

from endebias.core.errors import EndebiasError
from stages.common import run
from stages.common.code import code_hash
from stages.common.provenance import RECORD


def changed_code(stage: dict[str, Any]) -> list[str]:
    if "code" not in stage:
        return ["unknown, as the record names no code"]
    return [name for name, then in stage["code"].items() if code_hash(name) != then]


def age(commit: str | None) -> int | None:
    count = subprocess.run(["git", "rev-list", "--count", f"{commit}..HEAD"], capture_output=True)
    return None if count.returncode else int(count.stdout)


def complaint(path: Path) -> str | None:
    record = json.loads(path.read_text())
    old = [(s, names) for s in record.get("stages", [record]) if (names := changed_code(s))]
    if not old:
        return None
    ages = [commits for stage, _ in old if (commits := age(stage["commit"])) is not None]
    made = f"made {max(ages)} commits ago" if ages else "made at an unknown commit"
    changed = dict.fromkeys(name for _, names in old for name in names)
    return f"{path}: {made}; changed since: {', '.join(changed)}"


def main(*folders: str) -> None:
    for folder in folders:
        if not Path(folder).is_dir():
            raise EndebiasError(f"{folder} is not a folder of results.")
    records = sorted(path for f in folders or ["metrics"] for path in Path(f).rglob(f"*{RECORD}"))
    complaints = list(filter(None, map(complaint, records)))
    count = f"{len(complaints)} of {len(records)} sets of results are older than their code."
    print(*complaints, count, sep="\n")


if __name__ == "__main__":
    run(main)
