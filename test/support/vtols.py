"""Tilt-rotors and tailsitters, from the project's own macros."""

import math

from drone_sim.vehicle.loader import vehicle_from_text

_ROBOT = """<robot name="vtol" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="$(find drone_sim)/urdf/wings.xacro"/>
  <xacro:airframe><contents>{body}</contents></xacro:airframe>{parts}</robot>"""
_PROPELLER = 'mass="0.08" diameter="0.254" pitch="0.15" max_rpm="10500" time_constant="0.03"'
_SKIDS = """<xacro:box_inertial mass="1.2" x="0.45" y="0.09" z="0.1" xyz="0.04 0 0"/>
  <xacro:surface color="dark" xyz="0 0 -0.15"><box size="0.4 0.4 0.01"/></xacro:surface>"""
_TRAINER = """<xacro:wing name="wing" parent="airframe" xyz="0 0 0.06" span="1.5" chord="0.22"
      mass="0.35" dihedral="0.05" incidence="0.02" cl0="0.25" cm0="-0.05" control_chord="0.25"/>
  <xacro:panel name="tailplane" parent="airframe" xyz="-0.68 0 0.035" span="0.5" chord="0.14"
      mass="0.04" stall_angle="0.35" control_chord="0.35"/>
  <xacro:fin name="fin" parent="airframe" xyz="-0.68 0 0.04" span="0.22" chord="0.15" mass="0.02"
      control_chord="0.35"/>
  <drone_sim version="1"><drag quadratic="0.006 0.02 0.02"/></drone_sim>"""


def _rotor(name, parent, xyz, spin):
    return (f'<xacro:rotor name="{name}" parent="{parent}" xyz="{xyz}" spin="{spin}" '
            f'{_PROPELLER}/>')


def _servo(name, xyz, axis, lower, upper):
    return (f'<xacro:servo name="{name}" parent="airframe" xyz="{xyz}" axis="{axis}" '
            f'lower="{lower}" upper="{upper}" time_constant="0.03" max_rate="5"/>')


def tilt_rotor(back=0.3, rear=2, servos=2, spins=('cw', 'ccw'), right_back=None):
    """The front rotors tilt, with spins from the right. The right joint counts backward."""
    right_back = back if right_back is None else right_back
    if servos == 2:
        parts = [_servo('right', '0.28 -0.3 0.06', '0 -1 0', -math.pi / 2, right_back),
                 _servo('left', '0.28 0.3 0.06', '0 1 0', -back, math.pi / 2),
                 _rotor('front_right', 'right', '0 0 0.03', spins[0]),
                 _rotor('front_left', 'left', '0 0 0.03', spins[1])]
    else:
        parts = [_servo('shaft', '0.28 0 0.06', '0 1 0', -back, math.pi / 2),
                 _rotor('front_right', 'shaft', '0 -0.3 0.03', spins[0]),
                 _rotor('front_left', 'shaft', '0 0.3 0.03', spins[1])]
    if rear == 2:
        parts += [_rotor('rear_left', 'airframe', '-0.3 0.3 0.09', spins[0]),
                  _rotor('rear_right', 'airframe', '-0.3 -0.3 0.09', spins[1])]
    else:
        parts.append(_rotor('rear', 'airframe', '-0.5 0 0.09', 'cw'))
    return vehicle_from_text(_ROBOT.format(body=_SKIDS, parts=_TRAINER + ''.join(parts)),
                             'tilt_rotor.xacro')


def tricopter_quadplane():
    """It hovers on three rotors, and a servo tilts the rear one for yaw."""
    parts = [_rotor('right', 'airframe', '0.25 -0.3 0.09', 'cw'),
             _rotor('left', 'airframe', '0.25 0.3 0.09', 'ccw'),
             _servo('tail', '-0.5 0 0.06', '1 0 0', -0.6, 0.6),
             _rotor('rear', 'tail', '0 0 0.03', 'cw'),
             _rotor('puller', 'airframe', '0.3 0 0', 'cw').replace(
                 'spin=', f'rpy="0 {math.pi / 2} 0" spin=')]
    return vehicle_from_text(_ROBOT.format(body=_SKIDS, parts=_TRAINER + ''.join(parts)),
                             'quadplane.xacro')


def tailsitter(rotors=4, heading=0.0):
    """A flying wing with elevons, which stands on its tail."""
    body = """<xacro:box_inertial mass="0.7" x="0.06" y="0.1" z="0.25" xyz="0 0 0"/>
      <xacro:surface color="dark" xyz="0 0 -0.37"><box size="0.7 0.7 0.01"/></xacro:surface>"""
    parts = [f"""<link name="nose"/><joint name="nose_joint" type="fixed"><parent link="airframe"/>
        <child link="nose"/><origin rpy="0 {-math.pi / 2} {heading}"/></joint>
      <xacro:wing name="wing" parent="nose" xyz="-0.025 0 0" span="1.0" chord="0.28" mass="0.25"
          control_chord="0.35" control_span="0.9" max_deflection="0.6" stall_angle="0.28"/>
      <xacro:fin name="fin" parent="nose" xyz="-0.25 0 0" span="0.2" chord="0.15" mass="0.02"/>
      <drone_sim version="1"><drag quadratic="0.01 0.01 0.004"/></drone_sim>"""]
    places = {4: ['0.15 -0.25', '-0.15 0.25', '0.15 0.25', '-0.15 -0.25'],
              2: ['0 -0.25', '0 0.25']}[rotors]
    for index, place in enumerate(places):
        spin = 'ccw' if index < rotors / 2 else 'cw'
        parts.append(_rotor(f'rotor_{index}', 'airframe', f'{place} 0.12', spin))
    return vehicle_from_text(_ROBOT.format(body=body, parts=''.join(parts)), 'tailsitter.xacro')
