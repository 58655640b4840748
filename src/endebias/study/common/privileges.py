"""The contract of every method and contestant: a file whose `fit` gets inputs and given labels.

It sees more only by naming a privilege as a parameter of `fit`, and every table then says so.
"""

from collections.abc import Callable, Mapping
from inspect import Parameter, signature
from typing import Any

PRIVILEGES = {
    "training_attribute": "training attribute",
    "test_attribute": "test attribute",
    "annotations": "every annotator's labels",
    "checked_labels": "checked rows",
    "reviewer": "checks of its own choice",
    "validation_truth": "clean validation labels and groups",
    "true_labels": "true training labels",
}


def declared(fit: Callable[..., Any]) -> list[str]:
    return [name for name in PRIVILEGES if name in signature(fit).parameters]


def grant(fit: Callable[..., Any], on_offer: Mapping[str, Any]) -> dict[str, Any] | None:
    """What `fit` names of the offer; or None, if it needs more. One with a default is optional."""
    parameters = signature(fit).parameters
    granted = {name: on_offer[name] for name in declared(fit) if on_offer.get(name) is not None}
    needed = {name for name in declared(fit) if parameters[name].default is Parameter.empty}
    return granted if needed <= set(granted) else None
