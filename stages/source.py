"""From a data set's entry in params.yaml to its files and contents."""

from inspect import signature
from pathlib import Path

from pydantic import ValidationError, validate_call

from endebias.core import plugins
from endebias.core.errors import EndebiasError
from endebias.datasets._types import Dataset
from stages.common import param
from stages.common.schema import DatasetEntry

OWN = Path("data/own")


def entry(data: str) -> DatasetEntry:
    return param(f"datasets.{data}", DatasetEntry)


def files(data: str) -> list[Path]:
    """The files that make the data set, downloaded first if there is no local copy."""
    own, loader = entry(data).file, entry(data).loader
    sources = param("sources", dict[str, str | None])
    local = own or sources.get(data) or sources.get(loader)
    source = Path(local).expanduser() if local else None
    if source and not source.exists():
        raise EndebiasError(f"The source of {data}, {source}, does not exist.")
    if own and not Path(own).absolute().is_relative_to(OWN.absolute()):
        raise EndebiasError(f"Put {own} under {OWN}, where DVC notices when it changes.")
    return plugins.load("datasets", loader).fetch(source, Path("data/downloads"))


def load(data: str) -> Dataset:
    reader = plugins.load("datasets", entry(data).loader).load
    try:
        return validate_call(reader)(files(data), **entry(data).options)
    except ValidationError as error:
        problem = error.errors()[0]
        known = list(signature(reader).parameters)[1:]
        raise EndebiasError(
            f"datasets.{data}.options.{problem['loc'][0]}: {problem['msg']}. The options: {known}."
        ) from error
