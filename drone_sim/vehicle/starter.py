"""The xacro file that a user would write to fly a URDF that has no rotors."""

import math
import os
import re
from xml.sax.saxutils import quoteattr

import numpy as np

from drone_sim.quantity import STANDARD_GRAVITY, Array
from drone_sim.vehicle.element import Element
from drone_sim.vehicle.expand import parse_tree
from drone_sim.vehicle.mass import can_rotate
from drone_sim.vehicle.remarks import Remarks
from drone_sim.vehicle.rotor import MAX_ROTORS
from drone_sim.vehicle.tree import read_tree
from drone_sim.vehicle.vehicle import Vehicle

_GUESSED_RPM = 10_000


def starter_xacro(vehicle: Vehicle) -> str:
    """Its guesses are scaled to the vehicle, so that it flies as it is."""
    mass, lines = vehicle.mass or 1.0, []
    arm = 2 * math.sqrt(vehicle.inertia[2, 2] / mass)
    if not can_rotate(vehicle.inertia):
        arm = 0.22 * mass**(1 / 3)
        moment = mass * arm**2 / 8
        lines.append(f'<mass_properties mass="{mass:.3g}" '
                     f'inertia="{moment:.3g} {moment:.3g} {2 * moment:.3g}"/>')
    places = _likely_rotors(vehicle) or [
        (f'link={quoteattr(vehicle.body_frame)} xyz="{x:.2g} {y:.2g} 0"', np.array([x, y]))
        for x, y in arm / math.sqrt(2) * np.array([(1, -1), (-1, -1), (-1, 1), (1, 1)])]
    kf = 2 * mass * STANDARD_GRAVITY / len(places) / _GUESSED_RPM**2
    km = kf * 0.06 * (max(np.hypot(*position[:2]) for _, position in places) or arm)
    clockwise = np.argsort([math.atan2(-y, x) % math.tau for _, (x, y, *_) in places]).argsort()
    lines += [f'<rotor {place} spin="{"cw" if rank % 2 else "ccw"}" kf_per_rpm2="{kf:.2g}" '
              f'km_per_rpm2="{km:.2g}" max_rpm="{_GUESSED_RPM}"/>'
              for rank, (place, _) in zip(clockwise, places, strict=True)]
    name, included = (quoteattr(text.replace('${', '$${').replace('$(', '$$('))
                      for text in (vehicle.name, os.path.basename(vehicle.source)))
    if vehicle.source.lower().endswith('.sdf'):
        return '\n'.join(['<drone_sim version="1">', *(f'  {line}' for line in lines),
                          '</drone_sim>'])
    return '\n'.join([f'<robot name={name} xmlns:xacro="http://www.ros.org/wiki/xacro">',
                      f'  <xacro:include filename={included}/>', '  <drone_sim version="1">',
                      *(f'    {line}' for line in lines), '  </drone_sim>', '</robot>'])


def _likely_rotors(vehicle: Vehicle) -> list[tuple[str, Array]]:
    """Links that turn freely or are named like rotors, in the order of their names."""
    tree = read_tree(Element(parse_tree(vehicle.urdf), vehicle.source), Remarks())
    for links in ([name for name, joint in tree.joint_above.items() if joint.kind == 'continuous'],
                  *([name for name in tree.links if re.search(word, name, re.IGNORECASE)]
                    for word in ('prop', 'rotor', 'motor'))):
        positions = {name: tree.body_from_link[name].position for name in links}
        if 3 <= len(links) <= MAX_ROTORS and np.ptp(list(positions.values()), axis=0).any():
            links.sort(key=lambda name: (len(name), name))
            # A rotor pushes along its own z, which CAD programs often point elsewhere.
            return [(f'link={quoteattr(name)}'
                     if tree.body_from_link[name].rotation[2, 2] > 0.7 else
                     f'link={quoteattr(vehicle.body_frame)} '
                     f'xyz="{" ".join(f"{x:.4g}" for x in positions[name])}"', positions[name])
                    for name in links]
    return []
