"""The xacro file that a user would write to fly a URDF that has no rotors."""

import keyword
import math
import os
import re
from pathlib import Path
from xml.sax.saxutils import quoteattr

import numpy as np

from drone_sim.quantity import STANDARD_GRAVITY, Array
from drone_sim.vehicle.mass import can_rotate
from drone_sim.vehicle.parts.rotor import MAX_ROTORS
from drone_sim.vehicle.tree import read_tree
from drone_sim.vehicle.vehicle import Vehicle
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.expand import parse_tree, read_file
from drone_sim.vehicle.xml.remarks import Remarks

_GUESSED_RPM = 10_000


def starter(vehicle: Vehicle) -> tuple[str, str]:
    """Return where it goes, and the text. Its guesses are scaled so that it flies as it is."""
    block = ['<drone_sim version="1">', *(f'  {line}' for line in _entries(vehicle)),
             '</drone_sim>']
    content = read_file(Path(vehicle.source))
    top = re.search(rb'<(sdf|mujoco|robot)[\s>]', content)
    if top and top[1] == b'sdf':
        return 'put this inside its <model>', '\n'.join(block)
    if top and top[1] == b'mujoco':
        return ('save what --urdf prints as a .urdf file, and put this inside its <robot>',
                '\n'.join(block))
    # xacro fills in what it includes, so each ${name} of a plain URDF has to stand for itself.
    is_plain = b'xmlns:xacro' not in content and not vehicle.source.lower().endswith('.xacro')
    marks = re.findall(r'\$\{([A-Za-z]\w*)\}|\$[{($]', vehicle.urdf) if is_plain else []
    if not all(marks) or any(map(keyword.iskeyword, marks)):
        return 'put this inside its <robot>', '\n'.join(block)
    name, included = (_literal(quoteattr(text))
                      for text in (vehicle.name, os.path.basename(vehicle.source)))
    return 'save this beside it as a .urdf.xacro file', '\n'.join([
        f'<robot name={name} xmlns:xacro="http://www.ros.org/wiki/xacro">',
        *(f'  <xacro:property name="{mark}" value="$${{{mark}}}"/>'
          for mark in dict.fromkeys(marks)),
        f'  <xacro:include filename={included}/>', *(f'  {_literal(line)}' for line in block),
        '</robot>'])


def _literal(text: str) -> str:
    return text.replace('${', '$${').replace('$(', '$$(')


def _entries(vehicle: Vehicle) -> list[str]:
    mass, lines = vehicle.mass or 1.0, []
    arm = 2 * math.sqrt(vehicle.inertia[2, 2] / mass)
    if not can_rotate(vehicle.inertia):
        arm = 0.22 * mass**(1 / 3)
        moment = mass * arm**2 / 8
        lines.append(f'<mass_properties mass="{mass:.3g}" '
                     f'inertia="{moment:.3g} {moment:.3g} {2 * moment:.3g}"/>')
    places = _likely_rotors(vehicle)
    if not places:
        lines.append("<!-- No part looks like a propeller, so the rotors' places are made up. -->")
        places = [(_at(vehicle, hub), hub) for hub in (
            vehicle.center_of_mass + arm / math.sqrt(2) * np.array(
                [(1, -1, 0), (-1, -1, 0), (-1, 1, 0), (1, 1, 0)]))]
    hubs = np.array([hub[:2] for _, hub in places])
    hubs -= hubs.mean(axis=0)
    kf = 2 * mass * STANDARD_GRAVITY / len(places) / _GUESSED_RPM**2
    km = kf * 0.06 * (np.hypot(*hubs.T).max() or arm)
    clockwise = np.argsort([math.atan2(-y, x) % math.tau for x, y in hubs]).argsort()
    return lines + [f'<rotor {place} spin="{"cw" if rank % 2 else "ccw"}" kf_per_rpm2="{kf:.2g}" '
                    f'km_per_rpm2="{km:.2g}" max_rpm="{_GUESSED_RPM}"/>'
                    for rank, (place, _) in zip(clockwise, places, strict=True)]


def _at(vehicle: Vehicle, hub: Array) -> str:
    return (f'link={quoteattr(vehicle.body_frame)} '
            f'xyz="{" ".join(f"{x:.4g}" for x in hub.round(9) + 0.0)}"')


def _likely_rotors(vehicle: Vehicle) -> list[tuple[str, Array]]:
    """Links that turn freely, are named like rotors or turn about the vertical, by name."""
    tree = read_tree(Element(parse_tree(vehicle.urdf), vehicle.source), Remarks())
    joints, poses = tree.joint_above, tree.body_from_link
    joint_names = {name: joint.name for name, joint in joints.items()}
    for links in (
        [name for name, joint in joints.items() if joint.kind == 'continuous'],
        *([name for name in tree.links if re.search(word, label(name), re.IGNORECASE)]
          for label in (str, lambda name: joint_names.get(name, ''))
          for word in ('prop', 'rotor', 'motor')),
        [name for name, joint in joints.items() if joint.kind == 'revolute'
         and abs(poses[name].rotation[2] @ joint.axis) > 0.7 * np.linalg.norm(joint.axis)],
    ):
        if not 3 <= len(links) <= MAX_ROTORS:
            continue
        links.sort(key=lambda name: (len(name), name))
        if np.ptp([poses[name].position for name in links], axis=0).any():
            # A rotor pushes along its own z, which CAD programs often point elsewhere.
            return [(f'link={quoteattr(name)}' if poses[name].rotation[2, 2] > 0.7 else
                     _at(vehicle, poses[name].position), poses[name].position) for name in links]
        # Some exports leave every frame at the origin, and move only the masses.
        inertials = {name: tree.links[name].find('inertial') for name in links}
        hubs = [(poses[name] @ inertial.origin()).position
                for name, inertial in inertials.items() if inertial]
        if len(hubs) == len(links) and np.ptp(hubs, axis=0).any():
            return [(_at(vehicle, hub), hub) for hub in hubs]
    return []
