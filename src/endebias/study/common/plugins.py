"""Methods and data sets load by name, so adding one edits no shared file."""

from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType

from endebias.core.errors import unknown


def names(package: str) -> list[str]:
    found = iter_modules(import_module(f"endebias.{package}").__path__)
    return sorted(module.name for module in found if not module.name.startswith("_"))


def load(package: str, name: str) -> ModuleType:
    if name not in names(package):
        raise unknown(package.removesuffix("s"), name, names(package))
    return import_module(f"endebias.{package}.{name}")
