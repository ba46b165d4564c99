"""JSBSim's two electric motors, as expressions. Speeds are in rad/s, and all else is in SI too.

A propeller's torque is its `drag` times the speed squared. Each step is implicit in the speed, so
any step is stable. It has the same delay as JSBSim's explicit one, whose thrust is a step late.
"""

from dataclasses import dataclass

from drone_sim.quantity import NOT_NEGATIVE, POSITIVE, RADPS_PER_RPM
from drone_sim.vehicle.importers.jsbsim.reading.part import Part
from drone_sim.vehicle.importers.jsbsim.reading.units import HORSEPOWER
from drone_sim.vehicle.importers.jsbsim.translating.expressions import root
from drone_sim.vehicle.importers.jsbsim.translating.rotations import Namer
from drone_sim.vehicle.parts.motor import motor_line, stalls, top_speed


@dataclass(frozen=True)
class Electric:
    """Its power is in proportion to the throttle, at any speed."""

    power: float

    def top_speed(self, drag: float) -> float:
        return float((self.power / drag)**(1 / 3))

    def lag(self, drag: float, inertia: float, speed: float) -> float:
        return inertia / (3 * drag * speed)

    def throttle_for(self, torque: str, speed: str) -> str:
        return f'{torque} * {speed} / {self.power}'

    def shaft_power(self, throttle: str, speed: str) -> str:
        return f'{self.power} * {throttle}'

    def next_speed(self, throttle: str, speed: str, drag: str, inertia: float, name: Namer) -> str:
        """By its energy, since its torque has no bound at rest."""
        spare = f'{self.power} * {throttle} - {drag} * {speed}**3'
        return root(name(f'{speed}**2 + 2 * dt * ({spare}) '
                         f'/ ({inertia} + 3 * dt * abs({drag}) * {speed})'))


@dataclass(frozen=True)
class Brushless:
    """Its voltage is in proportion to the throttle. Below its back-EMF, it brakes."""

    volts: float
    kv: float  # in rad/s for each volt
    resistance: float
    idle_current: float

    @property
    def _damping(self) -> float:
        """The torque that it loses for each rad/s."""
        return 1 / (self.kv**2 * self.resistance)

    def top_speed(self, drag: float) -> float:
        if stalls(self.resistance, self.idle_current, self.volts):
            return 0.0
        line = motor_line(self.kv / RADPS_PER_RPM, self.resistance, self.idle_current)
        return float(top_speed(line, drag * RADPS_PER_RPM**2, self.volts) * RADPS_PER_RPM)

    def lag(self, drag: float, inertia: float, speed: float) -> float:
        return inertia / (self._damping + 2 * drag * speed)

    def throttle_for(self, torque: str, speed: str) -> str:
        friction = f'{self.idle_current} * (({torque} > 0) - ({torque} < 0))'
        return (f'({speed} / {self.kv} + {self.resistance} * ({self.kv} * {torque} + {friction})) '
                f'/ {self.volts}')

    def current(self, throttle: str, speed: str) -> str:
        return f'({self.volts} * {throttle} - {speed} / {self.kv}) / {self.resistance}'

    def _torque(self, throttle: str, speed: str) -> str:
        current, idle = self.current(throttle, speed), self.idle_current
        return f'({current} - clamp({current}, -{idle}, {idle})) / {self.kv}'

    def shaft_power(self, throttle: str, speed: str) -> str:
        return f'{self._torque(throttle, speed)} * {speed}'

    def next_speed(self, throttle: str, speed: str, drag: str, inertia: float, name: Namer) -> str:
        spare = name(f'{self._torque(throttle, speed)} - {drag} * {speed}**2')
        return (f'max(0, {speed} + dt * {spare} '
                f'/ ({inertia} + dt * ({self._damping} + 2 * abs({drag}) * {speed})))')


Motor = Electric | Brushless


def read_motor(part: Part) -> Motor | None:
    """None for an engine of another kind."""
    if part.xml.tag == 'electric_engine':
        return Electric(part.value('power', 'WATTS', HORSEPOWER, NOT_NEGATIVE))
    if part.xml.tag == 'brushless_dc_motor':
        return Brushless(part.value('maxvolts', 'VOLTS', valid=POSITIVE),
                         part.value('velocityconstant', valid=POSITIVE) * RADPS_PER_RPM,
                         part.value('coilresistance', 'OHMS', valid=POSITIVE),
                         part.value('noloadcurrent', 'AMPERES', valid=NOT_NEGATIVE))
    return None
