import pytest

from tests.stages.checkout import Checkout


@pytest.fixture(scope="session")
def cold(tmp_path_factory):
    """One finished and committed `dvc repro`. Modules that use it share an `xdist_group`."""
    checkout = Checkout.new(tmp_path_factory.mktemp("cold"))
    checkout.run("dvc repro")
    checkout.commit()
    return checkout


@pytest.fixture
def warm(cold, tmp_path):
    return cold.copy(tmp_path / "warm")
