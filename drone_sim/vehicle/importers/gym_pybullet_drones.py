"""gym-pybullet-drones' <properties>. The rest of its model is in its code, BaseAviary.py."""

import math

from drone_sim.quantity import FINITE, NOT_NEGATIVE, POSITIVE
from drone_sim.vehicle.importers.writing import add, add_entries
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.remarks import Remarks

_GRAVITY = 9.8
_RACER_KF = 8.47e-9
_DRAG = {'drag_coeff_xy': 'drag_in_plane', 'drag_coeff_z': 'drag_axial'}


def import_properties(robot: Element, properties: Element, remarks: Remarks) -> None:
    links = {link.text('name'): link for link in robot.children('link')}
    names = [f'prop{index}_link' for index in range(4)]
    if not set(names) <= set(links) or 'prop4_link' in links:
        raise properties.error('it goes with the four links prop0_link to prop3_link; for other '
                               'rotors, add a <drone_sim> element with a <rotor> for each.')
    weight = _GRAVITY * max((mass.number('value', NOT_NEGATIVE)
                             for mass in robot.children('link/inertial/mass')), default=0)
    if weight == 0:
        raise robot.error('no link has any mass; give base_link an <inertial>.')
    kf = properties.number('kf', POSITIVE)
    constants = {'kf_per_rpm2': kf, 'km_per_rpm2': properties.number('km', NOT_NEGATIVE),
                 **{ours: properties.number(theirs, NOT_NEGATIVE)
                    for theirs, ours in _DRAG.items() if theirs in properties}}
    if 'thrust2weight' in properties:
        constants['max_rpm'] = math.sqrt(
            properties.number('thrust2weight', POSITIVE) * weight / (4 * kf))
    entries = add_entries(robot.xml)
    if 'prop_radius' in properties:
        radius = properties.number('prop_radius', POSITIVE)
        constants['diameter'] = 2 * radius
        if 'gnd_eff_coeff' in properties:
            constants['ground_effect'] = properties.number('gnd_eff_coeff', NOT_NEGATIVE)
        if 'dw_coeff_1' in properties and robot.xml.find('drone_sim/downwash') is None:
            strength, spread, start = (properties.number(f'dw_coeff_{n}', FINITE)
                                       for n in (1, 2, 3))
            add(entries, 'downwash', area=strength * (radius / 4)**2 / weight, spread=spread,
                focus=-start / spread if spread else 0)

    # Its code turns the spins over for its racer. An include loses the name, but not the constant.
    is_racer = robot.xml.get('name', '').lower().startswith('race') or kf == _RACER_KF
    spins = ('cw', 'ccw') * 2 if is_racer else ('ccw', 'cw') * 2
    for name, spin in zip(names, spins, strict=True):
        # Forces act at the centres of mass of these links, whose frames are all at the origin.
        inertial = links[name].find('inertial')
        add(entries, 'rotor', link=name, spin=spin, **constants,
            xyz=inertial.origin().position if inertial else '0 0 0')
    robot.xml.remove(properties.xml)
    remarks.notes.append(
        f"The rotors are from gym-pybullet-drones' <properties>. The file states no spins, so "
        f'they are those of its code for {"its racer" if is_racer else "a Crazyflie"}: '
        f'{", ".join(spins)}.')
