"""What several test files share."""

import csv
import importlib
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from drone_sim import Simulation, load_vehicle
from drone_sim.autopilot.program import variable_of
from drone_sim.vehicle.loader import presets, vehicle_from_text

ROOT = Path(__file__).parents[2]
EQUIPPED = ROOT / 'test' / 'data' / 'equipped.urdf.xacro'
# The sensors that it lacks.
OTHER_SENSORS = {'motion_capture.rate': 100, 'motion_capture.noise.x': 0.001,
                 'motion_capture.orientation_noise.z': 0.01, 'optical_flow.rate': 50,
                 'optical_flow.noise.x': 0.01, 'optical_flow.gyro_noise.y': 0.01}
CASES = ROOT / 'test' / 'data' / 'cases'
STORED, ADDITIONS = (ROOT / 'test' / 'data' / f'version_1{end}' for end in ('', '_additions'))
ALL_PRESETS = list(presets())
# Those that are one rigid body, with no wings.
PRESETS = [name for name in ALL_PRESETS
           if name not in ('x500_slung_load', 'tricopter', 'aeroplane', 'quadplane')]
G = 9.80665
RADPS = np.pi / 30

# The plain vehicle of `quad`: 1 kg, and rotors in the order FR, RL, FL, RR.
KF, KM, ARM = 1e-7, 2e-9, 0.2
INERTIA = np.diag([0.01, 0.02, 0.025])
HOVER = (G / 4 / KF)**0.5
CORNERS = ((1, -1, 'ccw'), (-1, 1, 'ccw'), (1, 1, 'cw'), (-1, -1, 'cw'))
# It compiles the least that there can be, and prints a thrust of 0.4086 N.


def scaled(quick, long):
    """`make soak` runs the tests of sturdiness in their long form."""
    return long if os.getenv('DRONE_SIM_SOAK') else quick


def _missing(what):
    if os.getenv('DRONE_SIM_TEST_ALL'):
        pytest.fail(f'{what} is not installed')
    pytest.skip(f'{what} is not installed', allow_module_level=True)


def need(module):
    try:
        return importlib.import_module(module)
    except ImportError:
        return _missing(module)


def need_program(name):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ['PATH']])
    return shutil.which(name, path=path) or _missing(name)


def need_firmware(firmware):
    if not os.getenv(variable_of(firmware)):
        pytest.skip(f'{variable_of(firmware)} does not name a SITL build of the firmware')
    return firmware


def shared_file(name):
    """A file of the public test data, which is not part of this project."""
    if not os.getenv('DRONE_SIM_TEST_DATA'):
        pytest.skip('DRONE_SIM_TEST_DATA does not name the folder of public test data')
    return Path(os.environ['DRONE_SIM_TEST_DATA'], name)


def words(values):
    return ' '.join(repr(float(value)) for value in np.ravel(values))


def quad_text(settings='', rotor='', mass=1.0, inertia=INERTIA, center=(0, 0, 0), link='', rest='',
              rotor_z=0):
    entries = ' '.join(f'i{"xyz"[row]}{"xyz"[column]}="{float(inertia[row, column])!r}"'
                       for row in range(3) for column in range(row, 3))
    rotors = ''.join(
        f'<rotor link="body" xyz="{x * ARM} {y * ARM} {rotor_z}" spin="{spin}" '
        f'kf_per_rpm2="{KF * mass}" km_per_rpm2="{KM * mass}" max_rpm="8000" {rotor}/>'
        for x, y, spin in CORNERS)
    return (f'<robot name="quad"><link name="body"><inertial><origin xyz="{words(center)}"/>'
            f'<mass value="{mass}"/><inertia {entries}/></inertial>{link}</link>{rest}'
            f'<drone_sim version="1">{rotors}{settings}</drone_sim></robot>')


def quad(*arguments, **options):
    return vehicle_from_text(quad_text(*arguments, **options), 'quad.urdf')


