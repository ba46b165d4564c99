"""The materials in OBJ, DAE and glTF files."""

import math
import textwrap

import numpy as np
import pytest
from numpy.testing import assert_allclose

from drone_sim.vehicle.appearance.dressing import may_have_holes, skin_key, skin_of
from drone_sim.vehicle.appearance.images import file_texture
from drone_sim.vehicle.appearance.materials import Material
from support import need
from support.textured_files import (
    BLUE,
    DAE_INSTANCE,
    DAE_TEXTURE,
    GREEN,
    MIDDLES,
    OBJ,
    QUARTERS,
    RED,
    YELLOW,
    colors_at,
    mesh,
    save_dae,
    save_gltf,
    save_image,
    save_obj,
    save_quarters,
)

TEXTURED = {'pbrMetallicRoughness': {'baseColorTexture': {'index': 0}}}
ONE_HOLE = [255, 0, 255, 255]
WRITERS = {
    'obj': lambda image: save_obj(image.parent, 'Kd 0.8 0.8 0.8\nmap_Kd a.png'),
    'dae': lambda image: save_dae(image.parent),
    'gltf': lambda image: save_gltf(image.parent / 'a.gltf', TEXTURED, image),
    'embedded gltf': lambda image: save_gltf(image.parent / 'a.gltf', TEXTURED, image, True),
    'glb': lambda image: save_gltf(image.parent / 'a.glb', TEXTURED, image, True),
}


@pytest.fixture
def image(tmp_path):
    return save_quarters(tmp_path / 'a.png')


@pytest.mark.parametrize('kind', WRITERS)
@pytest.mark.parametrize('scale', [(1, 1, 1), (-2, 3, 1)])
def test_a_texture_lies_as_the_file_says(image, caplog, kind, scale):
    shape = mesh(WRITERS[kind](image), scale)
    assert colors_at(shape, np.multiply(MIDDLES, scale)) == QUARTERS
    assert not may_have_holes(shape) and caplog.text == ''


@pytest.mark.parametrize('kind', WRITERS)
def test_no_pixel_is_decoded_for_a_skin(image, monkeypatch, kind):
    shape = mesh(WRITERS[kind](image))
    decoded = []
    monkeypatch.setattr(need('PIL.ImageFile').ImageFile, 'load', decoded.append)
    assert skin_of(shape).materials[0].texture and decoded == []


@pytest.mark.parametrize('kind', WRITERS)
def test_a_shapes_material_uses_the_files_coordinates(image, kind):
    other = save_image(image.parent / 'b.png', np.array([[GREEN], [BLUE]], np.uint8))
    shape = mesh(WRITERS[kind](image), material=Material(texture=file_texture(other)))
    assert colors_at(shape, MIDDLES) == [GREEN, GREEN, BLUE, BLUE]


@pytest.mark.parametrize('kind', ['obj', 'dae', 'gltf'])
def test_a_missing_texture_is_named_once(image, caplog, kind):
    path = WRITERS[kind](image)
    image.unlink()
    assert not any(skin_of(mesh(path, (1, 1, z))).materials[0].texture for z in (1, 2))
    warning, = caplog.messages
    assert f'{image}: No such file' in warning


def test_an_unlit_shape_keeps_its_files_texture(image):
    material, = skin_of(mesh(save_dae(image.parent), is_lit=False)).materials
    assert material.texture and not material.is_lit


SCANS = {
    'illum 0': lambda image: save_obj(image.parent, 'illum 0\nmap_Kd a.png'),
    'map_Ke': lambda image: save_obj(image.parent, 'Kd 0 0 0\nmap_Ke a.png'),
    'emission': lambda image: save_dae(image.parent, f'<emission>{DAE_TEXTURE}</emission>'),
    'unlit': lambda image: save_gltf(image.parent / 'a.glb', {
        **TEXTURED, 'extensions': {'KHR_materials_unlit': {}}}, image),
    'emissive': lambda image: save_gltf(image.parent / 'a.glb', {
        'pbrMetallicRoughness': {'baseColorFactor': [0, 0, 0, 1]}, 'emissiveFactor': [1, 1, 1],
        'emissiveTexture': {'index': 0}}, image),
}


@pytest.mark.parametrize('kind', SCANS)
def test_a_scan_shows_its_photograph_unlit(image, kind):
    shape = mesh(SCANS[kind](image))
    assert colors_at(shape, MIDDLES) == QUARTERS and not skin_of(shape).materials[0].is_lit


FOLIAGE = {
    'obj': lambda image: save_obj(image.parent, 'map_Kd a.png\nmap_d a.png'),
    'dae': lambda image: save_dae(image.parent, f'<diffuse>{DAE_TEXTURE}</diffuse><transparent '
                                  f'opaque="RGB_ZERO">{DAE_TEXTURE}</transparent>'),
    'gltf': lambda image: save_gltf(image.parent / 'a.glb', {**TEXTURED, 'alphaMode': 'MASK'},
                                    image, True),
}


