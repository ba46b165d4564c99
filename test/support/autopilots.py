"""Vehicles and peers for the autopilots' tests."""

import os
import shlex
import sys
import time
from dataclasses import replace
from pathlib import Path

from drone_sim import Airspace
from drone_sim.autopilot.firmwares import FIRMWARES
from drone_sim.autopilot.options import Options
from support import need, quad_text

# No firmware has a frame for this one.
LOPSIDED = quad_text().replace('0.2 -0.2 0', '0.06 -0.3 0')
HOP = """
vehicle: f450
duration: 8
autopilot:
  firmware: ardupilot
  mission: [{takeoff: 1.5}, land]
events: [{name: done, when: autopilot.mission_done, end: true}]
"""


def own_instance():
    """The first of four that neither another worker nor a user's firmware is likely to have."""
    return 20 + 4 * (int(os.getenv('PYTEST_XDIST_WORKER', 'gw0')[2:]) % 10)


def written_files(firmware, vehicle, parameters=None, home=(50, 10, 0), **options):
    kind = FIRMWARES.load(firmware)
    options = Options(parameters=parameters or {}, **options)
    handle = Airspace().add('a', kind.prepare(vehicle, navigation=options.navigation)[0])
    return kind.parameter_files(replace(kind.setup_of(handle, options), home=home))


def toy_program(folder, script='toy_ardupilot.py'):
    need('pymavlink')
    path = folder / "the toy's program"
    path.write_text('#!/bin/sh\nexec ' + shlex.join(
        [sys.executable, str(Path(__file__).with_name(script))]) + ' "$@"\n')
    path.chmod(0o755)
    return path


def assert_ends(pid):
    """One that nobody has reaped yet has ended too."""
    deadline, stat = time.monotonic() + 20, Path(f'/proc/{pid}/stat')
    while True:
        try:
            if stat.read_text().rpartition(')')[2].split()[0] == 'Z':
                return
        except (FileNotFoundError, ProcessLookupError):
            return
        assert time.monotonic() < deadline
        time.sleep(0.01)


def layout_text(arms, layout='x', coaxial=False, more=''):
    return f"""<robot name="layout" xmlns:xacro="http://www.ros.org/wiki/xacro">
      <xacro:include filename="$(find drone_sim)/urdf/multirotor.xacro"/>
      <xacro:multirotor arms="{arms}" layout="{layout}" coaxial="{coaxial}" {more}
          arm_length="{0.06 * arms}" arm_mass="0.04" body_mass="{0.2 * arms * (1 + coaxial)}"
          body_size="0.15 0.15 0.06" motor_mass="0.06" diameter="0.25" ct="0.11" cp="0.045"
          max_rpm="8500" time_constant="0.04" drag_in_plane="6e-5"/></robot>"""
