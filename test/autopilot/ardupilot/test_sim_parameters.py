"""ArduPilot's SIM_ parameters set our properties. The firmware's end is played by pymavlink."""

import contextlib
import math
import socket

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pymavlink.dialects.v20 import ardupilotmega as mavlink
from scipy.spatial.transform import Rotation

from drone_sim import Airspace
from drone_sim.autopilot.ardupilot import sim_effects
from drone_sim.autopilot.ardupilot.link import ArduPilotLink
from drone_sim.autopilot.link import Options, step_with
from support import quad
from support.autopilots import own_instance
from support.links import EXACT, servos

BATTERY = '<battery capacity_ah="0.01" voltage_full="16" voltage_empty="12" idle_power="14"/>'
SENSORS = ('<range_finder link="body" rate="50" max_range="30"/>'
           '<optical_flow link="body" rate="50"/><motion_capture link="body" rate="50"/>')
FLOATING = {'gravity': 0}


class Firmware(contextlib.ExitStack):
    """It holds parameters, tells of each change, and answers requests, as ArduPilot does."""

    def start(self, given=(), properties=FLOATING, elements='', position=(0, 0, 100), **motion):
        self.held = {name: float(text) for name, text in dict(given).items()}
        self.airspace, instance = Airspace(), own_instance()
        vehicle = ArduPilotLink.prepare(quad(EXACT.format(imu='') + elements))[0]
        self.handle = self.airspace.add('a', vehicle, position=position, properties=properties,
                                        **motion)
        self.link = ArduPilotLink(self.handle, Options(instance, parameters=dict(given)),
                                  lambda news: None)
        self.callback(self.link.close)
        self.link.on_restart = lambda: self.handle.reset(position)
        self.server = self.enter_context(socket.create_server(('127.0.0.1', 5763 + 10 * instance)))
        self.server.settimeout(20)
        self.physics = self.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        self.physics.connect(('127.0.0.1', 9002 + 10 * instance))
        self.boot()

    def boot(self):
        self.count, self.mav = 0, mavlink.MAVLink(self, 1, 1)
        self.exchange()
        self.station = self.enter_context(self.server.accept()[0])
        self.station.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.mav.heartbeat_send(mavlink.MAV_TYPE_QUADROTOR, 3, 0, 0, 4)

    def write(self, data):
        self.station.sendall(data)

    def exchange(self):
        """Ten times, so that the station is served once."""
        for _ in range(10):
            self.physics.send(servos(self.count))
            self.count += 1
            assert step_with([self.link], self.airspace.step, 1) == 1
            self.physics.recv(2048)

    def fly(self, seconds):
        for _ in range(round(100 * seconds)):
            self.exchange()
            with contextlib.suppress(BlockingIOError):
                data = self.station.recv(65536, socket.MSG_DONTWAIT)
                for message in self.mav.parse_buffer(data) or ():
                    self.take(message)

    def take(self, message):
        if message.get_type() == 'GPS_INPUT':
            self.fix = message
        elif message.get_type() == 'PARAM_SET':
            self.tell(message.param_id, message.param_value)
        elif message.get_type() == 'PARAM_REQUEST_READ' and message.param_id in self.held:
            self.tell(message.param_id, self.held[message.param_id])

    def tell(self, name, value):
        self.held[name] = value
        self.mav.param_value_send(name.encode(), value, mavlink.MAV_PARAM_TYPE_REAL32, 1, 0)

    def set(self, seconds=0.03, **values):
        for name, value in values.items():
            self.tell(f'SIM_{name}', value)
        self.fly(seconds)


@pytest.fixture
def firmware(monkeypatch):
    monkeypatch.setattr(sim_effects, '_CALM_S', 0)
    with Firmware() as firmware:
        yield firmware


