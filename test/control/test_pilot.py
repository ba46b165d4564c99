"""Flying on a state that is noisy, late and corrected, as controller_node would."""

import collections

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from drone_sim import Simulation, load_vehicle
from drone_sim.control.pilot import Pilot
from support import EQUIPPED

RATE = 100


class Flight:
    def __init__(self, name, noise=0.0, delay=0.0, arguments=None):
        vehicle = load_vehicle(name, arguments)
        self.sim, self.pilot = Simulation(vehicle), Pilot(vehicle)
        self._noise, self._random = noise, np.random.default_rng(0)
        self._states = collections.deque(maxlen=round(delay * RATE) + 1)
        self.error, self.time = np.zeros(3), 0.0
        self.run(1)

    def run(self, seconds):
        """Return the true positions on the way."""
        track = []
        for _ in range(round(seconds * RATE)):
            self._states.append(self.sim.state)
            state, noise = self._states[0], self._random.normal(0, self._noise, (4, 3))
            turn = Rotation.from_quat(state.orientation[0]) * Rotation.from_rotvec(noise[1] / 4)
            self.time += 1 / RATE
            rpm = self.pilot.command(self.time, *(tuple(part.tolist()) for part in (
                state.position[0] + self.error + noise[0], turn.as_quat(),
                state.velocity[0] + 2 * noise[2], state.angular_velocity[0] + noise[3])))
            self.sim.step(rpm, 1000 // RATE)
            track.append(self.sim.state.position[0])
        return np.array(track)


@pytest.mark.parametrize('name', ['f450', 'crazyflie', 'x500', EQUIPPED])
@pytest.mark.parametrize(('noise', 'delay', 'height_error'), [
    (0.02, 0.05, 0.2), (0.02, 0, -0.2), (0, 0.05, -0.2)])
def test_it_takes_off_keeps_its_goal_and_lands(name, noise, delay, height_error):
    flight = Flight(name, noise, delay)
    assert not flight.sim.state.rpm.any()
    flight.pilot.guidance.take_off(1)
    assert flight.run(4)[-1, 2] == pytest.approx(1.1, abs=0.25)
    flight.pilot.guidance.go_to((2, 1, 2), 1, 1)
    flight.run(0.5)
    flight.error += (0.2, 0, height_error)
    assert abs(flight.run(8)[-RATE:] + flight.error - (2, 1, 2)).max() < 0.1
    flight.pilot.guidance.land()
    assert np.diff(flight.run(6)[2 * RATE:, 2]).min() * RATE > -1.2
    assert flight.sim.state.rpm.max() < 1 and abs(flight.sim.state.orientation[0, :2]).max() < 0.01


@pytest.mark.parametrize('delay', [0, 0.03, 0.08])
def test_it_measures_the_delay(delay):
    flight = Flight('f450', delay=delay)
    flight.pilot.guidance.take_off(2)
    flight.run(2)
    flight.pilot.guidance.go_to((2, 1, 2), 0, 1)
    assert_allclose(flight.run(9)[-1], (2, 1, 2), atol=0.03)
    assert flight.pilot.delay == pytest.approx(delay, abs=0.015)


def test_on_the_ground_no_error_in_height_starts_the_rotors():
    flight = Flight('f450', 0.02, 0.05)
    for flight.error[2] in (0.2, -0.2, 0.5):
        flight.run(2)
        assert not flight.sim.state.rpm.any()


def test_a_large_leap_or_a_stale_state_keeps_the_goal_and_a_new_clock_is_said_to_drop_it(caplog):
    flight = Flight('f450')
    flight.pilot.guidance.go_to((0, 0, 2), 0, 1)
    flight.run(3)
    flight.error[0], flight.time = 3, flight.time - 0.015
    assert_allclose(flight.run(5)[-1], (-3, 0, 2), atol=0.02)
    assert 'leapt by about 3 m' in caplog.text and 'went back' not in caplog.text
    flight.time = 0
    assert_allclose(flight.run(4)[-1], (-3, 0, 2), atol=0.02)
    assert 'dropped its goal' in caplog.text


def test_thrust_alone_takes_it_off_and_silence_holds_it_or_on_the_ground_stops_it():
    flight = Flight('f450')
    flight.pilot.guidance.hold_rates([0, 0, 0, 3], 0.5)
    flight.run(1)
    assert flight.sim.state.rpm.max() < 1
    flight.pilot.guidance.hold_attitude([0, 0, 0, 12], 1)
    heights = flight.run(5)[:, 2]
    assert heights[-1] > 1 and np.ptp(heights[-RATE:]) < 0.01


@pytest.mark.parametrize('told_after', [0.1, 2])
def test_a_failed_rotor_is_not_taken_for_a_delay(told_after):
    flight = Flight('f450_hexa')
    flight.pilot.guidance.go_to((0, 0, 3), 0, 1)
    flight.run(4)
    flight.sim['rotor.0.efficiency'] = 0
    before = flight.run(told_after)
    flight.pilot.controller.update({'rotor.0.known_loss': 1})
    assert abs(np.vstack([before, flight.run(2)]) - (0, 0, 3)).max() < 0.2
    assert flight.pilot.delay == 0


@pytest.mark.parametrize(('name', 'arguments', 'seconds'), [
    ('f450', None, 6), ('crazyflie', {'time_constant': 0}, 6), ('crazyflie', None, 13)])
@pytest.mark.parametrize('descend', [lambda guidance: guidance.go_to((0, 0, 0.1), 0, 1),
                                     lambda guidance: guidance.fly_at((0, 0, -0.5), 0, True, 4)])
def test_it_finds_a_ground_that_the_estimate_puts_lower_and_leaves_it_again(name, arguments,
                                                                           seconds, descend):
    flight = Flight(name, 0.02, arguments=arguments)
    flight.pilot.guidance.take_off(1)
    flight.run(3)
    flight.error[2] = 0.2
    descend(flight.pilot.guidance)
    flight.run(seconds)
    assert flight.sim.state.rpm.max() < 1
    flight.pilot.guidance.go_to((3, 0, 1), 0, 1)
    assert_allclose(flight.run(5)[-1], (3, 0, 0.8), atol=0.1)


def test_a_request_that_overtakes_a_late_reset_does_not_fly_back_to_the_old_place(caplog):
    pilot, still = Pilot(load_vehicle('f450')), ((0, 0, 0, 1), (0, 0, 0), (0, 0, 0))
    pilot.command(5, (2, 0, 2), *still, was_reset=True)
    pilot.guidance.take_off(1)
    assert not any(pilot.command(5.01, (0, 0, 0.02), *still))
    assert 'send it again' in caplog.text
