"""Whole flights of electric aircraft, beside the `jsbsim` package and as users fly them."""

import os
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from drone_sim import Simulation, load_vehicle
from drone_sim.analysis import find_trim
from drone_sim.autopilot.program import variable_of
from drone_sim.export import casadi_model
from drone_sim.scenario import load_scenario, run_scenario
from support import ROOT, need, need_firmware, scenario_file
from support.jsbsim_files import shipped
from support.jsbsim_flights import fly_both, opened

TRAINER = ROOT / 'examples' / 'jsbsim_trainer.xml'
THROTTLE = 'fcs/throttle-cmd-norm'
CIRCUIT = """
duration: 300
autopilot:
  mission: [{takeoff: 30}, {goto: [400, 0, 40]}, {goto: [400, 250, 40]}, {goto: [-500, 250, 30]},
            {goto: [-500, 0, 25]}, {land: [0, 0]}]
properties: {wind.x: -2, wind.y: 0.5, wind.turbulence: 0.3}
events: [{when: "time > 60 and on_ground and hypot(velocity.x, velocity.y) < 0.05", end: true}]
expect:
  - eventually: hypot(position.x, position.y - 250, position.z - 35) < 8
  - always: position.z > 0.8 or velocity.z > -2
  - at_end: on_ground and abs(attitude.roll) < 0.1 and hypot(position.x, 5 * position.y) < 100
"""


def waving(throttle, mean, boost, waves):
    """More throttle for a while, and from 0 a jump onto a cosine for each other input."""
    return lambda time: {throttle: mean + boost * (2 < time < 6)} | {
        name: size * (time > 0) * np.cos(2 * np.pi * time / (3 + index))
        for index, (name, size) in enumerate(waves.items())}


def sticks(**sizes):
    return {f'fcs/{name}-cmd-norm': size for name, size in sizes.items()}


def by_surfaces(*names):
    return waving('fcs/cmdMotor_ext_nd', 0.3, 0.2, {f'fcs/cmd{name}_ext_rad': 0.04
                                                    for name in names})


def with_rate_loop(time):
    return waving(THROTTLE, 0.42, 0.04, sticks(elevator=0.4, aileron=0.4, rudder=0.6))(time) | {
        'fcs/ScasEngage': 1}


def by_motors(name):
    return lambda time: {f'{name}[{index}]': 0.6 + 0.04 * (2 < time < 6)
                         + 0.002 * np.cos(np.pi * time) * (index == 0) for index in range(4)}


BY_STICKS = waving(THROTTLE, 0.5, 0.2, sticks(elevator=-0.1, aileron=0.15, rudder=0.2))
WITHOUT_RATE_LOOP = waving(THROTTLE, 0.42, 0.04, {'fcs/cmdFR_ext_nd': 0.002,
                                                  'fcs/cmdFL_ext_nd': 0.001})
# The inputs and the airspeed. Only the first two are always at hand. The others are from
# ArduPilot, px4-jsbsim-bridge, OpenFlightSim, X8_FlightGear_JSBSim and Volantex-JSBSim.
FLIGHTS = {
    'trainer': (BY_STICKS, 15), 'F450': (with_rate_loop, 0),
    'Rascal': (BY_STICKS, 20), 'arducopter': (by_motors(THROTTLE), 0),
    'quadrotor_x': (by_motors('fcs/esc-cmd-norm'), 0),
    **dict.fromkeys(('UltraStick25e', 'UltraStick120', 'Rascal110', 'StratoSurfer'),
                    (by_surfaces('Elev', 'AilL', 'Rud'), 18)),
    'Talon': (by_surfaces('RudevL', 'AilL', 'RudevR'), 18),
    'mAEWing2': (by_surfaces('TE1L', 'TE3R', 'TE3L'), 25),
    'X8': (waving(THROTTLE, 0.4, 0.2, sticks(elevator=0.1, aileron=0.15)), 18),
    'GBS_3_orig': (BY_STICKS, 18)}


def aircraft(name):
    if name == 'trainer':
        return TRAINER
    if name == 'F450':
        return shipped() / 'aircraft' / 'F450' / 'F450.xml'
    if folder := os.getenv('DRONE_SIM_TEST_AIRCRAFT'):
        for path in sorted(Path(folder).rglob(f'{name}.xml')):
            if b'<fdm_config' in path.read_bytes():
                return path
    return pytest.skip(f'DRONE_SIM_TEST_AIRCRAFT does not name a folder that has {name}.xml')


def flown(name, folder, *arguments, dt=0.001, **options):
    path = aircraft(name)
    fdm = opened(need('jsbsim'), path, folder, dt)
    return fly_both(fdm, load_vehicle(path), *arguments, **options)


