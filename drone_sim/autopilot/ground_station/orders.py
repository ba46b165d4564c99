"""What is asked of a firmware in flight: another mode, or another value of a parameter."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from drone_sim.autopilot.link import Link
from drone_sim.errors import warn

if TYPE_CHECKING:
    from drone_sim.autopilot.ground_station.station import Station

_PATIENCE_S = 3.0
_MODE_PERIOD_S, _PARAMETER_PERIOD_S = 1.0, 0.1  # A ramp would otherwise flood it.


@dataclass
class _Order:
    value: float
    given_at: float
    send_at: float = 0.0


class Orders:
    """Each is sent again until the firmware shows that it has obeyed."""

    def __init__(self, station: Station, link: Link) -> None:
        self._station, self._link = station, link
        self._mode: _Order | None = None
        self._parameters: dict[str, _Order] = {}

    def set_parameter(self, name: str, value: float) -> None:
        before = self._parameters.get(name)
        self._parameters[name] = _Order(value, self._link.time, before.send_at if before else 0.0)

    def is_pending(self, name: str) -> bool:
        return name in self._parameters

    def note_held(self, name: str, value: float, is_whole: bool) -> None:
        order = self._parameters.get(name)
        if order and math.isclose(value, order.value, rel_tol=1e-5,
                                  abs_tol=0.999 if is_whole else 1e-7):
            del self._parameters[name]

    def service(self) -> None:
        link = self._link
        if (mode := link.avionics.take_requested_mode()) is not None:
            self._mode = _Order(mode, link.time)
        if self._mode:
            self._pursue_mode(self._mode)
        for name, order in list(self._parameters.items()):
            if link.time > order.given_at + _PATIENCE_S:
                del self._parameters[name]
                warn(f'{link.NAME} does not take {order.value:g} for {name}; check its range.')
            elif link.time >= order.send_at:
                order.send_at = link.time + _PARAMETER_PERIOD_S
                self._station.send_parameter(name, order.value)

    def _pursue_mode(self, order: _Order) -> None:
        link, status = self._link, self._link.status
        if status.modes.get(status.mode) == order.value:
            self._mode = None
        elif link.time > order.given_at + _PATIENCE_S:
            self._mode = None
            warn(f'{link.NAME} does not enter the mode {status.name_of(order.value)}, and stays '
                 f'in {status.mode}; its messages may say why.')
        elif link.time >= order.send_at:
            order.send_at = link.time + _MODE_PERIOD_S
            self._station.send_mode(int(order.value))
