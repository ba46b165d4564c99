"""The battery, as a monitor that counts its charge reports it."""

from dataclasses import dataclass

from drone_sim.simulation import VehicleHandle

_FULL_CELL_V = 4.2


@dataclass(frozen=True, eq=False)
class Battery:
    handle: VehicleHandle

    def __getitem__(self, name: str) -> float:
        return float(self.handle.latest(f'battery.{name}'))

    @property
    def cells(self) -> int:
        return max(round(self['voltage_full'] / _FULL_CELL_V), 1)

    @property
    def capacity_mah(self) -> float:
        return 1000 * self['capacity_ah']

    @property
    def used_mah(self) -> float:
        """What a pack lacked at the start counts as used."""
        return self.capacity_mah * (1 - self['charge'])
