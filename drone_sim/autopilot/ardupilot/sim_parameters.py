"""Following the SIM_ parameters that only ArduPilot's own simulator would heed."""

import collections
import contextlib
import math
from typing import Any

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from drone_sim.autopilot.ardupilot.sim_effects import (
    DEFAULTS,
    Properties,
    Settings,
    new_effects,
    turn_to_heading,
)
from drone_sim.autopilot.link import Link
from drone_sim.errors import InputError

# The names in 4.5 and 4.6, with today's. SIM_GPS_DISABLE also has the opposite sense.
# RENAMED can't say that, and so writes SIM_GPS_TYPE where we write SIM_GPS1_ENABLE.
_OLD_NAMES = {
    **{f'SIM_GPS_{name}': f'SIM_GPS1_{name}'
       for name in ('TYPE', 'HZ', 'LAG_MS', 'NUMSATS', 'ACC', 'ALT_OFS', 'NOISE')},
    **{f'SIM_GPS_GLITCH_{axis}': f'SIM_GPS1_GLTCH_{axis}' for axis in 'XYZ'},
    **{f'SIM_GPS_VERR_{axis}': f'SIM_GPS1_VERR_{axis}' for axis in 'XYZ'},
    'SIM_GPS_DISABLE': 'SIM_GPS1_ENABLE', 'SIM_GPS_LOCKTIME': 'SIM_GPS1_LCKTIME',
    'SIM_GPS_DRIFTALT': 'SIM_GPS1_DRFTALT'}
_FURTHER_IMUS = tuple(f'SIM_{kind}{number}_' for kind in ('ACC', 'ACCEL', 'GYR')
                      for number in range(2, 6))
# By the start of their names, the others that can't act here, and what to do instead.
_WITHOUT_EFFECT = {
    ('SIM_GPS2', 'SIM_GPS3', 'SIM_GPS4'): 'it gets one receiver, so use SIM_GPS1_*',
    ('SIM_GPS', 'SIM_INIT_'): 'set the properties gnss.* instead',
    ('SIM_WIND_', 'SIM_THML_'): 'set the properties wind.* instead',
    ('SIM_SPEEDUP',): 'give drone_sim a real-time factor instead',
    ('SIM_BAR2_', 'SIM_BAR3_'): 'it gets one barometer, so use SIM_BARO_*',
    ('SIM_MAG2_', 'SIM_MAG3_'): 'it gets one compass, so use SIM_MAG1_*',
    _FURTHER_IMUS: 'it gets one IMU, unless you give it SIM_IMU_COUNT at the start',
    ('SIM_VIB_MOT_MAX', 'SIM_VIB_MOT_MULT', 'SIM_VIB_MOT_HMNC'):
        'set the properties imu.accel_vibration and imu.gyro_vibration instead',
    ('SIM_MAG_MOT_',): 'set the properties magnetometer.jump.* instead',
    ('SIM_SERVO_',): "state the servos' speed and lag in the description instead",
    ('SIM_SLUP_',): 'give the vehicle a slung load in its description instead',
    ('SIM_SHIP_', 'SIM_GND_BEHAV', 'SIM_WAVE_', 'SIM_TIDE_'): 'describe a world instead',
    ('SIM_CLAMP_', 'SIM_TETH_'): 'set the properties external.force.* instead',
    ('SIM_PLD_', 'SIM_GRPS_', 'SIM_GRPE_', 'SIM_SPR_', 'SIM_PARA_', 'SIM_RICH_', 'SIM_IE24_',
     'SIM_FTOWESC_', 'SIM_VOLZ_'): 'it simulates that device only along with its own physics'}
# These act on ArduPilot's own sensor, unless the vehicle has one: our reading, and its properties.
_OWN_SENSORS = {'SIM_SONAR_': ('range_finders', 'range_finder'),
                'SIM_FLOW_': ('flow', 'optical_flow'),
                'SIM_VICON_': ('motion_capture', 'motion_capture')}
_DURATIONS = ('SIM_SHOVE_TIME', 'SIM_TWIST_TIME')  # in ms
_TRIES = 3  # Some names are unknown to each version, and get no answer.
# It answers 50 requests a second, for all stations together, and drops those beyond its queue.
_ASKING_PERIOD_S, _QUIET_S = 0.025, 0.2
_SATELLITES = 14


