"""Each reading, as it arrives over real sockets at pymavlink."""

import math
import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from drone_sim import load_vehicle
from drone_sim.autopilot.firmwares import FIRMWARES
from drone_sim.scenario import load_scenario
from drone_sim.scenario.sweeps.identity import DIFFERENCES, differences, identity_of
from drone_sim.world import make_world
from support import ROOT, need, quad
from support.links import Rig

BATTERY = '<battery cells="4" capacity_ah="2" resistance="0.05" idle_power="30"/>'
RANGE = '<range_finder link="body" xyz="0.1 0.2 -0.3" rate="50" min_range="0.2" max_range="8"/>'
FLOW = '<optical_flow link="body" rate="50" {}/>'
RING = ('<lidar name="ring" link="body" rate="10" columns="360" horizontal="0 6.26573" '
        'min_range="0.2" max_range="12" {}/>')
DOWN = ('<camera name="down" link="body" xyz="0.1 0 0" rpy="0 1.5707963 {}" rate="15" width="320" '
        'height="240" intrinsics="250 250 155 123" distortion="-0.2 0.05 0 0" max_range="30"/>')


def turned(heading_deg, nose_up_deg=0, roll_deg=0):
    return Rotation.from_euler('ZYX', [90 - heading_deg, -nose_up_deg, roll_deg], degrees=True)


def test_a_plain_vehicle_is_sent_nothing_more(peer):
    kinds = set(peer.start().fly(0.3))
    assert kinds <= {'GPS_INPUT', 'HEARTBEAT', 'COMMAND_LONG', 'PARAM_REQUEST_READ', 'HIL_GPS',
                     'HIL_SENSOR', 'HIL_STATE_QUATERNION'}
    assert not [news for news in peer.news if news.kind == 'note']
    assert not [name for name in peer.written if name.startswith(('BAT', 'SERVO_FTW'))]


def test_px4_gets_the_battery_from_its_own_system(px4):
    px4.start(BATTERY, properties={'battery.initial_charge': 0.6})
    message = px4.fly(0.2)['BATTERY_STATUS'][-1]
    assert message.get_srcSystem() == px4.mav.srcSystem and message.get_srcComponent() != 1
    # A cell has 3.77 V at that charge. The load is 30 W behind 0.05 ohm.
    volts = (15.08 + math.sqrt(15.08**2 - 4 * 0.05 * 30)) / 2
    assert message.voltages[4:] == [65535] * 6
    assert sum(message.voltages[:4]) == pytest.approx(1000 * volts, abs=4)
    assert message.current_battery == pytest.approx(100 * 30 / volts, abs=1)
    assert (message.battery_remaining, message.current_consumed) == (60, 800)
    assert px4.written['SIM_BAT_ENABLE'] == 0


def checksum(data):
    """The remainder of a long division by x^8 + x^2 + x + 1."""
    number = int.from_bytes(data, 'big') << 8
    while number > 255:
        number ^= 0x107 << number.bit_length() - 9
    return number


def ask_esc(peer, port, request):
    port.sendall(request + bytes([checksum(request)]))
    peer.exchange()
    answer = port.recv(100)
    assert answer[0] == 3 and answer[4] == len(answer) and checksum(answer) == 0
    return answer[1], answer[5:-1]