def racer(settings):
    """A 720 g quad on 5-inch propellers, whose thrust is ten times its weight."""
    return vehicle_from_text(f"""<robot name="racer" xmlns:xacro="http://www.ros.org/wiki/xacro">
      <xacro:include filename="$(find drone_sim)/urdf/multirotor.xacro"/>
      <xacro:multirotor arm_length="0.11" arm_mass="0.015" body_mass="0.5" motor_mass="0.04"
          body_size="0.1 0.04 0.06" diameter="0.13" kf_per_rpm2="1.9e-8" km_per_rpm2="2.4e-10"
          max_rpm="30000" time_constant="0.03"/><drone_sim>{settings}</drone_sim></robot>""", 'a')


def gym_crazyflie(name='crazyflie'):
    """A preset with instant motors, and gym-pybullet-drones' ground effect and downwash."""
    area = 2267.18 * (0.0231348 / 4)**2 / (0.027 * 9.8)
    text = load_vehicle(name, {'time_constant': 0}).urdf
    return vehicle_from_text(text.replace('<rotor ', '<rotor ground_effect="11.36859" ').replace(
        '<wake downwash="1" ground_effect="1"/>',
        f'<downwash area="{area}" spread="0.16" focus="{0.11 / 0.16}"/>'), name)


def aloft(vehicle, properties=None, count=1, dt=0.001, controller=None, **state):
    """A simulation that is 100 m up, unless `state` says otherwise."""
    sim = Simulation(vehicle, count, dt, controller=controller)
    sim.update(properties or {})
    sim.reset(**{'position': (0, 0, 100), **state})
    return sim


def vector(sim, name):
    return np.column_stack([sim[f'{name}.{axis}'] for axis in 'xyz'])


def set_vector(sim, name, values):
    sim.update({f'{name}.{axis}': value for axis, value in zip('xyz', values, strict=True)})


def whole_state(sim):
    state = sim.state
    return np.hstack([state.position, state.velocity, state.orientation, state.angular_velocity,
                      state.specific_force, state.rpm])


def record(sim, read, samples, steps=1):
    rows = []
    for _ in range(samples):
        sim.step(steps=steps)
        rows.append(read())
    return np.array(rows)


def wrench(sim):
    """The force, and the torque about the centre of mass, on a vehicle centred on its origin."""
    saved, state = sim.snapshot(), sim.state
    sim.step()
    rate, inertia = state.angular_velocity[0], sim.vehicle.inertia
    turning = (sim.state.angular_velocity[0] - rate) / sim.dt
    sim.restore(saved)
    return (state.specific_force[0] * sim['mass'][0],
            inertia @ turning + np.cross(rate, inertia @ rate))


def scenario_file(folder, text, name='test.yaml'):
    """Unless `text` says otherwise, it is one second of the plain quad."""
    (folder / 'quad.urdf').write_text(quad_text())
    lines = [text.strip(), *(f'{key}: {value}' for key, value in (
        ('vehicle', 'quad.urdf'), ('duration', 1)) if f'{key}:' not in text)]
    (folder / name).write_text('\n'.join(lines) + '\n', encoding='utf-8')
    return folder / name


def read_csv(path):
    with path.open(encoding='utf-8') as file:
        return list(csv.DictReader(file))


def until_it_takes_signals(process):
    """Before our first line, Python itself is starting, and nothing is ours to catch."""
    status, deadline = Path(f'/proc/{process.pid}/status'), time.monotonic() + 60
    while not int(status.read_text().split('SigCgt:')[1].split()[0], 16) >> signal.SIGTERM - 1 & 1:
        assert time.monotonic() < deadline
        time.sleep(0.002)


def run_python(*arguments, **options):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True,
                          timeout=300, check=False, **options)


def drone_sim(*arguments, **options):
    return run_python('-m', 'drone_sim', *arguments, **options)
