"""Checked downloads that fail with instructions."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from endebias.core.errors import EndebiasError, NotSupplied


def download(addresses: Sequence[str], sha256: str, target: Path, dataset: str) -> Path:
    """`target`, fetched from the first address that works unless it is there already."""
    if target.exists():
        return checked(target, sha256)
    import pooch  # A machine with local copies need not have it.

    failures = []
    for address in addresses:
        try:
            pooch.retrieve(address, sha256, target.name, target.parent, progressbar=True)
            return target
        except ValueError:
            failures.append(f"  {address}: wrong checksum")
        except OSError as error:
            failures.append(f"  {address}: {type(error).__name__}")
    raise NotSupplied(
        f"Could not download {target.name}:\n" + "\n".join(failures) + "\n"
        f"Fetch it another way (its SHA-256 is {sha256}) and put it at {target}, "
        f"or set sources.{dataset} in params.yaml to a copy of the data set."
    )


def checked(path: Path, sha256: str) -> Path:
    with path.open("rb") as file:
        found = hashlib.file_digest(file, "sha256").hexdigest()
    if found != sha256:
        raise EndebiasError(
            f"Wrong checksum: {path} has SHA-256 {found}, not {sha256}. Delete or replace it."
        )
    return path


def require(folder: Path, *names: str) -> Path:
    """The first of the alternative `names` that exists in a user's `folder`."""
    for name in names:
        if (folder / name).exists():
            return folder / name
    raise EndebiasError(f"{folder} has no {' or '.join(names)}. See docs/data.md for the layout.")
