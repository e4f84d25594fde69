import pytest
from hypothesis import settings

from rig.home import Home
from rig.provider import Provider

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def provider():
    with Provider() as provider:
        yield provider


@pytest.fixture
def home(tmp_path, provider):
    return Home(tmp_path, provider.url)
