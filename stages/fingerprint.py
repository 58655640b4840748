"""Write the files under data/fingerprints that stages list as deps.

DVC follows no imports, knows nothing of installed packages, and cannot watch a path that is a
param. So each dep of that kind is a small file, which changes only with what it stands for:

    stages.train        that module, all that it imports, and the releases of outside packages
    sources.celeba      the contents of the files at that path of params.yaml
    sources             all of those, and data/own
"""

import hashlib
import os
import re
from fnmatch import fnmatchcase
from pathlib import Path

from endebias.core.files import digest, write_text
from stages.common import in_checkout, param, run
from stages.common.code import fingerprint, modules

FOLDER = Path("data/fingerprints")


def of_source(path: Path, skip: Path | None = None) -> str:
    """Contents are read again only once a file's name, size or time has changed."""
    if not path.exists():
        return "missing\n"
    walk = os.walk(path, followlinks=True)
    found = [path, *(Path(folder, name) for folder, _, names in walk for name in names)]
    files = sorted(file for file in found if file.is_file() and file != skip)
    listing = [(str(file), (seen := file.stat()).st_size, seen.st_mtime_ns) for file in files]
    memo = in_checkout("data/digests") / _short(listing)
    if not memo.exists():
        names = [file.relative_to(path).as_posix() for file in files]
        write_text(memo, _short((names, digest(files))) + "\n")
    return memo.read_text()


def _short(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def listed_modules() -> list[str]:
    """Those that a dvc.yaml lists. A `${...}` stands for any name."""
    pipelines = [Path("dvc.yaml"), *Path("stages").glob("*/dvc.yaml")]
    text = re.sub(r"\$\{.*?}", "*", "".join(path.read_text("utf-8") for path in pipelines))
    patterns = set(re.findall(rf"- {FOLDER.as_posix()}/(\S+)", text))
    return [name for name in modules() if any(fnmatchcase(name, p) for p in patterns)]


def changes() -> dict[Path, str | None]:
    """The new text of each fingerprint that has changed, or None if it is no longer needed."""
    new = {
        f"sources.{name}": of_source(in_checkout(path)) if path else "not set\n"
        for name, path in param("sources", dict[str, str | None]).items()
    }
    own = of_source(in_checkout("data/own"), skip=in_checkout("data/own/README.md"))
    new["sources"] = _short((sorted(new.items()), own)) + "\n"
    new |= {module: fingerprint(module) for module in listed_modules()}
    old = {file.name: file.read_text() for file in FOLDER.glob("[!.]*")}
    return {FOLDER / name: new.get(name) for name in old | new if old.get(name) != new.get(name)}


def main() -> None:
    for path, text in changes().items():
        if text is None:
            path.unlink()
        else:
            write_text(path, text)


if __name__ == "__main__":
    run(main)
