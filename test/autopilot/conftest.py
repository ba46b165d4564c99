import importlib.util
import os

import pytest

# Without its extra these can't even be imported. In CI, that is a failure.
if importlib.util.find_spec('pymavlink') is None and not os.getenv('DRONE_SIM_TEST_ALL'):
    collect_ignore_glob = ['test_*.py']


@pytest.fixture
def ardupilot():
    from support.stations import ArduPilotPeer
    with ArduPilotPeer() as peer:
        yield peer


@pytest.fixture
def px4():
    from support.stations import Px4Peer
    with Px4Peer() as peer:
        yield peer


@pytest.fixture(params=['ardupilot', 'px4'])
def peer(request):
    return request.getfixturevalue(request.param)
