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


class _OnlyWhatRuns(ast.NodeTransformer):
    """Drops docstrings, `pass`, and the imports that only a type checker reads."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else node

    def visit_Pass(self, node: ast.Pass) -> None:
        return None

    def visit_If(self, node: ast.If) -> ast.AST:
        if isinstance(node.test, ast.Name) and node.test.id == "TYPE_CHECKING":
            node.body = []
        return self.generic_visit(node)


@cache
def syntax(file: Path) -> ast.AST:
    try:
        return _OnlyWhatRuns().visit(ast.parse(file.read_bytes(), file))
    except SyntaxError as error:
        raise EndebiasError(f"{file}, line {error.lineno}: {error.msg}.") from error


def _spelled(node: object) -> str:
    """As `ast.dump`, but without the empty parts, in which versions of Python differ."""
    if isinstance(node, list):
        return f"[{','.join(map(_spelled, node))}]"
    if isinstance(node, ast.Constant):
        return f"Constant({node.value!a})"
    if isinstance(node, ast.JoinedStr):
        return "f" + _spelled([part for part in node.values if getattr(part, "value", None) != ""])
    if isinstance(node, ast.AST):
        fields = (f"{k}={_spelled(v)}" for k, v in ast.iter_fields(node) if v not in (None, []))
        return f"{type(node).__name__}({','.join(fields)})"
    return ascii(node)


@cache
def file_hash(file: Path) -> str:
    """It changes with the file's code, and not with its comments, docstrings or layout."""
    return hashlib.sha256(_spelled(syntax(file)).encode()).hexdigest()


@cache
def imports(name: str) -> frozenset[str]:
    """The modules that a module imports, also inside functions."""
    file = modules().get(name)
    if file is None:
        return frozenset()
    package = name if file.name == "__init__.py" else name.rpartition(".")[0]
    return frozenset(found for node in ast.walk(syntax(file)) for found in _imported(node, package))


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
    """It changes with the code of any module of ours that `name` may load, and of no other."""
    ours = sorted(reach(name) & modules().keys())
    hashes = (f"{module} {file_hash(modules()[module])}\n" for module in ours)
    return hashlib.sha256("".join(hashes).encode()).hexdigest()[:16]


@cache
def release(distribution: str) -> str:
    """Without the build, so that 2.11.0+cpu and 2.11.0+cu128 are the same."""
    return version(distribution).partition("+")[0]


def fingerprint(module: str) -> str:
    """Its hash, and the release of each outside package that it imports."""
    outside = {name.partition(".")[0] for name in reach(module)} - modules().keys()
    packages = sorted({name for top in outside for name in _distributions().get(top, [])})
    return f"{code_hash(module)}\n" + "".join(f"{name} {release(name)}\n" for name in packages)