@pytest.mark.parametrize(('values', 'east_north_up'), [
    ({}, (0, 10, 0)),  # By default it is a south wind.
    ({'WIND_DIR': 90}, (-10, 0, 0)),
    ({'WIND_DIR': 315, 'WIND_DIR_Z': 30}, (6.124, -6.124, 5)),
    ({'WIND_T_ALT': 400}, (0, 5, 0)),
    ({'WIND_T_ALT': 400, 'WIND_T': 1}, (0, 10, 0)),
    ({'WIND_T': 2, 'WIND_T_COEF': 0.1}, (0, 14, 0)),
    ({'WIND_T': 2, 'WIND_T_COEF': -1}, (0, 0, 0))])
def test_the_wind_at_100_m_has_its_direction_and_profile(firmware, values, east_north_up):
    firmware.start(properties=FLOATING | {'wind.shear.exponent': 0.2})
    firmware.set(0.2, WIND_TC=0, **values, WIND_SPD=10)
    wind = [firmware.handle[f'wind.total.{axis}'] for axis in 'xyz']
    assert_allclose(np.ravel(wind), east_north_up, atol=0.01)


def test_the_wind_rises_with_the_lag_of_its_filter(firmware):
    firmware.start()
    firmware.fly(0.2)
    firmware.set(0.5, WIND_TC=math.pi, WIND_SPD=10)
    assert firmware.handle.latest('wind')[1] == pytest.approx(10 * (1 - 1 / math.e), abs=0.1)


def test_the_wind_turns_the_short_way_round(firmware):
    firmware.start()
    firmware.set(0.2, WIND_TC=0, WIND_DIR=350, WIND_SPD=10)
    firmware.set(0.11, WIND_TC=1, WIND_DIR=10)  # It is then half way.
    assert_allclose(firmware.handle.latest('wind'), (0, -10, 0), atol=0.1)


def test_the_wind_waits_after_a_start(firmware, monkeypatch):
    monkeypatch.setattr(sim_effects, '_CALM_S', 0.1)
    firmware.start({'SIM_WIND_SPD': '10'})
    firmware.fly(0.08)
    assert firmware.handle.latest('wind')[1] == 0
    firmware.fly(0.08)
    assert firmware.handle.latest('wind')[1] > 0


@pytest.mark.parametrize('name', ['GPS1_GLTCH', 'GPS_GLITCH'])
def test_a_glitch_moves_the_fix_by_degrees_and_metres(firmware, name):
    firmware.start()
    firmware.set(**{f'{name}_X': 1e-3, f'{name}_Y': -2e-3, f'{name}_Z': 5}, GPS1_ALT_OFS=2)
    fix = firmware.fix
    assert_allclose([fix.lat, fix.lon, fix.alt], [500_010_000, 99_980_000, 107], atol=1e-3, rtol=0)


def test_the_noise_and_drift_of_the_height_are_slow_sines(firmware):
    firmware.start()
    firmware.set(0.39, GPS1_NOISE=10, GPS1_DRFTALT=100)
    assert firmware.handle.latest('gnss.jump')[0][2] == pytest.approx(
        10 * math.sin(0.2) + 100 * math.sin(0.008))


@pytest.mark.parametrize(('name', 'off', 'on'), [('GPS1_ENABLE', 0, 1), ('GPS_DISABLE', 1, 0)])
def test_the_fix_is_lost_while_the_receiver_is_disabled(firmware, name, off, on):
    firmware.start()
    firmware.set(**{name: off})
    assert firmware.fix.fix_type == 1
    firmware.set(**{name: on})
    assert firmware.fix.fix_type == 3


def test_each_start_waits_for_the_lock_time(firmware):
    firmware.start({'SIM_GPS1_LCKTIME': '0.1'})
    for _ in range(2):
        firmware.fly(0.05)
        assert firmware.fix.fix_type == 1
        firmware.fly(0.1)
        assert firmware.fix.fix_type == 3
        firmware.boot()


