"""From a data set's entry in params.yaml to its files and contents."""

from inspect import signature
from pathlib import Path

from pydantic import ValidationError, validate_call

from endebias.core.errors import EndebiasError
from endebias.datasets import _real
from endebias.datasets._types import Dataset
from endebias.study.common import plugins
from stages.common import in_checkout, param
from stages.common.schema import DatasetEntry

OWN = Path("data/own")


def files(data: str) -> list[Path]:
    """The files that make the data set, downloaded first if there is no local copy."""
    entry, sources = (
        param(f"datasets.{data}", DatasetEntry),
        param("sources", dict[str, str | None]),
    )
    local = entry.file or sources.get(entry.collection or data) or sources.get(entry.loader)
    source = in_checkout(local) if local else None
    if source and not source.exists():
        raise EndebiasError(f"The source of {data}, {local}, does not exist.")
    if source and entry.file and not source.absolute().is_relative_to(in_checkout(OWN).absolute()):
        raise EndebiasError(f"Put {local} under {OWN}, where DVC notices when it changes.")
    downloads = in_checkout("data/downloads")
    if entry.collection:
        source = _real.locate(data, source, downloads)
    return plugins.load("datasets", entry.loader).fetch(source, downloads)


def load(data: str) -> Dataset:
    entry = param(f"datasets.{data}", DatasetEntry)
    reader = plugins.load("datasets", entry.loader).load
    try:
        return validate_call(reader)(files(data), **entry.options)
    except ValidationError as error:
        problem = error.errors()[0]
        known = list(signature(reader).parameters)[1:]
        raise EndebiasError(
            f"datasets.{data}.options.{problem['loc'][0]}: {problem['msg']}. The options: {known}."
        ) from error
