"""What ArduPilot's own simulator makes of its SIM_ parameters, as values of our properties."""

import math
from collections.abc import Callable

import numpy as np

from drone_sim.autopilot.ardupilot.sensors import BOUND_PER_STDDEV
from drone_sim.autopilot.link import Link
from drone_sim.errors import InputError
from drone_sim.kernel.lanes import Vector
from drone_sim.kernel.vectors import quaternion_product, rotate
from drone_sim.physics.frames import swap_enu_ned, swap_flu_frd
from drone_sim.physics.geodesy import world_from_geodetic
from drone_sim.quantity import XYZ

Properties = dict[str, float]

DEFAULTS: dict[str, float] = {
    'SIM_WIND_SPD': 0, 'SIM_WIND_DIR': 180, 'SIM_WIND_DIR_Z': 0, 'SIM_WIND_TC': 5,
    'SIM_WIND_T': 0, 'SIM_WIND_T_ALT': 60, 'SIM_WIND_T_COEF': 0.01, 'SIM_WIND_TURB': 0,
    'SIM_GPS1_ENABLE': 1, 'SIM_GPS1_TYPE': 1, 'SIM_GPS1_LCKTIME': 0, 'SIM_GPS1_HZ': 5,
    'SIM_GPS1_LAG_MS': 100, 'SIM_GPS1_NUMSATS': 10, 'SIM_GPS1_ACC': 0.3,
    'SIM_GPS1_ALT_OFS': 0, 'SIM_GPS1_NOISE': 0, 'SIM_GPS1_DRFTALT': 0,
    **{f'SIM_{vector}_{axis}': 0 for axis in 'XYZ'
       for vector in ('GPS1_GLTCH', 'GPS1_VERR', 'SHOVE', 'TWIST', 'VICON_GLIT')},
    'SIM_SHOVE_TIME': 0, 'SIM_TWIST_TIME': 0,
    'SIM_SONAR_RND': 0, 'SIM_FLOW_RND': 0.05, 'SIM_VICON_FAIL': 0,
    'SIM_BATT_VOLTAGE': 12.6, 'SIM_BATT_CAP_AH': 0, 'SIM_OPOS_HDG': 353}

_SERVICE_S = 0.01  # An effect is asked this often, but only while some parameter is in force.
_CALM_S = 5.0  # after a start, while an airspeed sensor finds its zero
_WIND_DIGITS = 2  # To write a property takes time, so a smaller change is let pass.
_SQUARE_ROOT, _LINEAR = 0, 2  # of SIM_WIND_T
_NOISE_RADPS, _DRIFT_RADPS = 0.5, 0.02  # Both of the receiver's errors in height are sines.


class Settings(dict[str, float]):
    """Those that are in force. Any other reads as its default, and leaves our properties alone."""

    def __missing__(self, name: str) -> float:
        return DEFAULTS[name]

    def vector(self, name: str) -> Vector:
        return self[f'{name}_X'], self[f'{name}_Y'], self[f'{name}_Z']


def _by_axis(name: str, vector: Vector) -> Properties:
    return {f'{name}.{axis}': value for axis, value in zip(XYZ, vector, strict=True)}


class Wind:
    """It follows its parameters with a lag, and its speed depends on the vehicle's height."""

    def __init__(self) -> None:
        self._time = self._speed = self._bearing = self._slope = 0.0

    def __call__(self, settings: Settings, link: Link) -> Properties:
        elapsed, self._time = min(link.time - self._time, _SERVICE_S), link.time
        wanted = settings['SIM_WIND_SPD'] if link.time > _CALM_S else 0.0
        if not round(self._speed, _WIND_DIGITS):
            self._bearing, self._slope = settings['SIM_WIND_DIR'], settings['SIM_WIND_DIR_Z']
            if not wanted:
                return {}
        # SIM_WIND_TC is the period of its filter's cut-off, and not a time constant.
        share = -math.expm1(-math.tau * elapsed / max(settings['SIM_WIND_TC'], 0.1))
        self._speed += share * (wanted - self._speed)
        self._bearing += share * math.remainder(settings['SIM_WIND_DIR'] - self._bearing, 360)
        self._slope += share * (settings['SIM_WIND_DIR_Z'] - self._slope)

        height = link.avionics.true_motion().position[2] - link.handle.latest('ground.height')
        speed = max(self._speed_at(height, settings), 0.0)
        bearing, slope = math.radians(self._bearing), math.radians(self._slope)
        level = -speed * math.cos(slope)  # The bearing is where it comes from.
        east, north, up = (round(part, _WIND_DIGITS) for part in (
            level * math.sin(bearing), level * math.cos(bearing), speed * math.sin(slope)))
        return _by_axis('wind', (east, north, up)) | {'wind.shear.exponent': 0.0}

    def _speed_at(self, height: float, settings: Settings) -> float:
        full_height, height = settings['SIM_WIND_T_ALT'], max(height, 0.0)
        if settings['SIM_WIND_T'] == _SQUARE_ROOT and height < full_height:
            return self._speed * math.sqrt(height / full_height)
        if settings['SIM_WIND_T'] == _LINEAR:
            return self._speed + (height - full_height) * settings['SIM_WIND_T_COEF']
        return self._speed


