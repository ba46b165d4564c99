"""The fixture. pytest loads this in every run, so it imports ROS only when that is used."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from drone_sim.ros.testing.simulator import PrivateSimulator


@pytest.fixture
def simulator(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator['PrivateSimulator']:
    """drone_sim, on loopback and in a ROS domain that nothing else uses. Call its start()."""
    from drone_sim.ros.process import require_ros
    from drone_sim.ros.sandbox import private_domain
    require_ros(['tf2_msgs'])
    from drone_sim.ros.testing.simulator import PrivateSimulator

    with private_domain() as variables:
        for name, value in {**variables, 'ROS_LOG_DIR': str(tmp_path)}.items():
            monkeypatch.setenv(name, value)
        # These would lead discovery out of this machine.
        for name in ('ROS_STATIC_PEERS', 'ROS_DISCOVERY_SERVER'):
            monkeypatch.delenv(name, raising=False)
        with PrivateSimulator(tmp_path) as started:
            yield started
        print(started.log)  # pytest shows it for a test that fails.