def test_the_receiver_claims_the_satellites_and_accuracy_that_are_set(firmware):
    firmware.start()
    firmware.set(GPS1_NUMSATS=3, GPS1_ACC=8)
    fix = firmware.fix
    assert (fix.satellites_visible, fix.horiz_accuracy, fix.vert_accuracy) == (3, 8, 8)


@pytest.mark.parametrize(('values', 'name', 'expected'), [
    ({'WIND_TURB': 2}, 'wind.turbulence', 2), ({'GPS1_HZ': 2}, 'gnss.rate', 2),
    ({'GPS1_TYPE': 0}, 'gnss.rate', 0), ({'GPS_LAG_MS': 20}, 'gnss.delay', 0.02),
    ({'GPS1_VERR_X': 3}, 'gnss.velocity_noise.y', math.sqrt(3)),
    ({'SONAR_RND': 3}, 'range_finder.noise', math.sqrt(3)),
    ({'FLOW_RND': 3}, 'optical_flow.noise.y', math.sqrt(3)),
    ({'VICON_FAIL': 1}, 'motion_capture.failed', 1),
    ({'VICON_GLIT_X': 2}, 'motion_capture.jump.y', 2),
    ({'VICON_GLIT_Z': 2}, 'motion_capture.jump.z', -2),
    ({'BATT_CAP_AH': 2}, 'battery.capacity_ah', 2)])
def test_a_parameter_sets_its_property_in_our_unit(firmware, values, name, expected):
    firmware.start(elements=BATTERY + SENSORS)
    firmware.set(**values)
    assert firmware.handle[name] == pytest.approx(expected)


def test_the_default_puts_back_what_the_property_was(firmware):
    firmware.start(properties=FLOATING | {'wind.x': 3})
    firmware.set(0.1, WIND_TC=0, WIND_SPD=10, GPS1_HZ=2)
    assert firmware.handle['wind.x'] == 0
    firmware.set(0.2, WIND_SPD=0, GPS1_HZ=5)
    assert (firmware.handle.latest('wind'), firmware.handle['gnss.rate']) == ([3, 0, 0], 250)


def test_a_fault_ends_with_the_link(firmware):
    firmware.start()
    firmware.set(GPS1_ENABLE=0)
    assert firmware.handle['gnss.failed'] == 1
    firmware.link.close()
    assert firmware.handle['gnss.failed'] == 0


def test_a_default_that_the_user_gave_is_followed(firmware):
    firmware.start({'SIM_GPS1_HZ': '5'})
    firmware.fly(0.03)
    assert firmware.handle['gnss.rate'] == 5


@pytest.mark.parametrize('seed', range(3))
def test_a_shove_accelerates_along_the_body_for_its_time(firmware, seed):
    random = np.random.default_rng(seed)
    attitude = Rotation.from_quat(random.normal(size=4))
    forward, right, down = random.uniform(-30, 30, 3)
    firmware.start(orientation=attitude.as_quat(), properties=FLOATING | {'mass': 3})
    firmware.set(0.2, SHOVE_X=forward, SHOVE_Y=right, SHOVE_Z=down, SHOVE_TIME=100)
    assert_allclose(firmware.link.avionics.true_motion().velocity,
                    0.1 * attitude.apply([forward, -right, -down]), atol=1e-4)


def test_a_shove_sets_its_time_back_and_can_be_repeated(firmware):
    firmware.start()
    for _ in range(2):
        firmware.set(0.1, SHOVE_Z=-20, SHOVE_TIME=50)
        assert firmware.held['SIM_SHOVE_TIME'] == 0
    assert firmware.link.avionics.true_motion().velocity[2] == pytest.approx(2)


def test_a_twist_is_an_angular_acceleration(firmware):
    firmware.start(properties=FLOATING | {'inertia.xz': 0.002})
    firmware.set(0.05, TWIST_X=1, TWIST_Y=2, TWIST_Z=-3, TWIST_TIME=20)
    assert_allclose(firmware.link.avionics.true_motion().angular_velocity, [0.02, -0.04, 0.06],
                    atol=2e-4)