def turbulence(settings: Settings, link: Link) -> Properties:
    return {'wind.turbulence': settings['SIM_WIND_TURB']} if settings['SIM_WIND_TURB'] else {}


def gnss_outage(settings: Settings, link: Link) -> Properties:
    if not settings['SIM_GPS1_TYPE']:  # There is no receiver at all.
        return {'gnss.rate': 0.0}
    if not settings['SIM_GPS1_ENABLE'] or link.time < settings['SIM_GPS1_LCKTIME']:
        return {'gnss.failed': 1.0}
    return {}


def gnss_timing(settings: Settings, link: Link) -> Properties:
    properties = {}
    if 'SIM_GPS1_HZ' in settings and settings['SIM_GPS1_TYPE']:
        properties['gnss.rate'] = settings['SIM_GPS1_HZ']
    if 'SIM_GPS1_LAG_MS' in settings:
        properties['gnss.delay'] = settings['SIM_GPS1_LAG_MS'] / 1000
    return properties


def gnss_jump(settings: Settings, link: Link) -> Properties:
    north_deg, east_deg, up = settings.vector('SIM_GPS1_GLTCH')
    up += (settings['SIM_GPS1_ALT_OFS']
           + settings['SIM_GPS1_NOISE'] * math.sin(_NOISE_RADPS * link.time)
           + settings['SIM_GPS1_DRFTALT'] * math.sin(_DRIFT_RADPS * link.time))
    if not (north_deg or east_deg or up):
        return {}
    latitude, longitude, altitude = link.home
    return _by_axis('gnss.jump', world_from_geodetic(
        link.home, (latitude + north_deg, longitude + east_deg, altitude + up)))


def gnss_velocity_noise(settings: Settings, link: Link) -> Properties:
    bounds = settings.vector('SIM_GPS1_VERR')
    if not any(bounds):
        return {}
    east, north, up = (abs(bound) / BOUND_PER_STDDEV for bound in swap_enu_ned(bounds))
    return _by_axis('gnss.velocity_noise', (east, north, up))


def range_noise(settings: Settings, link: Link) -> Properties:
    if not (settings['SIM_SONAR_RND'] and link.setup.readings.range_finders):
        return {}
    return {'range_finder.noise': settings['SIM_SONAR_RND'] / BOUND_PER_STDDEV}


def flow_noise(settings: Settings, link: Link) -> Properties:
    if not ('SIM_FLOW_RND' in settings and link.setup.readings.flow):
        return {}
    noise = settings['SIM_FLOW_RND'] / BOUND_PER_STDDEV
    return {'optical_flow.noise.x': noise, 'optical_flow.noise.y': noise}


def motion_capture_faults(settings: Settings, link: Link) -> Properties:
    if not link.setup.readings.motion_capture:
        return {}
    properties = {'motion_capture.failed': 1.0} if settings['SIM_VICON_FAIL'] else {}
    if any(glitch := settings.vector('SIM_VICON_GLIT')):
        properties |= _by_axis('motion_capture.jump', swap_enu_ned(glitch))
    return properties


def _in_body(link: Link, forward_right_down: Vector) -> Vector:
    x, y, z = (link.airframe.body_from_nose @ swap_flu_frd(forward_right_down)).tolist()
    return x, y, z


