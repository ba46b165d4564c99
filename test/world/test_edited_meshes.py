"""What is added after its mesh was edited has the new shape, and what stood keeps the old."""

import os

import pytest

from drone_sim import Airspace
from support import quad
from support.worlds import BEAM, CUBE, among, save_stl


def edit(path, triangles):
    """Its size and its date stay as they were, as after a copy that keeps dates."""
    status = path.stat()
    save_stl(path, triangles)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def test_an_obstacle(tmp_path):
    mesh = save_stl(tmp_path / 'block.stl', CUBE)
    sim = among({'mesh': mesh}, count=2)
    edit(tmp_path / 'block.stl', 2 * CUBE)
    sim.add_obstacle('new', mesh=mesh, position=(10, 0, 0))
    sim.reset([(0, 0, 5), (10, 0, 5)])
    assert sim['range_finder.range'] == pytest.approx([4, 3])


def test_a_vehicle(tmp_path):
    mesh = save_stl(tmp_path / 'hull.stl', 0.1 * CUBE)
    link = f'<visual><geometry><mesh filename="{mesh}"/></geometry></visual>'
    airspace = Airspace()
    first, second = (airspace.add(name, quad(BEAM, link=link)) for name in ('first', 'second'))
    edit(tmp_path / 'hull.stl', 0.2 * CUBE)
    assert first.batch is second.batch is not airspace.add('third', quad(BEAM, link=link)).batch
