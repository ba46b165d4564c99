import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from drone_sim import Airspace
from drone_sim.physics.rendering import shadows
from drone_sim.vehicle.pose import quaternion_from_rpy
from drone_sim.world import forest, make_world, rooms
from support import quad
from support.looking import DOWN, camera, looking, points_seen
from support.worlds import CUBE, random_solids, save_stl

WHITE = {'color': [1, 1, 1]}
BALL = {'sphere': {'radius': 0.6}, 'position': [0.5, 1, 6]}
FINE = camera(size=(320, 240))


def way_to(azimuth, elevation):
    return np.array([np.cos(elevation) * np.cos(azimuth), np.cos(elevation) * np.sin(azimuth),
                     np.sin(elevation)])


def check_shadow_of_ball(grey, points, center, azimuth, elevation):
    off_axis = np.linalg.norm(np.cross(points - center, way_to(azimuth, elevation)), axis=-1)
    assert (off_axis < 0.5).sum() > 500
    assert {*grey[off_axis < 0.5]} == {round(255 * 0.68)}
    assert {*grey[off_axis > 0.7]} == {round(255 * (0.68 + 0.32 * np.sin(elevation)))}


@pytest.mark.parametrize('path', [{}, {'path': [{'time': 1, 'position': [2.5, 1, 6]}]}])
def test_each_vehicles_sun_casts_a_balls_shadow_where_geometry_says(path):
    suns, center = [(0.3, 1.2), (-2.5, 0.5), (4.0, 1.57)], np.array([0.5 + bool(path), 1, 6])
    spots = [center - 6 * way_to(*sun) / np.sin(sun[1]) + (0, 0, 4) for sun in suns]
    sim = looking(make_world([{**BALL, **path}], ground=WHITE), spots, DOWN, FINE)
    sim['sun.azimuth'], sim['sun.elevation'] = np.transpose(suns)
    sim.step(steps=500)
    for index, sun in enumerate(suns):
        check_shadow_of_ball(sim.image(kind='grey')[index], points_seen(sim, index), center, *sun)
    sim['sun.shadows'] = [0, 1, 0]
    assert (np.ptp(sim.image(kind='grey'), axis=(1, 2)) > 0).tolist() == [False, True, False]


def test_another_vehicle_casts_a_shadow():
    airspace = Airspace(world=make_world([], ground=WHITE))
    sun = {'sun.azimuth': 0, 'sun.elevation': 1.5}
    viewer = airspace.add('a', quad(FINE), position=(0, 0, 4), properties=sun,
                          orientation=quaternion_from_rpy(np.array(DOWN)))
    airspace.add('b', quad(link='<visual><geometry><sphere radius="0.6"/></geometry></visual>'),
                 position=(0.5, 1, 6))
    check_shadow_of_ball(viewer.image(kind='grey')[0], points_seen(viewer), (0.5, 1, 6), 0, 1.5)


@pytest.mark.parametrize('shape', ['box', 'sphere', 'mesh'])
def test_a_convex_shape_casts_no_shadow_on_itself(shape, tmp_path):
    size = {'box': [2, 2, 2], 'sphere': {'radius': 1.5},
            'mesh': save_stl(tmp_path / 'a.stl', CUBE)}
    world = make_world([{shape: size[shape], 'position': [4, 0, 20], 'attitude': [0.3, 0.5, 0.7],
                         **WHITE}])
    sim = looking(world, [(0, 0, 20)] * 8, sensors=FINE)
    sim['sun.azimuth'], sim['sun.elevation'] = np.linspace(1, 5, 8), np.linspace(0.1, 1.5, 8)
    shaded = sim.image(kind='grey')
    sim['sun.shadows'] = 0
    assert_array_equal(shaded, sim.image(kind='grey'))


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(0, 2**32))
def test_an_image_is_the_same_in_any_batch_and_after_any_other(seed):
    random = np.random.default_rng(seed)
    worlds = [forest(seed), rooms(seed), make_world(random_solids(random, 20))]
    places = random.uniform((-1, -1, 1), (1, 1, 2), (9, 3))
    attitudes = random.uniform(-1, 1, (9, 3))
    light = {'sun.azimuth': random.uniform(-3, 3, 9), 'sun.elevation': random.uniform(0.1, 1.5, 9),
             'fog.density': random.choice([0, 0.1], 9),
             'camera.front.pixel_noise': np.full(9, 0.01),
             'camera.front.exposure_time': random.choice([0, 0.02], 9),
             'camera.front.readout_time': random.choice([0, 0.03], 9)}
    options = {'sensors': camera(size=(160, 120)), 'velocity': (1, 2, 0), 'rate': (0, 0.5, 1)}
    batch = looking(worlds, places, attitudes, threads=2, **options)
    batch.image(kind='color')
    batch.update(light)
    images, index = batch.images(), int(random.integers(9))
    alone = looking(worlds[index % 3], places[index], attitudes[index], streams=index, **options)
    alone.update({name: values[index] for name, values in light.items()})
    for kind, image in alone.images().items():
        assert_array_equal(image[0], images[kind][index])


