"""Which code and params made a result."""

import json
import subprocess
from importlib.metadata import version
from pathlib import Path

from endebias.core.files import digest, write_text
from stages.common import param


def write_provenance(path: Path, *keys: str) -> None:
    head = subprocess.run(["git", "rev-parse", "--verify", "HEAD"], capture_output=True, text=True)
    code = sorted(file for folder in ("src", "stages") for file in Path(folder).rglob("*.py"))
    record = {
        "commit": head.stdout.strip() or None,
        "code_sha256": digest(code),  # The commit alone would miss uncommitted edits.
        "packages": {name: version(name) for name in ("torch", "numpy", "scikit-learn")},
        "params": {key: param(key) for key in keys},
    }
    write_text(path, json.dumps(record, indent=1) + "\n")
