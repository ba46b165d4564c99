"""What a firmware has told of itself. Part of it goes into the vehicle's properties."""

import collections
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from drone_sim.kernel.lanes import Vector
from drone_sim.physics.models.control.flight_controller import NO_MODE
from drone_sim.simulation.coupling.avionics import REPORTED_FIELDS, Avionics

_MOST_NEWS = 1000
# A reason not to arm is taken to hold for this long after it was last given.
_REFUSAL_S = 12.0


@dataclass(frozen=True)
class News:
    time: float  # since the firmware started
    kind: str  # mode, message, refusal, or a note of ours
    text: str

    def __str__(self) -> str:
        return {'mode': 'mode ', 'refusal': 'will not arm: '}.get(self.kind, '') + self.text


class Status:
    def __init__(self, avionics: Avionics, on_news: Callable[[News], None],
                 modes: Mapping[str, int]) -> None:
        self._write, self._on_news, self.modes = avionics.note, on_news, modes
        self.news: collections.deque[News] = collections.deque(maxlen=_MOST_NEWS)
        self.forget()

    def forget(self) -> None:
        """The firmware has started again."""
        self.time, self.mode = 0.0, ''
        self.is_heard = self.is_armed = False
        self.is_ready = False  # whether it could be armed, at any time so far
        self.awaited = ''  # what our station waits for, where the firmware wouldn't say
        self._refusals: dict[str, float] = {}
        for name in REPORTED_FIELDS:
            self._write(name, 0.0)
        self._write('autopilot.mode', NO_MODE)

    def __str__(self) -> str:
        if self.is_armed:
            return f'{self.mode}, armed'
        if self.refusals:
            return f'{self.mode}, will not arm: {"; ".join(self.refusals)}'
        return f'{self.mode}, ready to arm' if self.is_ready else 'starting'

    @property
    def refusals(self) -> list[str]:
        return [text for text, time in self._refusals.items() if time > self.time - _REFUSAL_S]

    def name_of(self, mode: float) -> str:
        return next((name for name, number in self.modes.items() if number == mode), f'{mode:g}')

    def tell(self, text: str, kind: str = 'message') -> None:
        self.news.append(News(self.time, kind, ''.join(filter(str.isprintable, text)).strip()))
        self._on_news(self.news[-1])

    def refuse(self, reason: str) -> None:
        if reason not in self.refusals:
            self.tell(reason, 'refusal')
        self._refusals[reason] = self.time

    def note_mode(self, mode: str, is_armed: bool) -> None:
        self.is_heard = True
        if mode != self.mode:
            self.mode = mode
            self._write('autopilot.mode', self.modes.get(mode, NO_MODE))
            self.tell(mode, 'mode')
        if is_armed != self.is_armed:
            self.is_armed, self.is_ready = is_armed, True
            self._refusals.clear()
            self._write('autopilot.armed', is_armed)
            self.tell('armed' if is_armed else 'disarmed')

    def note_ready(self) -> None:
        if not self.is_ready:
            self.is_ready = True
            self._refusals.clear()
            self.tell('ready to arm')

    def note_attitude(self, roll: float, nose_up: float, heading: float) -> None:
        """Its estimate, in rad. The heading is clockwise from north."""
        if math.isfinite(roll + nose_up + heading):
            self._write('estimate.attitude',
                        (roll, -nose_up, math.remainder(math.pi / 2 - heading, math.tau)))

    def note_motion(self, position: Vector, velocity: Vector) -> None:
        """Its estimate, in the world's frame."""
        self._write('estimate.position', position)
        self._write('estimate.velocity', velocity)

    def note_mission_item(self, number: int) -> None:
        """The one that it flies, counted from 1."""
        self._write('autopilot.mission_item', number)

    def note_mission_done(self) -> None:
        self._write('autopilot.mission_done', 1)
