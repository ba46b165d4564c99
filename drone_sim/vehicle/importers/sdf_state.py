"""The <state> of a world that Gazebo has saved. It counts over what the models say."""

from dataclasses import dataclass, field

from drone_sim.quantity import POSITIVE, Array
from drone_sim.vehicle.importers.sdf_model import Model, Scope, read_pose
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


def apply_state(sdf: Element, model: Model, scope: Scope) -> SavedState:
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
                model.frames[name] = ('', read_pose(state, scope, '', model.remarks)[1], state)
            given = state.fields()
            if 'scale' in given and (given.numbers('scale', [3], POSITIVE) != 1).any():
                model_scales[name] = given.numbers('scale', [3])
            for link in (*state.children('link'), *state.children('link_state')):
                link.skip(*_MOTION)
                if link.first('pose'):
                    saved.link_poses[f'{name}::{link.text("name")}'] = read_pose(
                        link, scope, '', model.remarks)[1]
            visit(state, f'{name}::')

    for state in sdf.children('world[1]/state'):
        visit(state, '')
    for name, _, own in model.each('link'):
        if (scale := model_scales.get(own.prefix.removesuffix('::'))) is not None:
            saved.scales[name] = scale
    return saved
