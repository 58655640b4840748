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
