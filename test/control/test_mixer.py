"""The mixer is reached through the rates mode, whose first command is I·gain·rate."""

import functools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import linprog

from drone_sim import load_vehicle
from support import PRESETS, G, aloft, set_vector, vector

load = functools.cache(load_vehicle)


def mixed(vehicle, thrust, torque):
    """The thrust and torque of the mixed speeds."""
    sim = aloft(vehicle, controller='rates')
    sim['setpoint.thrust'] = thrust
    set_vector(sim, 'setpoint.angular_velocity',
               np.linalg.solve(vehicle.inertia, torque) / vector(sim, 'control.rate_gain')[0])
    # The mixed speeds are scratch, which specialised code does not store.
    sim.batch.executive.specialiser.take_programs()
    sim.step()
    shares = sim.batch.tiles.read('rotor.mixed_rpm2')[0] / vehicle.max_rpm**2
    assert (shares > -1e-9).all() and (shares < 1 + 1e-9).all()
    return vehicle.allocation[2:] @ (shares * vehicle.max_rpm**2)


@given(name=st.sampled_from(PRESETS), shares=st.tuples(*[st.floats(-0.1, 0.1)] * 4))
def test_within_the_limits_it_is_exact(name, shares):
    vehicle = load(name)
    most = abs(vehicle.allocation[2:]) @ vehicle.hover_rpm**2
    wanted = most * np.add(shares, (1, 0, 0, 0))
    assert_allclose(mixed(vehicle, wanted[0], wanted[1:]) / most, wanted / most, atol=1e-9)


def test_yaw_is_given_up_first(f450):
    got = mixed(f450, G, (0.3, -0.2, 1))
    assert_allclose(got[:3], (G, 0.3, -0.2))
    assert 0 < got[3] < 0.1


@pytest.mark.parametrize('thrust', [0, 30])
def test_thrust_is_given_up_next_and_no_more_than_needed(f450, thrust):
    got, needed = mixed(f450, thrust, (0.3, 0, 0)), 0.3 / 0.160867
    assert_allclose(got[1:3], (0.3, 0), atol=1e-9)
    assert got[0] == pytest.approx(4 * 4.179446 - needed if thrust else needed, rel=1e-5)


@given(name=st.sampled_from(PRESETS), shares=st.tuples(*[st.floats(-0.15, 0.15)] * 2))
def test_at_full_throttle_it_finds_the_thrust_of_a_linear_program(name, shares):
    vehicle = load(name)
    effect = vehicle.allocation[2:5] * vehicle.max_rpm**2
    torque = shares * abs(effect[1:]).sum(axis=1)
    best = -linprog(-effect[0], A_eq=effect[1:], b_eq=torque, bounds=(0, 1)).fun
    got = mixed(vehicle, 2 * best, (*torque, 0))
    assert_allclose(got[1:3], torque, atol=1e-8 * abs(effect[1]).sum())
    assert got[0] > 0.98 * best


@given(name=st.sampled_from(PRESETS), angle=st.floats(0, 6.28))
def test_roll_and_pitch_keep_their_direction_to_the_last(name, angle):
    vehicle, direction = load(name), np.array([np.cos(angle), np.sin(angle)])
    torque = mixed(vehicle, vehicle.mass * G, (*(100 * direction), 0))[1:3]
    assert_allclose(torque / np.linalg.norm(torque), direction, atol=1e-9)
    assert np.linalg.norm(torque) > 0.25 * abs(vehicle.allocation[3]) @ vehicle.max_rpm**2
