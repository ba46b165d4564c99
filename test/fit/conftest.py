import pytest

from support import need
from support.flights import lively_flight


@pytest.fixture(scope='session')
def flight():
    need('scipy')
    return lively_flight(20)
