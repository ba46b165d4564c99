"""A sensor as a flight controller knows it: where it sits, and which way it looks."""

from dataclasses import dataclass
from typing import Any

from drone_sim.kernel.lanes import Vector
from drone_sim.physics.frames import swap_flu_frd
from drone_sim.simulation import VehicleHandle
from drone_sim.vehicle.parts.optics import Optic
from drone_sim.vehicle.pose import Pose


@dataclass(eq=False)
class Device:
    handle: VehicleHandle
    kind: str  # of its fields; that of cameras and lidars is optic
    index: int  # among those
    nose_from_sensor: Pose  # The nose's frame is forward, left and up from the centre of mass.

    def __getitem__(self, name: str) -> Any:
        """One of its constants or readings."""
        return self.handle.latest(f'{self.kind}.{name}')[self.index]

    @property
    def optic(self) -> Optic:
        """Of a camera or a lidar."""
        return self.handle.vehicle.optics[self.index]

    @property
    def position_frd(self) -> Vector:
        return swap_flu_frd(tuple(self.nose_from_sensor.position.tolist()))

    def position_parameters(self, prefix: str) -> dict[str, float]:
        return {f'{prefix}_{axis}': metres
                for axis, metres in zip('XYZ', self.position_frd, strict=True)}

    @property
    def delay_ms(self) -> float:
        return float(1000 * self['delay'])