@pytest.mark.parametrize('kind', FOLIAGE)
def test_alpha_cuts_holes(image, kind):
    shape = mesh(FOLIAGE[kind](save_quarters(image, ONE_HOLE)))
    assert may_have_holes(shape) and colors_at(shape, MIDDLES) == [RED, None, BLUE, YELLOW]


@pytest.mark.parametrize('kind', ['obj', 'dae', 'glb'])
def test_an_opaque_material_ignores_alpha(image, kind):
    shape = mesh(WRITERS[kind](save_quarters(image, ONE_HOLE)))
    assert not may_have_holes(shape) and colors_at(shape, MIDDLES) == QUARTERS


def test_a_grey_map_of_another_size_cuts_holes(image):
    save_image(image.parent / 'mask.png', np.array([[0] * 3 + [255] * 3], np.uint8))
    shape = mesh(save_obj(image.parent, 'map_Kd a.png\nmap_d -imfchan l mask.png'))
    assert may_have_holes(shape) and colors_at(shape, MIDDLES) == [None, GREEN, None, YELLOW]


@pytest.mark.parametrize('address', [
    r'maps\my map.png', r'MAPS\My Map.PNG', '"maps/my map.png"',
    '-bm 1 -clamp off maps/my map.png', r'C:\Users\me\Desktop\beside.png'])
def test_a_map_is_found_however_it_is_written(tmp_path, address):
    save_quarters(tmp_path / ('beside.png' if 'beside' in address else 'maps/my map.png'))
    assert colors_at(mesh(save_obj(tmp_path, f'map_Kd {address}')), MIDDLES) == QUARTERS


def test_a_texture_is_found_where_gazebo_keeps_it(tmp_path):
    save_quarters(tmp_path / 'materials' / 'textures' / 'my map.png')
    path = save_dae(tmp_path / 'meshes', image='file://my%20map.png')
    assert colors_at(mesh(path), MIDDLES) == QUARTERS


def test_a_maps_options_scale_it_and_shift_it(image):
    shape = mesh(save_obj(image.parent, 'map_Kd -s 0.5 0.5 1 -o 0.5 0 0 a.png'))
    assert colors_at(shape, MIDDLES) == [YELLOW] * 4


def test_each_face_of_an_obj_has_its_own_material(tmp_path):
    text = OBJ.partition('usemtl')[0] + 'f 1 2 3\nusemtl my paint\nf 1 3 4\nv 0 2 0\n'
    path = save_obj(tmp_path, 'Kd 1 0 0\nnewmtl blue\nKd 0 0 1', f'{text}usemtl blue\nf 4 3 5\n')
    points = [(0.9, 0.1, 0), (0.1, 0.9, 0), (0.1, 1.5, 0)]
    assert colors_at(mesh(path, color=(0, 1, 0, 1)), points) == [GREEN, RED, BLUE]


def test_an_objs_corners_may_have_colours(tmp_path):
    (tmp_path / 'a.obj').write_text('v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 0 1 0 0 0 1\nf 1 2 3\n')
    assert colors_at(mesh(tmp_path / 'a.obj', (-1, 1, 1)), [(0, 0, 0), (-1, 0, 0)]) == [RED, GREEN]


def test_a_missing_mtl_file_is_named(tmp_path, caplog):
    path = save_obj(tmp_path, 'Kd 1 0 0')
    (tmp_path / 'a b.mtl').unlink()
    assert colors_at(mesh(path, color=(0, 1, 0, 1)), MIDDLES[:1]) == [GREEN]
    assert 'a b.mtl: No such file' in caplog.text


def test_a_changed_mtl_file_is_read_again(tmp_path):
    shape = mesh(save_obj(tmp_path, 'Kd 1 0 0'))
    first = skin_key(shape)
    (tmp_path / 'a b.mtl').write_text('newmtl my paint\nKd 0 0 1.0')
    assert colors_at(shape, MIDDLES[:1]) == [BLUE] and skin_key(shape) != first


def test_what_is_left_out_of_a_material_is_named(image, caplog):
    skin_of(mesh(save_obj(image.parent, 'd 0.5\nbump a.png')))
    assert 'a.obj: this is left out of its materials: translucency, a normal map' in caplog.text


def test_each_placement_in_a_dae_has_its_own_material(image):
    nodes = (f'<node id="a"><scale>-1 1 1</scale>{DAE_INSTANCE.format("paint")}</node>'
             f'<node id="b"><translate>0 0 5</translate>{DAE_INSTANCE.format("blue")}</node>')
    points = [*np.multiply(MIDDLES, (-1, 1, 1)), (0.7, 0.8, 5)]
    assert colors_at(mesh(save_dae(image.parent, nodes=nodes)), points) == [*QUARTERS, BLUE]


def test_normals_follow_a_nodes_transform_and_the_shapes_scale(image):
    nodes = (f'<node id="a"><rotate>0 0 1 90</rotate><scale>2 1 1</scale>'
             f'{DAE_INSTANCE.format("paint")}</node>')
    normals = skin_of(mesh(save_dae(image.parent, nodes=nodes), (1, -1, 2))).normals
    assert_allclose(normals, np.broadcast_to((0, -0.6, 0.8), (2, 3, 3)), atol=1e-6)


