"""Flights under the real firmwares. Each is skipped unless its variable names a program."""

import itertools
import os
from pathlib import Path

import numpy as np
import pytest

from drone_sim import Simulation, load_vehicle
from drone_sim.autopilot.program import variable_of
from drone_sim.fit.describe import described
from drone_sim.scenario import load_scenario, run_scenario, run_sweep
from support import CASES, PRESETS, drone_sim, need_firmware, racer, read_csv, scenario_file
from support.autopilots import LOPSIDED, layout_text

MISSION = """
duration: 90
autopilot:
  mission: [{takeoff: 5}, {goto: [15, 0, 5]}, {goto: [15, 15, 8]}, {hold: 4}, land]
events: [{when: autopilot.mission_done, end: true}]
expect:
  - eventually: hypot(position.x - 15, position.y, position.z - 5) < 3
  - always: hypot(attitude.roll, attitude.pitch) < 0.8 and position.z < 10
  - always: hypot(angular_velocity.x, angular_velocity.y) < 3 or position.z < 0.5
  - always: hypot(position.x - estimate.position.x, position.y - estimate.position.y) < 2
  - at_end: autopilot.mission_done and on_ground and hypot(position.x - 15, position.y - 15) < 1.5
"""
CIRCUIT = """
vehicle: aeroplane
duration: 240
autopilot:
  firmware: ardupilot
  mission: [{takeoff: 30}, {goto: [400, 0, 40]}, {goto: [400, 250, 40]}, {goto: [-400, 250, 30]},
            {goto: [-400, 0, 25]}, {land: [0, 0]}]
events: [{when: on_ground and time > 60 and air.speed < 1, end: true}]
expect:
  - eventually: hypot(position.x, position.y - 250, position.z - 35) < 8
  - always: position.z > 0.5 or velocity.z > -2
  - at_end: on_ground and abs(attitude.roll) < 0.3 and hypot(position.x, 5 * position.y) < 80
"""
LAYOUTS = list(itertools.product((4, 6, 8), ('x', 'plus'), (False, True)))


@pytest.fixture(params=['ardupilot', 'px4'])
def firmware(request):
    return need_firmware(request.param)


def assert_passes(source, folder, **overrides):
    result = run_scenario(load_scenario(source, overrides), folder / 'out')
    assert result.passed, '\n'.join([*map(str, result.firmware), *result.lines()])
    return result


@pytest.mark.parametrize('preset', PRESETS)
def test_every_preset_flies_a_mission(firmware, preset, tmp_path):
    assert_passes(scenario_file(tmp_path, MISSION), tmp_path,
                  **{'vehicle': preset, 'autopilot.firmware': firmware})


@pytest.mark.parametrize(('arms', 'layout', 'coaxial'), LAYOUTS)
def test_every_layout_flies_a_mission(firmware, arms, layout, coaxial, tmp_path):
    (tmp_path / 'a.xacro').write_text(layout_text(arms, layout, coaxial))
    assert_passes(scenario_file(tmp_path, MISSION + 'vehicle: a.xacro'), tmp_path,
                  **{'autopilot.firmware': firmware})


@pytest.mark.parametrize('name', ['lopsided', 'racer', 'slow'])
def test_odd_vehicles_fly_a_mission(firmware, name, tmp_path):
    (tmp_path / 'a.xacro').write_text({
        'lopsided': LOPSIDED, 'racer': racer('<esc expo="0.6" delay="0.004"/>').urdf,
        'slow': layout_text(8).replace('time_constant="0.04"', 'time_constant="0.15"')}[name])
    assert_passes(scenario_file(tmp_path, MISSION + 'vehicle: a.xacro'), tmp_path,
                  **{'autopilot.firmware': firmware})


@pytest.mark.parametrize('name', ['mission', 'motor_loss', 'gnss_outage'])
def test_shipped_flight_tests_pass(firmware, name, tmp_path):
    result = assert_passes(f'autopilot_{name}', tmp_path, **{'autopilot.firmware': firmware})
    assert {'mode', 'message'} <= {mark.name for mark in result.firmware}
    assert {path.suffix for path in (tmp_path / 'out' / 'firmware').iterdir()} & {'.BIN', '.ulg'}


@pytest.fixture
def arduplane(monkeypatch):
    program = Path(os.environ[variable_of(need_firmware('ardupilot'))]).with_name('arduplane')
    if not program.exists():
        pytest.skip('arduplane is not built')
    monkeypatch.setenv(variable_of('ardupilot'), str(program))


