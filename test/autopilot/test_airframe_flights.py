"""Every kind of airframe, from take-off to landing under the real firmwares."""

import os
from pathlib import Path

import pytest

from drone_sim import load_vehicle
from drone_sim.autopilot.layout import Kind, kind_of
from drone_sim.autopilot.program import variable_of
from drone_sim.scenario import load_scenario, run_scenario
from support import need_firmware, scenario_file, shared_file, vtols

RUNWAY = """
duration: 260
autopilot:
  mission: [{takeoff: 30}, {goto: [400, 0, 40]}, {goto: [400, 250, 40]}, {goto: [-400, 250, 30]},
            {goto: [-400, 0, 25]}, {land: [0, 0]}]
events: [{when: on_ground and time > 60 and air.speed < 1, end: true}]
expect:
  - always: abs(position.y) < 5 or position.z > 20 or position.x < 0
  - eventually: hypot(position.x, position.y - 250, position.z - 35) < 8
  - always: position.z > 0.5 or velocity.z > -2
  - at_end: on_ground and abs(attitude.roll) < 0.3 and hypot(position.x, 5 * position.y) < 80
"""
VERTICAL = """
duration: 200
autopilot:
  mission: [{takeoff: 20}, {goto: [350, 0, 30]}, {goto: [350, 200, 30]}, {goto: [200, 100, 25]},
            {land: [0, 0]}]
properties: {wind.x: -3, wind.turbulence: 0.5}
events: [{when: autopilot.mission_done, end: true}]
expect:
  - eventually: hypot(position.x - 350, position.y - 100) < 30 and air.speed > 12 and ON_WINGS
  - always: position.z > 12 or hypot(position.x, position.y) < 30
  - always: position.z > 0.5 or velocity.z > -2
  - at_end: autopilot.mission_done and on_ground and hypot(position.x, position.y) < 3
  - at_end: hypot(attitude.roll, attitude.pitch) < 0.3
"""
OWN = {'tilt-rotor': vtols.tilt_rotor, 'tilting shaft': lambda: vtols.tilt_rotor(0, servos=1),
       'tilting tricopter': lambda: vtols.tilt_rotor(rear=1), 'tailsitter': vtols.tailsitter}


@pytest.fixture(params=['ardupilot', 'px4'])
def firmware(request):
    return need_firmware(request.param)


@pytest.fixture
def plane_firmware(firmware, monkeypatch):
    if firmware == 'ardupilot':
        program = Path(os.environ[variable_of(firmware)]).with_name('arduplane')
        if not program.exists():
            pytest.skip('arduplane is not built')
        monkeypatch.setenv(variable_of(firmware), str(program))
    return firmware


def assert_passes(source, firmware, folder, **overrides):
    scenario = load_scenario(source, {'autopilot.firmware': firmware, **overrides})
    result = run_scenario(scenario, folder / 'out')
    assert result.passed, '\n'.join([*map(str, result.firmware), *result.lines()])


def assert_flies(path, firmware, folder, **overrides):
    vehicle = load_vehicle(path)
    kind = kind_of(vehicle)
    if kind is Kind.AEROPLANE:
        text = RUNWAY
    elif kind is Kind.TAILSITTER:
        text = VERTICAL.replace('ON_WINGS', 'hypot(attitude.roll, attitude.pitch) > 1.3')
    else:
        rear = min(range(len(vehicle.rotors)), key=lambda index: (
            vehicle.rotors[index].axis[0] > 0.5, vehicle.rotors[index].position[0]))
        text = VERTICAL.replace('ON_WINGS', f'rotor.{rear}.rpm < 100')
    assert_passes(scenario_file(folder, text), firmware, folder, vehicle=str(path), **overrides)


def test_the_tricopter_flies_the_shipped_mission(firmware, tmp_path):
    assert_passes('autopilot_mission', firmware, tmp_path, vehicle='tricopter')


def test_px4_flies_the_shipped_quadplane_scenario(tmp_path):
    assert_passes('autopilot_quadplane', need_firmware('px4'), tmp_path)


def test_px4_flies_the_aeroplane_round_a_circuit(tmp_path):
    assert_flies('aeroplane', need_firmware('px4'), tmp_path)


def test_the_aeroplane_takes_off_and_lands_on_wheels_in_a_crosswind(plane_firmware, tmp_path):
    # Only ArduPlane holds the course with the rudder too.
    assert_passes('autopilot_runway', plane_firmware, tmp_path,
                  half_width=2 if plane_firmware == 'ardupilot' else 10)


@pytest.mark.parametrize('name', OWN)
def test_a_vtol_from_the_macros_flies_a_circuit(plane_firmware, name, tmp_path):
    (tmp_path / 'vtol.urdf').write_text(OWN[name]().urdf)
    assert_flies(tmp_path / 'vtol.urdf', plane_firmware, tmp_path)


@pytest.mark.parametrize('firmware', ['ardupilot'], indirect=True)
def test_a_quadplane_with_a_tail_servo_flies_a_circuit(plane_firmware, tmp_path):
    (tmp_path / 'vtol.urdf').write_text(vtols.tricopter_quadplane().urdf)
    assert_flies(tmp_path / 'vtol.urdf', plane_firmware, tmp_path)


def test_a_twin_tailsitter_flies_a_circuit_in_calm_air(plane_firmware, tmp_path):
    (tmp_path / 'vtol.urdf').write_text(vtols.tailsitter(2).urdf)
    assert_flies(tmp_path / 'vtol.urdf', plane_firmware, tmp_path,
                 **{'wind.x': 0, 'wind.turbulence': 0})


@pytest.mark.parametrize('name', ['rc_cessna', 'standard_vtol', 'tiltrotor', 'quadtailsitter'])
def test_px4s_own_model_flies_a_circuit(plane_firmware, name, tmp_path):
    path = shared_file(f'descriptions/px4_more/{name}/model.sdf')
    if not path.exists():
        pytest.skip(f"the public test data lacks PX4's model {name}")
    assert_flies(path, plane_firmware, tmp_path)
