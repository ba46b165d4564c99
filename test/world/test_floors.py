"""The floors of Gazebo's worlds, on which a vehicle starts."""

import numpy as np
import pytest

from drone_sim import Simulation
from support import quad
from support.gazebo_worlds import box, gazebo_world, model
from support.worlds import BOX, CUBE, save_stl


@pytest.mark.parametrize('signs', [(1, 1, 1), (-1, 1, 1), (1, 1, -1), (-1, -1, 1)])
@pytest.mark.parametrize(('bottom', 'top', 'floor'), [
    (-0.5, 1, 1), (-20, 4, 4), (0, 4, 0), (-3, 3, -3)])
def test_it_starts_on_a_block_but_within_a_room_mirrored_or_not(tmp_path, signs, bottom, top,
                                                                floor):
    save_stl(tmp_path / 'cube.stl', CUBE)
    scale = ' '.join(map(str, np.multiply(signs, (9, 9, (top - bottom) / 2))))
    world = gazebo_world(tmp_path, model('a', f'<mesh><uri>cube.stl</uri><scale>{scale}</scale>'
                                              '</mesh>', f'0 0 {(top + bottom) / 2} 0 0 0'))
    sim = Simulation(quad(link=BOX), world=world)
    assert sim['position.z'][0] == pytest.approx(floor + 0.05, abs=1e-3)


def test_it_starts_on_a_thick_solid_without_a_warning(tmp_path, caplog):
    world = gazebo_world(tmp_path, model('rock', box('9 9 20'), '0 0 -8 0 0 0'))
    sim = Simulation(quad(link=BOX), world=world)
    assert sim['position.z'][0] == pytest.approx(2.05, abs=1e-3) and caplog.text == ''


@pytest.mark.parametrize(('gap', 'floor'), [(0.04, 0), (2, -50)])
def test_it_lies_across_a_gap_that_is_too_narrow_for_it(tmp_path, gap, floor):
    slabs = [model(f'slab {side}', box('4 9 1'), f'{side * (2 + gap / 2)} 0 -0.5 0 0 0')
             for side in (-1, 1)]
    world = gazebo_world(tmp_path, *slabs, model('ground', '<plane/>', '0 0 -50 0 0 0'))
    sim = Simulation(quad(link=BOX), world=world)
    assert sim['position.z'][0] == pytest.approx(floor + 0.05, abs=1e-3)
