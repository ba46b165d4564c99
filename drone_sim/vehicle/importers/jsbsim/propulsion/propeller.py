"""A <propeller> on a motor. Its rotor has the tables, and formulas add what a rotor lacks."""

import math
from dataclasses import dataclass

import numpy as np

from drone_sim.quantity import NOT_NEGATIVE, POSITIVE, RADPS_PER_RPM, Array
from drone_sim.vehicle.importers.jsbsim.propulsion.motors import Brushless, Motor
from drone_sim.vehicle.importers.jsbsim.propulsion.thruster import DENSITY_RATIO, Thruster
from drone_sim.vehicle.importers.jsbsim.reading.part import Part
from drone_sim.vehicle.importers.jsbsim.reading.tables import Table, read_table
from drone_sim.vehicle.importers.jsbsim.reading.units import (
    FOOT,
    HORSEPOWER,
    INCH,
    POUND_FORCE,
    SLUG,
)
from drone_sim.vehicle.importers.jsbsim.translating.expressions import (
    divided,
    number,
    root,
    times,
    total,
)
from drone_sim.vehicle.importers.jsbsim.translating.rotations import cross
from drone_sim.vehicle.parts.propeller import km_from
from drone_sim.vehicle.xml.curve import MAX_TABLE_ROWS

_LEAST_INERTIA = 1e-6 * SLUG * FOOT**2  # as in JSBSim
_USUAL_SPEED = 0.7  # of the top one. The lag is stated there, for the gains of controllers.
_LONGEST_LAG_S = 1.0  # A longer one would be taken for a mistake.
_GOVERNED_FROM_RPM = 200
# The tables of each coefficient, against the advance ratio and the tips' Mach number.
_TABLES = {'ct': ('C_THRUST', 'CT_MACH'), 'cp': ('C_POWER', 'CP_MACH')}


@dataclass(frozen=True, eq=False)
class _Coefficient:
    rows: Array  # of the advance ratio and the coefficient, as the rotor has them
    plain: str  # the lookup of those
    by_pitch: str  # the lookups that say more, if there are any
    by_mach: str

    @property
    def static(self) -> float:
        return float(np.interp(0, *self.rows.T))


class _Propeller:
    def __init__(self, thruster: Thruster, mount: Part, part: Part) -> None:
        self._thruster, self._formulas = thruster, thruster.aircraft.formulas
        self.diameter = part.value('diameter', 'FT', valid=POSITIVE)
        self.inertia = max(part.value('ixx', 'SLUG*FT2', valid=NOT_NEGATIVE), _LEAST_INERTIA)
        self.sense = 1 if mount.value('sense', default=1) >= 0 else -1
        self._pitches = part.value('minpitch', default=0), part.value('maxpitch', default=0)
        self._pitch = self._blade_angle(part)
        self.ct, self.cp = (self._coefficient(part, name) for name in _TABLES)
        self.axial = thruster.airspeed(0)

    def _blade_angle(self, part: Part) -> str:
        thruster, (low, high) = self._thruster, self._pitches
        path = thruster.path('blade-angle')
        name = self._formulas.read(path)
        slow, fast = part.value('minrpm', default=0), part.value('maxrpm', default=0)
        is_governed = int(part.value('constspeed', default=bool(part.one('maxrpm'))))
        if low == high or not is_governed:
            self._formulas.declare(path, low)
            return name
        rpm = thruster.of_rotor('rpm')
        wanted = f'{slow} + {fast - slow} * fcs/advance-pos-norm[{thruster.engine}]'
        change = f'where({rpm} > {_GOVERNED_FROM_RPM}, dt * ({rpm} - ({wanted})), 0)'
        return self._formulas.state(name, f'clamp({name} + {change}, {low}, {high})', number(low))

    def _coefficient(self, part: Part, name: str) -> _Coefficient:
        found = {table.attribute('name'): table for table in part.all('table')}
        main, of_mach = _TABLES[name]
        if main not in found:
            raise part.error(f'it has no <table name="{main}">; add one.')
        table, factor = read_table(found[main]), part.value(f'{name}_factor', default=1)
        table = Table(table.breakpoints, factor * table.values)
        rows = _at_usual_pitch(found[main], table, self._pitches[0])
        hint, by_pitch, by_mach = self._thruster.path(name), '', ''
        if len(table.breakpoints) == 2 and self._pitches[0] != self._pitches[1]:
            by_pitch = self._formulas.lookup(f'{hint}-pitch', table.breakpoints, table.values)
        if of_mach in found:
            mach = read_table(found[of_mach])
            if len(mach.breakpoints) > 1:
                raise found[of_mach].error('it has columns; give a Mach number and a factor on '
                                           'each line.')
            by_mach = self._formulas.lookup(f'{hint}-mach', mach.breakpoints, mach.values)
        return _Coefficient(rows, self._formulas.lookup(hint, [rows[:, 0]], rows[:, 1]), by_pitch,
                            by_mach)

    def advance_ratio(self, rpm: str) -> str:
        return f'{self.axial} / ({self.diameter} * where({rpm} > 0.6, {rpm} / 60, 1))'

    def tip_mach(self, rpm: str) -> str:
        square = self._thruster.value(
            'tip-speed-squared', f'({math.pi * self.diameter / 60} * {rpm})**2 + {self.axial}**2')
        return f'{root(square)} / ({FOOT} * atmosphere/a-fps)'

    def share(self, coefficient: _Coefficient, rpm: str, is_plain: bool = False) -> str:
        """Of its static value. The plain one is the rotor's."""
        ratio = self.advance_ratio(rpm)
        value = f'{coefficient.plain}({ratio})'
        if coefficient.by_pitch and not is_plain:
            value = f'{coefficient.by_pitch}({ratio}, {self._pitch})'
        if coefficient.by_mach and not is_plain:
            value += f' * {coefficient.by_mach}({self.tip_mach(rpm)})'
        return self._thruster.value('share', f'{value} / {coefficient.static}')

    def drag(self, rpm: str) -> str:
        """Its torque over the square of the speed in rad/s."""
        return self._thruster.value('drag', times(
            self._thruster.of_rotor('km_per_rpm2'), DENSITY_RATIO, self.share(self.cp, rpm),
            RADPS_PER_RPM**-2))