def assert_within_one_percent(theirs, ours):
    distance = np.linalg.norm(np.diff(theirs, axis=0), axis=1).sum()
    assert distance > 20
    assert np.linalg.norm(theirs - ours, axis=1).max() < 0.01 * distance


@pytest.mark.parametrize('name', FLIGHTS)
def test_it_flies_the_same_path(name, tmp_path):
    inputs, speed = FLIGHTS[name]
    assert_within_one_percent(*flown(name, tmp_path, inputs, 10, 800, speed))


def test_without_its_rate_loop_the_f450_flies_the_same_path_over_a_round_earth(tmp_path):
    """Nothing holds its attitude, so the Earth's turning alone moves it by 2% of the distance."""
    assert_within_one_percent(*flown('F450', tmp_path, WITHOUT_RATE_LOOP, 10, 800, 0,
                                     is_round=True))


@pytest.mark.parametrize('name', ['trainer', 'Rascal'])
def test_it_takes_off_in_the_same_distance(name, tmp_path):
    standing = Simulation(load_vehicle(aircraft(name)))
    height, pitch = standing['position.z'][0], standing['attitude.pitch'][0]
    runs = []
    for path in flown(name, tmp_path, lambda _: {THROTTLE: 1, 'fcs/elevator-cmd-norm': -0.2},
                      4, height, 0, pitch):
        above = np.argmax(path[:, 2] > height + 0.3)
        assert above > 0
        runs.append(np.interp(height + 0.3, *path[above - 1:above + 1, [2, 0]].T))
    assert runs[1] == pytest.approx(runs[0], rel=0.03)


@pytest.mark.parametrize(('name', 'airspeed'), [('trainer', 14), ('F450', 5)])
def test_a_trimmed_start_stays_trimmed(name, airspeed):
    sim = Simulation(load_vehicle(aircraft(name)))
    trim = find_trim(sim.vehicle, airspeed)
    sim['atmosphere.follows_height'] = 0
    trim.start(sim, (0, 0, 100))
    sim.step(steps=1000)
    assert_allclose(sim.state.velocity[0], (airspeed, 0, 0), atol=1e-4)


def test_the_exports_gradient_is_that_of_differences_in_a_batch():
    casadi, vehicle = need('casadi'), load_vehicle(TRAINER)
    names = ['input.fcs.throttle_cmd_norm', 'input.fcs.aileron_cmd_norm']
    trim, sim = find_trim(vehicle, 14), Simulation(vehicle, 4)
    trim.start(sim, (0, 0, 100))
    model = casadi_model(vehicle, names)
    state, inputs = model.state_of(sim)[0], casadi.MX.sym('inputs', 2)
    for _ in range(50):
        state = model.step(state, np.append(trim.rpm, trim.servo_angles), inputs)
    gradient = casadi.Function('gradient', [inputs], [casadi.jacobian(state[3:6], inputs)])
    nudges = 1e-5 * np.vstack([np.eye(2), -np.eye(2)])
    sim.update(dict(zip(names, 0.1 + nudges.T, strict=True)))
    sim.step(steps=50)
    ahead, behind = np.split(sim.state.velocity, 2)
    assert ahead[0, 0] > behind[0, 0]
    assert_allclose(gradient([0.1, 0.1]).full().T, (ahead - behind) / 2e-5, atol=1e-7)


def assert_passes(scenario, name, firmware, folder):
    overrides = {'vehicle': str(aircraft(name)), 'autopilot.firmware': need_firmware(firmware)}
    result = run_scenario(load_scenario(scenario, overrides), folder / 'out')
    assert result.passed, '\n'.join([*map(str, result.firmware), *result.lines()])


@pytest.mark.parametrize('firmware', ['ardupilot', 'px4'])
def test_a_real_firmware_flies_the_f450_on_a_mission(firmware, tmp_path):
    assert_passes('autopilot_mission', 'F450', firmware, tmp_path)


@pytest.mark.parametrize('firmware', ['ardupilot', 'px4'])
@pytest.mark.parametrize('name', ['trainer', 'Rascal'])
def test_a_real_firmware_flies_an_aeroplane_round_a_circuit(name, firmware, tmp_path, monkeypatch):
    if need_firmware(firmware) == 'ardupilot':
        program = Path(os.environ[variable_of(firmware)]).with_name('arduplane')
        if not program.exists():
            pytest.skip('arduplane is not built')
        monkeypatch.setenv(variable_of(firmware), str(program))
    assert_passes(scenario_file(tmp_path, CIRCUIT), name, firmware, tmp_path)
