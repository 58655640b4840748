"""LightGBM, whose wheels need an OpenMP library that pip does not install."""

import sys
from typing import Any

from endebias.core.errors import EndebiasError

REMEDIES = {
    "darwin": "run `brew install libomp`",
    "win32": "install the Microsoft Visual C++ Redistributable",
    "linux": "run `apt-get install libgomp1`, or on Fedora `dnf install libgomp`",
}


def import_lightgbm() -> Any:
    """Call it where trees are first needed, so that all else works without them."""
    try:
        import lightgbm
    except OSError as error:
        remedy = REMEDIES.get(sys.platform, "install it")
        raise EndebiasError(
            f"Boosted trees need the system's OpenMP library: {remedy}. A model fitted with "
            f"--learner linear, or estimator='linear', needs none. The cause: {error}"
        ) from error
    return lightgbm
