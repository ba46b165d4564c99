"""The MAVSDK example, against `drone-sim sitl` and the real firmwares."""

import math
import re
import subprocess
import sys
import time

import pytest

from drone_sim.ros.sandbox import running
from support import ROOT, need_firmware
from support.autopilots import own_instance


def fly(firmware, folder, *options):
    """Return how the example ended, and what `sitl` printed."""
    need_firmware(firmware)
    pytest.importorskip('mavsdk', '4')
    instance, path = own_instance(), folder / 'terminal.txt'
    connection = {'px4': f'udpout://127.0.0.1:{14580 + instance}',
                  'ardupilot': f'tcpout://127.0.0.1:{5760 + 10 * instance}'}[firmware]
    command = [sys.executable, '-u', '-m', 'drone_sim', 'sitl', firmware, 'x500', '--instance',
               str(instance), '--real-time-factor', '3', '--folder', str(folder), *options]
    with path.open('w') as terminal, running(command, stdout=terminal, stderr=terminal) as sitl:
        deadline = time.monotonic() + 120
        while 'ready to arm' not in path.read_text('utf-8'):
            assert sitl.poll() is None and time.monotonic() < deadline
            time.sleep(0.1)
        result = subprocess.run(
            [sys.executable, ROOT / 'examples' / 'mavsdk_mission.py', connection],
            capture_output=True, text=True, timeout=400, check=False)
    return result, path.read_text('utf-8')


@pytest.mark.parametrize('firmware', ['px4', 'ardupilot'])
def test_the_vehicle_truly_ends_at_the_last_corner(firmware, tmp_path):
    result, printed = fly(firmware, tmp_path)
    assert result.returncode == 0, result.stdout + result.stderr
    east, north = map(float, re.findall(r' at (\S+) (\S+) \S+ m ', printed)[-1])
    assert math.dist((east, north), (20, 0)) < 3


def test_a_mission_that_a_fence_cuts_short_fails(tmp_path):
    result, _ = fly('ardupilot', tmp_path, '--param', 'FENCE_ENABLE=1', '--param', 'FENCE_TYPE=2',
                    '--param', 'FENCE_RADIUS=12')
    assert result.returncode == 1
    assert float(re.search(r'passed within (\S+) m', result.stdout)[1]) > 10
