"""Which code made a result. A run records that as it starts, and its report gathers the records."""

import json
import subprocess
import sys
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from endebias.core.files import write_text
from stages.common import param
from stages.common.code import code_hash

RECORD = "provenance.json"
SOURCES = "data/sources"


def record(folder: Path, *loaded_by_name: str) -> None:
    """Call this before training, as the checkout may move on during a long run."""
    _write(folder / RECORD, _this_stage(loaded_by_name))


def gather(path: Path, runs: Iterable[Path], *keys: str, also: Iterable[str] = ()) -> None:
    """Write the records found under `runs`, this stage's own, and the params `keys`.

    `also` names the steps that train nothing and so keep no record. The stage must list their
    fingerprints as deps.
    """
    files = (file for folder in runs for file in sorted(folder.rglob(RECORD)))
    records = map(json.loads, dict.fromkeys(file.read_text() for file in files))
    stages = [*records, _this_stage(also)]
    _write(path, {"stages": stages, "params": portable({key: param(key) for key in keys})})


def portable(value: Any, key: str = "") -> Any:
    """Params fit to commit: each path on this machine becomes a place under data/sources."""
    if isinstance(value, dict):
        return {name: portable(inner, f"{key}{name}.") for name, inner in value.items()}
    if isinstance(value, list):
        return [portable(inner, key) for inner in value]
    if isinstance(value, str) and key.startswith("sources."):
        return f"{SOURCES}/{key.split('.')[1]}"
    if isinstance(value, str) and (value.startswith("~/") or Path(value).is_absolute()):
        return f"{SOURCES}/{Path(value).name}"
    return value


def _this_stage(others: Iterable[str]) -> dict[str, Any]:
    head = subprocess.run(["git", "rev-parse", "--verify", "HEAD"], capture_output=True, text=True)
    script = sys.modules["__main__"].__spec__
    names = [script.name, *others] if script else others
    return {
        "commit": head.stdout.strip() or None,
        "code": {name: code_hash(name) for name in names},  # The commit would miss edits.
        "packages": {name: version(name) for name in ("torch", "numpy", "scikit-learn")},
    }


def _write(path: Path, content: dict[str, Any]) -> None:
    write_text(path, json.dumps(content, indent=1) + "\n")
