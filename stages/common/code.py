"""The code that a module stands on, found by reading its imports without running them."""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from importlib.metadata import packages_distributions, version
from importlib.util import resolve_name
from pathlib import Path

from endebias.core.errors import EndebiasError

FRONT_DOOR = "endebias"  # It names the whole library, and loads none of it until asked.
_distributions = cache(packages_distributions)


@cache
def modules() -> dict[str, Path]:
    """The file of each of this project's modules and packages."""
    found = {}
    for root, package in ((Path("src"), FRONT_DOOR), (Path(), "stages")):
        for file in (root / package).rglob("*.py"):
            name = ".".join(file.relative_to(root).with_suffix("").parts)
            found[name.removesuffix(".__init__")] = file
    return found


@cache
def imports(name: str) -> frozenset[str]:
    """The modules that a module imports, also inside functions."""
    file = modules().get(name)
    if file is None:
        return frozenset()
    try:
        tree = ast.parse(file.read_bytes(), file)
    except SyntaxError as error:
        raise EndebiasError(f"{file}, line {error.lineno}: {error.msg}.") from error
    package = name if file.name == "__init__.py" else name.rpartition(".")[0]
    return frozenset(found for node in ast.walk(tree) for found in _imported(node, package))


def _imported(node: ast.AST, package: str) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        source = resolve_name("." * node.level + (node.module or ""), package)
        for alias in node.names:
            inner = f"{source}.{alias.name}"
            yield inner if inner in modules() else source


def reach(name: str) -> set[str]:
    """Every module that `name` may load, with the outside ones. A package means all in it."""
    found, waiting = set(), [name, *(m for m in modules() if m.startswith(f"{name}."))]
    while waiting:
        if (module := waiting.pop()) not in found:
            found.add(module)
            waiting += imports(module)
            if (parent := module.rpartition(".")[0]) not in ("", FRONT_DOOR):
                waiting.append(parent)
    return found


def code_hash(name: str) -> str:
    """It changes with any file of the project that `name` may load, and with no other."""
    files = [modules()[module] for module in sorted(reach(name) & modules().keys())]
    texts = (f"{file.as_posix()}\n{file.read_text(encoding='utf-8')}" for file in files)
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]


@cache
def release(distribution: str) -> str:
    """Without the build, so that 2.11.0+cpu and 2.11.0+cu128 are the same."""
    return version(distribution).partition("+")[0]


def fingerprint(module: str) -> str:
    """Its hash, and the release of each outside package that it imports."""
    outside = {name.partition(".")[0] for name in reach(module)} - modules().keys()
    packages = sorted({name for top in outside for name in _distributions().get(top, [])})
    return f"{code_hash(module)}\n" + "".join(f"{name} {release(name)}\n" for name in packages)
