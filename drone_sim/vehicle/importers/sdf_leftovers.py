"""Saying which parts of an SDF model are not read."""

import re

from drone_sim.vehicle.importers.sdf_model import Model
from drone_sim.vehicle.remarks import Remarks, listing

# What is read, or could mean nothing to one rigid body that flies.
_READ = {
    'model': ('link', 'joint', 'frame', 'plugin', 'pose', 'drone_sim', 'static', 'self_collide',
              'allow_auto_disable', 'enable_wind', 'urdf_link', 'urdf_joint', 'urdf_other'),
    'link': ('pose', 'inertial', 'visual', 'collision', 'sensor', 'self_collide', 'enable_wind',
             'gravity', 'kinematic', 'must_be_base_link'),
    'joint': ('pose', 'parent', 'child', 'axis', 'physics'),
    'collision': ('pose', 'geometry', 'density', 'max_contacts', 'laser_retro'),
    'inertial': ('pose', 'mass', 'inertia', 'density'),
}
_MAKES_FORCES = ('velocity_decay', 'fluid_added_mass')


def report_leftovers(model: Model, remarks: Remarks) -> None:
    unread = [tag for tag in model.parts if tag not in _READ['model']]
    weightless = []
    for kind in ('link', 'joint'):
        for name, element, _ in model.each(kind):
            if element.xml.findtext('gravity', '').strip().lower() in ('0', 'false'):
                weightless.append(name)
            for parent in (element.xml, *element.xml.iterfind('collision'),
                           *element.xml.iterfind('inertial')):
                # Gazebo's own tools write many elements that are empty or all zeros.
                unread += [child.tag for child in parent if child.tag not in _READ[parent.tag]
                           and (child.attrib or re.search('[^\\s0.]', ''.join(child.itertext())))]
    if weightless:
        remarks.warnings.append(f'These links switch gravity off, and feel it all the same: '
                                f'{listing(weightless)}. Set the property gravity.')
    if forces := [f'<{tag}>' for tag in unread if tag in _MAKES_FORCES]:
        remarks.warnings.append(f'These are not simulated, so their forces are missing: '
                                f'{listing(forces)}. <drone_sim> has drag.')
    if rest := [f'<{tag}>' for tag in unread if tag not in _MAKES_FORCES]:
        remarks.notes.append(f'These SDF elements are left out: {listing(rest)}.')
