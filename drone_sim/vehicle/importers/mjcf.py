"""From MuJoCo's MJCF to URDF. MuJoCo compiles it, so its defaults and masses are MuJoCo's own."""

import math
import os
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias
from xml.etree import ElementTree

import numpy as np

from drone_sim.errors import InputError, import_extra
from drone_sim.quantity import STANDARD_GRAVITY, Array, Range
from drone_sim.vehicle.importers.writing import (
    Value,
    add,
    add_entries,
    add_inertial,
    add_joint,
    add_material,
    placed,
    update,
)
from drone_sim.vehicle.pose import Pose, rotation_along, rotation_from_quaternion
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.expand import read_included
from drone_sim.vehicle.xml.remarks import Remarks, listing
from drone_sim.vehicle.xml.text import Budget

MjModel: TypeAlias = Any  # MuJoCo ships no types.

# MuJoCo commands a force, so the speed that stands for it is a convention.
_FULL_RPM, _HOVER_RPM = 10_000.0, 5000.0
_NODES_PER_COPY = 30
_NO_COLOR = (0.5, 0.5, 0.5, 1)
# Those of MuJoCo's arrays with which we calculate. It takes any number for them.
_NUMBERS = ('body_mass', 'body_pos', 'body_quat', 'body_ipos', 'body_iquat', 'geom_size',
            'geom_pos', 'geom_quat', 'site_pos', 'site_quat', 'actuator_gear', 'actuator_gainprm')
_GRIDS, _MOST_CELLS = {'texture': ('width', 'height'), 'hfield': ('nrow', 'ncol')}, 4096**2


def mjcf_to_urdf(top: Element, remarks: Remarks, budget: Budget) -> Element:
    _check_size(top, top, 1, budget)
    try:
        mujoco = import_extra('mujoco', 'mjcf')
        if os.path.isfile(top.place) and not top.place.lower().endswith('.xacro'):
            model = mujoco.MjModel.from_xml_path(top.place)
        else:
            model = mujoco.MjModel.from_xml_string(ElementTree.tostring(top.xml, 'unicode'))
    except InputError as error:
        raise top.error(f'MJCF is read with MuJoCo: {error}') from None
    except ValueError as error:
        raise top.error(f'MuJoCo cannot compile it: {" ".join(str(error).split())}. Correct '
                        'that in the file.') from None
    for name in _NUMBERS:
        if not (abs(getattr(model, name)) < 1e30).all():
            raise top.error(f'a number in its {name} is huge, or not finite; correct it.')
    free = [int(body) for body in model.jnt_bodyid[model.jnt_type == mujoco.mjtJoint.mjJNT_FREE]]
    sites = model.actuator_trnid[model.actuator_trntype == mujoco.mjtTrn.mjTRN_SITE, 0]
    driven = set(model.body_rootid[model.site_bodyid[sites]].tolist()) - {0}
    roots = driven or free
    if len(roots) != 1:
        raise top.error(f'it has {len(roots)} bodies that could be the vehicle; keep one <body> '
                        'with a <freejoint/>.')
    names = {body: model.body(body).name or f'body_{body}' for body in range(model.nbody)
             if model.body_rootid[body] in roots}
    robot = ElementTree.Element('robot', name=top.xml.get('model') or Path(top.place).stem)
    links = {}
    for body, name in names.items():
        links[body] = add(robot, 'link', name=name)
        add_inertial(links[body], model.body_mass[body], [*model.body_inertia[body], 0, 0, 0],
                     _pose(model.body_ipos[body], model.body_iquat[body]))
        if (parent := int(model.body_parentid[body])) in names:
            add_joint(robot, f'{name}_joint', 'fixed', names[parent], name,
                      _pose(model.body_pos[body], model.body_quat[body]))
    _add_shapes(mujoco, model, links, remarks)
    _add_rotors(mujoco, add_entries(robot), model, names, remarks)
    _report_leftovers(mujoco, model, names, free, remarks)
    return Element(robot, top.place)


