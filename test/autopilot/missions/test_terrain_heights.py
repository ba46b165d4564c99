"""A mission's heights above terrain become heights above home."""

import numpy as np
from numpy.testing import assert_allclose

from drone_sim.autopilot.missions.items import Item
from drone_sim.autopilot.missions.terrain_heights import above_home
from drone_sim.physics.geodesy import geodetic_from_world
from drone_sim.world import make_world

HOME = (47.397742, 8.545594, 488.0)


def item_at(command, x, y, height, frame=10):
    return Item(command, frame, (*geodetic_from_world(HOME, (x, y, 0.0))[:2], height), (0,) * 4)


def test_over_flat_ground_only_the_frame_changes(caplog):
    items = [item_at(22, 0, 0, 10, frame=3), item_at(16, 8, 17, 10), item_at(16, 9, 9, 500, 0)]
    assert above_home(items, HOME, (0, 0, 0.1), None) == [
        items[0], item_at(16, 8, 17, 10, frame=3), items[2]]
    assert not caplog.text


def test_over_a_slope_each_height_gains_the_rise_since_the_start(caplog):
    # Turned by a quarter and raised, its surface is z = 23 + 0.1 y - 0.05 x.
    x, y = np.meshgrid(np.linspace(-100, 100, 5), np.linspace(50, -50, 4))
    world = make_world([{'terrain': {'heights': 20 + 0.1 * x + 0.05 * y, 'size': [200, 100]},
                         'position': [0, 0, 3], 'attitude': [0, 0, np.pi / 2]}])
    here = Item(19, 10, (0, 0, 7), (5, 0, 0, 0))
    shutter = Item(203, 10, (1, 0, 0), (0,) * 4)
    items = [item_at(16, 20, 70, 10), shutter, here, item_at(16, 0, 50, 0),
             item_at(195, 0, 50, 1), item_at(16, 500, 0, 40), item_at(21, -40, -30, 0)]
    converted = above_home(items, HOME, (0, 10, 24.1), world)
    assert {item.frame for item in converted} == {3}
    assert_allclose([item.place[2] for item in converted], [15, 0, 12, 0, 5, 16, -2], atol=1e-6)
    assert 'at its waypoints only' in caplog.text
