"""Gazebo's cameras and lidars, from SDF and from a URDF's <gazebo> blocks."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree

from drone_sim.vehicle.importers.reading import left_out_if_wrong
from drone_sim.vehicle.importers.sdf.flat_model import OUTERMOST, FlatModel, read_pose
from drone_sim.vehicle.importers.sdf.link_sensors import is_switched_off
from drone_sim.vehicle.importers.writing import Value, add_entries, new, placed
from drone_sim.vehicle.parts.optics import ALL_VISIBLE, MAX_OPTICS, read_optic
from drone_sim.vehicle.pose import Pose
from drone_sim.vehicle.tree import Tree, read_tree
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.remarks import Remarks

_IMAGES = {'camera': 'color', 'depth_camera': 'depth', 'segmentation': 'label',
           'segmentation_camera': 'label',
           **dict.fromkeys(('depth', 'rgbd', 'rgbd_camera'), 'depth color')}
OPTIC_TYPES = {**dict.fromkeys(_IMAGES, 'camera'),
               **dict.fromkeys(('lidar', 'gpu_lidar', 'ray', 'gpu_ray'), 'lidar')}
_USUAL_RATE_HZ = {'camera': 30.0, 'lidar': 10.0}


def add_optics(robot: ElementTree.Element, model: FlatModel, remarks: Remarks) -> None:
    found = []
    for name, link, scope in model.named_parts('link'):
        for sensor in _optics_of(link):
            with left_out_if_wrong(sensor, remarks, ''):
                found.append((sensor, name, model.pose_in_link(sensor, scope, name, link)))
    if found:
        tree = read_tree(Element(robot, found[0][0].place), Remarks())
        if entries := list(_entries(robot, tree, found, remarks)):
            add_entries(robot).extend(entry.xml for entry in entries)


def read_gazebo_blocks(robot: Element, tree: Tree, remarks: Remarks) -> list[Element]:
    """The URDF stays as it is, for Gazebo to read too."""
    found = []
    for block in robot.children('gazebo[@reference]'):
        for sensor in _optics_of(block):
            with left_out_if_wrong(sensor, remarks, ''):
                found.append((sensor, block.xml.attrib['reference'].strip(),
                              read_pose(sensor, OUTERMOST, '', remarks)[1]))
    return list(_entries(robot.xml, tree, found, remarks))


def _optics_of(holder: Element) -> list[Element]:
    return [sensor for sensor in holder.children('sensor')
            if sensor.xml.get('type') in OPTIC_TYPES]


def _entries(
    robot: ElementTree.Element, tree: Tree, found: list[tuple[Element, str, Pose]],
    remarks: Remarks,
) -> Iterator[Element]:
    stated = {entry.get('name') for entry in robot.iterfind('drone_sim/*')
              if entry.tag in _USUAL_RATE_HZ}
    names = set(stated)
    for sensor, link, pose in found:
        kind = OPTIC_TYPES[sensor.xml.attrib['type']]
        words = re.findall('[A-Za-z0-9]+', sensor.xml.get('name', '')[:50])
        name = base = re.sub('^(?![A-Za-z])', f'{kind}_', '_'.join(words)).rstrip('_')
        if name in stated:  # The user's own entry takes its place.
            sensor.skip()
            continue
        for number in range(2, len(names) + 2):
            name = f'{base}_{number}' if name in names else name
        with left_out_if_wrong(sensor, remarks, ''):
            if len(names) >= MAX_OPTICS:
                raise sensor.error(f'the limit is {MAX_OPTICS} cameras and lidars.')
            values = (_camera if kind == 'camera' else _lidar)(sensor)
            rate = _number(sensor, 'update_rate', 0) or _USUAL_RATE_HZ[kind]
            entry = Element(new(kind, name=name, link=link, rate=rate, **placed(pose), **values),
                            sensor.place)
            read_optic(entry, tree)
            names.add(name)
            yield entry


def _number(sensor: Element, path: str, default: float) -> float:
    above, _, name = path.rpartition('/')
    fields = next(sensor.children(above), None) if above else sensor
    return fields.fields().number_or(name, default) if fields else default


def _noise(sensor: Element, within: str) -> dict[str, float]:
    path = f'{within}/noise'
    if any(map(is_switched_off, sensor.children(path))):
        return {}
    return {'noise': _number(sensor, f'{path}/stddev', 0),
            'bias': _number(sensor, f'{path}/mean', 0)}


def _mask(sensor: Element, within: str) -> dict[str, float]:
    mask = _number(sensor, f'{within}/visibility_mask', ALL_VISIBLE)
    return {} if mask == ALL_VISIBLE else {'visibility_mask': mask}


def _camera(sensor: Element) -> dict[str, Value]:
    images = _IMAGES[sensor.xml.attrib['type']]
    has_depth = 'depth' in images
    clip = 'camera/depth_camera/clip' if has_depth else 'camera/clip'
    near, far = (_number(sensor, f'{clip}/{end}', _number(sensor, f'camera/clip/{end}', usual))
                 for end, usual in (('near', 0.1), ('far', 100)))
    return {'images': images, 'width': _number(sensor, 'camera/image/width', 320),
            'height': _number(sensor, 'camera/image/height', 240),
            'horizontal_fov': _number(sensor, 'camera/horizontal_fov', 1.047),
            'min_range': near, 'max_range': far,
            **(_noise(sensor, 'camera') if has_depth else {}), **_mask(sensor, 'camera')}


def _lidar(sensor: Element) -> dict[str, Value]:
    tag = 'ray' if sensor.xml.find('ray') is not None else 'lidar'
    values: dict[str, Value] = {'min_range': _number(sensor, f'{tag}/range/min', 0),
                                'max_range': _number(sensor, f'{tag}/range/max', 0),
                                **_noise(sensor, tag), **_mask(sensor, tag)}
    for direction, count, usual in (('horizontal', 'columns', 640), ('vertical', 'rows', 1)):
        scan = f'{tag}/scan/{direction}'
        values[count] = round(_number(sensor, f'{scan}/samples', usual)
                              * (_number(sensor, f'{scan}/resolution', 1) or 1)) or 1
        values[direction] = [_number(sensor, f'{scan}/{end}_angle', 0) for end in ('min', 'max')]
    return values
