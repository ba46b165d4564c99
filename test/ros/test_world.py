import numpy as np
import pytest
from sensor_msgs.msg import Range
from visualization_msgs.msg import Marker, MarkerArray

from drone_sim.ros.inbox import LATCHED
from support import need
from support.ros import position, xyz

need('pybullet')


def test_a_fleet_lands_on_an_obstacle_and_on_each_other_and_rviz_gets_the_markers(probe, tmp_path):
    (tmp_path / 'fleet.yaml').write_text(
        'vehicles:\n- {name: big, vehicle: f450, initial_position: [2, 0, 0.6]}\n'
        '- {name: small, vehicle: crazyflie, initial_position: [2, 0, 0.7]}')
    states = probe.simulate({
        'fleet': str(tmp_path / 'fleet.yaml'), 'engine': 'pybullet', 'world': 'yard',
        'big.range_finder.rate': 50, 'big.range_finder.max_range': 5}, 'small/odom')
    ranges = probe.listen(Range, 'big/range_finder')
    arrays = probe.listen(MarkerArray, 'obstacles', LATCHED)
    probe.until(lambda: arrays and ranges)
    assert position(probe.newer(states, states[-1], 1.5)) == pytest.approx(
        [2, 0, 0.5 + 0.04 + 0.0125], abs=0.01)
    assert ranges[-1].range == pytest.approx(0.02, abs=1e-3)

    shown = {marker.ns: marker for marker in arrays[0].markers if marker.action == Marker.ADD}
    assert {name: marker.type for name, marker in shown.items()} == {
        'platform': Marker.CUBE, 'wall': Marker.CUBE, 'pole': Marker.CYLINDER,
        'ball': Marker.SPHERE, 'gate': Marker.CUBE}
    assert np.array([xyz(shown['pole'].scale), xyz(shown['pole'].pose.position)]).tolist() == [
        [0.16, 0.16, 2.5], [1, 1.8, 1.25]]


def test_the_native_engine_refuses_a_world(probe):
    assert probe.start('simulator_node', {'world': 'yard'}).wait(120) == 2
    assert 'set engine to "pybullet"' in probe.log
