"""Aeroplanes from their sizes, for the macros and for AVL; and their stability derivatives."""

import math
from dataclasses import dataclass

import numpy as np

from drone_sim.simulation.rigs.wind_tunnel import WindTunnel
from drone_sim.vehicle.loader import vehicle_from_text
from support import need, words

ALPHA, SPEED, DENSITY = math.radians(3), 15.0, 1.225
CONTROL_CHORD = 0.25
MAIN_DERIVATIVES = ('CL_alpha', 'Cm_alpha', 'CL_q', 'Cm_q', 'CY_beta', 'Cl_beta', 'Cn_beta',
                    'Cl_p', 'CY_r', 'Cl_r', 'Cn_r')


@dataclass
class Part:
    macro: str
    name: str
    xyz: tuple
    span: float
    chord: float
    sweep: float = 0
    taper: float = 1
    dihedral: float = 0
    control_span: float = 0

    def as_xacro(self):
        dihedral = f'dihedral="{self.dihedral}"' * (self.macro == 'wing')
        control = f'control_chord="{CONTROL_CHORD}" control_span="{self.control_span}"'
        return (f'<xacro:{self.macro} name="{self.name}" parent="airframe" mass="1e-9" '
                f'xyz="{words(self.xyz)}" span="{self.span}" chord="{self.chord}" {dihedral} '
                f'sweep="{self.sweep}" taper="{self.taper}" {control * bool(self.control_span)}/>')

    def as_avl(self):
        """AVL's x points back, and its y to the right. One component has no cores in its wake."""
        is_fin, root = self.macro == 'fin', 2 * self.chord / (1 + self.taper)
        reach, rise = (self.span, math.pi / 2) if is_fin else (self.span / 2, self.dihedral)
        lines = ['SURFACE', self.name, '8 1 32 1', 'COMPONENT', '1',
                 *['YDUPLICATE', '0'] * (not is_fin)]
        for share in sorted({0, 1 - self.control_span, 1}):
            chord, out = root * (1 + (self.taper - 1) * share), share * reach
            lines += ['SECTION', words((
                out * math.tan(self.sweep) - self.xyz[0] - chord / 4,
                out * math.cos(rise) - self.xyz[1], out * math.sin(rise) + self.xyz[2], chord, 0))]
            for way, twin in (('both', 1), ('opposed', -1)):
                if self.control_span and share >= 1 - self.control_span:
                    lines += ['CONTROL', f'{self.name}_{way} 1 {1 - CONTROL_CHORD} 0 0 0 {twin}']
        return '\n'.join(lines)


# The centre of mass, and the parts, of which the first is the wing.
AIRFRAMES = {
    'trainer': ((-0.01, 0, 0), [
        Part('wing', 'wing', (0, 0, 0.06), 1.5, 0.22, dihedral=0.05, control_span=0.5),
        Part('panel', 'tail', (-0.68, 0, 0.035), 0.5, 0.14, control_span=1),
        Part('fin', 'fin', (-0.68, 0, 0.035), 0.22, 0.15, 0.3, 0.6, control_span=1)]),
    'flying wing': ((-0.1, 0, 0), [
        Part('wing', 'wing', (0, 0, 0), 1.2, 0.24, 0.45, 0.55, control_span=0.6),
        *(Part('fin', name, (-0.6 * math.tan(0.45), y, 0), 0.15, 0.128, 0.5, 0.5)
          for name, y in (('left', 0.6), ('right', -0.6)))]),
    'V-tail': ((-0.02, 0, 0), [
        Part('wing', 'wing', (0, 0, 0), 2.4, 0.2, 0.03, 0.6, 0.06, control_span=0.4),
        Part('wing', 'tail', (-0.9, 0, 0.02), 0.75, 0.13, 0.1, 0.7, 0.65, control_span=1)])}
# The span and the area are from krisgry/x8. The sweep, the taper and the winglets are guesses, and
# the centre of mass gives it a usual static margin.
X8 = ((-0.17, 0, 0), [
    Part('wing', 'wing', (0, 0, 0), 2.1, 0.75 / 2.1, 0.42, 0.45, control_span=0.6),
    *(Part('fin', name, (-1.05 * math.tan(0.42), y, 0), 0.2, 0.16, 0.5, 0.45)
      for name, y in (('left', 1.05), ('right', -1.05)))])


def described(center, parts, rest=''):
    return vehicle_from_text(
        '<robot name="a" xmlns:xacro="http://www.ros.org/wiki/xacro">'
        '<xacro:include filename="$(find drone_sim)/urdf/wings.xacro"/><xacro:airframe><contents>'
        f'<xacro:box_inertial mass="1" x="0.4" y="0.4" z="0.1" xyz="{words(center)}"/></contents>'
        f'</xacro:airframe>{"".join(part.as_xacro() for part in parts)}{rest}</robot>', 'a.xacro')


def coefficients(vehicle, wing, alpha=ALPHA, beta=0, p=0, q=0, r=0, servos=0):
    """In the textbooks' stability axes: forward, right and down."""
    axes = np.array([(math.cos(alpha), 0, -math.sin(alpha)), (0, -1, 0),
                     (-math.sin(alpha), 0, -math.cos(alpha))])
    lengths = np.array([wing.span, wing.chord, wing.span])
    force, torque = (load[0] @ axes.T / (DENSITY / 2 * SPEED**2 * wing.span * wing.chord)
                     for load in WindTunnel(vehicle, (1,)).loads(
        SPEED * np.array([math.cos(beta), math.sin(beta), 0]) @ axes, servos,
        (2 * SPEED * np.array([p, q, r]) / lengths) @ axes))
    return dict(zip(('CD', 'CY', 'CL', 'Cl', 'Cm', 'Cn'),
                    (*force * (-1, 1, -1), *torque / lengths), strict=True))


def our_derivatives(center, parts, rest=''):
    vehicle, nudge = described(center, parts, rest), 1e-5
    cases = {name: {name: nudge + ALPHA * (name == 'alpha')}
             for name in ('alpha', 'beta', 'p', 'q', 'r')}
    for part in parts:
        # AVL's opposed surfaces go down on the right, and its rudder to the left.
        for way, left in (('both', 1), ('opposed', -1)):
            cases[f'{part.name}_{way}'] = {'servos': [
                nudge * servo.joint.startswith(part.name) * (left if 'left' in servo.joint else 1)
                * (-1 if part.macro == 'fin' else 1) for servo in vehicle.servos]}
    level = coefficients(vehicle, parts[0])
    return {f'{name}_{case}': (value - level[name]) / nudge for case, change in cases.items()
            for name, value in coefficients(vehicle, parts[0], **change).items()}


def avl_derivatives(center, parts, folder):
    wing, path = parts[0], folder / 'plane.avl'
    path.write_text('\n'.join([
        'plane', '0', '0 0 0', words((wing.span * wing.chord, wing.chord, wing.span)),
        words(np.multiply(center, (-1, -1, 1))), '0', *(part.as_avl() for part in parts), '']))
    solver = need('optvl').OVLSolver(geo_file=str(path))
    solver.set_variable('alpha', math.degrees(ALPHA))
    solver.execute_run()
    per_degree = solver.get_control_stab_derivs()
    found = solver.get_stab_derivs() | {name: value * 180 / math.pi
                                        for name, value in per_degree.items()}
    return {name[1:].replace('/d', '_').replace("'", ''): float(value)
            for name, value in found.items() if '/' in name}
