"""What passes between a scenario and a real autopilot. No step reads it or writes it."""

from drone_sim.physics.model import Model
from drone_sim.quantity import FRACTION, SWITCH, XYZ, Quantity, Range

_STICK = Range(-1, 1)

# In the order of the radio's channels.
RC_CHANNELS = (
    Quantity('rc.roll', '1', "Betaflight's stick; positive rolls to the right", _STICK),
    Quantity('rc.pitch', '1', "Betaflight's stick; positive dips the nose", _STICK),
    Quantity('rc.throttle', '1', "Betaflight's stick; the vehicle hovers at about 0.5", FRACTION),
    Quantity('rc.yaw', '1', "Betaflight's stick; positive turns to the right", _STICK),
    Quantity('rc.arm', '1', "Betaflight's arming switch, AUX 1", SWITCH),
    Quantity('rc.angle_mode', '1', 'AUX 2: at 1 the sticks command angles, and at 0 rates', SWITCH,
             default=1),
    Quantity('rc.aux3', '1', 'AUX 3, for modes of your own', _STICK),
    Quantity('rc.aux4', '1', 'AUX 4, likewise', _STICK))

REPORTED = (
    Quantity('autopilot.armed', '1', 'Whether the firmware is armed'),
    Quantity('autopilot.mission_item', '1', 'The item that the firmware flies, counted from 1'),
    Quantity('autopilot.mission_done', '1', 'Whether the firmware has flown its whole mission'),
    Quantity('estimate.position', 'm', "The firmware's estimate, world frame", components=XYZ),
    Quantity('estimate.velocity', 'm/s', "The firmware's estimate, world frame", components=XYZ),
    Quantity('estimate.attitude', 'rad', "The firmware's estimate",
             components=('roll', 'pitch', 'yaw')))

FLIGHT_CONTROLLER = Model(quantities=(*RC_CHANNELS, *REPORTED),
                          direct=tuple(channel.field for channel in RC_CHANNELS))
