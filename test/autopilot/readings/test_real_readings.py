"""The readings under the real firmwares. Each is skipped unless its variable names a program."""

import contextlib
import math

import numpy as np
import pytest
from pymavlink import mavutil
from pymavlink.dialects.v20 import ardupilotmega as mavlink
from scipy.spatial.transform import Rotation

from drone_sim import Airspace, load_vehicle
from drone_sim.autopilot.firmwares import FIRMWARES
from drone_sim.autopilot.link import step_with
from drone_sim.autopilot.missions.items import TAKEOFF, WAYPOINT, Item
from drone_sim.autopilot.options import Options
from drone_sim.autopilot.program import find_program
from drone_sim.scenario import load_scenario, run_scenario
from support import ROOT, need_firmware, read_csv, scenario_file, shared_file
from support.autopilots import own_instance

HOVER = """
vehicle: f450
duration: 50
autopilot:
  mission: [{takeoff: 4}, {goto: [10, 0, 4]}, {hold: 100}, land]
"""


@pytest.fixture(params=['ardupilot', 'px4'])
def firmware(request):
    return need_firmware(request.param)


def fly(source, firmware, folder=None, **overrides):
    return run_scenario(load_scenario(source, {'autopilot.firmware': firmware, **overrides}),
                        folder)


def story(result):
    return '\n'.join([*map(str, result.firmware), *result.lines()])


# With each, what switches its feature off under ArduPilot, and under PX4.
FEATURES = {
    'low_battery': ({'autopilot.parameters.BATT_MONITOR': 0},
                    {'autopilot.parameters.COM_LOW_BAT_ACT': 0}),
    'lost_radio': ({'autopilot.parameters.FS_THR_ENABLE': 0},
                   {'autopilot.parameters.COM_RC_LOSS_T': 35}),
    'flow': ({'optical_flow.texture': 0},) * 2,
    'marker': ({'camera.down.rate': 0},) * 2,
    'wall': ({'lidar.ring.rate': 0}, None),  # PX4 avoids nothing in a mission.
    'wall_sticks': ({'lidar.ring.rate': 0},) * 2}


@pytest.mark.parametrize('name', FEATURES)
def test_a_shipped_scenario_passes_by_its_feature_alone(firmware, name):
    switched_off = FEATURES[name][firmware == 'px4']
    result = fly(f'autopilot_{name}', firmware)
    assert result.passed == (switched_off is not None), story(result)
    if switched_off:
        result = fly(f'autopilot_{name}', firmware, **switched_off)
        assert not result.passed, story(result)
        # With no flow, a firmware may not even arm.
        assert not result.error or (name == 'flow' and 'would not arm' in result.error)


def test_a_mission_by_motion_capture_follows_its_jump(firmware):
    assert fly('autopilot_flow', firmware, **{'autopilot.navigation': 'motion_capture'}).passed
    result = fly('autopilot_flow', firmware, **{'autopilot.navigation': 'motion_capture',
                                                'motion_capture.jump.x': 3})
    assert result.final['position.x'] == pytest.approx(12 - 3, abs=0.3), story(result)


def test_a_lost_ground_link_trips_the_failsafe_that_an_event_has_set(firmware, tmp_path):
    setting = {'ardupilot': 'FS_GCS_ENABLE: 1', 'px4': 'NAV_DLL_ACT: 2'}[firmware]
    result = fly(scenario_file(tmp_path, HOVER + f"""
events:
  - {{when: time > 2, set: {{autopilot.parameters.{setting}}}}}
  - {{when: time > 15, set: {{ground_link.failed: 1}}}}
  - {{when: autopilot.mode == RETURN, end: true}}
expect: [{{at_end: autopilot.mode == RETURN and time > 19}}]"""), firmware)
    assert result.passed, story(result)


def test_an_event_can_set_again_what_the_firmware_has_taken_back(tmp_path):
    shove = 'autopilot.parameters.SIM_SHOVE_TIME'
    result = fly(scenario_file(tmp_path, HOVER + f"""
events: [{{when: time > 1, set: {{{shove}: 500}}}}, {{when: time > 4, set: {{{shove}: 500}}}}]
expect:
  - {{always: external.force.x == 0, during: [2, 4]}}
  - {{eventually: abs(external.force.x) > 0.5, during: [4, 5]}}"""), need_firmware('ardupilot'),
                 **{'duration': 5, 'autopilot.parameters.SIM_SHOVE_X': 1})
    assert result.passed, story(result)


