import gc

import hypothesis
import pytest

from drone_sim import load_vehicle
from drone_sim.ros.sandbox import private_domain
from support import EQUIPPED, need, scaled
from support.example_package import example_package, example_site  # noqa: F401
from support.flights import lively_flight

# The peers' libraries are millions of objects, which each full collection goes through.
gc.set_threshold(50_000)

hypothesis.settings.register_profile('quick', max_examples=scaled(30, 1500), derandomize=True,
                                     deadline=None,
                                     database=None)
hypothesis.settings.load_profile('quick')


@pytest.fixture(scope='session')
def f450():
    return load_vehicle('f450')


@pytest.fixture(scope='session')
def equipped():
    return load_vehicle(EQUIPPED)


@pytest.fixture(scope='session')
def flight():
    need('scipy')
    return lively_flight(20)


@pytest.fixture
def domain(monkeypatch):
    """Keep this test, and all that it starts, on loopback and in a ROS domain of its own."""
    with private_domain() as variables:
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        yield


@pytest.fixture
def probe(domain, tmp_path, monkeypatch):
    from support.ros import Probe
    monkeypatch.setenv('ROS_LOG_DIR', str(tmp_path))
    with Probe(tmp_path) as probe:
        yield probe
    assert 'Traceback' not in probe.log, probe.log
