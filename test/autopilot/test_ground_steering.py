"""What is written for a steered wheel, read as the firmwares read it."""

import pytest

from drone_sim import Simulation, load_vehicle
from drone_sim.vehicle.loader import vehicle_from_text
from support.autopilots import written_files

WHEELED = load_vehicle('aeroplane', {'wheels': 'true'})
JOINT = '<joint name="nose_wheel_steering_joint" type="revolute">'
SERVO = '<servo joint="nose_wheel_steering_joint"'


def changed(*pairs):
    text = WHEELED.urdf
    for old, new in pairs:
        assert old in text
        text = text.replace(old, new)
    return vehicle_from_text(text, 'a.urdf')


def written(firmware, vehicle):
    text = next(iter(written_files(firmware, vehicle).values()))
    rows = [line.split()[-3:-1] if firmware == 'px4' else line.split()
            for line in text.splitlines() if not line.startswith('#')]
    return {name: float(value) for name, value in rows}


def test_arduplanes_feed_forward_gives_the_turn_that_it_asks_for():
    values, speed, rate = written('ardupilot', WHEELED), 0.5, 0.2
    lag = values['STEER2SRV_TCONST']
    output = rate * (values['STEER2SRV_P'] - values['STEER2SRV_I'] * lag) * lag / speed
    assert values['SERVO6_FUNCTION'] == 21
    sim = Simulation(WHEELED)
    sim.reset(velocity=(speed, 0, 0))
    sim['servo.4.command'] = 0.4 * output * (-1 if values['SERVO6_REVERSED'] else 1)
    sim.step(steps=300)
    to_the_right = -sim['angular_velocity.z'][0] / sim['wheel.2.speed'][0]
    assert to_the_right == pytest.approx(rate / speed, rel=0.1)


@pytest.mark.parametrize(('table', 'is_reversed'), [('1000 -0.4 2000 0.4', True),
                                                    ('1000 0.4 2000 -0.4', False)])
def test_a_wheel_that_a_long_pulse_turns_left_is_reversed(table, is_reversed):
    vehicle = changed((SERVO, f'{SERVO} pwm_table="{table}"'))
    px4 = written('px4', vehicle)
    assert (px4['PWM_MAIN_FUNC6'], px4['FW_W_EN']) == (440, 1)
    assert px4.get('PWM_MAIN_REV', 0) == is_reversed * 2**5
    assert written('ardupilot', vehicle)['SERVO6_REVERSED'] == is_reversed


def test_a_wheel_on_the_rudders_servo_needs_no_output():
    vehicle = changed((JOINT, f'{JOINT}<mimic joint="fin_hinge_joint"/>'),
                      (f'{SERVO} time_constant="0.02"/>', ''))
    ardupilot = written('ardupilot', vehicle)
    assert ardupilot['GROUND_STEER_ALT'] > 0
    assert 'SERVO6_FUNCTION' not in ardupilot
    assert 'FW_W_EN' not in written('px4', vehicle)
