"""What a file imports, read without running it."""

import ast
from functools import cache
from pathlib import Path


@cache
def imported_names(path):
    """Also inside functions."""
    names = []
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        elif isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
    return names


def module_file(name):
    base = Path("src" if name.startswith("endebias") else "", *name.split("."))
    return next((p for p in (base / "__init__.py", base.with_suffix(".py")) if p.exists()), None)


def reachable(files):
    names = (n for f in files for n in imported_names(f) if n.startswith(("endebias.", "stages.")))
    more = files | set(map(module_file, names)) - {None}
    return files if more == files else reachable(more)
