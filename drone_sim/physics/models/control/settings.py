"""The controller's modes, setpoints and gains."""

from drone_sim.errors import InputError, suggest
from drone_sim.quantity import FINITE, NOT_NEGATIVE, POSITIVE, XYZ, Quantity, Range

# A mode's number is its place here. Each leaves out one more of the outer loops.
MODES = ('off', 'position', 'velocity', 'attitude', 'rates')
OFF, POSITION, VELOCITY, ATTITUDE, RATES = map(float, range(len(MODES)))

MODE = Quantity('control.mode', '1', ', '.join(f'{n} {name}' for n, name in enumerate(MODES)),
                Range(OFF, RATES, whole=True))
UNDER_CONTROL = ('The controller commands the rotors; give it a setpoint, or set the property '
                 'control.mode to 0.')

SETPOINTS = (
    Quantity('setpoint.position', 'm', 'Position to hold, world frame', FINITE, XYZ),
    Quantity('setpoint.velocity', 'm/s', 'Velocity to hold or to feed forward, world frame',
             FINITE, XYZ),
    Quantity('setpoint.acceleration', 'm/s²', 'Feed-forward, world frame', FINITE, XYZ),
    Quantity('setpoint.jerk', 'm/s³', 'Feed-forward, world frame', FINITE, XYZ),
    Quantity('setpoint.yaw', 'rad', 'Heading to hold', FINITE),
    Quantity('setpoint.yaw_rate', 'rad/s',
             'Feed-forward; in the velocity and attitude modes it turns setpoint.yaw', FINITE),
    Quantity('setpoint.roll', 'rad', 'Roll, in the attitude mode', FINITE),
    Quantity('setpoint.pitch', 'rad', 'Pitch, in the attitude mode', FINITE),
    Quantity('setpoint.angular_velocity', 'rad/s', 'Body rate, in the rates mode', FINITE, XYZ),
    Quantity('setpoint.thrust', 'N', 'Total thrust, in the attitude and rates modes',
             NOT_NEGATIVE),
)

GAINS = (
    Quantity('control.position_gain', '1/s', 'Velocity per position error', NOT_NEGATIVE),
    Quantity('control.velocity_gain', '1/s', 'Acceleration per velocity error', NOT_NEGATIVE),
    Quantity('control.velocity_integral_gain', '1/s', 'How fast an unknown force is learnt',
             NOT_NEGATIVE),
    Quantity('control.tilt_gain', '1/s', 'Body rate per tilt error', NOT_NEGATIVE),
    Quantity('control.yaw_gain', '1/s', 'Body rate per heading error', NOT_NEGATIVE),
    Quantity('control.rate_gain', '1/s', 'Angular acceleration per rate error', NOT_NEGATIVE, XYZ),
    Quantity('control.rate_integral_gain', '1/s', 'How fast an unknown torque is learnt',
             NOT_NEGATIVE, XYZ),
    Quantity('control.max_speed', 'm/s', 'Highest speed towards setpoint.position', POSITIVE),
    Quantity('control.max_tilt', 'rad', 'Highest tilt in the position and velocity modes',
             Range(0, 1.4, includes_low=False)),
)


def mode_number(name: str | None) -> float:
    if name is None:
        return OFF
    if name not in MODES:
        raise InputError(f'There is no controller "{name}". {suggest(str(name), MODES)}')
    return float(MODES.index(name))