def test_a_lidar_leaves_a_fast_low_flight_over_bare_ground_straight():
    result = fly('autopilot_wall', need_firmware('ardupilot'), **{
        'world': 'marker_deck', 'duration': 22, 'autopilot.parameters.WPNAV_SPEED': 1000,
        'autopilot.mission': '[{takeoff: 3}, {goto: [-80, 0, 3]}, land]'})
    assert result.final['position.x'] < -70 and abs(result.final['position.y']) < 1


def test_ardupilots_notch_follows_the_rotors(tmp_path):
    path = scenario_file(tmp_path, HOVER + 'events: [{when: time > 20, set: {mass: 1.1}}]')
    fly(path, need_firmware('ardupilot'), tmp_path / 'out', duration=30, **{
        f'autopilot.parameters.INS_HNTCH_{name}': value
        for name, value in {'ENABLE': 1, 'MODE': 3, 'REF': 1, 'FREQ': 40}.items()})
    log = mavutil.mavlink_connection(str(next((tmp_path / 'out' / 'firmware').glob('*.BIN'))))
    notches = [message.NF for message in iter(lambda: log.recv_match(type='FTNS'), None)]
    last = read_csv(tmp_path / 'out' / 'flight.csv')[-1]
    hertz = np.mean([float(last[f'rotor.{n}.rpm']) for n in range(4)]) / 60
    assert notches[-1] == pytest.approx(hertz, rel=0.02)


def test_a_flight_with_a_battery_repeats_exactly():
    first, second = (fly('autopilot_low_battery', need_firmware('ardupilot'), duration=10)
                     for _ in range(2))
    assert first.final == second.final


@pytest.mark.parametrize('source', ['example', 'x500_gimbal'])
def test_a_gimbal_has_the_angles_that_the_firmware_reports(firmware, source):
    kind, airspace = FIRMWARES.load(firmware), Airspace()
    vehicle = load_vehicle(ROOT / 'examples' / 'autopilot_quad.urdf.xacro' if source == 'example'
                           else shared_file(f'descriptions/px4_more/{source}'))
    handle = airspace.add('a', kind.prepare(vehicle)[0])
    mission = Item(TAKEOFF, place=(math.nan, math.nan, 3)), Item(WAYPOINT, numbers=(99, 0, 0, 0))
    options = Options(own_instance(), program=find_program(firmware), mission=mission,
                      is_scripted=True)
    with contextlib.closing(kind(handle, options, print)) as link:
        def fly_for(seconds):
            end = link.time + seconds
            while link.time < end:
                step_with([link], airspace.step, 100)

        while not link.status.is_armed:
            fly_for(1)
            assert link.time < 120
        fly_for(10)
        station = link.station
        station.command(mavlink.MAV_CMD_DO_GIMBAL_MANAGER_CONFIGURE, 255, 190, -1, -1)
        station.command(mavlink.MAV_CMD_SET_MESSAGE_INTERVAL,
                        mavlink.MAVLINK_MSG_ID_GIMBAL_DEVICE_ATTITUDE_STATUS, 1e5)
        for pitch, yaw in ((-45, 30), (15, -100)):
            fly_for(0.5)
            station.command(mavlink.MAV_CMD_DO_GIMBAL_MANAGER_PITCHYAW, pitch, yaw, math.nan,
                            math.nan)
            fly_for(4)
            w, x, y, z = station.latest['GIMBAL_DEVICE_ATTITUDE_STATUS'].q
            camera = next(index for index, optic in enumerate(vehicle.optics)
                          if optic.link in vehicle.linkage.hinge_of)
            true = Rotation.from_quat(np.multiply(handle.field('optic.body_from_sensor')[camera],
                                                  (1, -1, -1, 1)))
            assert math.degrees((true.inv() * Rotation.from_quat([x, y, z, w])).magnitude()) < 1
            assert true.as_euler('ZYX', degrees=True)[:2] == pytest.approx([yaw, pitch], abs=2.5)
