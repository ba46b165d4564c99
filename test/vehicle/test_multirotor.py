import numpy as np
import pytest
from numpy.testing import assert_allclose

from drone_sim import DescriptionError, Simulation
from drone_sim.vehicle.loader import vehicle_from_text


def multirotor(**changes):
    values = {'arm_length': 0.3, 'body_mass': 0.6, 'body_size': '0.2 0.1 0.05', 'motor_mass': 0.05,
              'diameter': 0.2, 'ct': 0.11, 'cp': 0.05, 'max_rpm': 10_000, **changes}
    return vehicle_from_text(
        '<robot name="r" xmlns:xacro="http://www.ros.org/wiki/xacro">'
        '<xacro:include filename="$(find drone_sim)/urdf/multirotor.xacro"/><xacro:multirotor '
        + ' '.join(f'{name}="{value}"' for name, value in values.items()) + '/></robot>',
        'r.xacro')


@pytest.mark.parametrize('coaxial', ['false', 'true'])
@pytest.mark.parametrize('layout', ['x', 'plus'])
@pytest.mark.parametrize('arms', range(3, 9))
def test_every_layout_flies_but_three_single_rotors(arms, layout, coaxial):
    vehicle = multirotor(arms=arms, layout=layout, coaxial=coaxial)
    per_arm = 2 if coaxial == 'true' else 1
    bearings = 2 * np.pi * (np.arange(arms) + 0.5 * (layout == 'x')) / arms
    assert_allclose([complex(*rotor.position[:2]) for rotor in vehicle.rotors],
                    np.repeat(0.3 * np.exp(-1j * bearings), per_arm), atol=1e-12)
    if len(vehicle.rotors) == 3:
        assert 'yaw is uncontrollable' in vehicle.warnings[0]
        return
    assert vehicle.warnings == ()
    sim = Simulation(vehicle, controller='position')
    sim.update({'setpoint.position.z': 1, 'setpoint.position.x': 1, 'setpoint.yaw': 1})
    sim.step(steps=6000)
    assert_allclose([*sim.state.position[0], sim['attitude.yaw'][0]], (1, 0, 1, 1), atol=0.01)


def test_the_parts_add_up():
    vehicle = multirotor(arm_mass=0.03, propeller_mass=0.01, battery_mass=0.3, payload_mass=0.1,
                         battery_size='0.1 0.04 0.03', payload_xyz='0 0 -0.1', prefix='a/')
    assert vehicle.mass == pytest.approx(0.6 + 4 * 0.09 + 0.4)
    assert vehicle.center_of_mass[2] == pytest.approx((0.24 * 0.02 + 0.3 * 0.04 - 0.01) / 1.36)
    assert vehicle.inertia[2, 2] == pytest.approx(
        0.6 * 0.05 / 12 + 0.3 * 0.0116 / 12 + 0.24 * 0.09 + 0.12 * (0.09 / 3 + 0.007**2 / 4))
    assert vehicle.body_frame == 'a/base_link'


@pytest.mark.parametrize('change', [{'arms': 9}, {'layout': 'h'}, {'coaxial': 'maybe'},
                                    {'body_size': '0.1'}, {'battery_mass': 0.2}])
def test_a_bad_parameter_is_named(change):
    with pytest.raises(DescriptionError, match=next(iter(change))):
        multirotor(**change)
