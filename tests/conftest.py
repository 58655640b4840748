import os
from pathlib import Path

import pytest

import stages  # noqa: F401  (One thread, as in the pipeline.)


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("ENDEBIAS_TEST_DATA")
    if not folder:
        pytest.skip("ENDEBIAS_TEST_DATA is unset; docs/development.md says what it holds")
    return Path(folder).resolve()


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    import torch

    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("no GPU")
    return torch.device(request.param)
