"""The params, locks and targets that made a set of results, kept in metrics/<profile>/recipe."""

from pathlib import Path
from typing import Any

from dvc.stage.serialize import to_single_stage_lockfile
from dvc.utils.serialize import dump_yaml, load_yaml

from endebias.core.errors import unknown
from endebias.core.files import atomic, atomic_folder, write_text
from stages.common.provenance import portable
from stages.parallel.graph import Stage

PARAMS = Path("params.yaml")


def keep(targets: list[str], stages: list[Stage]) -> None:
    """The files lie as they do in the checkout. They hold only `stages`, and no local path."""
    params = load_yaml(PARAMS)
    locks: dict[Path, dict[str, Any]] = {}
    for stage in filter(lambda stage: stage.cmd, stages):
        entry = to_single_stage_lockfile(stage)
        if "params" in entry:
            entry["params"] = {file: portable(own) for file, own in entry["params"].items()}
        locks.setdefault(Path(stage.relpath).with_suffix(".lock"), {})[stage.name] = entry
    target = Path("metrics", params["profile"]["name"], "recipe")
    with atomic_folder(target) as folder:
        dump_yaml(folder / PARAMS, portable(params))
        write_text(folder / "targets.txt", "".join(f"{name}\n" for name in targets or ["dvc.yaml"]))
        for path, entries in locks.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            dump_yaml(folder / path, {"schema": "2.0", "stages": dict(sorted(entries.items()))})
    print(f"Kept the params and locks in {target}.")


def targets(profile: str) -> list[str]:
    return (_folder(profile) / "targets.txt").read_text(encoding="utf-8").split()


def restore_params(profile: str) -> None:
    """Put the kept params in params.yaml, but for what describes this machine."""
    kept, here = load_yaml(_folder(profile) / PARAMS), load_yaml(PARAMS)
    sources = dict.fromkeys(kept["sources"]) | here["sources"]
    for name, path in kept["sources"].items():
        if path and not sources[name]:
            if Path(path).exists():
                sources[name] = path
            else:
                print(f"These results used a local copy of {name}. Yours would go at {path}.")
    with atomic(PARAMS) as draft:
        dump_yaml(draft, kept | {"sources": sources, "runtime": here["runtime"]})


def _folder(profile: str) -> Path:
    kept = {folder.parent.name: folder for folder in Path("metrics").glob("*/recipe")}
    if profile not in kept:
        raise unknown("kept set of results", profile, kept)
    return kept[profile]