def test_arduplane_flies_the_quadplane_from_take_off_to_landing(arduplane, tmp_path):
    assert_passes('autopilot_quadplane', tmp_path)


def test_arduplane_flies_the_aeroplane_round_a_circuit(arduplane, tmp_path):
    assert_passes(scenario_file(tmp_path, CIRCUIT), tmp_path)


def test_arduplane_flies_qgroundcontrols_landing_pattern(arduplane, tmp_path):
    assert_passes(scenario_file(tmp_path, """
vehicle: aeroplane
duration: 200
autopilot: {firmware: ardupilot}
events: [{when: autopilot.mission_done, end: true}]
expect:
  - eventually: position.z > 35 and position.y > 400
  - always: position.z > 0.5 or velocity.z > -2
  - at_end: autopilot.mission_done and on_ground and hypot(position.x, position.y) < 80"""),
                  tmp_path, **{'autopilot.mission': str(CASES / 'files' / 'landing_pattern.plan')})


def test_ardupilot_repeats_exactly_alone_and_in_a_sweep(tmp_path):
    need_firmware('ardupilot')
    scenario = load_scenario('autopilot_mission', {'sweep.vary.wind.x': [4], 'duration': 30})
    first, second = (run_scenario(scenario, tmp_path / name, row=1) for name in 'ab')
    assert first.final == second.final and first.firmware == second.firmware
    assert read_csv(tmp_path / 'a' / 'flight.csv') == read_csv(tmp_path / 'b' / 'flight.csv')
    run_sweep(scenario, tmp_path / 'sweep', threads=2)
    light, heavy = read_csv(tmp_path / 'sweep' / 'runs.csv')
    assert {name: float(heavy[f'final.{name}']) for name in first.final} == first.final
    assert light['final.position.x'] != heavy['final.position.x']


def test_a_parameter_of_the_firmware_is_swept(firmware, tmp_path):
    name, values = {'ardupilot': ('WPNAV_SPEED', [200, 400]),
                    'px4': ('MPC_XY_CRUISE', [2, 4])}[firmware]
    path = scenario_file(tmp_path, f"""
vehicle: f450
duration: 60
autopilot: {{firmware: {firmware}, mission: [{{takeoff: 5}}, {{goto: [90, 0, 5]}}, land]}}
events: [{{when: position.x > 30, end: true}}]
sweep: {{vary: {{autopilot.parameters.{name}: {values}}}}}""")
    run_sweep(load_scenario(path), tmp_path / 'out')
    speeds = [float(row['final.velocity.x']) for row in read_csv(tmp_path / 'out' / 'runs.csv')]
    assert np.allclose(speeds, [2, 4], atol=0.25)


def test_a_misspelt_parameter_and_a_refusal_to_arm_are_told(firmware, tmp_path):
    path, chosen = scenario_file(tmp_path, MISSION), {'autopilot.firmware': firmware}
    result = run_scenario(load_scenario(path, {**chosen, 'autopilot.parameters.NO_SUCH': 1}))
    assert 'has no parameter NO_SUCH' in result.error
    result = run_scenario(load_scenario(path, {**chosen, 'magnetometer.failed': 1}))
    assert 'would not arm' in result.error and 'ompass' in result.error


def test_a_gnss_fault_reaches_the_estimator(firmware, tmp_path):
    """The vehicle moves the other way, to hold the place that it believes in."""
    assert_passes(scenario_file(tmp_path, """
vehicle: f450
duration: 35
autopilot: {mission: [{takeoff: 5}, {hold: 60}, land]}
events: [{when: time > 12, set: {gnss.jump.x: 30}}]
expect:
  - always: time > 12 or abs(estimate.position.x - position.x) < 2
  - at_end: abs(estimate.position.x - position.x - 30) < 3"""), tmp_path,
                  **{'autopilot.firmware': firmware})


@pytest.mark.parametrize(('name', 'value'), [('GPS1_TYPE', 1), ('AHRS_EKF_TYPE', 10)])
def test_ardupilot_may_not_bypass_our_sensors(name, value, tmp_path):
    result = run_scenario(load_scenario(scenario_file(tmp_path, MISSION), {
        'autopilot.firmware': need_firmware('ardupilot'), f'autopilot.parameters.{name}': value}))
    assert f'has {name} at {value}' in result.error


