"""What is described reaches the renderer."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from drone_sim import Simulation
from support.cameras import camera, described

HEIGHT_M = 2.0


def aloft(vehicle):
    sim = Simulation(vehicle)
    sim.reset(position=(0, 0, HEIGHT_M))
    return sim


@pytest.mark.parametrize('lens', ['intrinsics="30 31 33 22" distortion="-0.3 0 0.01 0.02"',
                                  'lens="fisheye" horizontal_fov="4.5" cutoff_angle="2.4"'])
def test_a_lens_sees_the_ground_along_its_rays_and_nothing_without_one(tmp_path, lens):
    vehicle = described(tmp_path, camera(f'width="64" height="48" {lens}'))
    up = vehicle.optics[0].directions(*np.indices((48, 64)))[2]
    depths = aloft(vehicle).image('eye')[0]
    assert_allclose(depths[up < -0.1], -HEIGHT_M / up[up < -0.1], rtol=1e-4)
    assert np.isnan(up).any()
    assert not np.isfinite(depths[np.isnan(up)]).any()


def test_each_scan_takes_the_next_rays_of_a_pattern(tmp_path):
    (tmp_path / 'rays.csv').write_text('azimuth,elevation\n0,-0.3\n2,-0.6\n4,-0.9\n1,-1.2\n')
    sim = aloft(described(tmp_path, '<lidar link="body" rate="10" max_range="30" columns="2" '
                                    'pattern="rays.csv"/>'))
    sim['gravity'] = 0
    elevations = []
    for _ in range(4):
        sim.step(steps=round(0.1 / sim.dt))
        elevations.append(np.arcsin(HEIGHT_M / sim.ranges()[0, 0].astype(float)).round(3).tolist())
    assert sorted(elevations[:2]) == [[0.3, 0.6], [0.9, 1.2]]
    assert elevations[2:] == elevations[:2]
