"""A mesh's file with only one of its parts, named as Gazebo names them."""

from xml.etree import ElementTree

from drone_sim.errors import InputError
from drone_sim.vehicle.geometry.formats.gltf import joined_gltf, split_gltf


class NoSubmeshError(InputError):
    pass


def submesh_in(content: bytes, kind: str, name: str) -> bytes:
    """`kind` is the file's suffix. An STL file has no parts."""
    cutters = {'dae': _in_collada, 'obj': _in_obj, 'gltf': _in_gltf, 'glb': _in_gltf}
    kept = cutters[kind](content, name) if kind in cutters else b''
    if not kept:
        raise NoSubmeshError(name)
    return kept


def _in_collada(content: bytes, name: str) -> bytes:
    """A geometry has the name of the nearest node above it that has one."""
    def prune(xml: ElementTree.Element, inherited: str) -> int:
        label = xml.get('name', inherited) if xml.tag.endswith('node') else inherited
        count = 0
        for child in list(xml):
            if not child.tag.endswith(('instance_geometry', 'instance_controller')):
                count += prune(child, label)
            elif label == name:
                count += 1
            else:
                xml.remove(child)
        return count

    root = ElementTree.fromstring(content)
    return ElementTree.tostring(root) if prune(root, '') else b''


def _in_obj(content: bytes, name: str) -> bytes:
    """Faces belong to the latest object or group."""
    kept, is_inside, is_found = [], False, False
    for line in content.splitlines():
        if line.startswith((b'o ', b'g ')):
            is_inside = line[2:].strip() == name.encode()
        elif not line.startswith(b'f '):
            kept.append(line)
        elif is_inside:
            kept.append(line)
            is_found = True
    return b'\n'.join(kept) if is_found else b''


def _in_gltf(content: bytes, name: str) -> bytes:
    document, chunks = split_gltf(content)
    nodes = document.get('nodes', [])
    for node in nodes:
        if node.get('name') != name:
            node.pop('mesh', None)
    return joined_gltf(document, chunks) if any('mesh' in node for node in nodes) else b''
