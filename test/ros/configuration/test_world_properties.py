import pytest
from visualization_msgs.msg import Marker, MarkerArray

from drone_sim.ros.transport.inbox import LATCHED
from support.gazebo_worlds import GROUND, model, world_file


def test_the_node_has_a_worlds_properties_unless_they_are_set(probe, tmp_path):
    world = world_file(tmp_path, GROUND, model('cone', '<cone/>', '5 0 0 0 0 0'),
                       '<gravity>0 0 -3.7</gravity>',
                       '<wind><linear_velocity>5 2 0</linear_velocity></wind>')
    (tmp_path / 'fleet.yaml').write_text('vehicles: [{name: one, vehicle: f450}]')
    probe.simulate({'fleet': str(tmp_path / 'fleet.yaml'), 'world': str(world), 'wind.x': 0.0},
                   'one/odom')
    assert [probe.get(name) for name in ('gravity', 'wind.x', 'wind.y')] == [3.7, 0, 2]

    arrays = probe.listen(MarkerArray, 'obstacles', LATCHED)
    probe.until(lambda: arrays)
    cone = arrays[0].markers[-1]
    assert cone.type == Marker.TRIANGLE_LIST
    assert max(point.z for point in cone.points) == pytest.approx(0.5)
