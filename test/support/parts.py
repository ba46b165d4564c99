"""Pieces of descriptions."""

from support import KF, KM, quad

# Formulas of every kind, whose results follow from each other.
FORMULAS = """<input name="gain" value="0.5" min="0" unit="N"/>
  <lookup name="fade" rows="0 5 20" columns="0 1" values="0 0.1  1 0.8  0.5 0.2"/>
  <formula name="push" value="gain * fade(air.speed, heat) * cos(attitude.pitch)"/>
  <formula name="heat" rate="push - heat" initial="gain"/>
  <formula name="smooth" next="smooth + 5 * dt * (angular_velocity.x - smooth)"/>
  <force link="body" xyz="0.1 0 0" frame="wind" x="-push" z="heat"/>
  <torque link="body" x="-0.01 * smooth"/>
  <drive property="rotor.1.rpm" value="rotor.1.rpm + 9 * dt * (4000 * gain - rotor.1.rpm)"/>"""


def joint(name, parent='body', xyz='0 0 0', axis='0 1 0', rpy='0 0 0', more='', kind='revolute',
          link='', limit='lower="-2" upper="1"'):
    return (f'<link name="{name}">{link}</link><joint name="{name}" type="{kind}">'
            f'<parent link="{parent}"/><child link="{name}"/><origin xyz="{xyz}" rpy="{rpy}"/>'
            f'<axis xyz="{axis}"/><limit {limit} effort="1"/>{more}</joint>')


def rotor(link, xyz='0 0 0', more=''):
    return (f'<rotor link="{link}" xyz="{xyz}" spin="ccw" kf_per_rpm2="{KF}" km_per_rpm2="{KM}" '
            f'max_rpm="8000" {more}/>')


def with_servos(first='', second=''):
    return quad(f'<servo joint="a" {first}/><servo joint="b" {second}/>',
                rest=joint('a') + joint('b'))
