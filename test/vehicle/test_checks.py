import re

import numpy as np
import pytest

from drone_sim.vehicle.loader import vehicle_from_text
from support import INERTIA, quad_text

QUAD = quad_text()
SERVO = ('<link name="pod"/><joint name="servo" type="{}"><parent link="body"/><child link="pod"/>'
         '<axis xyz="0 1 0"/><limit lower="{}" upper="0"/></joint>')
ON_POD = '<rotor link="pod" spin="cw" kf_per_rpm2="1e-7" km_per_rpm2="2e-9" max_rpm="8000"/>'


def warnings(text):
    return vehicle_from_text(text, 'a.urdf').warnings


@pytest.mark.parametrize(('text', 'said'), [
    (QUAD.replace('value="1.0"', 'value="3"'), 'too heavy.*Check the masses'),
    (QUAD.replace('value="1.0"', 'value="1000"'), 'in grams'),
    (QUAD.replace('"ccw"', '"cw"'), 'yaw is uncontrollable.*Check the spins'),
    (re.sub(r'(0.2 0.2 0" spin=)"c+w"', r'\1"cw"', QUAD.replace('"cw"', '"ccw"')), 'yaw is uncon'),
    (re.sub(r' -?0.2 0"', ' 0 0"', QUAD), 'roll is uncontrollable'),
    (re.sub(r'<rotor [^>]*>', '', QUAD, count=1), 'four rotors or more'),
    (re.sub(r'xyz="-?0.2 -?0.2 0"', '', QUAD), 'all at one point'),
    (quad_text(center=(0.3, 0, 0)), 'centre of mass'),
    (quad_text(rotor='rpy="3.1416 0 0"'), 'No rotor pushes upward'),
    (quad_text(inertia=np.diag([0.005, 0.005, 0.02])), 'link "body" breaks the triangle'),
    (quad_text(inertia=np.eye(3)), 'far too large'),
    (quad_text(inertia=INERTIA / 1000), 'far too small'),
    (QUAD.replace('_per_rpm2', '_per_radps2'), '91 times too small'),
    (QUAD.replace('1e-07', '9.1e-6').replace('2e-09', '1.8e-7'), '91 times too large'),
    (QUAD.replace('1e-07', '9.1e-6').replace('max_rpm="8000"', ''), '91 times too large'),
    (QUAD.replace('max_rpm="8000"', 'max_rpm="838"'), 'max_rpm in rad/s'),
    (QUAD.replace('2e-09', '1.8e-7'), 'torque over thrust'),
    (quad_text(rotor='diameter="9.4"'), 'not inches'),
    (quad_text(rotor='time_constant="30"'), 'not ms'),
    (quad_text(rotor='min_rpm="6000"'), 'only climb'),
    (QUAD.replace('<origin', '<orgin'), 'did you mean <origin>'),
    (QUAD.replace('<origin xyz', '<origin xzy'), 'xzy in an <origin>'),
    (quad_text(rest='<inertial/>'), 'move it into a <link>'),
    (QUAD.replace('0.2', '200'), 'millimetres'),
    (QUAD.replace('max_rpm="8000"', ''), 'add max_rpm'),
    (quad_text(link='<visual><geometry><sphere radius="0,1"/></geometry></visual>'),
     'decimal comma'),
    (quad_text(ON_POD, rest=SERVO.format('revolute', -1)), 'Rotor 4: tilting.*joint servo'),
    (quad_text(ON_POD, rest=SERVO.format('continuous', 0)), 'Rotor 4: tilting.*joint servo'),
    (quad_text(rest=SERVO.format('prismatic', -1)), 'held at zero: servo'),
], ids=lambda value: value if len(value) < 50 else '')
def test_a_mistake_is_a_warning_with_a_remedy(text, said):
    assert re.search(said, ' '.join(warnings(text)))


@pytest.mark.parametrize('text', [
    QUAD, quad_text(mass=25, inertia=25 * INERTIA),
    quad_text(ON_POD, rest=SERVO.format('revolute', 0)),
    quad_text(inertia=np.diag([0.00667, 0.00667, 0.0134])),
], ids=['plain', 'heavy', 'a joint with no range', 'a rounded plate'])
def test_sound_vehicles_get_none(text):
    assert warnings(text) == ()
