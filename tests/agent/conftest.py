import pytest

from tests.standins.web import FakeWeb


@pytest.fixture
def web():
    with FakeWeb() as stand_in:
        yield stand_in