def test_the_battery_takes_the_voltage_and_drains_from_there(firmware):
    firmware.start(elements=BATTERY)
    firmware.fly(0.5)
    firmware.set(0.01, BATT_VOLTAGE=14)
    assert firmware.handle['battery.voltage'] == pytest.approx(14, abs=0.005)
    charge = float(firmware.handle['battery.charge'].flat[0])
    firmware.fly(0.36)  # 1 A takes a hundredth of the capacity.
    assert firmware.handle['battery.charge'] == pytest.approx(charge - 0.01, abs=1e-4)


def test_a_reboot_keeps_what_the_firmware_keeps(firmware):
    firmware.start(elements=BATTERY)
    firmware.set(0.5, GPS1_ENABLE=0, BATT_VOLTAGE=14)
    firmware.boot()
    firmware.fly(0.02)
    assert firmware.fix.fix_type == 1
    assert firmware.handle['battery.voltage'] == pytest.approx(14, abs=0.005)


def test_what_a_firmware_holds_at_its_start_is_asked_for(firmware):
    firmware.start()
    firmware.set(GPS1_ENABLE=0)
    firmware.held = {'SIM_GPS1_ENABLE': 1, 'SIM_WIND_TURB': 2}  # as from a file of its own
    firmware.boot()
    firmware.fly(0.6)
    assert (firmware.fix.fix_type, firmware.handle['wind.turbulence']) == (3, 2)


def test_asking_waits_while_another_reader_gets_answers(firmware):
    firmware.start()
    firmware.held['SIM_WIND_TURB'] = 2
    for _ in range(6):
        firmware.tell('OTHER', 1)
        firmware.fly(0.1)
    assert firmware.handle['wind.turbulence'] == 0
    firmware.fly(0.5)
    assert firmware.handle['wind.turbulence'] == 2


def test_each_start_has_the_heading_that_was_given(firmware):
    firmware.start({'SIM_OPOS_HDG': '330'})
    for _ in range(2):
        attitude = Rotation.from_quat(firmware.link.avionics.true_motion().orientation)
        assert_allclose(attitude.apply([1, 0, 0]), [-0.5, math.sqrt(0.75), 0], atol=1e-9)
        firmware.boot()


@pytest.mark.parametrize(('values', 'elements', 'warning'), [
    ({'GPS1_JAM': 1}, '', "SIM_GPS1_JAM belongs to ArduPilot's own simulator, and has no effect"),
    ({'GPS2_ENABLE': 1}, '', 'it gets one receiver, so use SIM_GPS1_*.'),
    ({'ACC2_BIAS_Z': 1}, '', 'it gets one IMU'),
    ({'SONAR_GLITCH': 1}, SENSORS, 'set the properties range_finder.* instead'),
    ({'BARO_WCF_FWD': 1}, '', 'do not act on the wind'),
    ({'BATT_VOLTAGE': 11}, '', 'the vehicle has no battery'),
    ({'BATT_VOLTAGE': 11}, BATTERY, 'give a voltage that the battery has, from 12 to 16.'),
    ({'WIND_TURB': 1000}, '', 'SIM_WIND_TURB is not followed: wind.turbulence')])
def test_what_cannot_act_gets_one_warning(firmware, caplog, values, elements, warning):
    firmware.start(elements=elements)
    for _ in range(2):
        firmware.set(**values)
    assert caplog.text.count(warning) == 1


def test_what_acts_in_the_firmware_gets_no_warning(firmware, caplog):
    firmware.start()
    firmware.set(ENGINE_FAIL=1, RC_FAIL=1, BARO_DISABLE=1, ACC1_BIAS_X=1, SONAR_GLITCH=1,
                 GPS1_JAM=0)
    assert caplog.text == ''
