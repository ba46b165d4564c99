"""The constants that a fit can free, and how each reaches the properties."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from drone_sim.errors import InputError, suggest
from drone_sim.logs.flights import Flights
from drone_sim.quantity import RADPS_PER_RPM, STANDARD_GRAVITY, XYZ, Array, Mask
from drone_sim.simulation import Simulation
from drone_sim.simulation.rigs.playback import lag_follows_motor

# Where two explain the same thing, the earlier is fitted and the later is kept as stated.
_USUAL = ('kf', 'pitch', 'inertia.xx', 'inertia.yy', 'km', 'time_constant', 'center_of_mass.x',
          'center_of_mass.y', 'km_imbalance', 'drag_in_plane', 'drag_axial', 'spin_inertia',
          'flapping', 'translational_lift', *(f'drag.angular.{axis}' for axis in XYZ),
          'inertia.zz', *(f'drag.{form}.{axis}' for form in ('parasitic', 'quadratic')
                          for axis in XYZ))
# Rollouts are slow to fit, and these add little to them.
_PHYSICAL_ONLY = ('pitch', 'drag.parasitic')
# What a gyro and the rotors can show, with no position.
_BY_GYRO = ('inertia.xx', 'inertia.yy', 'inertia.zz', 'time_constant', 'center_of_mass.x',
            'center_of_mass.y')
_OF_EVERY_ROTOR = {'kf': ('kf_per_rpm2',), 'km': ('km_per_rpm2',),
                   'time_constant': ('time_constant_up', 'time_constant_down')}


@dataclass(frozen=True, eq=False)
class Unknown:
    """The optimiser sees x: the logarithm of its ratio to `stated`, or its change in `scale`s."""

    name: str
    unit: str
    stated: float
    scale: float  # a size that would be felt in flight; 0 for the logarithm
    lowest: float
    shares: Mapping[str, float]  # each property, as a multiple of this

    def value(self, x: float) -> float:
        return self.stated + x * self.scale if self.scale else self.stated * math.exp(x)

    @property
    def bounds(self) -> tuple[float, float]:
        if not self.scale:
            return -math.log(100), math.log(100)
        if self.name == 'pitch':  # from 0.15 to 1.5 diameters
            return 0.5 - self.stated / self.scale, 5 - self.stated / self.scale
        if self.name == 'km_imbalance':
            return -0.9 / self.scale, 0.9 / self.scale
        return (self.lowest - self.stated) / self.scale, math.inf

    def x_of(self, value: float) -> float:
        return (value - self.stated) / self.scale if self.scale else math.log(value / self.stated)

    def is_determined(self, x: float, stddev: float) -> bool:
        if not self.scale:
            return stddev < 0.15
        return max(abs(self.value(x)), abs(self.stated)) / self.scale > max(3 * stddev, 0.005)


def usual_names(flights: Flights, is_physical: bool) -> list[str]:
    shows_lag = flights.is_commanded or (is_physical and flights.commands is not None)
    return [name for name in (_USUAL if flights.has_position else _BY_GYRO)
            if (shows_lag or name != 'time_constant')
            and (is_physical or not name.startswith(_PHYSICAL_ONLY))]


class Unknowns:
    """`simulation` holds the vehicle as it is stated."""

    def __init__(
        self, simulation: Simulation, usual: Sequence[str], free: Sequence[str],
        fixed: Sequence[str],
    ) -> None:
        self._simulation, vehicle = simulation, simulation.vehicle
        self._rotors, self._scales = range(len(vehicle.rotors)), _scales(simulation)
        known = [*self._scales, *(f'rotor.{index}.{name}_per_rpm2' for index in self._rotors
                                  for name in ('kf', 'km'))]
        # A lag that follows from the motor changes with the load, which no constant would.
        has_own_lag = not lag_follows_motor(simulation)
        usual = [name for name in usual
                 if name in known and (has_own_lag or name != 'time_constant')]
        kept = _expand(fixed, known, usual)
        names = [name for name in _expand(free or ['usual'], known, usual) if name not in kept]
        self.all = [self._unknown(name) for name in sorted(
            dict.fromkeys(names), key=lambda name: [*_USUAL, *known].index(name))]
        asked = _expand(free, known, [])
        self.usual = np.array([unknown.name not in asked for unknown in self.all])  # and not named
        if not self.all:
            raise InputError('No constant is left free; check --free and --fix.')
        moved_by: dict[str, str] = {}
        for unknown in (unknown for unknown in self.all if unknown.name != 'km_imbalance'):
            for name in unknown.shares:
                if moved_by.setdefault(name, unknown.name) != unknown.name:
                    raise InputError(
                        f'--free names {name} twice, alone and for all rotors; keep one.')
        for name in kept:
            movers = [moved_by.get(target) for target in self._unknown(name).shares]
            if all(movers) and len({*movers}) == 1 and name != 'km_imbalance':
                raise InputError(f'--fix names {name}, which {movers[0]} moves too; fix that, and '
                                 'name what is to be fitted with --free.')

    def named(self, *starts: str) -> Mask:
        return np.array([unknown.name.startswith(starts) for unknown in self.all])

    @property
    def new_pitch(self) -> Mask:
        return np.array([unknown.name == 'pitch' and not unknown.stated for unknown in self.all])

    @property
    def first_guess(self) -> Array:
        """As stated; but a pitch that is not is taken as 0.6 diameters."""
        return np.where(self.new_pitch, 2.0, 0.0)

    def properties(self, x: Array) -> dict[str, float]:
        values: dict[str, float] = {}
        for unknown, place in sorted(zip(self.all, x, strict=True),
                                   key=lambda pair: pair[0].name == 'km_imbalance'):
            for name, share in unknown.shares.items():
                if unknown.name == 'km_imbalance':
                    balanced = values.get(name, self._simulation[name][0])
                    values[name] = balanced * (1 + share * unknown.value(place))
                else:
                    values[name] = share * unknown.value(place)
        return values

    def _unknown(self, name: str) -> Unknown:
        simulation = self._simulation
        if name == 'km_imbalance':
            return Unknown(name, '1', 0, self._scales[name], -1, {
                f'rotor.{index}.km_per_rpm2': rotor.spin_sign
                for index, rotor in enumerate(simulation.vehicle.rotors)})
        targets = [name] if name in simulation else [
            f'rotor.{index}.{constant}' for index in self._rotors
            for constant in _OF_EVERY_ROTOR.get(name, (name,))]
        values = np.array([simulation[target][0] for target in targets])
        stated, described = float(values.mean()), simulation.properties[targets[0]]
        if name.startswith('center_of_mass'):
            stated = round(stated, 15)  # The sum over links leaves a trace of rounding.
        assert described.valid
        # Rotors that differ keep their ratios.
        shares = dict(zip(targets, values / stated if stated else values + 1, strict=True))
        is_ratio = stated > 0 and (name.startswith(('kf', 'km', 'mass', 'inertia', 'rotor.')) or (
            name == 'spin_inertia' and lag_follows_motor(simulation)))
        return Unknown(name, described.unit, stated,
                       0 if is_ratio else self._scales.get(name, self._scales['km']),
                       described.valid.low, shares)


def _scales(simulation: Simulation) -> dict[str, float]:
    vehicle = simulation.vehicle
    mass, inertia, count = vehicle.mass, float(vehicle.inertia[0, 0]), len(vehicle.rotors)
    arm = max(float(np.linalg.norm(rotor.position)) for rotor in vehicle.rotors) or 0.1
    rpm = float(vehicle.hover_rpm.max())
    per_speed = 1 / (count * rpm * RADPS_PER_RPM)
    torque = 0.06 * arm * mass * STANDARD_GRAVITY / count  # of a usual rotor at hover
    by_axis = {'center_of_mass': 0.01 * arm, 'drag.angular': 3 * inertia,
               'drag.linear': 0.3 * mass, 'drag.quadratic': 0.05 * mass,
               'drag.parasitic': 0.05 * mass}
    diameters = [rotor.diameter * (rotor.table is None and not rotor.zero_thrust_airspeed)
                 for rotor in vehicle.rotors]
    return {
        **({'pitch': 0.3 * min(diameters)} if all(diameters) else {}),
        'kf': 0, 'mass': 0, **{f'inertia.{axis}{axis}': 0 for axis in XYZ}, 'km': torque / rpm**2,
        'km_imbalance': 0.03, 'spin_inertia': 0.1 * torque * count * per_speed,
        **dict.fromkeys(('time_constant', 'time_constant_up', 'time_constant_down'), 0.03),
        **dict.fromkeys(('drag_in_plane', 'drag_axial'), 0.3 * mass * per_speed),
        **dict.fromkeys(('flapping', 'rolling_moment'), 3 * inertia * per_speed),
        'translational_lift': 0.05 * mass / count, 'ground_effect': 3,
        **{f'{name}.{axis}': scale for name, scale in by_axis.items() for axis in XYZ}}


def _expand(words: Sequence[str], known: Sequence[str], usual: Sequence[str]) -> list[str]:
    """A word is a name, the start of several, such as inertia, or "usual"."""
    names: list[str] = []
    for word in words:
        word = {'kf_per_rpm2': 'kf', 'km_per_rpm2': 'km'}.get(word, word)
        found = [name for name in known if name == word or name.startswith(f'{word}.')]
        if not found and word == 'pitch':
            raise InputError('pitch can only be fitted where each rotor has a diameter, and no '
                             'table; add the diameter.')
        if not found and word != 'usual':
            raise InputError(f'"{word}" is no constant that can be fitted. {suggest(word, known)}')
        names += found or usual
    return names
