"""Textures in the live view."""

import io

import numpy as np
import pytest

from drone_sim import Simulation, load_vehicle
from drone_sim.display import LiveView
from drone_sim.display.skinned import skinned_meshes
from drone_sim.vehicle.appearance.patterns import pattern_material
from drone_sim.vehicle.geometry.shapes import Shape
from drone_sim.world import forest, make_world
from support import need, quad
from support.live import free_port
from support.pages import opened

need('viser')
Image = need('PIL.Image')


def hills(side):
    x, y = np.meshgrid(*[np.linspace(0, 6, side)] * 2)
    return make_world([{'terrain': {'heights': np.sin(x) * np.cos(y), 'size': [60, 60]}}]).visuals


def test_a_forest_is_a_mesh_for_each_texture():
    assert len(skinned_meshes(forest().visuals, 1000)) == 3


def test_thinned_terrain_keeps_its_texture_in_place():
    mesh, = skinned_meshes(hills(200), 5000)
    assert 1000 < len(mesh.faces) <= 5000
    assert mesh.coordinates == pytest.approx(mesh.vertices[:, :2] / (12, -12) + 0.5, abs=1e-5)


def test_small_meshes_leave_their_share_of_triangles_to_a_large_one():
    meshes = skinned_meshes(hills(50) + 100 * hills(2), 5100)
    assert sum(len(mesh.faces) for mesh in meshes) == 2 * 49**2 + 100 * 2


def test_another_library_reads_the_gltf():
    from drone_sim.display.live.gltf import glb_of
    box = Shape('box', (1, 2, 3), material=pattern_material('bark'))
    mesh, = skinned_meshes([box], 100)
    read, = need('trimesh').load(io.BytesIO(glb_of(mesh, 1024)), 'glb').geometry.values()
    assert read.extents == pytest.approx(box.size)
    assert read.visual.material.baseColorTexture.size == (512, 1024)


def test_large_textures_are_scaled_down_together():
    from drone_sim.display.live.gltf import longest_side
    meshes = skinned_meshes([Shape('box', (1, 1, 1), material=pattern_material('grass', seed=seed))
                             for seed in range(9)], 100)
    assert [longest_side(meshes[:count]) for count in (0, 8, 9)] == [2048, 2048, 1024]


def test_an_image_that_is_cut_short_is_named(tmp_path, caplog):
    path = tmp_path / 'half.png'
    Image.effect_noise((64, 64), 50).save(path)
    path.write_bytes(path.read_bytes()[:2000])
    world = make_world([{'box': [1, 1, 1], 'position': [3, 0, 0], 'texture': path}])
    LiveView(Simulation(load_vehicle('f450'), world=world), free_port()).close()
    assert f'A texture is not drawn: {path}' in caplog.text


def test_the_ground_moves_by_whole_repeats_of_its_texture():
    sim = Simulation(load_vehicle('f450'))
    sim.reset((5000, -700, 10))
    with LiveView(sim, free_port()) as view:
        place = view._panel._scene._ground._surface.position[:2]
    assert place == pytest.approx((5000, -700), abs=60)
    assert place % 12 == pytest.approx((0, 0))


@pytest.mark.filterwarnings('error')
@pytest.mark.parametrize('kind', ['color', 'grey', 'depth'])
def test_the_panel_shows_a_fisheye_whose_corners_have_no_ray(kind):
    sim = Simulation(quad('<camera name="c" link="body" rate="30" width="40" height="40" '
                          'max_range="50" intrinsics="6 6 19.5 19.5" lens="fisheye"/>'))
    sim.reset((0, 0, 1))
    with LiveView(sim, free_port()) as view:
        (menu, shown), = view._panel._instruments._images.values()
        menu.value = kind
        view._panel._instruments.draw(True, False)
        assert shown.image.shape == (320, 320, 3)
        assert not shown.image[-1, -1].any() and shown.image[200, 160].all()


def test_the_points_of_every_scan_of_a_pattern_lie_on_the_ground(tmp_path):
    (tmp_path / 'rays.csv').write_text('azimuth,elevation\n0,-0.3\n1,-0.4\n2,-0.9\n3,-1.2\n')
    sim = Simulation(quad('<lidar name="top" link="body" rate="10" max_range="50" columns="2" '
                          f'pattern="{tmp_path / "rays.csv"}"/>'))
    drawn = []
    with LiveView(sim, free_port()) as view:
        sim['gravity'] = 0
        sim.reset((0, 0, 5))
        for _ in range(2):
            sim.step(steps=round(0.1 / sim.dt))
            (picture,) = view._panel._scene.pictures.values()
            picture.draw(True, True, False)
            (cloud,) = picture._clouds.values()
            assert cloud.points[:, 2] + cloud.position[2] == pytest.approx([0, 0], abs=1e-3)
            drawn.extend(np.arctan2(cloud.points[:, 1], cloud.points[:, 0]))
    assert sorted(drawn) == pytest.approx([0, 1, 2, 3], abs=1e-5)


def test_a_mesh_keeps_the_materials_of_its_file(tmp_path):
    Image.new('RGB', (2, 2)).save(tmp_path / 'a.png')
    (tmp_path / 'a.mtl').write_text('newmtl red\nKd 1 0 0\nnewmtl image\nmap_Kd a.png\n')
    (tmp_path / 'a.obj').write_text(
        'mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvt 0.25 1\n'
        'usemtl red\nf 1 2 3\nusemtl image\nf 1/1 2/1 4/1\n')
    plain, textured = skinned_meshes(make_world([{'mesh': tmp_path / 'a.obj'}]).visuals, 100)
    assert plain.color == pytest.approx((1, 0, 0, 1))
    assert textured.material.texture.name == str(tmp_path / 'a.png')
    assert textured.coordinates.tolist() == [[0.25, 0]] * 3


def test_opencv_reads_a_marker_on_the_grass_in_a_browser():
    cv2 = need('cv2')
    tag = {'marker': {'family': 'apriltag_36h11', 'id': 7, 'size': 0.5}, 'position': [0, -0.7, 0]}
    world = make_world([tag])
    dictionary = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_APRILTAG_36h11)
    sim = Simulation(load_vehicle('f450'), world=world)
    with LiveView(sim, free_port()) as view, opened(view.url, 900, 500) as page:
        for _ in range(100):
            page.wait_for_timeout(300)
            pixels = np.array(Image.open(io.BytesIO(page.screenshot())).convert('RGB'))
            found = cv2.aruco.ArucoDetector(dictionary).detectMarkers(pixels)[0]
            red, green, blue = pixels[400:, :200].mean(axis=(0, 1))
            if found and green > red > blue:  # The browser loads the two in either order.
                break
    assert len(found) == 1
    assert green > red > blue
