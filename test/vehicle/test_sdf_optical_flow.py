"""The form is that of PX4's model optical_flow, and the meaning that of its Gazebo plugin."""

import pytest
from numpy.testing import assert_allclose

from drone_sim import Simulation
from drone_sim.vehicle.loader import vehicle_from_text

FLOW = ('<sensor name="flow" type="custom" gz:type="optical_flow"><update_rate>50</update_rate>'
        '</sensor>')
CAMERA = """<sensor name="flow_camera" type="camera"><pose degrees="true">0.1 0 -0.5 0 90 0</pose>
  <update_rate>25</update_rate><camera><clip><near>0.2</near><far>12</far></clip></camera>
  </sensor>"""


def imported(sensors, rest='', namespace=''):
    return vehicle_from_text(
        f'<sdf version="1.9" {namespace}><model name="m"><link name="body"><inertial><mass>1'
        '</mass><inertia><ixx>1</ixx><iyy>1</iyy><izz>1</izz></inertia></inertial>'
        f'{sensors}</link>{rest}</model></sdf>', 'm.sdf')


@pytest.mark.parametrize('namespace', ['', 'xmlns:gz="http://gazebosim.org/schema"'])
def test_it_looks_from_where_its_camera_does(namespace):
    vehicle = imported(CAMERA + FLOW, namespace=namespace)
    sim = Simulation(vehicle)
    sim.reset((0, 0, 2.5), velocity=(3, 1, 0))
    assert_allclose([sim['optical_flow.flow.x'], sim['optical_flow.flow.y']], [[0.5], [-1.5]])
    assert not [text for text in vehicle.warnings if 'left out' in text or 'not read' in text]


def test_it_has_the_rate_and_the_range_of_its_camera():
    constants = imported(CAMERA + FLOW).constants
    assert [constants[f'optical_flow.{name}'] for name in ('rate', 'min_range', 'max_range')] == [
        25, 0.2, 12]


def test_without_its_camera_it_is_left_out_with_the_reason():
    vehicle = imported(FLOW)
    assert 'optical_flow' not in vehicle.sensors
    assert 'no camera named "flow_camera"' in ' '.join(vehicle.warnings)


def test_an_entry_of_ones_own_takes_its_place():
    own = '<drone_sim version="1"><optical_flow link="body" rate="70"/></drone_sim>'
    assert imported(CAMERA + FLOW, own).constants['optical_flow.rate'] == 70
