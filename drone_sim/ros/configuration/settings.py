"""The nodes' own parameters."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from drone_sim.autopilot import GNSS, LOOPBACK
from drone_sim.errors import InputError
from drone_sim.files.document import FLAG_WORDS
from drone_sim.messages.motion import WORLD_FRAME
from drone_sim.quantity import FINITE, MODERATE, NOT_NEGATIVE, POSITIVE, Range
from drone_sim.vehicle.loader import load_vehicle, parse_mappings, vehicle_from_text
from drone_sim.vehicle.vehicle import Vehicle

# Without a vehicle's name before them, these properties reach every vehicle of a fleet.
SURROUNDINGS = ('wind', 'atmosphere', 'gravity', 'ground', 'earth')
BUILT_INTO_ROS = re.compile(r'use_sim_time|start_type_description_service|qos_overrides\..*')
_SWITCH_WORDS = {**FLAG_WORDS, '1': True, '0': False}


@dataclass(frozen=True)
class Setting:
    """A parameter of its default's type. A live one can change while the node runs."""

    name: str
    default: Any
    meaning: str
    valid: Range = FINITE
    sizes: tuple[int, ...] = (3,)  # of a list
    is_live: bool = False

    @property
    def wanted(self) -> str:
        if isinstance(self.default, list):
            return f'a list of {" or ".join(map(str, self.sizes))} numbers, each {self.valid}'
        return {bool: 'true or false', str: 'text'}.get(type(self.default), str(self.valid))

    def parse(self, value: Any) -> Any:
        """It may come as text, from a launch argument or from ros2 param load."""
        kind, given = type(self.default), value
        if type(value) is str and kind is bool:
            value = _SWITCH_WORDS.get(value.lower(), value)
        elif type(value) is str and kind is list:
            value = re.findall(r'[^\s,\[\]]+', value)
        items = list(value) if isinstance(value, Sequence) and type(value) is not str else [value]
        try:
            if kind is bool and type(value) is bool:
                return value
            if kind is str and type(value) in (str, int):
                return str(value)
            if kind in (int, float, list) and bool not in map(type, items):
                numbers = [float(item) for item in items]
                sizes = self.sizes if kind is list else (1,)
                if len(items) in sizes and self.valid.holds(numbers):
                    return numbers if kind is list else kind(numbers[0])
        except (TypeError, ValueError):
            pass
        shown = items if len(items) != 1 else items[0]
        if type(given) is str:
            shown = given
        raise InputError(f'The parameter {self.name} is {shown!r:.80}; it must be {self.wanted}.')


DESCRIPTION = (
    Setting('vehicle', 'f450', "A preset's name, or the path of a URDF or xacro file"),
    Setting('xacro_args', '', 'Xacro arguments, as in "mass:=1.2 arm_length:=0.25"'),
    Setting('robot_description', '', 'The URDF itself; it wins over vehicle'),
)

_ALLOW_XACRO = Setting('allow_xacro', False, 'Whether a description that comes over the network '
                       'may use xacro, which can run any code')

AUTOPILOT = (
    Setting('autopilot', '', 'The firmware that flies each vehicle: ardupilot, px4, betaflight, '
            'or one that a package adds'),
    Setting('autopilot_program', '', "The firmware's SITL build, which is then started for you"),
    Setting('autopilot_parameters', '', "Overrides of the firmware's parameters, as in "
            '"WPNAV_SPEED=800 RTL_ALT=500"'),
    Setting('autopilot_parameter_file', '', "A real vehicle's parameters, from Mission Planner or "
            'QGroundControl'),
    Setting('autopilot_stock_gains', False, 'Whether the firmware keeps its own gains'),
    Setting('autopilot_navigation', GNSS, 'What the firmware takes its position from: gnss, flow '
            'or motion_capture'),
    Setting('autopilot_instance', 0, "The first vehicle's set of ports; the others follow",
            Range(0, 63, whole=True)),
    Setting('autopilot_address', LOOPBACK, 'Where to listen for the firmware'),
    Setting('autopilot_folder', '', 'Where the firmware keeps its logs; if empty, none are kept'),
    Setting('joy_axes', [3.0, 4.0, 1.0, 0.0], "Betaflight's roll, pitch, throttle and yaw among "
            'the axes of joy, and perhaps its two switches', Range(0, 63, whole=True), (4, 6),
            is_live=True),
    Setting('joy_scales', [-1.0, 1.0, 1.0, -1.0], 'The factor on each of those axes',
            Range(-10, 10), (4, 6), is_live=True),
)