def test_a_file_without_normals_is_flat(tmp_path):
    assert skin_of(mesh(save_obj(tmp_path, 'Kd 1 0 0'))).normals is None


def test_gltfs_colours_are_linear(tmp_path):
    material = {'pbrMetallicRoughness': {'baseColorFactor': [0.2158, 1, 0, 1]}}
    path = save_gltf(tmp_path / 'a.glb', material, colors=[(1, 0.0513, 1)] * 4)
    assert colors_at(mesh(path), MIDDLES[:1]) == [(128, 64, 0)]


@pytest.mark.parametrize(('use', 'colors'), [
    ({'texCoord': 1}, QUARTERS[::-1]),
    ({'extensions': {'KHR_texture_transform': {'offset': [0.5, 0], 'scale': [0.5, 1]}}},
     [GREEN, GREEN, YELLOW, YELLOW]),
    ({'extensions': {'KHR_texture_transform': {'offset': [0, 1], 'rotation': math.pi / 2}}},
     [BLUE, RED, YELLOW, GREEN])])
def test_a_gltf_texture_has_its_own_coordinates(image, use, colors):
    material = {'pbrMetallicRoughness': {'baseColorTexture': {'index': 0, **use}}}
    assert colors_at(mesh(save_gltf(image.parent / 'a.glb', material, image)), MIDDLES) == colors


def test_a_texture_follows_a_mirrored_gltf_node(image):
    path = save_gltf(image.parent / 'a.glb', TEXTURED, image, node={'scale': [1, -1, 1]})
    assert colors_at(mesh(path), np.multiply(MIDDLES, (1, -1, 1))) == QUARTERS


def test_invalid_materials_leave_the_triangles_plain(tmp_path, caplog):
    shape = mesh(save_gltf(tmp_path / 'a.glb', TEXTURED), color=(0, 1, 0, 1))
    assert colors_at(shape, MIDDLES[:1]) == [GREEN]
    assert 'a.glb: its materials are not valid' in caplog.text


SAVED = {
    'non-breaking spaces': lambda text: text.replace(' ', '\xa0').encode(),
    'tabs': lambda text: text.replace(' ', '\t').encode(),
    'indents': lambda text: textwrap.indent(text, '  ').encode(),
    'old line ends': lambda text: text.replace('\n', '\r').encode(),
    'comments': lambda text: ('# mtllib old.mtl\n' + text.replace('.mtl', '.mtl # new')).encode(),
    'Latin-1': lambda text: text.encode('latin-1'),
    'UTF-16': lambda text: text.encode('utf-16'),
}


@pytest.mark.parametrize('name', ['a.obj', 'a b.mtl'])
@pytest.mark.parametrize('manner', SAVED)
def test_an_obj_looks_the_same_however_it_is_saved(tmp_path, caplog, name, manner):
    save_quarters(tmp_path / 'grün.png')
    path = save_obj(tmp_path, 'newmtl grün\nmap_Kd grün.png', OBJ.replace('my paint', 'grün'))
    (tmp_path / name).write_bytes(SAVED[manner]((tmp_path / name).read_text()))
    assert colors_at(mesh(path), MIDDLES) == QUARTERS and caplog.text == ''


def test_an_undefined_material_is_named_as_it_is_written(tmp_path, caplog):
    skin_of(mesh(save_obj(tmp_path, 'Kd 1 0 0', OBJ.replace('my paint', 'grün'))))
    assert 'a plain colour: grün.' in caplog.text


def test_an_objs_faces_with_two_corners_are_passed_over(tmp_path):
    assert len(mesh(save_obj(tmp_path, 'Kd 1 0 0', OBJ + 'usemtl wire\nf 1 2\n')).triangles()) == 2


@pytest.mark.parametrize(('name', 'content'), [('a.glb', b'glTF\2'), ('a.gltf', b'[' * 100_000)],
                         ids=['cut short', 'nested'])
def test_a_damaged_gltf_file_has_no_holes(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert not may_have_holes(mesh(tmp_path / name))


def test_a_daes_quoted_text_starts_no_comment(image):
    nodes = f'<extra><![CDATA[<!--]]></extra><node id="n">{DAE_INSTANCE.format("paint")}</node>'
    assert colors_at(mesh(save_dae(image.parent, nodes=nodes)), MIDDLES) == QUARTERS


def test_a_texture_that_lacks_coordinates_is_warned_of(image, caplog):
    skin_of(mesh(save_obj(image.parent, 'map_Kd a.png', OBJ + 'v 2 0 0\nf 2 5 3\n')))
    assert 'show one colour of the texture: my paint.' in caplog.text


@pytest.mark.parametrize(('level', 'is_warned_of'), [(0, False), (0.5, True), (1, False)])
def test_an_objs_tr_is_translucency_between_its_ends(tmp_path, caplog, level, is_warned_of):
    skin_of(mesh(save_obj(tmp_path, f'Tr {level}')))
    assert ('translucency' in caplog.text) == is_warned_of
