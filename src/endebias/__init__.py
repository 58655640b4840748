"""Train models that stay right on rare groups when labels and inputs are noisy.

The names in `__all__` are the public interface. Each loads on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from endebias.core.errors import EndebiasError

_MODULES = {
    "EndebiasError": "core.errors",
}

__all__ = ["EndebiasError"]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'endebias' has no attribute {name!r}")
    return getattr(import_module(f"endebias.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