def _at_usual_pitch(part: Part, table: Table, lowest: float) -> Array:
    """At the lowest pitch, where a flight begins; or at the next that is positive at rest."""
    ratios, values = table.breakpoints[0], table.values
    if len(table.breakpoints) > 2 or len(ratios) > MAX_TABLE_ROWS:
        raise part.error(f'it is too large; give it one <tableData> of up to {MAX_TABLE_ROWS} '
                         'rows.')
    columns = [values]
    if values.ndim == 2:
        pitches = table.breakpoints[1]
        columns = [np.array([np.interp(lowest, pitches, row) for row in values]),
                   *values.T[pitches > lowest]]
    for column in columns:
        if np.interp(0, ratios, column) > 1e-6:
            rows = np.column_stack([ratios, column])
            return rows if len(rows) > 1 else rows + np.array([[0, 0], [1, 0]])
    raise part.error('it is not positive at an advance ratio of 0; each row is that ratio, and '
                     'then the coefficient.')


def add_propeller(thruster: Thruster, motor: Motor, mount: Part, part: Part) -> list[str]:
    """`mount` is the <thruster>. Return the force and the torque."""
    propeller = _Propeller(thruster, mount, part)
    drag = float(km_from(propeller.diameter, propeller.cp.static)) / RADPS_PER_RPM**2
    top = motor.top_speed(drag)
    thruster.add_rotor(
        spin='ccw' if propeller.sense > 0 else 'cw', diameter=propeller.diameter,
        blades=int(np.clip(part.value('numblades', default=2), 1, 12)),
        ct_table=propeller.ct.rows, cp_table=propeller.cp.rows, body_spin='false',
        coaxial_loss=0, max_rpm=top / RADPS_PER_RPM, spin_inertia=propeller.inertia,
        time_constant=min(motor.lag(drag, propeller.inertia, _USUAL_SPEED * top), _LONGEST_LAG_S))
    part.skip('reversepitch', 'p_factor', 'sense')  # JSBSim takes the last two from the mount.

    rpm = thruster.of_rotor('rpm')
    thruster.provide('propeller-rpm', rpm)
    thruster.provide('engine-rpm', times(part.value('gearratio', default=1), rpm))
    thruster.provide('propeller-sense', number(propeller.sense))
    thruster.provide('advance-ratio', propeller.advance_ratio(rpm))
    thruster.provide('helical-tip-Mach', propeller.tip_mach(rpm))
    thruster.provide('thrust-coefficient',
                     times(propeller.ct.static, propeller.share(propeller.ct, rpm)))
    _drive(thruster, propeller, motor)

    thrust = _load(thruster, propeller, propeller.ct)
    twist = thruster.along(times(-propeller.sense, _load(thruster, propeller, propeller.cp)))
    shift = _p_factor(thruster, propeller, thrust, mount)
    momentum = thruster.along(times(propeller.sense * propeller.inertia * RADPS_PER_RPM, rpm))
    gyroscopic = cross(momentum, [f'angular_velocity.{axis}' for axis in 'xyz'])
    # Before version 1.1 of a propeller's file, JSBSim gives that torque the wrong sign.
    sign = 1 if part.number_or('version', 1) > 1 else -1
    added = [thruster.value('added-torque', total([shifted, times(sign - 1, turned)]))
             for shifted, turned in zip(shift, gyroscopic, strict=True)]
    thruster.aircraft.formulas.load('torque', added)
    return thruster.wrench(thrust, list(map(total, zip(twist, gyroscopic, added, strict=True))))