def shove(settings: Settings, link: Link) -> Properties:
    """It is an acceleration."""
    if not settings['SIM_SHOVE_TIME']:
        return {}
    mass = link.handle.latest('mass')
    x, y, z = rotate(link.avionics.true_motion().orientation,
                     _in_body(link, settings.vector('SIM_SHOVE')))
    return _by_axis('external.force', (mass * x, mass * y, mass * z))


def twist(settings: Settings, link: Link) -> Properties:
    """It is an angular acceleration."""
    if not settings['SIM_TWIST_TIME']:
        return {}
    xx, yy, zz, xy, xz, yz = link.handle.latest('inertia')
    inertia = np.array([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]])
    x, y, z = (inertia @ _in_body(link, settings.vector('SIM_TWIST'))).tolist()
    return _by_axis('external.torque', (x, y, z))


def _require_battery(link: Link, name: str) -> None:
    if not link.handle.latest('battery.capacity_ah'):
        raise InputError(f'the vehicle has no battery for {name} to act on; add a <battery>.')


def battery_capacity(settings: Settings, link: Link) -> Properties:
    if not settings['SIM_BATT_CAP_AH']:
        return {}
    _require_battery(link, 'SIM_BATT_CAP_AH')
    return {'battery.capacity_ah': settings['SIM_BATT_CAP_AH']}


class BatteryCharge:
    """A new voltage sets the charge at which the battery has it at rest. It drains from there."""

    def __init__(self) -> None:
        self._volts, self._initial_charge = math.nan, 1.0

    def __call__(self, settings: Settings, link: Link) -> Properties:
        if 'SIM_BATT_VOLTAGE' not in settings:
            self._volts = math.nan
            return {}
        if (volts := settings['SIM_BATT_VOLTAGE']) != self._volts:
            charge = self._charge_at(volts, link) + link.handle.latest('battery.charge_used')
            self._volts, self._initial_charge = volts, min(charge, 1.0)
        return {'battery.initial_charge': self._initial_charge}

    @staticmethod
    def _charge_at(volts: float, link: Link) -> float:
        _require_battery(link, 'SIM_BATT_VOLTAGE')
        empty = link.handle.latest('battery.voltage_empty')
        full = link.handle.latest('battery.voltage_full')
        if not empty <= volts <= full + 1e-5:  # It came as a 32-bit float.
            raise InputError(f'SIM_BATT_VOLTAGE is {volts:g}; give a voltage that the battery '
                             f'has, from {empty:g} to {full:g}.')
        charges, shares = link.handle.vehicle.battery_curve.T
        return float(np.interp(volts, empty + shares * (full - empty), charges))


Effect = Callable[[Settings, Link], Properties]


def new_effects() -> dict[str, Effect]:
    """Each is under the name by which a warning calls it."""
    return {'SIM_WIND_SPD': Wind(), 'SIM_WIND_TURB': turbulence, 'SIM_GPS1_ENABLE': gnss_outage,
            'SIM_GPS1_HZ or SIM_GPS1_LAG_MS': gnss_timing, 'SIM_GPS1_GLTCH': gnss_jump,
            'SIM_GPS1_VERR': gnss_velocity_noise, 'SIM_SHOVE': shove, 'SIM_TWIST': twist,
            'SIM_SONAR_RND': range_noise, 'SIM_FLOW_RND': flow_noise,
            'SIM_VICON_GLIT': motion_capture_faults,
            'SIM_BATT_CAP_AH': battery_capacity, 'SIM_BATT_VOLTAGE': BatteryCharge()}


def turn_to_heading(link: Link, heading_deg: float) -> None:
    """About the vertical. The heading is the nose's, clockwise from north."""
    position, velocity, orientation, angular_velocity = link.avionics.true_motion()
    east, north, _ = rotate(orientation, _in_body(link, (1.0, 0.0, 0.0)))
    angle = math.atan2(east, north) - math.radians(heading_deg)
    turn = (0.0, 0.0, math.sin(angle / 2), math.cos(angle / 2))
    link.handle.move(position, quaternion_product(turn, orientation), velocity, angular_velocity)
