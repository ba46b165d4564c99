"""From a stream of states, true or estimated, to rotor commands: controller_node without ROS."""

import collections
import math
import statistics
from collections.abc import Sequence

import numpy as np

from drone_sim.control.delay import LONGEST_DELAY_S, DelayMeter
from drone_sim.control.guidance import Guidance, Motion
from drone_sim.errors import InputError, warn
from drone_sim.kernel.lanes import Quaternion, Vector
from drone_sim.kernel.vectors import add, add_scaled, norm
from drone_sim.physics.models.control.settings import OFF
from drone_sim.physics.models.control.spin import SLOW_SPIN_RADPS
from drone_sim.physics.models.control.tuning import authority
from drone_sim.quantity import STANDARD_GRAVITY, Array
from drone_sim.simulation.rigs.controller import USUAL_PERIOD_S, Controller, Setpoint
from drone_sim.vehicle import Vehicle

# An estimator's corrections are smaller than the first. Right after a reset, a late state may
# still be from before it.
_LEAP_M, _LEAP_AFTER_RESET_M = 1.0, 0.3
_MOST_STALE = 2  # states in a row; with more, the clock has started over
_NOISE_M, _NOISE_MARGIN_S = 0.003, 0.015


class Pilot:
    def __init__(self, vehicle: Vehicle) -> None:
        self.controller, self._vehicle = Controller(vehicle), vehicle
        self._most_acceleration = authority(vehicle).acceleration + STANDARD_GRAVITY
        self._guidance: Guidance | None = None
        self._periods: collections.deque[float] = collections.deque(maxlen=9)
        self._last: Motion
        self._stale = 0
        self.stated_delay = 0.0  # 0 to measure it
        self.begun_at = self._reset_at = -math.inf

    @property
    def guidance(self) -> Guidance:
        if self._guidance is None:
            raise InputError('No odometry has come yet; start the simulator in this namespace.')
        return self._guidance

    @property
    def delay(self) -> float:
        return self.stated_delay or self._meter.delay

    def command(
        self, time: float, position: Vector, orientation: Quaternion, velocity_world: Vector,
        rate_body: Vector, was_reset: bool = False,
    ) -> Sequence[float] | None:
        """Return the rpm, or None for a state that is older than the last."""
        thrust, *torque = self.controller.expected_wrench()
        motion = Motion(time, position, orientation, velocity_world, rate_body,
                        self.controller.clearance(position, orientation),
                        thrust / (self._vehicle.mass * STANDARD_GRAVITY))
        if was_reset:
            self._reset_at = time
        self._stale = self._stale + 1 if self._guidance and time <= self._last.time else 0
        if self._guidance is None or was_reset or self._stale > _MOST_STALE or (
                not self._stale and self._has_leapt(motion)):
            self._begin(motion)
            period = USUAL_PERIOD_S
        elif self._stale:
            return None
        else:
            period = round(time - self._last.time, 9)
            self._periods.append(period)
            self._note_noise(motion, period)
            self.controller.tune(statistics.median_low(self._periods), self.delay,
                                 _NOISE_MARGIN_S if self._is_noisy else 0.0)
        self._last, setpoint = motion, self.guidance.setpoint(motion)
        self._measure_delay(motion, setpoint, np.array(torque))
        return self.controller.command(position, orientation, velocity_world, rate_body, setpoint,
                                       period)

    def _measure_delay(self, motion: Motion, setpoint: Setpoint, torque: Array) -> None:
        is_free = (setpoint.mode != OFF and not setpoint.on_ground
                   and abs(motion.rate_body[2]) < SLOW_SPIN_RADPS)
        before = self._meter.delay
        self._meter.note(motion.time, np.array(motion.rate_body[:2]),
                         torque[:2] / self._vehicle.inertia.diagonal()[:2], is_free)
        if self._meter.delay > before and not self.stated_delay:
            warn(f'The state answers the commands about {1000 * self._meter.delay:.0f} ms late, '
                 'and the gains now allow for that; set state_delay to say so from the start.')

    def _begin(self, motion: Motion) -> None:
        if self._stale > _MOST_STALE and self._guidance and not self._guidance.is_settling:
            warn('The stamps of the odometry went back, so the controller starts over, and has '
                 'dropped its goal.')
        self._guidance, self._meter = Guidance(motion, self._most_acceleration), DelayMeter()
        self.begun_at, self._stale = motion.time, 0
        self._scatter, self._is_noisy = 0.0, False
        self.controller.forget()

    def _note_noise(self, motion: Motion, period: float) -> None:
        """A true position follows its velocity, but for the moments of an impact."""
        expected = add_scaled(self._last.position, period / 2,
                              add(motion.velocity_world, self._last.velocity_world))
        is_off = math.dist(motion.position, expected) > _NOISE_M + 10 * period**2
        self._scatter += 0.05 * (is_off - self._scatter)
        self._is_noisy |= self._scatter > 0.4

    def _has_leapt(self, motion: Motion) -> bool:
        """Whether it has to begin again. In flight, it never gives up its goal for a leap."""
        gap = motion.time - self._last.time
        speed = norm(motion.velocity_world) + norm(self._last.velocity_world) + 20 * gap
        leap = math.dist(motion.position, self._last.position) - speed * gap
        if self.guidance.is_settling:
            return leap > _LEAP_AFTER_RESET_M
        if leap > _LEAP_M and motion.time < self._reset_at + 2 * LONGEST_DELAY_S:
            warn('A request came before the odometry showed the reset, and is dropped; send it '
                 'again.')
            return True
        if leap > _LEAP_M:
            warn(f'The odometry leapt by about {leap:.0f} m. That is taken as a correction, and '
                 'the goal stands; a reset has to be told on state_jump.')
            self.controller.forget()
        return False
