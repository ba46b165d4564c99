import os
import signal
import socket
import struct

import numpy as np
import pytest
from geometry_msgs.msg import TwistStamped
from sensor_msgs.msg import Joy, NavSatFix
from std_msgs.msg import Float64MultiArray

from drone_sim import InputError
from drone_sim.ros.launch.arguments import ARGUMENTS
from drone_sim.ros.launch.plan import plan
from support import need, scenario_file
from support.autopilots import HOP, assert_ends, own_instance, toy_program
from support.gazebo_worlds import GROUND, world_file
from support.ros import LOCKSTEP, seconds, xyz


def test_each_vehicle_has_its_firmware_and_a_reset_starts_a_killed_one_again(probe, tmp_path):
    (tmp_path / 'fleet.yaml').write_text(
        'vehicles: [{name: a, vehicle: f450},\n'
        '  {name: b, vehicle: x500, initial_position: [5, 0, 0]}]')
    fixes, first = probe.listen(NavSatFix, 'b/gnss'), own_instance() + 2
    states = probe.simulate({
        'fleet': str(tmp_path / 'fleet.yaml'), 'autopilot': 'ardupilot',
        'autopilot_program': str(toy_program(tmp_path)), 'autopilot_instance': first,
        'autopilot_folder': str(tmp_path)}, 'a/odom')

    def pids():
        return [int((tmp_path / str(n) / 'logs' / '1.BIN').read_text())
                for n in (first, first + 1)]

    probe.until(lambda: fixes and probe.log.count('ready to arm') == 2)
    assert fixes[-1].longitude > 8.545594 + 4e-5 and 'typical ones are supplied' in probe.log
    probe.publisher(Float64MultiArray, 'a/cmd_rpm').publish(Float64MultiArray(data=[1.0] * 4))
    probe.until_logged('ArduPilot commands the rotors')

    os.kill((before := pids())[1], signal.SIGKILL)
    probe.until_logged('ArduPilot was killed by signal 9')
    assert not probe.call('step').success
    assert probe.call('reset').success
    probe.until(lambda: probe.log.count('ready to arm') == 4)
    probe.newer(states, states[-1], 0.1)
    assert (np.diff([*map(seconds, states)]) >= 0).all()
    probe.simulator.send_signal(signal.SIGINT)
    assert probe.simulator.wait(60) == 0
    for pid in (*before, *pids()):
        assert_ends(pid)


def test_time_waits_for_betaflight_and_a_joystick_moves_its_sticks(probe, monkeypatch):
    need('pymavlink')
    monkeypatch.delenv('DRONE_SIM_BETAFLIGHT', raising=False)
    host = f'127.0.0.{own_instance()}'
    with socket.socket(type=socket.SOCK_DGRAM) as peer:
        peer.bind((host, 9004))
        peer.settimeout(60)
        states = probe.simulate({'autopilot': 'betaflight', 'autopilot_address': host})
        assert '--config drone_sim.txt' in probe.log
        joy = probe.publisher(Joy, 'joy')
        for buttons in ([1, 0], [1, 0], [0, 1]):  # The first is held, which flips it once.
            joy.publish(Joy(axes=[0.2, -0.5, 0.0, -1.0, 0.4], buttons=buttons))
            probe.idle(0.2)
        probe.until(lambda: probe.get('rc.angle_mode') == 0)
        assert seconds(states[-1]) == 0
        for _ in range(10):
            peer.sendto(struct.pack('<4f', *[0.9] * 4), (host, 9002))
        assert struct.unpack('<d16H', peer.recv(2048))[1:7] == (2000, 1700, 1250, 1400, 2000, 1000)
        probe.until(lambda: seconds(states[-1]) == pytest.approx(0.02))


def test_an_added_receiver_has_its_home_at_the_worlds_site(probe, tmp_path):
    need('pymavlink')
    world = world_file(tmp_path, GROUND, '<spherical_coordinates><latitude_deg>-16.5'
                       '</latitude_deg><longitude_deg>-68.2</longitude_deg>'
                       '</spherical_coordinates>')
    probe.simulate({'autopilot': 'px4', 'autopilot_instance': own_instance(), 'world': str(world)})
    assert 'Home is at -16.500000, -68.200000.' in probe.log


def test_a_flight_test_runs_live(probe, tmp_path):
    path = scenario_file(tmp_path, HOP + 'expect: [{eventually: position.z > 1.3}]')
    probe.start('simulator_node', {'scenario': str(path), 'real_time_factor': 0,
                                   'autopilot_program': str(toy_program(tmp_path))})
    probe.until_logged('PASSED: 1 expectations')


def test_throttle_and_pwm_go_in_and_a_receiver_tells_its_velocity_and_its_loss(probe):
    speeds, fixes = probe.listen(Float64MultiArray, 'rpm'), probe.listen(NavSatFix, 'gnss')
    velocities = probe.listen(TwistStamped, 'gnss/velocity')
    states = probe.simulate({
        **LOCKSTEP, 'vehicle': 'crazyflie', 'esc.expo': 0, 'gnss.rate': 250, 'gravity': 0,
        'xacro_args': 'time_constant:=0',
        'initial_position': [0, 0, 50], 'initial_velocity': [1, 2, 3],
        **{f'rotor.{n}.max_rpm': 1000 for n in range(4)}})
    for topic, data in (('cmd_throttle', [0, 0.25, 0.64, 1]), ('cmd_pwm', [2000, 1640, 1250, 0])):
        publisher = probe.publisher(Float64MultiArray, topic)
        publisher.publish(Float64MultiArray(data=[*map(float, data)]))
        wanted = sorted([0, 500, 800, 1000], reverse=topic == 'cmd_pwm')
        probe.until(lambda wanted=wanted: speeds and np.allclose(speeds[-1].data, wanted))
    probe.until(lambda: velocities and fixes)
    assert np.allclose(xyz(velocities[-1].twist.linear), [1, 2, 3], atol=0.01)
    assert probe.set({'gnss.failed': 1}).successful and fixes[-1].status.status == 0
    probe.after(states, lambda: probe.call('step'))
    probe.until(lambda: fixes[-1].status.status == -1)


def test_the_launch_file_passes_it_on():
    given = {name: default for name, (default, _) in ARGUMENTS.items()} | {
        'autopilot': 'px4', 'autopilot_program': '~/px4'}
    assert plan(given)[0].parameters.items() >= {'autopilot': 'px4',
                                                 'autopilot_program': '~/px4'}.items()
    with pytest.raises(InputError, match='The autopilot commands the rotors'):
        plan(given | {'controller': 'true'})