def _check_size(top: Element, element: Element, copies: float, budget: Budget) -> None:
    for child in element.children():
        tag = child.xml.tag
        if tag in ('composite', 'flexcomp'):
            raise child.error('a vehicle is one rigid body; remove what is soft.')
        if tag == 'include' and os.path.isfile(
                path := Path(top.place).parent / child.text('file')):
            child = Element(read_included(path, budget), str(path))
            budget.spend(19, 'includes')  # so that one which includes itself ends early
        if sides := [child.number(name, Range(0, 1e9)) for name in _GRIDS.get(tag, ())
                     if name in child]:
            if (cells := sides[0] * sides[-1]) > _MOST_CELLS:
                raise child.error(f'it is past the limit of {_MOST_CELLS} pixels; shrink it.')
            budget.spend(int(cells), 'characters')
        if copies > 1:
            budget.spend(int(copies * _NODES_PER_COPY))
        count = child.number('count', Range(0, 1e6)) if tag == 'replicate' else 1
        _check_size(top, child, copies * count, budget)


def _pose(position: Array, wxyz: Array) -> Pose:
    return Pose(rotation_from_quaternion(np.roll(wxyz, -1)), position)


def _add_shapes(
    mujoco: ModuleType, model: MjModel, links: dict[int, ElementTree.Element], remarks: Remarks,
) -> None:
    lost: dict[bool, list[str]] = {True: [], False: []}
    for geom in map(model.geom, np.flatnonzero(np.isin(model.geom_bodyid, list(links)))):
        kind = mujoco.mjtGeom(int(geom.type[0])).name.removeprefix('mjGEOM_').lower()
        collides, pose = bool(geom.contype[0] or geom.conaffinity[0]), _pose(geom.pos, geom.quat)
        has_own_color = geom.matid[0] < 0 or not np.array_equal(geom.rgba, _NO_COLOR)
        rgba = geom.rgba if has_own_color else model.mat_rgba[geom.matid[0]]
        radius, half_length, _ = geom.size
        rod = ('cylinder', {'radius': radius, 'length': 2 * half_length}, 0.0)
        solids: dict[str, list[tuple[str, dict[str, Value], float]]] = {
            'box': [('box', {'size': 2 * geom.size}, 0.0)], 'cylinder': [rod],
            'sphere': [('sphere', {'radius': radius}, 0.0)],
            'capsule': [rod, *(('sphere', {'radius': radius}, z)
                               for z in (-half_length, half_length))]}
        if kind not in solids:
            lost[collides].append(f'{geom.name or geom.id} ({kind})')
        for tag, sizes, z in solids.get(kind, []):
            for role in ('visual', 'collision') if collides else ('visual',):
                part = add(links[int(geom.bodyid[0])], role)
                add(part, 'origin', **placed(pose @ Pose(position=np.array([0, 0, z]))))
                add(add(part, 'geometry'), tag, **sizes)
                if role == 'visual':
                    add_material(part, [f'{share:.3g}' for share in rgba])
    remarks.warn_of('These geoms give their mass, but neither touch the ground nor are drawn: {}. '
                    'Add feet.', lost[True])
    remarks.warn_of('These geoms are not drawn: {}.', lost[False])


