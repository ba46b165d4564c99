"""Small textured files, written out, and the colours that their shapes then have."""

import base64
import json
import struct

import numpy as np

from drone_sim.vehicle.appearance.dressing import dressed
from drone_sim.vehicle.geometry.shapes import Shape
from support import need

RED, GREEN, BLUE, YELLOW = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)
QUARTERS = [RED, GREEN, BLUE, YELLOW]  # top left, top right, bottom left, bottom right
# The middles of those quarters, on a square from 0 to 1 whose top is towards +y.
MIDDLES = [(0.25, 0.76, 0), (0.76, 0.75, 0), (0.26, 0.25, 0), (0.75, 0.24, 0)]
SQUARE = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], float)
OBJ = ('v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n'
       'usemtl my paint\nf 1/1 2/2 3/3 4/4\n')


def save_quarters(path, alphas=None):
    pixels = np.array(QUARTERS, np.uint8).reshape(2, 2, 3)
    if alphas:
        pixels = np.dstack([pixels, np.array(alphas, np.uint8).reshape(2, 2)])
    return save_image(path, pixels)


def save_image(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    need('PIL.Image').fromarray(pixels).save(path)
    return path


def mesh(path, scale=(1, 1, 1), **fields):
    need('trimesh')
    return Shape('mesh', scale, mesh=f'file://{path}', **fields)


def save_obj(folder, statements, text=OBJ):
    (folder / 'a b.mtl').write_text(f'newmtl my paint\n{statements}\n')
    (folder / 'a.obj').write_text(f'mtllib a b.mtl\n{text}')
    return folder / 'a.obj'


def _source(name, numbers, axes):
    parameters = ''.join(f'<param name="{axis}" type="float"/>' for axis in axes)
    return (f'<source id="{name}"><float_array id="{name}-a" count="{np.size(numbers)}">'
            f'{" ".join(map(str, np.ravel(numbers)))}</float_array><technique_common>'
            f'<accessor source="#{name}-a" count="{len(numbers)}" stride="{len(axes)}">'
            f'{parameters}</accessor></technique_common></source>')


DAE_TEXTURE = '<texture texture="sampler" texcoord="UV"/>'
DAE_INSTANCE = ('<instance_geometry url="#g"><bind_material><technique_common><instance_material '
                'symbol="symbol" target="#{}"/></technique_common></bind_material>'
                '</instance_geometry>')


def save_dae(folder, shading=f'<diffuse>{DAE_TEXTURE}</diffuse>', image='a.png', nodes=None):
    """A square with the material `paint`, whose normals lean to +x. There is also `blue`."""
    need('collada')
    folder.mkdir(parents=True, exist_ok=True)
    (folder / 'a.dae').write_text(f"""
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<library_images><image id="image"><init_from>{image}</init_from></image></library_images>
<library_effects><effect id="e"><profile_COMMON>
<newparam sid="surface"><surface type="2D"><init_from>image</init_from></surface></newparam>
<newparam sid="sampler"><sampler2D><source>surface</source></sampler2D></newparam>
<technique sid="t"><phong>{shading}</phong></technique></profile_COMMON></effect>
<effect id="f"><profile_COMMON><technique sid="t"><lambert><diffuse><color>0 0 1 1</color>
</diffuse></lambert></technique></profile_COMMON></effect></library_effects>
<library_materials><material id="paint"><instance_effect url="#e"/></material>
<material id="blue"><instance_effect url="#f"/></material></library_materials>
<library_geometries><geometry id="g"><mesh><!-- The library takes this for a shape. -->
{_source('p', SQUARE, 'XYZ')}{_source('uv', SQUARE[:, :2], 'ST')}
{_source('n', [(0.6, 0, 0.8)], 'XYZ')}
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<polylist count="1" material="symbol"><input semantic="VERTEX" source="#v" offset="0"/>
<input semantic="TEXCOORD" source="#uv" offset="0" set="0"/>
<input semantic="NORMAL" source="#n" offset="1"/><vcount>4</vcount><p>0 0 1 0 2 0 3 0</p>
</polylist></mesh></geometry></library_geometries><library_visual_scenes><visual_scene id="s">
{nodes or f'<node id="n">{DAE_INSTANCE.format("paint")}</node>'}
</visual_scene></library_visual_scenes><scene><instance_visual_scene url="#s"/></scene>
</COLLADA>""")
    return folder / 'a.dae'


def save_gltf(path, material, image=None, is_embedded=False, colors=None, node=None):
    """A square. Its second set of coordinates is turned by a half."""
    upright = (0, 1) + SQUARE[:, :2] * (1, -1)
    arrays = {'POSITION': SQUARE, 'TEXCOORD_0': upright, 'TEXCOORD_1': 1 - upright}
    if colors:
        arrays['COLOR_0'] = np.array(colors)
    blocks = [array[[0, 1, 2, 0, 2, 3]].astype('<f4').tobytes() for array in arrays.values()]
    document = {
        'asset': {'version': '2.0'}, 'scenes': [{'nodes': [0]}], 'materials': [material],
        'nodes': [{'mesh': 0, **(node or {})}],
        'meshes': [{'primitives': [{'material': 0, 'attributes': {
            name: index for index, name in enumerate(arrays)}}]}],
        'accessors': [{'bufferView': index, 'componentType': 5126, 'count': 6,
                       'type': f'VEC{array.shape[1]}'}
                      for index, array in enumerate(arrays.values())]}
    if image:
        source = {'uri': image.name.replace(' ', '%20')}
        if is_embedded:
            source = {'bufferView': len(blocks), 'mimeType': 'image/png'}
            blocks.append(image.read_bytes() + bytes(-image.stat().st_size % 4))
            image.unlink()
        document |= {'images': [source], 'textures': [{'source': 0}]}
    document['bufferViews'] = [
        {'buffer': 0, 'byteOffset': sum(map(len, blocks[:index])), 'byteLength': len(block)}
        for index, block in enumerate(blocks)]
    binary = b''.join(blocks)
    document['buffers'] = [{'byteLength': len(binary)}]
    if path.suffix == '.gltf':
        document['buffers'][0]['uri'] = ('data:application/octet-stream;base64,'
                                         + base64.b64encode(binary).decode())
        path.write_text(json.dumps(document))
        return path
    text = json.dumps(document).encode()
    text += b' ' * (-len(text) % 4)
    chunks = (struct.pack('<I4s', len(text), b'JSON') + text
              + struct.pack('<I4s', len(binary), b'BIN') + binary)
    path.write_bytes(struct.pack('<4sII', b'glTF', 2, 12 + len(chunks)) + chunks)
    return path


def colors_at(shape, points):
    """Unlit, from 0 to 255, at the nearest place on the shape to each. None is a hole."""
    corners, skin = dressed(shape, 32)
    corners = shape.pose.apply(corners.reshape(-1, 3)).reshape(-1, 3, 3)
    sides = (corners[:, 1:] - corners[:, :1]).transpose(0, 2, 1)
    found = []
    for point in points:
        along = (np.linalg.pinv(sides) @ (point - corners[:, 0])[..., None])[..., 0]
        weights = np.column_stack([1 - along.sum(axis=1), along]).clip(0)
        weights /= weights.sum(axis=1, keepdims=True)
        index = np.linalg.norm((weights[..., None] * corners).sum(axis=1) - point, axis=1).argmin()
        material, texel = skin.materials[skin.material_of[index]], np.full(4, 255.0)
        if material.texture:
            pixels = material.texture.pixels()
            u, v = weights[index] @ skin.coordinates[index] % 1
            texel = pixels[int(v * pixels.shape[0]), int(u * pixels.shape[1])]
        color = texel[:3] * np.array(material.color[:3])
        if skin.colors is not None:
            color = color * (weights[index] @ skin.colors[index])
        is_hole = texel[3] / 255 < material.cutoff
        found.append(None if is_hole else tuple(color.round().astype(int).tolist()))
    return found
