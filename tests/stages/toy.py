"""A checkout whose stages are shell commands, for tests of what runs the stages."""

import shutil

import yaml

from tests.stages.checkout import BIN, ROOT, Checkout

MAKE = f"make --silent --old-file=setup BIN={BIN}"


def toy(path, stages, **params):
    (path / ".dvc").mkdir()
    for name in (".dvc/config", ".dvc/.gitignore", ".dvcignore", "experiment.yaml", "Makefile"):
        shutil.copy(ROOT / name, path / name)
    for name in ("src", "stages"):
        (path / name).symlink_to(ROOT / name)
    (path / ".gitignore").write_text("/data\n/src\n/stages\n")
    (path / "dvc.yaml").write_text(yaml.safe_dump({"stages": stages}))
    usual = {"profile": {"name": "toy"}, "sources": {}, "runtime": {}, "noise": 0.2, "seed": 0}
    (path / "params.yaml").write_text(yaml.safe_dump(usual | params))
    (path / "metrics").mkdir()
    (path / "metrics/toy.md").touch()
    checkout = Checkout(path)
    checkout.run("git init --quiet")
    checkout.commit()
    return checkout