_RATE = Range(1, 1e6)
SIMULATOR = (
    replace(DESCRIPTION[0], meaning=f'{DESCRIPTION[0].meaning}; none starts it empty'),
    *DESCRIPTION[1:],
    _ALLOW_XACRO,
    Setting('fleet', '', 'The path of a file that lists several vehicles'),
    Setting('scenario', '',
            'A scenario to run live, which gives the vehicle, its start and the step'),
    Setting('frame_prefix', '', 'Goes before the frames of links, and never before world_frame'),
    Setting('world_frame', WORLD_FRAME, "The name of the world's frame"),
    Setting('publish_tf', True, 'Whether the true pose goes on /tf; false leaves that to your '
            'estimator'),
    Setting('physics_rate', 1000.0, 'Steps per simulated second', _RATE),
    Setting('publish_rate', 250.0, 'States per simulated second; command_rate, if that is set',
            Range(0.01, 1e6)),
    Setting('tf_rate', 0.0, 'Transforms per simulated second; 0 is one with every state',
            NOT_NEGATIVE),
    Setting('publish_clock', True, 'Whether to publish /clock'),
    Setting('real_time_factor', 1.0, 'Simulated over real time; 0 is as fast as possible',
            NOT_NEGATIVE, is_live=True),
    Setting('lockstep', False, 'Whether to wait for a command after each state'),
    Setting('command_rate', 0.0, 'In lockstep, the rate of a controller that runs on a timer of '
            'simulated time; 0 is one that answers each state', Range(0, 1e6)),
    Setting('start_paused', False, 'Whether to begin paused'),
    Setting('command_timeout', 0.0, 'Simulated seconds without a command after which the rotors '
            'stop; 0 holds the last command', NOT_NEGATIVE, is_live=True),
    Setting('seed', 0, 'Seed of the noise and turbulence, from the next reset on',
            Range(0, 2**53, whole=True), is_live=True),
    Setting('engine', 'native', 'What integrates the motion: native or pybullet'),
    Setting('world', '', "The path of a file of obstacles, or a shipped one's name"),
    Setting('view', False, 'Whether to serve the live view, on loopback', is_live=True),
    Setting('view_port', 8080, "The live view's port; if it is busy, the next that is free",
            Range(1, 65_535, whole=True), is_live=True),
    Setting('record', '', 'A new .mcap file, to record what the node publishes'),
    *AUTOPILOT,
)

CONTROLLER = (
    replace(DESCRIPTION[0], default='',
            meaning=DESCRIPTION[0].meaning + '; if empty, the topic robot_description is read'),
    *DESCRIPTION[1:],
    _ALLOW_XACRO,
    Setting('takeoff_height', 1.0, 'How far takeoff climbs, in m', POSITIVE, is_live=True),
    Setting('cmd_vel_timeout', 0.5, 'Simulated seconds for which a cmd_vel, cmd_attitude or '
            'cmd_rates holds; 0 is for ever', NOT_NEGATIVE, is_live=True),
    Setting('state_delay', 0.0, 'Seconds by which the odometry is late; 0 measures that in flight',
            Range(0, 0.5), is_live=True),
)

INITIAL = {
    'position': 'x, y, z in m; a vehicle that would be in the ground rests on it',
    'attitude': 'roll, pitch, yaw in rad',
    'velocity': 'm/s, world frame',
    'angular_velocity': 'rad/s, body frame',
    'rpm': 'one speed for all the rotors, or one for each',
}


def parse_property(name: str, value: Any) -> float:
    """Its range is left for its owner to check."""
    if type(value) is str:
        value = _SWITCH_WORDS.get(value.lower(), value)
    return float(value) if type(value) is bool else float(Setting(name, 0.0, '').parse(value))


def initial_settings(rotors: int) -> Iterator[Setting]:
    for name, meaning in INITIAL.items():
        sizes = tuple(sorted({1, rotors or 1})) if name == 'rpm' else (3,)
        yield Setting(f'initial_{name}', [0.0] * sizes[0],
                      f'At the start and after a reset: {meaning}', MODERATE, sizes, is_live=True)


def starts_empty(values: Mapping[str, str]) -> bool:
    """From the values of the DESCRIPTION settings."""
    return values['vehicle'] in ('', 'none') and not (
        values['robot_description'] or values['xacro_args'])


def described_vehicle(values: Mapping[str, str], may_run_xacro: bool = True) -> Vehicle:
    """Load the vehicle from the values of the DESCRIPTION settings."""
    try:
        mappings = parse_mappings(shlex.split(values['xacro_args']))
    except ValueError as error:
        raise InputError(f'xacro_args: {error}') from None
    if description := values.get('robot_description', '').strip():
        return vehicle_from_text(description, 'robot_description', mappings,
                                 may_run_xacro=may_run_xacro)
    return load_vehicle(values['vehicle'], mappings)
