"""The executive's flight control models by themselves, fed with a state from outside."""

from collections.abc import Mapping, Sequence

from drone_sim.control.guidance import Motion, Setpoint
from drone_sim.control.settings import GAINS, MODE, OFF, POSITION
from drone_sim.control.tuning import default_gains, require_hover
from drone_sim.physics.kernel.lanes import Quaternion, Vector
from drone_sim.physics.kernel.vectors import add, cross, rotate, up_in_body
from drone_sim.simulation.executive import Executive
from drone_sim.simulation.loading import tiles_for
from drone_sim.simulation.order import FLIGHT_CONTROL
from drone_sim.simulation.properties import Property, catalogue
from drone_sim.simulation.settings import locate, write_properties
from drone_sim.vehicle import Vehicle

USUAL_PERIOD_S = 0.004
_TUNABLE = ('gravity', 'ground.height', 'rotor.known_loss', *(gain.name for gain in GAINS))


class Autopilot:
    """Its gains follow the period of the states that it is given, unless they were set."""

    def __init__(self, vehicle: Vehicle) -> None:
        require_hover(vehicle)
        self._vehicle, self._tuned_period = vehicle, USUAL_PERIOD_S
        self._center = tuple(vehicle.center_of_mass.tolist())
        self._tiles = tiles_for(vehicle, 1, USUAL_PERIOD_S)
        self._tiles.write(MODE.field, POSITION)
        self._executive = Executive(self._tiles, 1, FLIGHT_CONTROL)
        self._executive.refresh()
        self._chosen: dict[str, float] = {}
        self.properties: dict[str, Property] = {
            name: location.description for name, location in catalogue(len(vehicle.rotors)).items()
            if location.quantity.name in _TUNABLE}

    def read(self, name: str) -> float:
        location = locate(name, len(self._vehicle.rotors))
        return float(self._tiles.read(location.quantity.field)[location.index][0])

    def update(self, values: Mapping[str, float]) -> None:
        self._executive.refresh(write_properties(self._tiles, values))
        self._chosen.update(values)

    def tune(self, period: float) -> None:
        if not 0.8 < period / self._tuned_period < 1.25:
            self._tuned_period = period
            for field, gain in default_gains(self._vehicle, period).items():
                self._tiles.write(field, gain)
            self.update(self._chosen)

    def clearance(self, position: Vector, orientation: Quaternion) -> float:
        """Odometry doesn't say when the vehicle touches the ground, but its shape does."""
        points = self._vehicle.contact_points
        lowest = (points[:, :3] @ up_in_body(orientation) - points[:, 3]).min()
        return float(position[2] + lowest - self._tiles.view('ground_height')[0, 0])

    def forget(self) -> None:
        """Drop what was learnt, as after a jump."""
        self._tiles.view('control_running')[0, 0] = 0

    def command(self, motion: Motion, setpoint: Setpoint, period: float) -> Sequence[float]:
        """Return the rpm for this state. `period` is the time since the one before."""
        if setpoint.mode == OFF:
            self.forget()
            return [0.0] * len(self._vehicle.rotors)
        orientation, rate, view = motion.orientation, motion.rate_body, self._tiles.view
        view('position_world')[0, 0] = add(motion.position, rotate(orientation, self._center))
        view('velocity_world')[0, 0] = add(
            motion.velocity_world, rotate(orientation, cross(rate, self._center)))
        view('orientation')[0, 0], view('rate_body')[0, 0] = orientation, rate
        view('control_period')[0, 0], view(MODE.field)[0, 0] = period, setpoint.mode
        view('on_ground')[0, 0] = motion.is_on_ground
        for name in ('position', 'velocity', 'acceleration', 'jerk', 'yaw', 'yaw_rate'):
            if (value := getattr(setpoint, name)) is not None:
                view(f'setpoint_{name}')[0, 0] = value
        self._executive.advance(1)
        rpm: list[float] = view('rotor.command_rpm')[0, 0].tolist()
        return rpm
