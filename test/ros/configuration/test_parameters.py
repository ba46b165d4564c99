import subprocess

import pytest
import yaml
from rcl_interfaces.srv import DescribeParameters, ListParameters
from sensor_msgs.msg import FluidPressure

from drone_sim.ros.configuration.settings import CONTROLLER, SIMULATOR, initial_settings
from drone_sim.ros.sandbox import node_command
from support import ROOT, G, quad_text
from support.ros import ALOFT, LOCKSTEP


@pytest.mark.parametrize(('words', 'said'), [
    ('vehicle:=f540', 'Did you mean "f450"'),
    ('publish_rat:=100', 'Did you mean "publish_rate"'),
    ('publish_rate:=fast', "publish_rate is 'fast'"),
    ('publish_rate:=2000', 'above the physics_rate'),
    ('initial_position:=[1,2.5]', 'a list of 3 numbers'),
    ('rotor.0.efficiency:=2', 'from 0 to 1'),
    ('position.z:=2', 'read-only'),
    ('xacro_args:=mas:=2', 'Did you mean "mass"'),
    ('lockstep', 'NAME:=VALUE'),
])
def test_a_bad_start_gives_one_message_and_status_two(domain, words, said):
    result = subprocess.run([*node_command('simulator_node', {}), '-p', words],
                            capture_output=True, text=True, timeout=120, check=False)
    assert result.returncode == 2
    assert said in result.stderr and 'Traceback' not in result.stderr
    assert result.stderr.count('simulator_node: ') == 1


def test_properties_act_at_once_or_are_refused(probe):
    states = probe.simulate({**LOCKSTEP, **ALOFT, 'robot_description': quad_text()})
    assert probe.set({'payload.mass': 1, 'external.force.x': 4.0}).successful
    assert probe.get('mass') == 2
    twist = probe.after(states, lambda: probe.call('step')).twist.twist
    assert (twist.linear.x, twist.linear.z) == pytest.approx((0.008, -0.004 * G))

    for change, said in (({'wnid.x': 1.0}, 'Did you mean "wind.x"'), ({'gravity': -1}, 'from 0'),
                         ({'position.x': 1.0}, 'read-only'), ({'wind.x': 'strong'}, 'finite'),
                         ({'physics_rate': 500.0}, 'read-only'), ({'seed': 0.5}, 'whole number')):
        result = probe.set({'wind.y': 3.0, 'real_time_factor': 2, **change})
        assert not result.successful and said in result.reason
    assert (probe.get('wind.y'), probe.get('real_time_factor')) == (0, 0)


def test_a_sensor_can_be_switched_on_in_flight(probe):
    pressures = probe.listen(FluidPressure, 'barometer')
    probe.simulate()
    assert probe.set({'barometer.rate': 20}).successful
    assert probe.until(lambda: pressures)[0].fluid_pressure == pytest.approx(101325, abs=1)


@pytest.mark.parametrize(('name', 'settings'), [
    ('simulator', [*SIMULATOR, *initial_settings(4)]), ('controller', CONTROLLER)])
def test_the_config_files_hold_the_defaults_and_all_is_described(probe, name, settings):
    path, node = ROOT / 'config' / f'{name}.yaml', f'{name}_node'
    stated = yaml.safe_load(path.read_text())['/**']['ros__parameters']
    assert {setting.name: stated[setting.name] for setting in settings} == {
        setting.name: setting.default for setting in settings}

    probe.run([*node_command(node, {}), '--params-file', str(path), '-p', 'vehicle:=crazyflie'])
    names = probe.call(f'{node}/list_parameters', ListParameters).result.names
    described = probe.call(f'{node}/describe_parameters', DescribeParameters, names=names)
    assert set(stated) < set(names)
    assert {parameter.name for parameter in described.descriptors
            if not parameter.description} <= {'use_sim_time'}


def test_values_that_cannot_be_taken_as_they_are_get_a_warning(probe):
    probe.simulate({'imu.rate': 5000, 'initial_position': [0, 0, -2],
                    'initial_attitude': [0, 0, 90]})
    for said in ('imu.rate is 5000 Hz', 'start is below the ground', '90 looks like degrees'):
        probe.until_logged(said)
    assert probe.set({'setpoint.roll': 10, 'barometer.rate': 2000}).successful
    for said in ('setpoint.roll: 10 looks like degrees', 'barometer.rate is 2000 Hz'):
        probe.until_logged(said)
