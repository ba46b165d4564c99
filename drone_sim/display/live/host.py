"""What the live view shows, and what its controls do. Programs that fly adapt this."""

from collections.abc import Callable, Mapping, Sequence

from drone_sim.errors import InputError
from drone_sim.physics.models.control.settings import MODE, OFF, POSITION
from drone_sim.physics.models.control.tuning import require_hover
from drone_sim.quantity import XYZ
from drone_sim.simulation import Airspace, Simulation, VehicleHandle
from drone_sim.simulation.batch import Batch
from drone_sim.simulation.engines.engine import Engine

MOST_VEHICLES = 64


class Host:
    """All its methods are called from the thread that flies, between steps."""

    def __init__(self, engine: Engine, handles: Callable[[], Sequence[VehicleHandle]]) -> None:
        self.engine, self.handles = engine, handles
        self.reset: Callable[[], None] | None = None
        self.commander = ''  # whoever else commands the rotors, on every step
        self.may_take_over = False  # A goal may switch the built-in controller on.
        self._is_paused, self._steps_left = False, 0
        self._modes: dict[VehicleHandle, float] = {}  # of the controllers that a slider stopped

    @property
    def is_paused(self) -> bool:
        return self._is_paused

    def pause(self, is_paused: bool) -> None:
        self._is_paused = is_paused
        if not is_paused:
            self._steps_left = 0

    def step(self) -> None:
        self._steps_left += 1

    def must_wait(self) -> bool:
        """Whether the view has to keep the flight waiting. Each `step` lets it go once."""
        if self._steps_left:
            self._steps_left -= 1
            return False
        return self._is_paused

    def restart(self) -> None:
        """Reset, and undo what the sliders have done to the controllers."""
        if self.reset:
            for handle in self.handles():
                self.hand_back(handle)
            self._steps_left = 0
            self.reset()

    def set_wind(self, values: Mapping[str, float]) -> None:
        for batch in dict.fromkeys(handle.batch for handle in self.handles()):
            batch.update(values)

    def send_goal(self, handle: VehicleHandle, position: Sequence[float]) -> None:
        if not (handle.is_controlled or self.may_take_over):
            raise InputError('Your program commands the rotors; for goals, give it a controller.')
        require_hover(handle.vehicle)
        handle[MODE.name] = POSITION
        self._modes.pop(handle, None)
        handle.update({f'setpoint.position.{axis}': value
                       for axis, value in zip(XYZ, position, strict=True)})

    def command(self, handle: VehicleHandle, rpm: Sequence[float]) -> None:
        if handle.is_controlled:
            self._modes[handle] = handle.latest(MODE.name)
            self.may_take_over = True
            handle[MODE.name] = OFF
        handle.command(rpm)

    def is_taken_over(self, handle: VehicleHandle) -> bool:
        return handle in self._modes and not handle.is_controlled

    def hand_back(self, handle: VehicleHandle) -> None:
        if self.is_taken_over(handle):
            handle[MODE.name] = self._modes.pop(handle)

    def flown_by(self, handle: VehicleHandle) -> str:
        if self.is_taken_over(handle):
            return 'the sliders; the controller is off'
        if handle.is_controlled:
            return 'the built-in controller'
        return self.commander or 'rotor commands; no built-in controller'


def batch_host(batch: Batch) -> Host:
    handles = [VehicleHandle(str(index), batch.vehicle, index, batch, index)
               for index in range(min(batch.count, MOST_VEHICLES))]
    return Host(batch.engine, lambda: handles)


def host_of(source: Simulation | Airspace) -> Host:
    """A reset goes back to how the vehicles are now."""
    if isinstance(source, Simulation):
        host, saved = batch_host(source.batch), source.snapshot()
        host.reset = lambda: source.restore(saved)
        return host
    if not isinstance(source, Airspace):
        raise InputError(f'The source is {source!r:.80}; give a Simulation or an Airspace.')
    host = Host(source.engine, lambda: [source[name] for name in source])
    starts = {handle: handle.state for handle in host.handles()}

    def reset() -> None:
        for handle in host.handles():
            if (start := starts.get(handle)) is not None:
                handle.reset(start.position, start.orientation, start.velocity,
                             start.angular_velocity, start.rpm)

    host.reset = reset
    return host
