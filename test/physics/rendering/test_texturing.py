import os
import pickle
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from drone_sim import InputError
from drone_sim.physics.rendering import atlas
from drone_sim.vehicle.appearance.materials import Material, Texture
from drone_sim.world import Obstacle, World, forest, make_world
from drone_sim.world.world import GROUND_LABEL
from support import ROOT, need, run_python
from support.looking import DOWN, camera, looking, points_seen, save_image
from support.worlds import CUBE, LIDAR, save_stl

NARROW = camera('horizontal_fov="0.5"', (64, 64))
ABOVE = (0, 0, 1 / np.tan(0.25) + 1e-4)  # from where NARROW sees just 2 by 2 m


def picture_of(path, pixels, **keys):
    return make_world([{'picture': [2, 2], 'texture': save_image(path, pixels), 'lit': False,
                        **keys}])


def test_a_texel_for_each_pixel_gives_the_image_back(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (64, 64, 3))
    sim = looking(picture_of(tmp_path / 'a.png', pixels), ABOVE, DOWN, NARROW)
    assert_allclose(sim.image(kind='color')[0], pixels, atol=1)


@pytest.mark.parametrize('shape', [(256, 256), (1024, 1024)])
def test_a_finer_texture_is_averaged(tmp_path, shape):
    pixels = np.random.default_rng(0).integers(0, 256, (*shape, 3))
    sim = looking(picture_of(tmp_path / 'a.png', pixels), ABOVE, DOWN, NARROW)
    means = pixels.reshape(64, shape[0] // 64, 64, -1, 3).mean(axis=(1, 3))
    assert_allclose(sim.image(kind='color')[0], means, atol=2)


@pytest.mark.parametrize('shape', [(8, 8), (2, 16), (16, 1), (30, 50), (300, 200)])
def test_a_ramp_stays_straight_whatever_its_size(tmp_path, shape):
    down, across = (np.indices(shape) + 0.5) / np.reshape(shape, (2, 1, 1))
    world = picture_of(tmp_path / 'a.png', np.rint(255 * np.dstack([across, down, 0 * down])))
    seen = looking(world, ABOVE, DOWN, NARROW).image(kind='color')[0, 16:48, 16:48]
    down, across = 255 * (np.indices((32, 32)) + 16.5) / 64
    assert_allclose(seen[..., 0], across if shape[1] > 1 else 128, atol=2)
    assert_allclose(seen[..., 1], down, atol=2)


def test_a_far_checkerboard_does_not_shimmer():
    world = make_world([], ground={'texture': {'pattern': 'checker', 'size': 0.1}})
    sim = looking(world, [(0.013 * n, 0.007 * n, 2) for n in range(8)], (0, 0.3, 0.2),
                  camera(size=(320, 240), reach=100))
    images = sim.images(kinds=['grey', 'depth'])
    is_far = np.isfinite(images['depth'][0]) & (images['depth'][0] > 12)
    assert is_far.sum() > 5000 and images['grey'][:, is_far].std(axis=0).max() < 2
    assert images['grey'][0, -20:].std() > 30


@pytest.mark.parametrize('solid', [{'box': [1, 1.5, 2]}, {'sphere': {'radius': 1}},
                                   {'cylinder': {'radius': 0.7, 'length': 1.5}}])
@pytest.mark.parametrize('size', [{}, {'size': 1.3}])
def test_a_solid_looks_like_its_triangles(tmp_path, solid, size):
    """The live view draws those. Here an image with alpha makes the camera take them too."""
    down, across = np.indices((32, 32)) * np.pi / 16
    pixels = np.dstack([128 + 100 * np.sin(across), 128 + 100 * np.sin(down),
                        128 + 100 * np.cos(across), np.full((32, 32), 255)])
    images = []
    for channels in (3, 4):
        path = save_image(tmp_path / f'{channels}.png', pixels[..., :channels])
        texture = {'file': path, **size}
        world = make_world([{**solid, 'texture': texture, 'position': [0, 0, 5], 'lit': False,
                             'attitude': [0.3, 0.5, 1]}])
        sim = looking(world, [(-3, 0, 5), (3, 0, 5), (0, 0, 8)], [(0, 0, 0), (0, 0, np.pi), DOWN],
                      camera(size=(320, 240)))
        images.append(sim.image(kind='color').astype(int))
        assert (len(sim.batch.engine.surroundings.visible.by_name['triangles']) > 0) == (
            channels == 4)
    assert np.mean(abs(images[0] - images[1]).max(axis=-1) > 6) < 0.01


def fence(tmp_path, **keys):
    """Its left half is a hole, seen from -x."""
    pixels = np.zeros((16, 16, 4))
    pixels[:, 8:] = (0, 200, 0, 255)
    return {'name': 'fence', 'picture': [2, 2], 'texture': save_image(tmp_path / 'a.png', pixels),
            'position': [3, 0, 5], 'attitude': [0, -np.pi / 2, 0], 'lit': False, **keys}


def test_depth_labels_colour_and_lidars_see_through_the_same_holes(tmp_path):
    wall = {'name': 'wall', 'box': [1, 9, 9], 'position': [6.5, 0, 5], 'color': [1, 0, 0]}
    lidar = ('<lidar link="body" rate="10" columns="2" horizontal="-0.1 0.1" max_range="30"/>')
    sim = looking(make_world([fence(tmp_path), wall]), (0, 0, 5), sensors=camera() + lidar)
    assert_allclose(sim.ranges()[0, 0] * np.cos(0.1), [3, 6], atol=1e-3)
    depth_alone, images = sim.image(), sim.images()
    assert_array_equal(images['depth'], depth_alone)
    assert_allclose(depth_alone[0, 24, [26, 38]], [6, 3], atol=1e-3)
    is_fence = images['label'] == sim.world['fence'].label
    assert_array_equal(is_fence, depth_alone < 4)
    assert {*map(tuple, images['color'][is_fence])} == {(0, 200, 0)}  # with no dark fringe


def test_the_sun_shines_through_holes(tmp_path):
    world = make_world([fence(tmp_path, position=[0, 0, 3], attitude=[0, 0, 0])],
                       ground={'color': [1, 1, 1]})
    sim = looking(world, (0, 0, 2), DOWN)
    sim['sun.elevation'] = np.pi / 2
    assert sim.image(kind='grey')[0, 24, [24, 40]].tolist() == [255, round(255 * 0.68)]


def test_no_ray_slips_between_triangles():
    heights = np.random.default_rng(0).uniform(1, 1.3, (65, 65))
    world = make_world([{'terrain': {'heights': heights, 'size': [64, 64]},
                         'position': [9000, -7000, 0]}])
    sim = looking(world, [(9000, -7000, 9), (9001, -7002.5, 30)], DOWN,
                  camera(size=(641, 481), reach=100))
    assert GROUND_LABEL not in sim.image(kind='label')


@pytest.mark.parametrize('floor', [{'box': [40, 40, 1], 'position': [0, 0, -0.5]},
                                   {'terrain': {'heights': np.zeros((9, 9)), 'size': [40, 40]}}])
def test_a_floor_at_the_height_of_the_ground_hides_it(floor):
    sim = looking(make_world([floor]), (0.3, 0.1, 2), (0.2, 0.9, 1))
    assert GROUND_LABEL not in sim.image(kind='label')


def test_a_ray_that_grazes_fine_triangles_meets_them():
    world = make_world([{'terrain': {'heights': np.ones((401, 401)), 'size': [40, 40]}}])
    lidar = ('<lidar link="body" rate="10" columns="16" horizontal="0.7 0.85" rows="64" '
             'vertical="-0.003 -0.0012" max_range="60"/>')
    sim = looking(world, (-19.9, -19.9, 1.06), sensors=lidar)
    assert_allclose(sim.ranges()[0].T, np.tile(0.06 / np.sin(np.linspace(0.003, 0.0012, 64)),
                                               (16, 1)), rtol=1e-3)


@pytest.mark.parametrize('rows', [1, 16])
def test_a_long_thin_texture_is_averaged_too(tmp_path, rows):
    stripes = np.random.default_rng(0).integers(0, 256, (1, 4096, 3)).repeat(rows, axis=0)
    sim = looking(picture_of(tmp_path / 'a.png', stripes), ABOVE, DOWN, NARROW)
    assert_allclose(sim.image(kind='color')[0, 32], stripes[0].reshape(64, 64, 3).mean(axis=1),
                    atol=2)


def test_a_scene_far_from_the_origin_looks_the_same(tmp_path):
    def seen_at(x):
        mesh = {'mesh': save_stl(tmp_path / 'a.stl', np.add(CUBE, (x, 0, 0))), 'texture': 'wood',
                'name': 'a', 'position': [4, 1, 1]}
        box = {'box': [1, 1, 3], 'texture': 'bark', 'name': 'b', 'position': [x + 3, -1, 1]}
        return looking(make_world([mesh, box]), (x, 0, 2), (0, 0.3, 0)).images()

    near, far = seen_at(0), seen_at(12 * 8000)  # a whole number of the grass's repeats
    assert_allclose(far['depth'], near['depth'], rtol=1e-5)
    assert np.mean(abs(far['color'].astype(int) - near['color']) > 2) < 0.02


class Unreadable(Texture):
    def header(self):
        raise AssertionError('A texture was read.')

    pixels = header


def test_a_flight_that_reads_no_colour_reads_no_texture():
    material = Material(texture=Unreadable('a'), size=(1, 1))
    shapes = tuple(replace(shape, material=material) for shape in forest().visuals)
    world = World('a', (Obstacle('a', shapes, shapes),), ground_material=material)
    sim = looking(world, (0, 0, 2), sensors=camera() + LIDAR.format('spin="cw"'))
    assert np.isfinite(sim.images(kinds=['depth', 'label'])['depth']).any()
    assert sim.points()['intensity'].any()
    with pytest.raises(AssertionError, match='A texture was read'):
        sim.image(kind='grey')


def test_a_texture_that_breaks_off_is_named_once(tmp_path, caplog):
    path = tmp_path / 'a.png'
    save_image(path, np.random.default_rng(0).integers(0, 256, (64, 64, 3)))
    path.write_bytes(path.read_bytes()[:3000])
    sim = looking(make_world([{'picture': [2, 2], 'texture': str(path)}]), ABOVE, DOWN, NARROW)
    assert sim.image(kind='color').std() == 0 and sim.image(kind='grey').std() == 0
    assert caplog.text.count('a.png') == 1


def test_too_many_texels_are_refused_before_any_is_read(monkeypatch):
    monkeypatch.setattr(atlas, 'MAX_TEXELS', 2**22)
    monkeypatch.setattr(atlas.Atlas, '_fill', None)
    sim = looking(make_world([{'box': [1, 1, 1], 'texture': {'pattern': 'bark', 'seed': 9}}]),
                  (0, 0, 3))
    with pytest.raises(InputError, match=r'past the limit of 4,194,304.*grass'):
        sim.image(kind='color')


def test_an_added_obstacle_brings_its_texture():
    hill = {'terrain': {'heights': [[0, 1], [0, 0]], 'size': [2, 2]}, 'position': [1.6, 0, 0]}
    sim = looking(make_world([hill], {'texture': 'wood'}), (0, 0, 2), DOWN)
    before = sim.image(kind='color')
    sim.add_obstacle('pad', picture=(1, 1), texture='checker', lit=False)
    assert np.ptp(sim.image(kind='grey')[0, 20:28, 28:36]) > 150
    assert_array_equal(sim.image(kind='color')[0, :8], before[0, :8])
    sim.remove_obstacle('pad')
    assert_array_equal(sim.image(kind='color'), before)


def test_one_cast_gives_what_each_kind_does_alone():
    sim = looking(forest(), [(0, 0, 2), (1, 0, 3)], sensors=camera(
        'horizontal_fov="1" noise="0.01" pixel_noise="0.02" images="grey label"'))
    images = sim.images(kinds=['color', 'depth', 'label', 'grey'], vehicles=[1])
    for kind, image in images.items():
        assert_array_equal(image, sim.image(kind=kind)[1:])
    assert list(sim.images()) == ['grey', 'label']
    with pytest.raises(InputError, match='give a list'):
        sim.images(kinds='color')


def test_grey_is_what_opencv_makes_of_the_colour():
    cv2, images = need('cv2'), looking(forest(), (0, 0, 2)).images(kinds=['color', 'grey'])
    assert_allclose(images['grey'][0].astype(int),
                    cv2.cvtColor(images['color'][0], cv2.COLOR_RGB2GRAY), atol=1)


def test_a_pixel_with_no_ray_is_black_and_has_no_depth():
    sim = looking(forest(), (0, 0, 2), sensors=camera(
        'lens="fisheye" horizontal_fov="3.6" cutoff_angle="1.7"', (64, 64)))
    images, is_outside = sim.images(), np.hypot(*(np.indices((64, 64)) - 31.5)) > 32 * 1.7 / 1.8
    assert_array_equal(np.isnan(images['depth'][0]), is_outside)
    assert_array_equal(images['color'][0].any(axis=-1), ~is_outside)
    assert_allclose(points_seen(sim)[images['label'][0] == GROUND_LABEL][:, 2], 0, atol=1e-5)


def test_plain_python_draws_the_same_picture(tmp_path):
    script = f"""if True:
        import pickle, sys
        sys.path.insert(0, {str(ROOT / 'test')!r})
        from support.looking import camera, looking
        from drone_sim.world import make_world
        world = make_world(pickle.loads(bytes.fromhex(sys.argv[1])), {{'texture': 'checker'}})
        sim = looking(world, (0, 0, 2), (0, 0.4, 0), rate=(0, 0, 1), sensors=camera(
            'horizontal_fov="1.2" pixel_noise="0.01" readout_time="0.05"', (16, 12)))
        sim['fog.density'] = 0.05
        print(pickle.dumps(sim.images()).hex())"""
    obstacles = pickle.dumps([
        fence(tmp_path, position=[3, 0, 1]),
        {'cylinder': {'radius': 0.37, 'length': 2}, 'position': [4, 1.5, 1],
         'texture': 'checker'},
    ]).hex()
    results = [run_python('-c', script, obstacles,
                          env={**os.environ, 'DRONE_SIM_UNCOMPILED': flag})
               for flag in '01']
    assert not results[1].returncode, results[1].stderr
    compiled, plain = (pickle.loads(bytes.fromhex(result.stdout)) for result in results)
    assert_array_equal(plain['label'], compiled['label'])
    assert_allclose(plain['depth'], compiled['depth'], rtol=1e-5)
    assert_allclose(plain['color'].astype(int), compiled['color'], atol=2)
    assert len(np.unique(compiled['label'])) == 4


def test_the_edge_of_a_marker_is_as_white_as_its_margin():
    need('cv2')
    world = make_world([{'marker': {'family': 'apriltag_36h11', 'id': 7, 'size': 0.4}}],
                       {'color': [1, 1, 1]})
    sim = looking(world, (-1, 0.1, 0.27), (0.3, 0.26, 0), camera(size=(1280, 960)))
    images = sim.images()
    is_edge = abs(points_seen(sim)[..., :2]).max(axis=-1) > 0.245
    is_edge &= images['label'][0] > GROUND_LABEL
    assert is_edge.sum() > 1000
    assert images['color'][0][is_edge].min() > 200
