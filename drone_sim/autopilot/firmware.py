"""What is known of a firmware before it runs: what it can fly, and how it is set up."""

import abc
import math
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from drone_sim.autopilot import GNSS
from drone_sim.autopilot.airframe import Airframe, airframe_of, is_plane
from drone_sim.autopilot.equipment import USUAL_HOME, equip
from drone_sim.autopilot.options import Options, Overrides, Setup
from drone_sim.autopilot.parameters import check_parameter_name, number_text
from drone_sim.autopilot.readings.gimbal import Axis
from drone_sim.autopilot.readings.inventory import FOR_HOVERING, readings_of
from drone_sim.autopilot.tuning.dialect import Dialect
from drone_sim.autopilot.tuning.parameter_file import read_parameter_files
from drone_sim.errors import InputError
from drone_sim.kernel.lanes import Vector
from drone_sim.simulation import VehicleHandle
from drone_sim.vehicle import Vehicle


class Firmware(abc.ABC):
    NAME: ClassVar[str]
    RATE_HZ: ClassVar[float]  # of the exchanges
    OUTPUTS: ClassVar[int]
    CHANNELS: ClassVar[int] = 0  # for motors and servos, if it drives any of those
    INSTANCES: ClassVar[int]
    USUAL_PROGRAM: ClassVar[str]  # in the firmware's checkout
    PLANE_PROGRAM: ClassVar[str] = ''  # for a vehicle that flies on wings
    PARAMETER_FILE: ClassVar[str]
    FLIGHT_LOGS: ClassVar[str]  # a pattern, in its folder
    HAS_STICKS: ClassVar[bool] = False  # It is flown by the rc properties, and not by missions.
    FASTEST: ClassVar[float] = math.inf  # times real time
    READINGS: ClassVar[Collection[str]] = ()  # those of KINDS that it takes
    DIALECT: ClassVar[Dialect | None] = None  # With one, it takes a real vehicle's parameters.
    TAKES_ORDERS: ClassVar[bool] = False  # for a mode or a parameter, in flight

    @classmethod
    def prepare(cls, vehicle: Vehicle, home: tuple[float, float] = USUAL_HOME,
                navigation: str = GNSS) -> tuple[Vehicle, list[str]]:
        """Return it with all that the firmware needs, and sentences on what was assumed."""
        if navigation != GNSS and navigation not in cls.READINGS:
            raise InputError(f'{cls.NAME} cannot navigate by {navigation} here; leave out the '
                             'navigation.')
        vehicle, notes = equip(vehicle, cls.RATE_HZ, home, navigation)
        airframe = cls.airframe_of(vehicle)
        rotors = [channel + 1 for channel in airframe.wiring.rotors]
        servos = [channel + 1 for channel in airframe.wiring.servos]
        if len(airframe.outputs) > cls.OUTPUTS:
            notes.append(f'{cls.NAME} has {cls.OUTPUTS} outputs, so neighbours that spin alike '
                         f'share one. By rotor, they are {rotors}.')
        if servos:
            notes.append(f'The rotors are on the channels {rotors}, and the servos on {servos}.')
        return vehicle, notes

    @classmethod
    def airframe_of(cls, vehicle: Vehicle) -> Airframe:
        return airframe_of(vehicle, cls.NAME, cls.OUTPUTS, cls.CHANNELS, bool(cls.PLANE_PROGRAM))

    @classmethod
    def setup_of(cls, handle: VehicleHandle, options: Options) -> Setup:
        """For the vehicle with the properties that it has now."""
        airframe = cls.airframe_of(handle.vehicle)
        if not cls.DIALECT and options.has_stock_gains:
            raise InputError(f'{cls.NAME} cannot keep its stock gains here; give them by name.')
        readings = readings_of(handle, airframe, cls.readings_for(airframe))
        if cls.DIALECT:
            name, off = cls.DIALECT.no_gimbal
            if float(options.parameters.get(name, math.nan)) == off:
                readings.gimbal = None
        if missing := readings.missing_for(options.navigation):
            raise InputError(f'{handle.vehicle.source}: navigation by {options.navigation} needs '
                             f'{missing}, fixed to the body and with a rate; add that.')
        return Setup(airframe, _home_of(handle), readings, options)

    @classmethod
    def readings_for(cls, airframe: Airframe) -> Collection[str]:
        """It has no use for a lidar or a landing marker unless it hovers."""
        return cls.READINGS if airframe.count else set(cls.READINGS) - FOR_HOVERING

    @classmethod
    def modes_of(cls, vehicle: Vehicle) -> Mapping[str, int]:
        """A number for each name of a flight mode. Of several names, its own comes first."""
        return {}

    @classmethod
    def gimbal_range_deg(cls, axis: Axis) -> tuple[float, float]:
        """The angles that it means by its shortest and its longest pulse."""
        return axis.limits_deg

    @classmethod
    def usual_program(cls, vehicle: Vehicle) -> str:
        return cls.PLANE_PROGRAM if is_plane(vehicle) else cls.USUAL_PROGRAM

    @classmethod
    def steps_per_exchange(cls, dt: float) -> int:
        steps = round(1 / (cls.RATE_HZ * dt))
        if not math.isclose(steps * dt * cls.RATE_HZ, 1):
            raise InputError(f'{cls.NAME} is served {cls.RATE_HZ:g} times a second, and a step of '
                             f'{dt:g} s does not divide that period; use one of 0.001 s.')
        return steps

    @classmethod
    def checked_parameters(cls, given: Overrides) -> dict[str, str]:
        return dict(cls.checked_parameter(name, value) for name, value in given.items())

    @classmethod
    def read_parameter_files(cls, paths: Sequence[Path]) -> dict[str, str]:
        if paths and not cls.DIALECT:
            raise InputError(f'{paths[0]}: {cls.NAME} takes no parameter file here; give its '
                             'parameters by name.')
        return read_parameter_files(paths, cls.checked_saved_parameter)

    @classmethod
    def checked_saved_parameter(cls, name: str, value: str) -> tuple[str, str]:
        """A board keeps some odd ones, such as NaN. They are skipped, so they do no harm."""
        try:
            return cls.checked_parameter(name, value)
        except InputError:
            if cls.DIALECT and cls.DIALECT.is_hardware(name) and name.isidentifier():
                return name, 'nan'
            raise

    @classmethod
    def checked_parameter(cls, name: str, value: str) -> tuple[str, str]:
        """Return a user's own as the firmware takes it. It may go into a script, so it is checked.

        By default they are as in MAVLink: short names in upper case, and numbers.
        """
        check_parameter_name(name, 16)
        try:
            number = float(value)
        except ValueError:
            number = math.nan
        if not abs(number) < 2**32:
            raise InputError(f'{name} is "{value:.80}"; give a number.')
        text = number_text(number)
        return name.upper(), f'{text}.0' if '.' in value and '.' not in text else text

    @classmethod
    @abc.abstractmethod
    def parameter_files(cls, setup: Setup) -> dict[str, str]:
        """The text of PARAMETER_FILE, and of any other that it needs."""


def _home_of(handle: VehicleHandle) -> Vector:
    """The latitude, longitude and altitude of the world's origin."""
    return (handle.latest('gnss.home_latitude')[0], handle.latest('gnss.home_longitude')[0],
            handle.latest('atmosphere.elevation'))
