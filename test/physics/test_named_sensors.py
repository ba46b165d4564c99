import numpy as np
import pytest

from drone_sim import DescriptionError, InputError, Simulation
from drone_sim.scenario import load_scenario, run_scenario
from support import G, aloft, need, quad, quad_text, record, vector

FIRST = '<imu link="body" rate="1000" gyro_noise="0.1"/>'
TIP = '<imu name="tip" link="body" xyz="0.5 0 0" rate="500"/>'
BEAMS = ('<range_finder name="down" link="body" rate="100" max_range="9"/>'
         '<range_finder name="ahead" link="body" rpy="0 0 0" rate="100" max_range="9"/>')


def test_each_has_its_own_place_rate_and_constants():
    sim = aloft(quad(TIP + FIRST), {'imu.tip.accel_bias.y': 0.25}, angular_velocity=(0, 0, 2))
    assert (sim['imu.rate'], sim['imu.tip.rate'], sim['imu.accel_bias.y']) == (1000, 500, 0)
    assert vector(sim, 'imu.tip.specific_force')[0] == pytest.approx([-0.5 * 2**2, 0.25, 0])
    assert vector(sim, 'imu.specific_force')[0] == pytest.approx([0, 0, 0])
    assert sim['imu.tip.angular_velocity.z'] == 2 != sim['imu.angular_velocity.z']


def test_the_kind_alone_means_the_first():
    sim = aloft(quad(BEAMS), position=(0, 0, 3))
    assert sim['range_finder.range'] == sim['range_finder.down.range'] == pytest.approx([3])
    sim['range_finder.max_range'] = 5
    assert (sim['range_finder.down.max_range'], sim['range_finder.ahead.max_range']) == (5, 9)
    with pytest.raises(InputError, match='above its min_range'):
        sim['range_finder.ahead.min_range'] = 10


def test_noise_is_independent_and_follows_the_name():
    def noise(settings, name):
        sim = aloft(quad(settings))
        return record(sim, lambda: sim[f'{name}.angular_velocity.x'][0], 500)

    a, b = (FIRST.replace('<imu', f'<imu name="{name}"') for name in 'ab')
    first, own = noise(FIRST, 'imu'), noise(FIRST + b, 'imu.b')
    assert (noise(FIRST + a + b, 'imu') == first).all()
    assert (noise(a + b, 'imu.b') == own).all() and (noise(b, 'imu') == own).all()
    assert abs(np.corrcoef(first, own)[0, 1]) < 0.15 and own.std() == pytest.approx(0.1, rel=0.15)


def test_every_kind_can_be_repeated_and_one_can_be_switched_off():
    sim = Simulation(quad(''.join(
        f'<barometer name="b{n}" link="body" xyz="0 0 {n}" rate="9"/>'
        f'<gnss name="g{n}" link="body" xyz="0 0 {n}" rate="9" home_latitude="1" '
        f'home_longitude="2"/><magnetometer name="m{n}" link="body" rate="9" '
        f'earth_field="{n + 1}e-6 0 0"/>' for n in range(20))))
    assert sim['barometer.pressure'] - sim['barometer.b19.pressure'] == pytest.approx(
        [19 * 1.225 * G], rel=2e-3)
    assert sim['gnss.g19.altitude'] - sim['gnss.altitude'] == pytest.approx([19])
    assert sim['magnetometer.m19.field.x'] == pytest.approx([20e-6])
    sim['gnss.g3.rate'] = 0
    with pytest.raises(InputError, match=r'while gnss\.g3\.rate is 0'):
        sim['gnss.g3.altitude']


def test_each_beam_meets_its_own_obstacle(tmp_path):
    need('pybullet')
    (tmp_path / 'wall.yaml').write_text('obstacles: [{box: [2, 9, 9], position: [5, 0, 0]}]')
    sim = Simulation(quad(BEAMS), engine='pybullet', world=tmp_path / 'wall.yaml')
    sim.reset((0, 0, 3))
    assert [sim[f'range_finder.{name}.range'][0] for name in ('down', 'ahead')] == pytest.approx(
        [3, 4], abs=2e-3)


def test_scenarios_read_and_write_them_and_bags_hold_their_topics(tmp_path):
    reader = need('rosbags.rosbag2').Reader
    (tmp_path / 'a.urdf').write_text(quad_text(FIRST + TIP))
    (tmp_path / 'a.yaml').write_text(
        'vehicle: a.urdf\nduration: 0.1\nproperties: {imu.tip.gyro_bias.x: 3}\n'
        'output: {properties: [imu.tip.angular_velocity.x]}\n')
    result = run_scenario(load_scenario(tmp_path / 'a.yaml'), tmp_path / 'out', bag=True)
    assert result.final['imu.tip.angular_velocity.x'] == pytest.approx(3)
    with reader(tmp_path / 'out' / 'bag') as bag:
        assert (bag.topics['/imu'].msgcount, bag.topics['/imu/tip'].msgcount) == (101, 51)


@pytest.mark.parametrize(('settings', 'said'), [
    (FIRST + FIRST, 'is given twice; keep one, or give a second sensor a name'),
    (TIP + TIP, 'given twice'), (TIP.replace('tip', 'rate'), '"rate" is taken'),
    (TIP.replace('tip', 'a.b'), 'not a ROS name'), (FIRST + '<imu name="a" rate="1"/>', 'link is'),
    (''.join(TIP.replace('tip', f't{n}') for n in range(65)), 'limit of 64'),
])
def test_a_mistake_is_named(settings, said):
    with pytest.raises(DescriptionError, match=said):
        quad(settings)
