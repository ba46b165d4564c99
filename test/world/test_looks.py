"""The world file's textures, markers, pictures and ground."""

import numpy as np
import pytest

from drone_sim import InputError, Simulation, load_vehicle
from drone_sim.vehicle.appearance.dressing import dressed, material_of
from drone_sim.vehicle.appearance.images import FileTexture
from drone_sim.vehicle.appearance.markers import Marker
from drone_sim.vehicle.appearance.materials import Material
from drone_sim.vehicle.appearance.patterns import Pattern
from drone_sim.vehicle.pose import Pose, rotation_from_rpy
from drone_sim.world import forest, gates, load_world, make_world, rooms
from support import ROOT, need, quad

TAG = {'family': 'apriltag_36h11', 'id': 7}
TAG_TEXT = 'family: apriltag_36h11, id: 7'


@pytest.fixture
def load(tmp_path):
    """Beside the world lies an image of 8 by 4 pixels."""
    def load_text(text):
        (tmp_path / 'w.yaml').write_text(text)
        return load_world(tmp_path / 'w.yaml')

    need('PIL.Image').new('RGB', (8, 4)).save(tmp_path / 'sign.png')
    return load_text


def shapes_of(**keys):
    return make_world([keys]).visuals


@pytest.mark.parametrize('path', sorted((ROOT / 'config' / 'worlds').glob('*.yaml')),
                         ids=lambda path: path.stem)
def test_all_of_a_shipped_world_has_textures(path):
    world = load_world(path)
    assert all(material_of(shape).texture for shape in world.visuals)
    assert world.ground_material.texture == Pattern('wood' if path.stem == 'rooms' else 'grass')


@pytest.mark.parametrize('generate', [forest, rooms, gates])
def test_layouts_share_a_few_textures(generate):
    assert len({shape.material.texture for seed in range(20)
                for shape in generate(seed).visuals}) <= 4


@pytest.mark.parametrize('generate', [forest, rooms, gates])
def test_no_two_generated_shapes_look_the_same(generate):
    shapes = generate(0).visuals
    assert len({shape.material for shape in shapes}) == len(shapes)


def test_the_manuals_world_loads(load):
    need('cv2')
    page = (ROOT / 'docs' / 'textures.md').read_text('utf-8')
    assert len(load(page.split('```yaml')[1].split('```')[0]).obstacles) == 4


def test_loading_makes_no_pixel(load, monkeypatch):
    need('cv2')
    for kind in (Pattern, FileTexture, Marker):
        monkeypatch.setattr(kind, 'pixels', lambda texture: pytest.fail(texture.name))
    world = load('ground: {texture: concrete}\nobstacles:\n- forest: {}\n'
                 f'- {{box: [1, 1, 1], texture: sign.png, marker: {{{TAG_TEXT}}}}}')
    Simulation(load_vehicle('f450'), world=world).step()


@pytest.mark.parametrize(('texture', 'size'), [
    ('sign.png', None), ('{file: sign.png, size: 3}', (3, 1.5)),
    ('{file: sign.png, size: [3, 1]}', (3, 1)), ('Wood', (8, 8)),
    ('{pattern: bark, size: 1}', (1, 4))])
def test_a_texture_covers_its_size(load, texture, size):
    shape, = load(f'obstacles: [{{box: [1, 1, 1], texture: {texture}}}]').visuals
    assert shape.material.size == size


def test_a_patterns_seed_is_read():
    shape, = shapes_of(box=[1, 1, 1], texture={'pattern': 'bark', 'seed': 4})
    assert shape.material.texture == Pattern('bark', 4)


def test_an_image_that_was_edited_is_another_texture(load, tmp_path):
    text = 'obstacles: [{picture: [1, 1], texture: {file: sign.png, size: 1}}]'
    load(text)
    need('PIL.Image').new('RGB', (8, 800)).save(tmp_path / 'sign.png')
    assert load(text).visuals[0].material.size == (1, 100)


@pytest.mark.parametrize('shape', [
    {'box': [1, 1, 1]}, {'forest': {'trees': 1}},
    {'terrain': {'heights': [[0, 1], [1, 0]], 'size': [1, 1]}}])
def test_a_colour_alone_is_plain(shape):
    assert material_of(shapes_of(**shape, color=[1, 0, 0])[0]) == Material((1, 0, 0, 1))


