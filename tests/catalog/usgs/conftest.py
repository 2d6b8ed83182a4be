import pytest

from support.mirror import Mirror, scattered
from support.standin import StandIn


@pytest.fixture
def service():
    with StandIn(scattered(200)) as standin:
        yield standin


@pytest.fixture
def mirror(service, tmp_path):
    return Mirror(service, tmp_path / "data")
