import numpy as np
import pytest
from numpy.polynomial import Polynomial
from numpy.testing import assert_allclose

from drone_sim import InputError
from drone_sim.control.trajectory import Trajectory


def through(times, values):
    knots = np.full((len(times), 3, 4), np.nan)
    knots[:, 0] = np.array(values, dtype=float)[:, None]
    return Trajectory(times, knots)


def test_a_quintic_is_reproduced_with_its_derivatives():
    curve, times = Polynomial([0.1, -0.2, 0.3, 0.1, -0.2, 0.05]), [0, 0.7, 2]
    knots = np.array([[[curve.deriv(order)(time)] * 4 for order in range(3)] for time in times])
    for time in (0, 0.3, 0.7, 1.9):
        assert_allclose(Trajectory(times, knots).at(time)[:, 0],
                        [curve.deriv(order)(time) for order in range(4)], atol=1e-10)


def test_missing_derivatives_are_estimated_and_zero_at_the_ends():
    times = np.arange(0, 3, 0.05)
    trajectory = through(times, np.sin(times))
    assert_allclose(trajectory.at(1.5)[:3, 0], (np.sin(1.5), np.cos(1.5), -np.sin(1.5)), atol=2e-3)
    assert_allclose(trajectory.at(0)[1:3], 0, atol=1e-12)


def test_yaw_takes_the_short_way():
    assert_allclose(through([0, 1], [3, -3]).at(0.5)[0], (0, 0, 0, np.pi), atol=1e-12)


def test_times_must_rise():
    with pytest.raises(InputError, match='must rise'):
        through([0, 1, 1], [0, 1, 2])


def test_it_does_not_swing_out_where_the_points_are_unevenly_spaced_or_stand():
    for times, values in (([0, 0.1, 5], [0, 1, 1]), ([0, 0.5, 9], [0, 1, 1.2]),
                          ([0, 1, 2, 3], [0, 1, 1, 0])):
        path = [through(times, values).at(time)[0, 0] for time in np.linspace(0, times[-1], 200)]
        assert min(path) > -1e-9 and max(path) < max(values) + 1e-9


def test_a_piece_that_takes_too_much_acceleration_is_a_straight_line():
    knots = np.zeros((3, 3, 4))
    knots[:, 0, 0] = 0, 1, 2
    # From rest to rest, a quintic's acceleration peaks at 5.77 times distance over time².
    trajectory = Trajectory([0, 0.5, 1.1], knots, most_acceleration=20)
    assert trajectory.is_too_fast.tolist() == [True, False]
    assert_allclose(trajectory.at(0.1)[:, 0], (0.2, 2, 0, 0))