def test_ardupilots_escs_tell_of_the_rotors_and_the_battery(ardupilot):
    ardupilot.start(BATTERY, properties={'battery.initial_charge': 0.601})
    port = ardupilot.accepted(ardupilot.escs)
    assert ask_esc(ardupilot, port, bytes([1, 3, 0, 0, 7, 0])) == (3, b'\0')
    ardupilot.pulses = [1250, 1500, 1000, 1125]
    ardupilot.fly(0.01)
    told = [ask_esc(ardupilot, port, bytes([esc << 4 | 1, 0xFF, 1, 2, 3, 4, 5]))
            for esc in (1, 2, 3, 4)]
    assert [esc for esc, _ in told] == [1, 2, 3, 4]
    _, centivolts, centiamperes, counts, used, _ = np.transpose(
        [struct.unpack('<bHHhHH', content) for _, content in told])
    assert_allclose(counts * (200 // ardupilot.written['SERVO_FTW_POLES']), [2000, 4000, 0, 1000])
    assert_allclose(centivolts / 100, ardupilot.handle['battery.voltage'][0], atol=0.01)
    assert centiamperes.sum() / 100 == pytest.approx(ardupilot.handle['battery.current'][0],
                                                     abs=0.03)
    assert used.sum() == 798


@pytest.mark.parametrize(('saved', 'mask'), [
    ({'INS_HNTCH_ENABLE': '1', 'INS_HNTCH_MODE': '3'}, 15),
    ({'INS_HNTC2_ENABLE': '1', 'INS_HNTC2_MODE': '2'}, 15),
    ({'INS_HNTCH_ENABLE': '1', 'INS_HNTCH_MODE': '1'}, None),
    ({'INS_HNTCH_ENABLE': '0', 'INS_HNTCH_MODE': '3'}, None)])
def test_a_notch_that_follows_the_rotors_gets_their_speeds(ardupilot, saved, mask):
    assert ardupilot.start(options={'saved_parameters': saved}).written.get(
        'SERVO_FTW_MASK') == mask


def test_px4_is_said_to_have_no_input_for_the_rotors_speeds(px4, caplog):
    px4.start(options={'saved_parameters': {'IMU_GYRO_DNF_EN': '1'}})
    assert "PX4 does not get the rotors' speeds" in caplog.text
    assert 'IMU_GYRO_DNF_EN' not in px4.written


def test_ardupilot_gets_the_range_with_its_faults(ardupilot):
    ardupilot.start(RANGE)
    written = ardupilot.written
    assert [written[f'RNGFND1_{name}'] for name in ('ORIENT', 'MAX', 'MAX_CM', 'POS_Y', 'POS_Z')
            ] == [25, 8, 800, -0.2, 0.3]
    for fault, told in (({}, 4.7), ({'jump': 1}, 5.7), ({'jump': 4}, 9), ({'jump': -4.6}, 0),
                        ({'failed': 1}, math.nan)):
        ardupilot.handle.update({f'range_finder.{name}': value for name, value in fault.items()})
        ardupilot.fly(0.04)
        assert ardupilot.state['rng_1'] == pytest.approx(told, nan_ok=True)


def test_px4_gets_the_range_with_its_faults(px4):
    message = px4.start(RANGE).fly(0.04)['DISTANCE_SENSOR'][-1]
    assert (message.current_distance, message.min_distance, message.max_distance,
            message.orientation, message.signal_quality) == (470, 20, 800, 25, 100)
    px4.handle['range_finder.jump'] = 4
    assert px4.fly(0.04)['DISTANCE_SENSOR'][-1].signal_quality == 1
    px4.handle['range_finder.failed'] = 1
    px4.fly(0.04)
    assert not px4.fly(0.1)['DISTANCE_SENSOR']


def test_a_lidar_with_one_ray_is_a_range_finder_and_the_downward_one_is_first(ardupilot):
    ardupilot.start('<range_finder link="body" rpy="0 0 1.5708" rate="50" max_range="8"/>'
                    '<lidar name="a" link="body" rpy="0 1.5707963 0" rate="20" columns="1" '
                    'horizontal="0 0" max_range="40"/>')
    assert (ardupilot.state['rng_1'], ardupilot.state['rng_2']) == (5, 9)
    assert (ardupilot.written['RNGFND1_ORIENT'], ardupilot.written['RNGFND2_ORIENT']) == (25, 6)


# Heading north at 5 m: 2 m/s ahead and 1 to the right, rolling right and nosing up.
GLIDING = {'orientation': turned(0).as_quat(), 'velocity': (1, 2, 0),
           'angular_velocity': (0.01, -0.02, 0)}
FLOW_RATES = (0.01 - 1 / 5, 0.02 + 2 / 5)


@pytest.mark.parametrize('mount', ['', 'rpy="0 0 2"'])
def test_ardupilot_gets_the_flow_as_rates_and_as_counts(ardupilot, mount):
    messages = ardupilot.start(FLOW.format(mount), **GLIDING).fly(0.4)['OPTICAL_FLOW']
    assert len(messages) == 20 and messages[-1].quality == 255
    assert_allclose([messages[-1].flow_rate_x, messages[-1].flow_rate_y], FLOW_RATES, atol=2e-3)
    counts = np.mean([(message.flow_x, message.flow_y) for message in messages], axis=0)
    assert_allclose(0.02 * counts, FLOW_RATES, atol=2e-3)


def test_px4_gets_the_flow_as_angles(px4):
    message = px4.start(FLOW.format(''), **GLIDING).fly(0.1)['HIL_OPTICAL_FLOW'][-1]
    angles = [message.integrated_x, message.integrated_y, message.integrated_xgyro,
              message.integrated_ygyro]
    assert message.integration_time_us == 20000
    assert_allclose(np.array(angles) / 0.02, [*FLOW_RATES, 0.01, 0.02], atol=2e-3)
    px4.handle['optical_flow.texture'] = 0
    assert px4.fly(0.1)['HIL_OPTICAL_FLOW'][-1].quality == 0


@pytest.mark.parametrize('seed', range(3))
def test_motion_capture_tells_of_the_vehicle_wherever_its_markers_are(peer, seed):
    random = np.random.default_rng(seed)
    mount, angles = random.uniform(-1, 1, 6), random.uniform(-80, 80, 3)
    peer.start('<motion_capture link="body" rate="100" xyz="{} {} {}" rpy="{} {} {}"/>'.format(
        *mount), position=(3, 4, 5), orientation=turned(*angles).as_quat())
    messages = peer.fly(0.1)['VISION_POSITION_ESTIMATE']
    pose = messages[-1]
    assert len(messages) == 5
    assert_allclose([pose.x, pose.y, pose.z], [4, 3, -5], atol=1e-5)
    assert_allclose(np.degrees([pose.yaw, pose.pitch, pose.roll]), angles, atol=1e-3)


def test_motion_capture_comes_late_and_drops_out(peer):
    peer.start('<motion_capture link="body" rate="100" delay="0.06"/>', velocity=(0, 1, 0))
    pose = peer.fly(0.1)['VISION_POSITION_ESTIMATE'][-1]
    assert pose.x == pytest.approx(pose.usec / 1e6 - 0.06, abs=0.005)
    assert peer.written.get('EKF2_EV_DELAY', peer.written.get('VISO_DELAY_MS', 0) - 10) == 60
    peer.handle['motion_capture.dropout'] = 1
    peer.fly(0.1)
    assert not peer.fly(0.1)['VISION_POSITION_ESTIMATE']


@pytest.mark.parametrize('mount', ['', 'rpy="3.14159265 0 1"'])
def test_a_lidar_gives_the_nearest_thing_in_each_sector_clockwise(peer, mount):
    pole = make_world([{'name': 'pole', 'box': [0.2, 0.2, 20], 'position': [4.1, 0, 10]}])
    peer.start(RING.format(mount), world=pole, orientation=turned(30).as_quat())
    messages = peer.fly(0.2)['OBSTACLE_DISTANCE']
    expected = [1201] * 72
    expected[(90 - 30) // 5] = 400
    assert len(messages) == 2 and messages[-1].distances == expected
    assert (messages[-1].frame, messages[-1].increment_f, messages[-1].max_distance) == (
        12, 5, 1200)


def test_where_a_lidar_does_not_look_is_unknown_and_not_free(px4):
    px4.start('<lidar name="a" link="body" rate="10" columns="91" horizontal="0 1.5707963" '
              'max_range="12"/>')
    assert px4.fly(0.1)['OBSTACLE_DISTANCE'][-1].distances == [1201, *[65535] * 53, *[1201] * 18]
    assert px4.written['CP_GO_NO_DATA'] == 1


def pads(*more):
    need('cv2')
    return make_world([
        {'name': f'pad{number}', 'box': [1, 1, 0.2], 'position': position,
         'marker': {'family': 'apriltag_36h11', 'id': number, 'size': 0.7, 'face': '+z'}}
        for number, position in ((7, [1, 0.5, 0.1]), (3, [-1.2, -1, 0.1]))] + list(more))


@pytest.mark.parametrize('camera_yaw', [0, 2])
def test_ardupilot_is_told_where_the_nearest_marker_is(ardupilot, camera_yaw):
    attitude = turned(40, 5, -5)
    ardupilot.start(DOWN.format(camera_yaw), world=pads(), orientation=attitude.as_quat())
    target = ardupilot.fly(0.1)['LANDING_TARGET'][-1]
    expected = attitude.inv().apply([1, 0.5, -4.8]) * (1, -1, -1)
    place = np.array([target.x, target.y, target.z])
    assert (target.frame, target.position_valid) == (12, 1)
    assert_allclose(place / target.distance, expected / np.linalg.norm(expected), atol=0.005)
    assert target.distance == pytest.approx(np.linalg.norm(expected), rel=0.04)


def test_px4_is_told_where_the_chosen_marker_is_in_its_own_frame(px4):
    px4.start(DOWN.format(0), world=pads(), properties={'landing_target.id': 3})
    px4.mav.local_position_ned_send(0, 100, 200, -5, 0, 0, 0)
    px4.mav.attitude_quaternion_send(0, 0.5**0.5, 0, 0, 0.5**0.5, 0, 0, 0)  # It faces east.
    target = px4.fly(0.2)['LANDING_TARGET'][-1]
    assert target.frame == 1
    assert_allclose([target.x, target.y], [99, 198.8], atol=0.06)


@pytest.mark.parametrize(('covers', 'properties'), [
    ([{'name': 'roof', 'box': [9, 9, 0.1], 'position': [0, 0, 2]}], {}),
    ([], {'camera.down.exposure': 0}), ([], {'landing_target.id': 4})])
def test_a_marker_that_the_image_does_not_show_is_not_told_of(ardupilot, covers, properties):
    ardupilot.start(DOWN.format(0), world=pads(*covers), properties=properties)
    assert ardupilot.written['PLND_ENABLED'] == 1 and not ardupilot.fly(0.2)['LANDING_TARGET']


def gimbal(axis, camera_pitch=0):
    return {'elements': '<servo joint="tilt"/><camera name="a" link="head" rate="1" width="8" '
            f'height="8" horizontal_fov="1" max_range="9" rpy="0 {camera_pitch} 0"/>',
            'rest': '<link name="head"/><joint name="tilt" type="revolute"><parent link="body"/>'
            f'<child link="head"/><axis xyz="{axis}"/><limit lower="-0.35" upper="1.1"/></joint>'}


@pytest.mark.parametrize('pitch_deg', [-15, 12])
@pytest.mark.parametrize(('sign', 'camera_pitch'), [(1, 0), (-1, 0), (-1, 0.4)])
def test_a_gimbal_takes_the_angle_that_the_firmware_means(peer, sign, camera_pitch, pitch_deg):
    written = peer.start(**gimbal(f'0 {sign} 0', camera_pitch)).written
    if peer.FIRMWARE == 'px4':
        assert written['PWM_MAIN_FUNC5'] == 421
        peer.controls = [0, 0, 0, 0, pitch_deg / (written['MNT_RANGE_PITCH'] / 2)]
    else:
        assert written['SERVO5_FUNCTION'] == 7
        peer.pulses = [*peer.pulses, round(np.interp(
            pitch_deg, [written['MNT1_PITCH_MIN'], written['MNT1_PITCH_MAX']], [1000, 2000]))]
    peer.fly(0.05)
    nose_down = camera_pitch + sign * peer.handle['servo.0.angle'][0]
    assert -math.degrees(nose_down) == pytest.approx(pitch_deg, abs=0.05)


def test_a_gimbal_that_is_switched_off_leaves_its_servos_to_the_user(px4):
    px4.start(**gimbal('0 1 0'), options={'parameters': {'MNT_MODE_IN': '-1'}})
    assert px4.written['PWM_MAIN_FUNC5'] == 301


@pytest.mark.parametrize(('vehicle', 'said'), [
    ({'elements': '<range_finder link="body" rpy="0 0.7 0" rate="9" max_range="8"/>'},
     'range_finder, which is over 10°'),
    ({'elements': FLOW.format('rpy="0 1.57 0"')}, 'optical_flow, which does not look straight'),
    ({'elements': RING.format('vertical="-1 -0.5" rows="2"')}, 'lidar.ring, which has no level'),
    ({'elements': RING.format('') + RING.format('').replace('ring', 'b')},
     'lidar.b, which is not the first'),
    (gimbal('1 1 0'), 'the gimbal of camera.a, whose joints are not')])
def test_a_sensor_that_no_message_suits_is_named_at_the_start(ardupilot, caplog, vehicle, said):
    ardupilot.start(**vehicle)
    assert f'ArduPilot does not get {said}' in caplog.text


def test_betaflight_is_said_to_take_none_of_them(caplog):
    with Rig() as rig:
        rig.open('betaflight', quad(BATTERY + RANGE))
    assert caplog.messages == [f'Betaflight does not get the {kind}, for which it has no input.'
                               for kind in ('battery', 'range finder')]


@pytest.mark.parametrize(('navigation', 'sensors'), [
    ('flow', FLOW.format('') + RANGE),
    ('motion_capture', '<motion_capture link="body" rate="9"/>')])
def test_another_navigation_gets_no_gnss(peer, navigation, sensors):
    got = peer.start(sensors, options={'navigation': navigation}).fly(0.2)
    assert not got['GPS_INPUT'] and not got['HIL_GPS']
    assert peer.written.get('GPS1_TYPE', peer.written.get('SYS_HAS_GPS')) == 0


def test_a_sweep_does_not_resume_with_another_marker(tmp_path):
    need('cv2')
    deck = (ROOT / 'config' / 'worlds' / 'marker_deck.yaml').read_text()
    (tmp_path / 'deck.yaml').write_text(deck.replace('id: 7', 'id: 8'))
    first, second = (identity_of(load_scenario('autopilot_marker', overrides))
                     for overrides in ({}, {'world': str(tmp_path / 'deck.yaml')}))
    assert differences(first, second) == [DIFFERENCES['seen']]


def test_a_tilted_lidar_sees_a_wall_and_not_the_ground(ardupilot):
    wall = make_world([{'name': 'wall', 'box': [0.2, 0.3, 20], 'position': [5.1, 0, 10]}])
    ardupilot.start(RING.format(''), world=wall, position=(0, 0, 3),
                    orientation=turned(90, nose_up_deg=-20).as_quat())
    ahead, *others = ardupilot.fly(0.1)['OBSTACLE_DISTANCE'][-1].distances
    assert ahead == round(500 / math.cos(math.radians(20))) and set(others) == {1201}


def test_a_range_finder_that_is_switched_off_tells_of_nothing(ardupilot):
    ardupilot.start(RANGE).handle['range_finder.rate'] = 0
    ardupilot.fly(0.02)
    assert math.isnan(ardupilot.state['rng_1'])


def test_a_huge_fault_still_fits_its_message(peer):
    peer.start(FLOW.format('') + '<motion_capture link="body" rate="50"/>', properties={
        'motion_capture.jump.x': 1e39, 'optical_flow.jump.x': 1e39,
        'motion_capture.noise.z': 1e20})
    assert peer.fly(0.1)['VISION_POSITION_ESTIMATE'][-1].y == 1e9


@pytest.mark.parametrize(('firmware', 'preset', 'takes_it'), [
    ('ardupilot', 'quadplane', False), ('px4', 'quadplane', True), ('px4', 'aeroplane', False)])
def test_a_firmware_that_cannot_avoid_on_wings_takes_no_lidar(firmware, preset, takes_it):
    kind = FIRMWARES.load(firmware)
    assert ('lidar' in kind.readings_for(kind.airframe_of(load_vehicle(preset)))) == takes_it


def test_ardupilot_gets_some_quality_of_flow_until_it_has_left_the_ground(ardupilot):
    ardupilot.start(FLOW.format('min_range="0.3"'), position=(0, 0, 0.1))
    assert ardupilot.handle['optical_flow.quality'] == 0
    assert ardupilot.fly(0.04)['OPTICAL_FLOW'][-1].quality == 1
    ardupilot.handle['optical_flow.texture'] = 0
    ardupilot.handle.move((0, 0, 3), (0, 0, 0, 1), (0, 0, 0), (0, 0, 0))
    assert ardupilot.fly(0.04)['OPTICAL_FLOW'][-1].quality == 0


def test_px4_navigates_by_motion_capture_alone(px4):
    px4.start(FLOW.format('') + '<motion_capture link="body" rate="9"/>',
              options={'navigation': 'motion_capture'})
    assert px4.written['EKF2_OF_CTRL'] == 0


def test_what_would_have_no_effect_is_warned_of_at_the_start(ardupilot, caplog):
    ardupilot.start(DOWN.format(0) + '<motion_capture link="body" rate="9" delay="0.4"/>',
                    world=pads(), properties={'landing_target.id': 9},
                    options={'parameters': {'PRX1_TYPE': '2'}})
    for said in ('ArduPilot allows for 250 at most', 'No marker in the world has the id',
                 'The parameters use the lidar'):
        assert said in caplog.text


def test_a_fault_of_a_sensor_that_the_vehicle_lacks_is_warned_of(caplog):
    load_scenario('autopilot_mission', {'optical_flow.failed': 1, 'gnss.failed': 1})
    assert [text.split(': ')[-1] for text in caplog.messages] == [
        'optical_flow.failed has no effect, since the vehicle has no optical_flow; describe one.']


@pytest.mark.parametrize(('given', 'written'), [('4', 9), ('0', 0)])
def test_any_battery_monitor_that_is_named_stands_for_ours(ardupilot, given, written):
    ardupilot.start(BATTERY, options={'parameters': {'BATT_MONITOR': given}})
    assert ardupilot.written['BATT_MONITOR'] == written
