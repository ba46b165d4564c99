"""What a user chooses about a firmware, and all that its parameters are written from."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from drone_sim.autopilot import GNSS, LOOPBACK
from drone_sim.autopilot.airframe import Airframe
from drone_sim.autopilot.missions.items import Item
from drone_sim.autopilot.readings.inventory import Readings
from drone_sim.kernel.lanes import Vector

Overrides = Mapping[str, str]  # parameters of the firmware, by name


@dataclass(frozen=True)
class Options:
    instance: int = 0
    address: str = LOOPBACK
    program: Path | None = None  # Without one, the user starts it.
    folder: Path | None = None  # where the firmware works; by default a temporary one
    parameters: Overrides = field(default_factory=dict)  # given by name
    mission: Sequence[Item] = ()
    is_scripted: bool = False  # No ground station is to disturb it.
    real_time_factor: float = 0.0  # 0 is as fast as the firmware allows
    saved_parameters: Overrides = field(default_factory=dict)  # from a real vehicle's files
    has_stock_gains: bool = False
    navigation: str = GNSS
    has_radio: bool = False  # whether it gets the rc properties beside its mission
    reads_mode: bool = False  # Each change of it is then to be known soon.
    set_in_flight: Collection[str] = ()  # parameters, which therefore have to exist

    @property
    def users_parameters(self) -> Overrides:
        return {**self.saved_parameters, **self.parameters}


@dataclass(frozen=True, eq=False)
class Setup:
    airframe: Airframe
    home: Vector  # the latitude, longitude and altitude of the world's origin
    readings: Readings
    options: Options
