"""Guidance and the controller, flying a Simulation as controller_node would."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from drone_sim import InputError, Simulation
from drone_sim.control.guidance import Guidance, Motion
from drone_sim.simulation.rigs.controller import Controller


class Flight:
    def __init__(self, vehicle, **start):
        self.sim, self._controller = Simulation(vehicle), Controller(vehicle)
        self.sim.reset(**start)
        self.orders = Guidance(self._motion())

    def _motion(self):
        state = self.sim.state
        parts = [tuple(part[0].tolist()) for part in (
            state.position, state.orientation, state.velocity, state.angular_velocity)]
        return Motion(self.sim.time, *parts, self._controller.clearance(*parts[:2]))

    def run(self, seconds):
        """Return the positions on the way."""
        track = []
        for _ in range(round(seconds * 100)):
            motion = self._motion()
            rpm = self._controller.command(
                motion.position, motion.orientation, motion.velocity_world, motion.rate_body,
                self.orders.setpoint(motion), 0.01)
            self.sim.step(rpm, 10)
            track.append(motion.position)
        return np.array(track)

    @property
    def is_stopped(self):
        return self.sim.state.rpm.max() < 1


@pytest.fixture
def hovering(f450):
    flight = Flight(f450)
    flight.orders.take_off(1)
    flight.run(3)
    return flight


def test_settling_on_the_ground_starts_no_rotor(f450):
    flight = Flight(f450, position=(0, 0, 0), orientation=Rotation.from_euler('x', 0.1).as_quat())
    flight.run(1)
    assert flight.is_stopped


def test_flown_into_the_ground_it_stops_and_can_take_off_again(hovering):
    hovering.orders.fly_at((0, 0, -0.5), 0, False, 0)
    hovering.run(4)
    assert hovering.is_stopped
    with pytest.raises(InputError, match='on the ground'):
        hovering.orders.fly_at((1, 0, 0), 0, False, 0)
    hovering.orders.go_to((2, 0, 0), 0, 1)
    assert_allclose(hovering.run(4)[-1], (2, 0, 1.02), atol=0.01)


def test_a_resting_joystick_cancels_no_landing(hovering):
    hovering.orders.land()
    hovering.orders.fly_at((0, 0, 0), 0, False, 0.5)
    hovering.run(5)
    assert hovering.is_stopped


def test_steering_sideways_keeps_the_height(hovering):
    for speed in (1, -1) * 4:
        hovering.orders.fly_at((speed, 0, 0), 0, False, 0.5)
        track = hovering.run(2)
    assert track[-1, 2] == pytest.approx(1.02, abs=0.005)


def test_a_slow_trajectory_given_at_speed_does_not_swing_out(hovering):
    hovering.orders.fly_at((6, 0, 0), 0, False, 0)
    here = hovering.run(2)[-1]
    knots = np.full((1, 3, 4), np.nan)
    knots[0, 0] = *here, 0
    hovering.orders.follow(None, [20], knots)
    track = hovering.run(21)
    assert track[:, 0].max() < here[0] + 8
    assert_allclose(track[-1], here, atol=0.01)
