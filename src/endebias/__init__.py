"""Train models that stay right on rare groups when labels and inputs are noisy.

The names in `__all__` are the public interface. Each loads on first use.
"""

import typing
from importlib import import_module

# Spelt in full, so that the fingerprint of a stage that imports one of these names follows them.
if typing.TYPE_CHECKING:
    from endebias.core.errors import EndebiasError
    from endebias.end.estimators import ENDClassifier, ENDRegressor
    from endebias.end.own_model import scf_indices, scf_weights
    from endebias.input_noise.classifier import InputNoiseClassifier
    from endebias.input_noise.measurements.transformer import RegressionCalibration
    from endebias.metrics.evaluate import evaluate
    from endebias.review.audit import audit
    from endebias.robust.classifier import RobustClassifier
    from endebias.robust.quantities.regressor import RobustRegressor
    from endebias.robust.targets import training_targets
    from endebias.saved.estimators import load, save
    from endebias.saved.model import Model

_MODULES = {
    "ENDClassifier": "end.estimators",
    "ENDRegressor": "end.estimators",
    "EndebiasError": "core.errors",
    "InputNoiseClassifier": "input_noise.classifier",
    "Model": "saved.model",
    "RegressionCalibration": "input_noise.measurements.transformer",
    "RobustClassifier": "robust.classifier",
    "RobustRegressor": "robust.quantities.regressor",
    "audit": "review.audit",
    "evaluate": "metrics.evaluate",
    "load": "saved.estimators",
    "save": "saved.estimators",
    "scf_indices": "end.own_model",
    "scf_weights": "end.own_model",
    "training_targets": "robust.targets",
}

__all__ = [
    "ENDClassifier",
    "ENDRegressor",
    "EndebiasError",
    "InputNoiseClassifier",
    "Model",
    "RegressionCalibration",
    "RobustClassifier",
    "RobustRegressor",
    "audit",
    "evaluate",
    "load",
    "save",
    "scf_indices",
    "scf_weights",
    "training_targets",
]


def __getattr__(name: str) -> typing.Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'endebias' has no attribute {name!r}")
    return getattr(import_module(f"endebias.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