def test_a_shadow_far_from_the_origin_is_as_sharp():
    def seen_at(x):
        world = make_world([{**BALL, 'position': [x + 2.7, 3.6, 6]}], ground=WHITE)
        return looking(world, (x, 0, 4), DOWN, FINE).image(kind='grey').astype(int)

    assert np.ptp(seen_at(0)) > 50
    assert_allclose(seen_at(800 * 1024), seen_at(0), atol=1)


def test_shadows_stay_right_when_the_suns_outnumber_the_maps(monkeypatch):
    monkeypatch.setattr(shadows, 'MAX_MAPS', 8)
    sim = looking(forest(), [(0, 0, 3)] * 20, (0, 0.6, 0))
    sim['sun.azimuth'] = np.tile(np.linspace(0, 5, 10), 2)
    images = sim.image(kind='color')
    assert_array_equal(images[:10], images[10:])
    assert len(np.unique(images, axis=0)) == 10


def test_light_exposure_and_fog_follow_their_formulas():
    wall = {'box': [1, 90, 90], 'position': [10.5, 0, 0], 'color': [0.8, 0.4, 0.2]}
    sim = looking(make_world([wall]), (0, 0, 20))
    sim.update({'sun.azimuth': np.pi, 'sun.elevation': 0.5, 'sun.intensity': 0.5,
                'light.ambient': 0.2, 'camera.front.exposure': 1.5})
    clear = 255 * np.array(wall['color']) * (0.2 + 0.5 * np.cos(0.5))
    assert_allclose(sim.image(kind='color')[0, 24, 32], 1.5 * clear, atol=0.6)
    sim['fog.density'] = 100
    fog = sim.image(kind='color')[0, 24, 32]
    sim['fog.density'] = 0.1
    left = np.exp(-0.1 * np.linalg.norm(points_seen(sim) - (0, 0, 20), axis=-1))[..., None]
    assert_allclose(sim.image(kind='color')[0], 1.5 * clear * left + fog * (1 - left), atol=1)
    sim.update({'fog.density': 0, 'camera.front.exposure': 100})
    assert (sim.image(kind='color') == 255).all()


def test_after_sunset_only_the_ambient_light_is_left():
    sim = looking(make_world([BALL], ground=WHITE), (0, 0, 2), DOWN)
    sim.update({'sun.elevation': 0, 'light.ambient': 0.2})
    assert (sim.image(kind='color') == 51).all()


def test_pixel_noise_has_its_size_and_is_new_for_each_colour_and_step():
    sim = looking(make_world([], ground={'color': [0.5, 0.5, 0.5], 'lit': False}), (0, 0, 2), DOWN,
                  camera('horizontal_fov="1" pixel_noise="0.04"', (320, 240)))
    images = sim.images(kinds=['color', 'grey'])
    sim.step()
    noises = np.array([*images['color'][0].T, images['grey'][0].T, sim.image(kind='grey')[0].T])
    noises = noises.reshape(5, -1) - 127.5
    assert_allclose(noises.std(axis=1), 0.04 * 255, rtol=0.01)
    assert_allclose(noises.mean(axis=1), 0, atol=0.15)
    assert_allclose(np.corrcoef(noises), np.eye(5), atol=0.015)
    assert np.mean(abs(noises) > 0.08 * 255) == pytest.approx(0.05, abs=0.004)