def test_mission_planners_zeros_and_frames_mean_the_same_to_each(firmware, tmp_path, caplog):
    (tmp_path / 'm').write_text("""QGC WPL 110
0 1 0 16 0 0 0 0 47.397742 8.545594 488 1
1 0 3 22 0 0 0 0 0 0 5 1
2 0 3 178 1 3 0 0 0 0 0 1
3 0 3 16 0 0 0 0 47.397922 8.545594 5 1
4 0 3 21 0 0 0 0 0 0 0 1""")
    assert_passes(scenario_file(tmp_path, """
vehicle: f450
duration: 70
autopilot: {mission: m}
events: [{when: autopilot.mission_done, end: true}]
expect:
  - always: velocity.y < 3.5
  - at_end: autopilot.mission_done and hypot(position.x, position.y - 20) < 2"""), tmp_path,
                  **{'autopilot.firmware': firmware})
    assert 'holds' not in caplog.text and 'no parameter' not in caplog.text
    assert 'does not keep' not in caplog.text


def test_betaflight_arms_hovers_and_follows_a_rate(tmp_path):
    need_firmware('betaflight')
    for vehicle in ('f450', 'f450_hexa', 'crazyflie', 'x500'):  # It has ports for one at a time.
        assert_passes('autopilot_sticks', tmp_path / vehicle, vehicle=vehicle)


def test_betaflights_sticks_and_estimate_have_our_signs(tmp_path):
    need_firmware('betaflight')
    path = scenario_file(tmp_path, """
vehicle: f450
duration: 4
autopilot: {firmware: betaflight}
events:
  - {when: time > 0.2, set: {rc.arm: 1}}
  - {when: time > 1, set: {rc.throttle: 0.65}}
  - {when: time > 1.5, set: {rc.yaw: 0.2}}
  - {when: time > 2.5, set: {rc.yaw: 0}}
  - {when: time > 3.2, set: {rc.roll: 0.4, rc.pitch: 0.3}}
expect:
  - at_end: attitude.roll > 0.15 and attitude.pitch > 0.1 and attitude.yaw < -0.4
  - at_end: abs(estimate.attitude.roll - attitude.roll) < 0.1
  - at_end: abs(estimate.attitude.pitch - attitude.pitch) < 0.1
  - at_end: abs(estimate.attitude.yaw - attitude.yaw) < 0.15""")
    assert_passes(path, tmp_path)


@pytest.mark.parametrize('name', ['f450', 'x500'])
def test_the_firmwares_own_log_gives_the_vehicle_back(firmware, name, tmp_path):
    parameters = {
        'ardupilot': {'LOG_BITMASK': 438271, 'WPNAV_ACCEL': 600, 'WPNAV_JERK': 20,
                      'PSC_JERK_XY': 20, 'ATC_INPUT_TC': 0.05},
        'px4': {'SDLOG_PROFILE': 25, 'MPC_ACC_HOR': 10.0, 'MPC_JERK_AUTO': 60.0}}[firmware]
    goals = np.random.default_rng(0).uniform((-6, -6, 9), (6, 6, 14), (12, 3)).round(1)
    mission = [{'takeoff': 10}, *({'goto': goal} for goal in goals.tolist()), 'land']
    assert_passes(scenario_file(tmp_path, f"""
vehicle: {name}
duration: 200
autopilot: {dict(firmware=firmware, parameters=parameters, mission=mission)}
events: [{{when: autopilot.mission_done, end: true}}]"""), tmp_path)

    sim = Simulation(truth := load_vehicle(name))
    wrong = {f'inertia.{each}': 1.6 for each in ('xx', 'yy', 'zz')} | {
        f'rotor.{index}.{each}': factor for index in range(4)
        for each, factor in (('kf_per_rpm2', 0.75), ('km_per_rpm2', 1.3),
                             ('time_constant_up', 2), ('time_constant_down', 2))}
    sim.update({each: factor * sim[each] for each, factor in wrong.items()})
    (tmp_path / 'guess.urdf').write_text(described(sim, wrong, ''))
    result = drone_sim('fit', 'flight', 'guess.urdf', 'out/firmware', '--output', 'a.urdf',
                       cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    found = load_vehicle(tmp_path / 'a.urdf')
    assert found.rotors[0].kf_per_rpm2 / truth.rotors[0].kf_per_rpm2 == pytest.approx(1, abs=0.03)
    assert found.inertia.diagonal() == pytest.approx(truth.inertia.diagonal(), rel=0.1)