class SimParameters:
    """While one is away from its default, or was given by the user, it holds some properties."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self._mav: Any = None
        self._settings, self._effects = Settings(), new_effects()
        self._written: Properties = {}
        self._former: Properties = {}  # of those that are held, to be put back
        self._ends: dict[str, float] = {}  # of a shove and a twist
        self._unanswered: collections.deque[str] = collections.deque()
        self._ask_at = 0.0
        link.exit_stack.callback(self._close)
        given = link.options.parameters
        self._given = {_OLD_NAMES.get(name, name) for name in given}
        for name, text in given.items():  # They hold before the firmware can be asked.
            self.note(name, float(text))

    @property
    def satellites(self) -> int:
        """How many the receiver claims, while it has a fix."""
        return min(max(round(self._settings.get('SIM_GPS1_NUMSATS', _SATELLITES)), 0), 255)

    def accuracy(self, described: float) -> float:
        """What the receiver claims for its position, in m."""
        return self._settings.get('SIM_GPS1_ACC', described)

    def note_start(self, mav: Any) -> None:
        """The firmware has started. It may have kept its parameters or not, so all are read."""
        self._mav, self._effects, self._ask_at = mav, new_effects(), 0.0
        self._unanswered = collections.deque([*DEFAULTS, *_OLD_NAMES] * _TRIES)
        self._written.clear()
        self._ends.clear()
        if 'SIM_OPOS_HDG' in self._settings:
            turn_to_heading(self._link, self._settings['SIM_OPOS_HDG'])

    def note(self, name: str, value: float) -> None:
        """The firmware holds this value."""
        if name not in self._unanswered:  # Another reader is at work, and goes first.
            self._ask_at = self._link.time + _QUIET_S
        if not name.startswith('SIM_') or not math.isfinite(value):
            return
        if name == 'SIM_GPS_DISABLE':
            value = float(not value)
        name = _OLD_NAMES.get(name, name)
        if name not in DEFAULTS:
            if value:
                self._warn_if_without_effect(name)
            return
        self._unanswered = collections.deque(
            other for other in self._unanswered if _OLD_NAMES.get(other, other) != name)
        is_default = math.isclose(value, DEFAULTS[name], rel_tol=1e-6)
        if is_default and not (name in self._given and DEFAULTS[name]):
            self._settings.pop(name, None)
        else:
            self._settings[name] = value

    def service(self) -> None:
        if self._unanswered and self._link.time >= self._ask_at:
            self._ask_at = self._link.time + _ASKING_PERIOD_S
            self._mav.param_request_read_send(0, 0, self._unanswered.popleft().encode(), -1)
        if self._settings or self._former:
            self._end_pushes()
            self._apply()

    def _warn_if_without_effect(self, name: str) -> None:
        if name.startswith(_FURTHER_IMUS) and 'SIM_IMU_COUNT' in self._given:
            return
        if name.startswith('SIM_BARO_WCF_'):
            self._link.warn_once('SIM_BARO_WCF', 'SIM_BARO_WCF_* do not act on the wind, of '
                                 'which ArduPilot is not told; set barometer.jump instead.')
        kinds = self._link.setup.readings.kinds
        replaced = {(start,): f'set the properties {prefix}.* instead'
                    for start, (kind, prefix) in _OWN_SENSORS.items() if kind in kinds}
        for starts, remedy in (_WITHOUT_EFFECT | replaced).items():
            if name.startswith(starts):
                self._link.warn_once(name, f"{name} belongs to ArduPilot's own simulator, and "
                                     f'has no effect here; {remedy}.')

    def _end_pushes(self) -> None:
        """As in its own simulator, the time goes back to 0, so that it can be set again."""
        now = self._link.time
        for name in _DURATIONS:
            if name not in self._settings:
                self._ends.pop(name, None)
            elif now > self._ends.setdefault(name, now + self._settings[name] / 1000) - 1e-9:
                del self._settings[name], self._ends[name]
                if self._mav:
                    self._mav.param_set_send(0, 0, name.encode(), 0, mavlink.MAV_PARAM_TYPE_INT32)

    def _apply(self) -> None:
        held: set[str] = set()
        for label, effect in self._effects.items():
            try:
                properties = effect(self._settings, self._link)
                held.update(properties)
                self._hold(properties)
            except InputError as error:  # A ground station's slip is not to end the flight.
                self._link.warn_once(label, f'{label} is not followed: {error}')
        self._release(self._former.keys() - held)

    def _release(self, names: set[str]) -> None:
        if names:
            self._link.handle.update({name: self._former.pop(name) for name in names})
            for name in names:
                self._written.pop(name, None)

    def _close(self) -> None:
        """The vehicle may fly again, under a firmware that knows nothing of these."""
        with contextlib.suppress(InputError):  # It may have left its airspace.
            self._release(set(self._former))

    def _hold(self, properties: Properties) -> None:
        handle = self._link.handle
        changed = {name: value for name, value in properties.items()
                   if value != self._written.get(name)}
        if changed:
            for name in changed.keys() - self._former.keys():
                self._former[name] = float(handle[name].flat[0])
            self._written |= changed
            handle.update(changed)
