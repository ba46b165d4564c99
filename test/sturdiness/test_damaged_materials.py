"""Damaged materials are read, warned of or refused, and never crash."""

import numpy as np
import pytest

from drone_sim.vehicle.appearance.dressing import dressed, may_have_holes
from drone_sim.vehicle.appearance.images import file_texture
from drone_sim.world import load_world
from support import scaled
from support.damage import damaged, damaged_bytes, survives_in_place
from support.gazebo_worlds import box, model, world_file
from support.textured_files import mesh, save_dae, save_gltf, save_obj, save_quarters

GLTF = {'pbrMetallicRoughness': {'baseColorFactor': [1, 1, 1, 1], 'baseColorTexture': {
    'index': 0, 'extensions': {'KHR_texture_transform': {'scale': [2, 2], 'rotation': 1}}}},
    'alphaMode': 'MASK', 'alphaCutoff': 0.4, 'emissiveFactor': [0.1, 0, 0]}
MTL = 'Kd 1 0.5 1\nKe 0 0 0.1\nd 1\nmap_Kd -s 2 2 1 -o 0.5 0 0 a.png\nmap_d a.png'
SCRIPT = """material Base { technique { pass { diffuse 1 1 1
alpha_rejection greater 128
texture_unit { texture a.png
scale 0.5 0.5 } } } }
material Paint : Base { set $a "b" }"""
SDF = ('<material><diffuse>1 1 1 1</diffuse><emissive>0 0 0.1 1</emissive><script><uri>a.material'
       '</uri><name>Paint</name></script></material>')


@pytest.fixture(autouse=True)
def image(tmp_path):
    return save_quarters(tmp_path / 'a.png', [255, 0, 255, 255])


def check(shape):
    may_have_holes(shape)
    corners, skin = dressed(shape, 8)
    for array in (skin.material_of, skin.coordinates, skin.normals, skin.colors):
        assert array is None or (len(array) == len(corners) and np.isfinite(array).all())
    for material in skin.materials:
        assert len(material.color) == 4 and 0 <= material.cutoff <= 1
        assert all(0 <= part <= 1 for part in material.color)


@pytest.mark.parametrize('save', [
    lambda image: save_obj(image.parent, MTL), lambda image: save_dae(image.parent),
    lambda image: save_gltf(image.parent / 'a.gltf', GLTF, image, True, [(1, 0, 1)] * 4)])
def test_a_damaged_mesh(image, save):
    survives_in_place(save(image), lambda path: check(mesh(path)), 100)


def test_a_damaged_image(image):
    survives_in_place(image, lambda path: file_texture(path).pixels(), 100, damaged_bytes)


def test_a_damaged_mtl_file_is_never_an_error(tmp_path):
    shape, path = mesh(save_obj(tmp_path, MTL)), tmp_path / 'a b.mtl'
    for content in damaged(path.read_bytes(), scaled(100, 3000)):
        path.write_bytes(content)
        check(shape)


def test_a_damaged_script_is_never_an_error(tmp_path):
    world = world_file(tmp_path, model('m', box(), tag='visual', more=SDF))
    for content in damaged(SCRIPT.encode(), scaled(100, 3000)):
        (tmp_path / 'a.material').write_bytes(content)
        check(*load_world(world).visuals)
