"""A model from a user's package, in trim, linear models and performance."""

import math

import numpy as np
import pytest

from drone_sim import InputError, find_trim, linearize
from drone_sim.analysis.performance import performance
from drone_sim.extend import FORCES, ZERO, Model, apply_wrench, lanes
from drone_sim.physics.model_set import with_models
from support import HOVER, KF, G, quad

pytestmark = pytest.mark.usefixtures('example_package')


def tethered(anchor='0 0 0'):
    """It has a mass of 1 kg."""
    return quad(f'<tether length="2" stiffness="10" anchor="{anchor}"/>')


def test_a_slack_tether_leaves_the_hover_as_it_is():
    assert find_trim(tethered()).rpm == pytest.approx(HOVER)


def test_it_leans_away_from_a_taut_tether():
    trim = find_trim(tethered(), position=(2.5, 0, 0))  # which pulls with 5 N
    assert trim.attitude == pytest.approx([0, math.atan2(5, G), 0])
    assert trim.rpm == pytest.approx(HOVER * math.sqrt(math.hypot(5, G) / G))


def test_a_tether_too_taut_to_hold_is_refused():
    with pytest.raises(InputError, match='cannot be trimmed'):
        find_trim(tethered(), position=(0, 0, 50))


def test_the_linear_model_has_the_spring_and_the_pendulum_of_a_tether():
    model = linearize(tethered(), position=(0, 0, 2.5))
    assert model.state[:3] == pytest.approx([0, 0, 2.5])
    assert model.a[3:6, :3] == pytest.approx(np.diag([-5 / 2.5, -5 / 2.5, -10]), abs=1e-6)


def climbing_drag(tile, phase):
    for i in lanes(tile):
        apply_wrench(tile, i, (0.0, 0.0, -math.sqrt(1.0 + tile.velocity_world[i][2]**2)), ZERO)


def test_a_model_that_numpy_cannot_run_limits_the_climb():
    found = performance(with_models(quad(), [Model(climbing_drag, FORCES)]))
    spare = 4 * KF * 8000**2 - G
    assert found.climb_rate == pytest.approx(math.sqrt(spare**2 - 1), rel=1e-3)


def test_the_power_to_hover_at_the_origin_covers_the_pull_there():
    pulled, free = performance(tethered('0 0 -2.5')), performance(quad())
    assert pulled.hover_power == pytest.approx(free.hover_power * ((G + 5) / G)**1.5)