def _drive(thruster: Thruster, propeller: _Propeller, motor: Motor) -> None:
    rpm, asked = thruster.of_rotor('rpm'), f'max({thruster.of_rotor("command_rpm")}, 0)'
    speed = thruster.value('speed', times(RADPS_PER_RPM, rpm))
    asked_speed = thruster.value('asked-speed', times(RADPS_PER_RPM, asked))
    asked_torque = thruster.value('asked-torque', f'{propeller.drag(asked)} * {asked_speed}**2')
    throttle = thruster.throttle(motor.throttle_for(asked_torque, asked_speed))
    drag = propeller.drag(rpm)
    following = motor.next_speed(throttle, speed, drag, propeller.inertia,
                                 lambda text: thruster.value('next', text))
    thruster.aircraft.formulas.drive(rpm, f'{following} / {RADPS_PER_RPM}')

    power = thruster.value('power', motor.shaft_power(throttle, speed))
    thruster.provide('power-hp', f'{power} / {HORSEPOWER}')
    thruster.provide('propeller-power-ftlbps', f'{drag} * {speed}**3 / {FOOT * POUND_FORCE}')
    thruster.provide('propeller-torque-ftlb',
                     times(-propeller.sense / (FOOT * POUND_FORCE), divided(power, speed)))
    if isinstance(motor, Brushless):
        thruster.provide('current-amperes', motor.current(throttle, speed))


def _load(thruster: Thruster, propeller: _Propeller, coefficient: _Coefficient) -> str:
    """The thrust or the torque. What the rotor's own table leaves out of it is applied here."""
    is_thrust, rpm = coefficient is propeller.ct, thruster.of_rotor('rpm')
    static = thruster.value('static', times(
        thruster.of_rotor('kf_per_rpm2' if is_thrust else 'km_per_rpm2'),
        thruster.of_rotor('efficiency'), DENSITY_RATIO, f'{rpm}**2'))
    share = propeller.share(coefficient, rpm)
    if coefficient.by_pitch or coefficient.by_mach:
        rest = f'{static} * ({share} - {propeller.share(coefficient, rpm, is_plain=True)})'
        formulas = thruster.aircraft.formulas
        if is_thrust:
            formulas.load('force', thruster.along(rest), xyz=thruster.position)
        else:
            formulas.load('torque', thruster.along(times(-propeller.sense, rest)))
    return thruster.value('thrust' if is_thrust else 'torque', f'{static} * {share}')


def _p_factor(thruster: Thruster, propeller: _Propeller, thrust: str, mount: Part) -> list[str]:
    """The torque by which air from the side moves the thrust off the hub."""
    axial, area = propeller.axial, math.pi * propeller.diameter**2 / 4
    # By momentum theory, this is the square of the speed in the far wake, with its sign.
    wake = thruster.value('wake', f'{axial} * abs({axial}) '
                                  f'+ 2 * {thrust} / ({area} * atmosphere.density)')
    induced = thruster.value(
        'induced', f'0.5 * (where({wake} > 0, 1, -1) * {root(f"abs({wake})")} - {axial})')
    thruster.provide('prop-induced-velocity_fps', f'{induced} / {FOOT}')
    inches = mount.value('p_factor', default=0, valid=NOT_NEGATIVE)
    if not inches or mount.one('pointing'):  # With that, JSBSim's hub feels no air from the side.
        return ['0'] * 3
    right, down = thruster.airspeed(1), thruster.airspeed(2)
    across = thruster.value('across', f'sqrt({right}**2 + {down}**2 + 1e-12)')
    lever = thruster.value('p-factor', f'{propeller.sense * inches * INCH} '
                                       f'* atan2({across}, {axial} + {induced}) / {across}')
    # JSBSim moves it along the aircraft's y and z, whichever way the propeller points.
    return [thruster.value('p-factor-torque', text) for text in cross(
        ['0', f'-{lever} * {down}', f'{lever} * {right}'], thruster.along(thrust))]
