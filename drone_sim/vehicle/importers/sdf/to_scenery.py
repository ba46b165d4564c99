"""From SDF to URDF, for scenery: a model, or a world of them."""

import re
from pathlib import Path
from xml.etree import ElementTree

from drone_sim.quantity import POSITIVE, Array
from drone_sim.vehicle.importers.reading import is_true
from drone_sim.vehicle.importers.sdf.environment import read_environment
from drone_sim.vehicle.importers.sdf.flat_model import FlatModel, flatten, stated_pose
from drone_sim.vehicle.importers.sdf.lighting import read_lighting
from drone_sim.vehicle.importers.sdf.links import LinkWriter
from drone_sim.vehicle.importers.sdf.top_model import scenery_in
from drone_sim.vehicle.importers.writing import add, add_joint, placed
from drone_sim.vehicle.pose import Pose
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.remarks import Remarks
from drone_sim.vehicle.xml.text import Budget

_FLIES = re.compile('motor.?model|ardu|mavlink', re.IGNORECASE)
# Of a saved state. Everything stands still here.
_MOTION = ('velocity', 'acceleration', 'wrench', 'linear_velocity', 'angular_velocity',
           'linear_acceleration', 'angular_acceleration', 'force', 'torque', 'joint',
           'joint_state')


def scenery_to_urdf(sdf: Element, remarks: Remarks, budget: Budget) -> Element:
    """Only the shapes, each fixed where it is in the frame of the model or of the world.

    A lone model's pose becomes an <origin>. Each link has the attribute `moves` unless it is
    static. In a world, each model's pose is under a <model>, and what the world states for all
    vehicles is under <world_property>.
    """
    top = scenery_in(sdf)
    deleted = {name.content for name in sdf.children('world[1]/state/deletions/name')}
    model = flatten(top, sdf, remarks, budget, deleted)
    vehicles = _leave_out_vehicles(model)
    link_poses, scales = _apply_state(sdf, model)
    top_pose = stated_pose(top, remarks)
    if top_pose.position.any() and _has_placed_height_map(model):
        remarks.warnings.append("The model's <pose> moves its height map, which Gazebo draws at "
                                'its <pos> alone; keep only one of them.')

    robot = ElementTree.Element('robot', name=top.xml.get('name') or Path(sdf.place).stem)
    add(robot, 'origin', **placed(top_pose))
    stated = read_environment(sdf, remarks) | read_lighting(sdf, model.included_lights, remarks)
    for name, value in stated.items():
        add(robot, 'world_property', name=name, value=value)
    for name in vehicles:
        add(robot, 'vehicle', name=name, moves='true')
    add(robot, 'link', name='__model__')
    LinkWriter(model, is_scenery=True, scales=scales).add_to(robot)
    robot.extend(link.xml for _, link, _ in model.named_parts('urdf_link'))

    static = _static_frames(model)
    owners: set[str] = set()
    for link in list(Element(robot, sdf.place).children('link'))[1:]:
        name = link.text('name')
        owner = _owner(model, name)
        pose = link_poses.get(name) or model.pose(name, link)
        add_joint(robot, name, 'fixed', '__model__', name, pose)
        parts = name.split('::')  # the models that it is in, and then itself
        if static.isdisjoint('::'.join(parts[:count]) for count in range(len(parts) + 1)):
            link.xml.set('moves', 'true')
        if owner and owner not in owners:
            owners.add(owner)
            # One that an include has merged into the world has no frame of its name.
            pose = model.pose(owner, link) if owner in model.frames else pose
            add(add(robot, 'model', name=owner), 'origin', **placed(pose))
    return Element(robot, sdf.place)


def _has_placed_height_map(model: FlatModel) -> bool:
    return any(re.search('[1-9]', position.text or '')
               for _, link, _ in model.named_parts('link')
               for position in link.xml.iterfind('*/geometry/heightmap/pos'))


def _owner(model: FlatModel, name: str) -> str:
    """The model of a world that a name is in."""
    return name.partition('::')[0] if model.is_world else ''


def _static_frames(model: FlatModel) -> set[str]:
    """The models that are static, with all that is in them, and links welded to the world."""
    # An include's <static> comes after that of its model, and counts over it.
    stated = {scope.prefix.removesuffix('::'): is_true(static.content)
              for _, static, scope in model.named_parts('static')}
    welded = {scope.full(joint.fields().text('child'))
              for _, joint, scope in model.named_parts('joint')
              if joint.xml.get('type') == 'fixed'
              and joint.xml.findtext('parent', '').strip() == 'world'}
    return {name for name, is_static in stated.items() if is_static} | welded


def _leave_out_vehicles(model: FlatModel) -> list[str]:
    """Those of a world; return their names. A file of one vehicle stands for a parked one."""
    flying = [_owner(model, scope.prefix) for _, plugin, scope in model.named_parts('plugin')
              if _FLIES.search(plugin.xml.attrib.get('filename', ''))]
    flying += [_owner(model, scope.prefix) for _, _, scope in model.named_parts('drone_sim')]
    static = _static_frames(model)
    left_out = dict.fromkeys(owner for owner in flying if owner and owner not in static)
    for tag, parts in model.parts.items():
        for part, scope in parts:
            if _owner(model, scope.prefix) in left_out:
                part.skip()
        model.parts[tag] = [(part, scope) for part, scope in parts
                            if _owner(model, scope.prefix) not in left_out]
    model.remarks.warn_of('These are vehicles, and are left out: {}. Load each as a vehicle.',
                          left_out)
    return list(left_out)


def _apply_state(sdf: Element, model: FlatModel) -> tuple[dict[str, Pose], dict[str, Array]]:
    """Move the models to the <state> that Gazebo has saved, before any pose is asked for.

    Return the links' poses in the world, and the scales of the models' shapes.
    """
    link_poses, scales = dict[str, Pose](), dict[str, Array]()

    def visit(holder: Element, prefix: str) -> None:
        for state in (*holder.children('model'), *holder.children('model_state')):
            name = prefix + state.text('name')
            if name not in model.frames:  # deleted, or an include that was not found
                state.skip()
                continue
            state.skip(*_MOTION)
            if state.first('pose'):
                model.frames[name] = ('', stated_pose(state, model.remarks), state)
            scale = state.fields().numbers_or('scale', (1, 1, 1), POSITIVE)
            if (scale != 1).any():
                scales[f'{name}::'] = scale
            for link in (*state.children('link'), *state.children('link_state')):
                link.skip(*_MOTION)
                if link.first('pose'):
                    link_poses[f'{name}::{link.text("name")}'] = stated_pose(link, model.remarks)
            visit(state, f'{name}::')

    for state in sdf.children('world[1]/state'):
        visit(state, '')
    return link_poses, scales
