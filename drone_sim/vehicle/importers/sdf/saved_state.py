"""The <state> of a world that Gazebo has saved. It counts over what the models say."""

from dataclasses import dataclass, field

from drone_sim.quantity import POSITIVE, Array
from drone_sim.vehicle.importers.reading import numbers_or
from drone_sim.vehicle.importers.sdf.flat_model import OUTERMOST, FlatModel, read_pose
from drone_sim.vehicle.pose import Pose
from drone_sim.vehicle.xml.element import Element

# Everything stands still here.
_MOTION = ('velocity', 'acceleration', 'wrench', 'linear_velocity', 'angular_velocity',
           'linear_acceleration', 'angular_acceleration', 'force', 'torque', 'joint',
           'joint_state')


@dataclass
class SavedState:
    """By the link's full name."""

    link_poses: dict[str, Pose] = field(default_factory=dict)  # in the world
    scales: dict[str, Array] = field(default_factory=dict)  # of its shapes


def inserted_models(sdf: Element) -> list[Element]:
    return list(sdf.children('world[1]/state/insertions/model'))


def deleted_names(sdf: Element) -> set[str]:
    return {name.content for name in sdf.children('world[1]/state/deletions/name')}


def apply_state(sdf: Element, model: FlatModel) -> SavedState:
    """Move the models. It has to come before any pose is asked for."""
    saved, model_scales = SavedState(), dict[str, Array]()

    def visit(holder: Element, prefix: str) -> None:
        for state in (*holder.children('model'), *holder.children('model_state')):
            name = prefix + state.text('name')
            if name not in model.frames:  # deleted, or an include that was not found
                state.skip()
                continue
            state.skip(*_MOTION)
            if state.first('pose'):
                pose = read_pose(state, OUTERMOST, '', model.remarks)[1]
                model.frames[name] = ('', pose, state)
            scale = numbers_or(state.fields(), 'scale', (1, 1, 1), POSITIVE)
            if (scale != 1).any():
                model_scales[name] = scale
            for link in (*state.children('link'), *state.children('link_state')):
                link.skip(*_MOTION)
                if link.first('pose'):
                    saved.link_poses[f'{name}::{link.text("name")}'] = read_pose(
                        link, OUTERMOST, '', model.remarks)[1]
            visit(state, f'{name}::')

    for state in sdf.children('world[1]/state'):
        visit(state, '')
    for name, _, scope in model.named_parts('link'):
        owner = scope.prefix.removesuffix('::')
        if owner in model_scales:
            saved.scales[name] = model_scales[owner]
    return saved