def test_terrain_is_grass():
    hill, = shapes_of(terrain={'heights': [[0, 1], [1, 0]], 'size': [1, 1]})
    assert hill.material.texture == Pattern('grass')


def test_an_obstacle_can_be_unlit_and_keep_its_texture():
    material = material_of(shapes_of(forest={'trees': 1}, lit=False)[0])
    assert (material.is_lit, material.texture.name) == (False, 'bark')


def test_the_ground_that_is_given_wins_over_the_floor_of_rooms():
    world = make_world([{'rooms': {}}], ground={'color': [0, 0, 1], 'lit': False})
    assert world.ground_material == Material((0, 0, 1, 1), is_lit=False)


def test_a_pictures_top_is_towards_x_and_its_width_along_y(load):
    sheet, = load('obstacles: [{picture: [4, 2], texture: sign.png}]').visuals
    corners, skin = dressed(sheet, 4)
    on_top = (corners[..., 2] > 0).all(axis=1)
    top_left = np.isclose(skin.coordinates[on_top], 0).all(axis=2)
    assert corners[on_top][top_left][0, :2] == pytest.approx((1, 2))


@pytest.mark.parametrize(('keys', 'places', 'side'), [
    ({'box': [2, 1, 0.1]}, [(0, 0, 0.05), (0, 0, -0.05)], 0.8),
    ({'box': [0.2, 4, 2]}, [(0.1, 0, 0), (-0.1, 0, 0)], 1.6),
    ({'box': [2, 2, 2]}, np.kron(np.eye(3), [[1], [-1]]), 1.6),
    ({'box': [2, 1, 0.5], 'marker': TAG | {'face': '-y'}}, [(0, -0.5, 0)], 0.4),
    ({'box': [1, 1, 2], 'marker': TAG | {'face': '+z', 'size': 0.3}}, [(0, 0, 1)], 0.3),
    ({'cylinder': {'radius': 0.5**0.5, 'length': 4}}, [(0, 0, 2), (0, 0, -2)], 0.8),
    ({'marker': TAG | {'size': 0.5}}, [(0, 0, 0)], 0.5)])
def test_a_marker_is_square_on_the_faces_that_hold_the_largest(keys, places, side):
    need('cv2')
    sheets = [shape for shape in shapes_of(**{'marker': TAG} | keys) if shape.material]
    assert np.array([sheet.pose.position for sheet in sheets]) == pytest.approx(np.array(places))
    for sheet in sheets:
        is_black = sheet.material.texture.pixels()[..., 0] == 0
        shares = [is_black.any(axis=axis).mean() for axis in (0, 1)]
        assert np.multiply(shares, sheet.material.size) == pytest.approx([side, side])
        assert sorted(sheet.size)[1:] == pytest.approx([1.25 * side] * 2)


def photograph(keys, camera):
    """The camera's focal length is 320 pixels."""
    sim = Simulation(quad('<camera name="c" link="body" rate="30" width="640" height="480" '
                          f'horizontal_fov="{np.pi / 2}" max_range="50"/>'),
                     world=make_world([keys]))
    sim.reset(camera.position, camera.quaternion)
    return sim.image('c', 'color')[0]


@pytest.mark.parametrize(('face', 'pitch', 'yaw'), [
    ('-x', 0, 0), ('+x', 0, 180), ('-y', 0, 90), ('+y', 0, -90), ('+z', 90, 0), ('-z', -90, 0)])
def test_opencv_finds_a_marker_upright_and_at_its_distance_on_each_face(face, pitch, yaw):
    cv2 = need('cv2')
    sides, middle = np.array([1, 2, 3]), np.array([0, 0, 9])
    rotation = rotation_from_rpy(np.radians([0, pitch, yaw]))
    marker = {'family': 'aruco_5x5_50', 'id': 3, 'size': 0.7, 'face': face}
    image = photograph({'box': sides, 'position': middle, 'marker': marker},
                       Pose(rotation, middle - rotation[:, 0] * (sides / 2 + 1.5)))
    parameters = cv2.aruco.DetectorParameters()
    parameters.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
    (corners,), _, _ = cv2.aruco.ArucoDetector(
        cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_5X5_50), parameters).detectMarkers(image)
    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * 320 * 0.35 / 1.5
    assert corners[0] - (319.5, 239.5) == pytest.approx(square, rel=0.01)