def _add_rotors(
    mujoco: ModuleType, entries: ElementTree.Element, model: MjModel, names: dict[int, str],
    remarks: Remarks,
) -> None:
    """A rotor is a motor on a site that pushes along one axis, and twists only about that."""
    others, reversing, lagging = [], [], []
    weight = STANDARD_GRAVITY * model.body_mass[list(names)].sum()
    for motor in map(model.actuator, range(model.nu)):
        sign = -1 if motor.ctrllimited[0] and motor.ctrlrange[1] <= 0 else 1
        force, torque = np.split(sign * motor.gear * motor.gainprm[0], 2)
        label, size = motor.name or str(motor.id), float(np.linalg.norm(force))
        lags = motor.dyntype[0] in (mujoco.mjtDyn.mjDYN_FILTER, mujoco.mjtDyn.mjDYN_FILTEREXACT)
        if (motor.trntype[0] != mujoco.mjtTrn.mjTRN_SITE or motor.trnid[1] >= 0 or not size
                or motor.biastype[0] or motor.gaintype[0] or (motor.dyntype[0] and not lags)
                or np.linalg.norm(np.cross(force, torque)) > 1e-9 * size**2
                or int((site := model.site(motor.trnid[0])).bodyid[0]) not in names):
            others.append(label)
            continue
        least, most = -math.inf, math.inf
        if motor.ctrllimited[0]:
            least, most = np.sort(sign * size * motor.ctrlrange)
        if motor.forcelimited[0]:
            least, most = np.clip((least, most), *np.sort(
                np.sign(sign * motor.gainprm[0]) * np.linalg.norm(motor.gear[:3])
                * motor.forcerange))
        kf = most / _FULL_RPM**2 if most < math.inf else weight / model.nu / _HOVER_RPM**2
        lever = force @ torque / size**2
        rotor = add(entries, 'rotor', link=names[int(site.bodyid[0])],
                    spin='cw' if lever > 0 else 'ccw',
                    **placed(_pose(site.pos, site.quat) @ Pose(rotation_along(force))),
                    kf_per_rpm2=kf, km_per_rpm2=kf * abs(lever))
        if most < math.inf:
            update(rotor, max_rpm=_FULL_RPM)
        if least > 0:
            update(rotor, min_rpm=math.sqrt(least / kf))
        elif -math.inf < least < 0:
            reversing.append(label)
        if lags:
            update(rotor, time_constant=motor.dynprm[0])
            lagging.append(label)
    if len(entries):
        remarks.notes.append(
            f'MJCF states forces and no speeds. Full thrust is taken to be at {_FULL_RPM:.0f} '
            f'rpm or, without a limit, hovering at {_HOVER_RPM:.0f}.')
    remarks.warn_of('These actuators are no rotors, and are left out: {}.', others)
    remarks.warn_of('These actuators can also pull backwards, which is not simulated: {}.',
                    reversing)
    if lagging:
        remarks.notes.append('These actuators filter their force, and here the speed has that '
                             f'lag: {listing(lagging)}.')


def _report_leftovers(
    mujoco: ModuleType, model: MjModel, names: dict[int, str], free: list[int], remarks: Remarks,
) -> None:
    joints = [model.joint(index).name or names[body]
              for index, body in enumerate(model.jnt_bodyid.tolist())
              if body in names and body not in free]
    remarks.warn_of('The vehicle is one rigid body that flies freely, so these joints are held '
                    'still: {}.', joints)
    forces = {'the air (density, viscosity)': model.opt.density or model.opt.viscosity,
              'gravcomp': model.body_gravcomp.any(), 'tendons': model.ntendon,
              'equality constraints': model.neq, 'plugins': model.nplugin,
              'joint damping': model.dof_damping.any(), 'armature': model.dof_armature.any(),
              'joint springs': model.jnt_stiffness.any(),
              'joint friction': model.dof_frictionloss.any(),
              'its gravity': np.linalg.norm(model.opt.gravity + np.array([0, 0, 9.81])) > 0.05}
    geoms = np.isin(model.geom_bodyid, list(names))
    touches = geoms & ((model.geom_contype | model.geom_conaffinity) != 0)
    switches = {'disabled actuator groups': model.opt.disableactuator,
                'the <flag>s that disable a force': model.opt.disableflags & sum(
                    int(getattr(mujoco.mjtDisableBit, f'mjDSBL_{name}'))
                    for name in ('GRAVITY', 'CONTACT', 'ACTUATION', 'CLAMPCTRL')),
                "the actuators' delay": np.any(getattr(model, 'actuator_delay', 0)),
                "the actuators' actrange": model.actuator_actlimited.any(),
                "the geoms' friction": (model.geom_friction[touches, 0] != 1).any(),
                "the geoms' condim": (model.geom_condim[touches] != 3).any(),
                "the geoms' margin": model.geom_margin[touches].any(),
                'contact pairs': model.npair}
    materials = model.geom_matid[geoms & (model.geom_matid >= 0)]
    is_floor = model.geom_type == mujoco.mjtGeom.mjGEOM_PLANE  # The ground stands for that.
    rest = {'sensors': model.nsensor, 'cameras': np.isin(model.cam_bodyid, list(names)).any(),
            'textures': (model.mat_texid[materials] >= 0).any(),
            'soft parts': model.nflex or model.nskin,
            'other bodies': model.nbody - 1 - len(names),
            "the world's geoms": ((model.geom_bodyid == 0) & ~is_floor).any()}
    for warning, features in (
        ('These are not simulated, so their forces are missing: {}. <drone_sim> has drag and '
         'buoyancy.', forces),
        ('These are ignored: {}.', switches),
        ('These parts of the MJCF are left out: {}.', rest),
    ):
        remarks.warn_of(warning, [name for name, is_used in features.items() if is_used])
