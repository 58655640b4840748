"""What every stage script needs: validated params, and errors without a traceback."""

import os
import sys
from collections.abc import Callable
from functools import cache, reduce
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import TypeAdapter, ValidationError

from endebias.core.errors import EndebiasError

T = TypeVar("T")


@cache
def all_params() -> dict[str, Any]:
    return yaml.safe_load(Path("params.yaml").read_text(encoding="utf-8"))


def param(key: str, kind: type[T] | Any = Any) -> T | Any:
    """The value of a dotted key in params.yaml, validated as `kind`."""
    try:
        value = reduce(lambda section, name: section[name], key.split("."), all_params())
        return TypeAdapter(kind).validate_python(value)
    except (KeyError, TypeError) as error:
        raise EndebiasError(f"params.yaml has no key {key}.") from error
    except ValidationError as error:
        problems = (
            f"{'.'.join(map(str, (key, *problem['loc'])))}: {problem['msg']}"
            f" (got {problem['input']!r})"
            for problem in error.errors()
        )
        raise EndebiasError(f"In params.yaml, {'; '.join(problems)}.") from error


def results_folder(kind: str) -> Path:
    """The active profile's folder under `data`, `metrics` or `plots`."""
    return Path(kind, param("profile.name", str))


def in_checkout(path: str | Path) -> Path:
    """A user's path. The copy in which DVC runs a queued experiment lacks what git ignores."""
    return Path(os.environ.get("DVC_ROOT", ""), Path(path).expanduser())


def run(main: Callable[..., None]) -> None:
    """Call `main` with the command line's words."""
    try:
        main(*sys.argv[1:])
    except EndebiasError as error:
        sys.exit(f"Error: {error}")