def test_a_camera_sees_a_tinted_pattern_in_that_colour():
    wall = {'box': [1, 12, 12], 'position': [4, 0, 6], 'texture': 'bark', 'lit': False,
            'color': [0.2, 0.35, 0.5]}
    image = photograph(wall, Pose(position=np.array([0, 0, 6.0])))
    assert image.mean(axis=(0, 1)) / 255 == pytest.approx(wall['color'], abs=0.02)


@pytest.mark.parametrize('engine', ['native', 'pybullet'])
def test_a_vehicle_starts_and_falls_as_if_pictures_were_not_there(engine):
    need('cv2')
    if engine == 'pybullet':
        need('pybullet')
    heights = []
    for obstacles in ([], [{'picture': [2, 2], 'position': [0, 0, 0.02]}]):
        sim = Simulation(load_vehicle('f450'), world=make_world(obstacles), engine=engine)
        start = sim['position.z'][0]
        if obstacles:
            sim.add_obstacle('tag', marker=TAG | {'size': 1}, position=(0, 0, 0.5),
                             path=[{'time': 9, 'yaw': 1}])
        sim.reset((0, 0, 1))
        sim.step(steps=800)
        heights.append((start, sim['position.z'][0], sim['collision.count'][0]))
    assert heights[0] == heights[1]


@pytest.mark.parametrize(('keys', 'message'), [
    ('box: [1, 1, 1], texture: gone.png', 'gone.png'),
    ('box: [1, 1, 1], texture: w.yaml', 'this image is broken'),
    ('box: [1, 1, 1], texture: wide.png', 'past the limit'),
    ('box: [1, 1, 1], texture: "model://none/a.png"', 'was not found'),
    ('box: [1, 1, 1], texture: gras', 'Did you mean "grass"'),
    ('box: [1, 1, 1], texture: ', 'Choose from: grass'),
    ('box: [1, 1, 1], texture: {size: 2}', 'either a pattern or a file'),
    ('box: [1, 1, 1], texture: {file: sign.png, seed: 2}', 'only goes with a pattern'),
    ('box: [1, 1, 1], texture: {pattern: wood, size: 0}', 'size is 0'),
    ('picture: [1, 1, 1]', 'a list of 2 numbers'),
    ('box: [1, 1, 1], marker: 7', 'write the marker as'),
    ('box: [1, 1, 1], marker: {family: tag36h11, id: 7}', 'apriltag_36h11, aruco_4x4_50'),
    ('box: [1, 1, 1], marker: {family: aruco_4x4_50, id: 50}', 'from 0 to 49'),
    (f'box: [1, 1, 1], marker: {{{TAG_TEXT}, size: 0.81}}', 'at most 0.8 fits'),
    (f'cylinder: {{radius: 1, length: 1}}, marker: {{{TAG_TEXT}, face: left}}', r'\+z, -z'),
    (f'sphere: {{radius: 1}}, marker: {{{TAG_TEXT}}}', 'needs a flat face'),
    (f'marker: {{{TAG_TEXT}}}', 'needs a size'),
    (f'marker: {{{TAG_TEXT}, size: 1, face: +x}}', 'no face to choose'),
    (f'marker: {{{TAG_TEXT}, size: 1}}, color: [1, 0, 0]', 'black and white')])
def test_a_mistake_is_named_with_its_line(load, tmp_path, keys, message):
    need('cv2')
    need('PIL.Image').new('1', (20_000, 1)).save(tmp_path / 'wide.png')
    with pytest.raises(InputError, match=f'w.yaml: line 3: .*{message}'):
        load(f'obstacles:\n- box: [1, 1, 1]\n- {{{keys}}}')


def test_an_image_on_the_ground_needs_a_size(load):
    with pytest.raises(InputError, match='line 2: the ground has no edges'):
        load('obstacles: []\nground: {texture: sign.png}')


def test_the_entry_whose_texture_passes_the_limit_is_named(load):
    lines = [f'- {{box: [1, 1, 1], texture: {{pattern: grass, seed: {seed}}}}}'
             for seed in range(70)]
    with pytest.raises(InputError, match='line 66: with grass, the textures are past the limit'):
        load('\n'.join(['obstacles:', *lines]))
