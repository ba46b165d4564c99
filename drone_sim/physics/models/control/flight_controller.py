"""What passes between a scenario and a real autopilot. No step reads it or writes it."""

from drone_sim.physics.model import Model
from drone_sim.quantity import FRACTION, SWITCH, XYZ, Quantity, Range

_STICK = Range(-1, 1)
NO_MODE = -1

# In the order of the radio's channels.
RC_CHANNELS = (
    Quantity('rc.roll', '1', 'The stick; positive rolls to the right', _STICK),
    Quantity('rc.pitch', '1', 'The stick; positive dips the nose', _STICK),
    Quantity('rc.throttle', '1', 'The stick; the vehicle hovers at about 0.5', FRACTION),
    Quantity('rc.yaw', '1', 'The stick; positive turns to the right', _STICK),
    Quantity('rc.arm', '1', "Betaflight's arming switch, AUX 1", SWITCH),
    Quantity('rc.angle_mode', '1', 'AUX 2: at 1 the sticks command angles, and at 0 rates', SWITCH,
             default=1),
    Quantity('rc.aux3', '1', 'AUX 3, for modes of your own', _STICK),
    Quantity('rc.aux4', '1', 'AUX 4, likewise', _STICK))

REQUESTED_MODE = Quantity(
    'autopilot.requested_mode', '1', 'The number of a flight mode to ask the firmware for; it '
    'goes back to -1 once that is sent', Range(NO_MODE, 65535, whole=True), default=NO_MODE)
_SETTINGS = (
    Quantity('rc.failed', '1', 'While 1, the firmware gets nothing from the radio', SWITCH),
    Quantity('ground_link.failed', '1', "While 1, the firmware hears no heartbeat from a flight "
             "test's ground station", SWITCH),
    Quantity('landing_target.id', '1', 'The marker to land on; -1 is the nearest in sight',
             Range(-1, 65535, whole=True), default=-1))

REPORTED = (
    Quantity('autopilot.mode', '1', "The number of the firmware's flight mode; -1 if unknown"),
    Quantity('autopilot.armed', '1', 'Whether the firmware is armed'),
    Quantity('autopilot.mission_item', '1', 'The item that the firmware flies, counted from 1'),
    Quantity('autopilot.mission_done', '1', 'Whether the firmware has flown its whole mission'),
    Quantity('estimate.position', 'm', "The firmware's estimate, world frame", components=XYZ),
    Quantity('estimate.velocity', 'm/s', "The firmware's estimate, world frame", components=XYZ),
    Quantity('estimate.attitude', 'rad', "The firmware's estimate",
             components=('roll', 'pitch', 'yaw')))

FLIGHT_CONTROLLER = Model(quantities=(*RC_CHANNELS, REQUESTED_MODE, *_SETTINGS, *REPORTED),
                          direct=tuple(given.field for given in (*RC_CHANNELS, REQUESTED_MODE)))
