"""What the links to all firmwares share: their files, their process, and the lockstep."""

import abc
import contextlib
import ipaddress
import math
import os
import shlex
import shutil
import socket
import tempfile
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import ClassVar

import numpy as np

from drone_sim.autopilot import GNSS, LOOPBACK
from drone_sim.autopilot.airframe import Airframe, airframe_of, is_plane
from drone_sim.autopilot.confinement import OPEN_VARIABLE
from drone_sim.autopilot.equipment import USUAL_HOME, described_home, equip
from drone_sim.autopilot.options import Options, Overrides, Setup
from drone_sim.autopilot.parameters import check_parameter_name, number_text
from drone_sim.autopilot.ports import open_port, wait_at_most
from drone_sim.autopilot.program import Commands, Program, shell_line
from drone_sim.autopilot.readings.gimbal import Axis
from drone_sim.autopilot.readings.inventory import FOR_HOVERING, KINDS, readings_of
from drone_sim.autopilot.status import News, Status
from drone_sim.autopilot.tuning.dialect import Dialect, listed
from drone_sim.autopilot.tuning.parameter_file import read_parameter_files
from drone_sim.errors import InputError, warn
from drone_sim.kernel.lanes import Vector
from drone_sim.physics.models.rotor.esc import rpm_of_throttle
from drone_sim.quantity import XYZ
from drone_sim.simulation import VehicleHandle
from drone_sim.simulation.coupling.avionics import Avionics
from drone_sim.simulation.coupling.pacing import Pacer
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.geomagnetism import earth_field

WAIT_S = 0.05  # the longest for which a call waits for the firmware
_SILENT_S = 5.0
SKIPPED_FILE = 'skipped_parameters.txt'


class Link(abc.ABC):
    """One firmware, and the vehicle that it flies. `step_with` takes them through time."""

    NAME: ClassVar[str]
    RATE_HZ: ClassVar[float]  # of the exchanges
    OUTPUTS: ClassVar[int]
    CHANNELS: ClassVar[int] = 0  # for motors and servos, if it drives any of those
    INSTANCES: ClassVar[int]
    USUAL_PROGRAM: ClassVar[str]  # in the firmware's checkout
    PLANE_PROGRAM: ClassVar[str] = ''  # for a vehicle that flies on wings
    PARAMETER_FILE: ClassVar[str]
    FLIGHT_LOGS: ClassVar[str]  # a pattern, in its folder
    HAS_STICKS: ClassVar[bool] = False  # It is flown by the rc properties, and not by missions.
    FASTEST: ClassVar[float] = math.inf  # times real time
    READINGS: ClassVar[Collection[str]] = ()  # those of KINDS that it takes
    DIALECT: ClassVar[Dialect | None] = None  # With one, it takes a real vehicle's parameters.
    TAKES_ORDERS: ClassVar[bool] = False  # for a mode or a parameter, in flight

    def __init__(self, handle: VehicleHandle, options: Options,
                 on_news: Callable[[News], None]) -> None:
        """The vehicle has to come from `prepare`."""
        self.handle, self.options = handle, options
        self.setup = self.setup_of(handle, options)
        self.airframe, self.home = self.setup.airframe, self.setup.home
        self._period = self.steps_per_exchange(handle.batch.dt)
        if options.instance and self.INSTANCES == 1:
            raise InputError(f'{self.NAME} has ports for one vehicle only; fly one at a time.')
        if not 0 <= options.instance < self.INSTANCES:
            raise InputError(f'{self.NAME} has ports for the instances 0 to {self.INSTANCES - 1}, '
                             f'and none for {options.instance}; choose one of those.')
        self.start: Vector = (0.0, 0.0, 0.0)  # where it stood when the firmware got ready
        self.avionics = Avionics(handle, self.airframe.body_from_nose)
        self.status = Status(self.avionics, on_news, self.modes_of(handle.vehicle))
        self.on_restart: Callable[[], None] = lambda: None
        self.clock_ns: Callable[[], int] = lambda: 0  # ROS's, where there is one
        self.steps_left = self.exchanges = 0
        self.is_connected = False
        self.program: Program | None = None
        self._silent_since: float | None = None
        self._revision: object = None
        self._warned: set[str] = set()
        self._began_with_battery = bool(handle.latest('battery.capacity_ah'))
        self._servos = list(zip(self.airframe.wiring.servos, self.airframe.pulse_tables,
                                strict=False))
        for axis in (self.setup.readings.gimbal or {}).values():
            self._servos[axis.servo] = axis.channel, axis.pulse_table(*self.gimbal_range_deg(axis))
        self._servo_pulses: dict[int, float] = {}
        self._factor = min(options.real_time_factor or math.inf, self.FASTEST)
        self._pacer = Pacer()
        self._follow_home()
        with contextlib.ExitStack() as self.exit_stack:
            self.listen()
            self.folder = (options.folder or self._temporary_folder()).absolute()
            self._write_files()
            self.exit_stack.callback(self.stop_program)
            self.start_program()
            self._announce()
            self.exit_stack = self.exit_stack.pop_all()

    @classmethod
    def prepare(cls, vehicle: Vehicle, home: tuple[float, float] = USUAL_HOME,
                navigation: str = GNSS) -> tuple[Vehicle, list[str]]:
        """Return it with all that the firmware needs, and sentences on what was assumed."""
        if navigation != GNSS and navigation not in cls.READINGS:
            raise InputError(f'{cls.NAME} cannot navigate by {navigation} here; leave out the '
                             'navigation.')
        vehicle, notes = equip(vehicle, cls.RATE_HZ, home, navigation)
        airframe = cls.airframe_of(vehicle)
        rotors = [channel + 1 for channel in airframe.wiring.rotors]
        servos = [channel + 1 for channel in airframe.wiring.servos]
        if len(airframe.outputs) > cls.OUTPUTS:
            notes.append(f'{cls.NAME} has {cls.OUTPUTS} outputs, so neighbours that spin alike '
                         f'share one. By rotor, they are {rotors}.')
        if servos:
            notes.append(f'The rotors are on the channels {rotors}, and the servos on {servos}.')
        return vehicle, notes

    @classmethod
    def airframe_of(cls, vehicle: Vehicle) -> Airframe:
        return airframe_of(vehicle, cls.NAME, cls.OUTPUTS, cls.CHANNELS, bool(cls.PLANE_PROGRAM))

    @classmethod
    def setup_of(cls, handle: VehicleHandle, options: Options) -> Setup:
        """For the vehicle with the properties that it has now."""
        airframe = cls.airframe_of(handle.vehicle)
        if not cls.DIALECT and options.has_stock_gains:
            raise InputError(f'{cls.NAME} cannot keep its stock gains here; give them by name.')
        readings = readings_of(handle, airframe, cls.readings_for(airframe))
        if cls.DIALECT:
            name, off = cls.DIALECT.no_gimbal
            if float(options.parameters.get(name, math.nan)) == off:
                readings.gimbal = None
        if missing := readings.missing_for(options.navigation):
            raise InputError(f'{handle.vehicle.source}: navigation by {options.navigation} needs '
                             f'{missing}, fixed to the body and with a rate; add that.')
        return Setup(airframe, home_of(handle), readings, options)

    @classmethod
    def readings_for(cls, airframe: Airframe) -> Collection[str]:
        """It has no use for a lidar or a landing marker unless it hovers."""
        return cls.READINGS if airframe.count else set(cls.READINGS) - FOR_HOVERING

    @classmethod
    def modes_of(cls, vehicle: Vehicle) -> Mapping[str, int]:
        """A number for each name of a flight mode. Of several names, its own comes first."""
        return {}

    @classmethod
    def gimbal_range_deg(cls, axis: Axis) -> tuple[float, float]:
        """The angles that it means by its shortest and its longest pulse."""
        return axis.limits_deg

    @classmethod
    def usual_program(cls, vehicle: Vehicle) -> str:
        return cls.PLANE_PROGRAM if is_plane(vehicle) else cls.USUAL_PROGRAM

    @classmethod
    def steps_per_exchange(cls, dt: float) -> int:
        steps = round(1 / (cls.RATE_HZ * dt))
        if not math.isclose(steps * dt * cls.RATE_HZ, 1):
            raise InputError(f'{cls.NAME} is served {cls.RATE_HZ:g} times a second, and a step of '
                             f'{dt:g} s does not divide that period; use one of 0.001 s.')
        return steps

    @classmethod
    def checked_parameters(cls, given: Overrides) -> dict[str, str]:
        return dict(cls.checked_parameter(name, value) for name, value in given.items())

    @classmethod
    def read_parameter_files(cls, paths: Sequence[Path]) -> dict[str, str]:
        if paths and not cls.DIALECT:
            raise InputError(f'{paths[0]}: {cls.NAME} takes no parameter file here; give its '
                             'parameters by name.')
        return read_parameter_files(paths, cls.checked_saved_parameter)

    @classmethod
    def checked_saved_parameter(cls, name: str, value: str) -> tuple[str, str]:
        """A board keeps some odd ones, such as NaN. They are skipped, so they do no harm."""
        try:
            return cls.checked_parameter(name, value)
        except InputError:
            if cls.DIALECT and cls.DIALECT.is_hardware(name) and name.isidentifier():
                return name, 'nan'
            raise

    @classmethod
    def checked_parameter(cls, name: str, value: str) -> tuple[str, str]:
        """Return a user's own as the firmware takes it. It may go into a script, so it is checked.

        By default they are as in MAVLink: short names in upper case, and numbers.
        """
        check_parameter_name(name, 16)
        try:
            number = float(value)
        except ValueError:
            number = math.nan
        if not abs(number) < 2**32:
            raise InputError(f'{name} is "{value:.80}"; give a number.')
        text = number_text(number)
        return name.upper(), f'{text}.0' if '.' in value and '.' not in text else text

    @classmethod
    @abc.abstractmethod
    def parameter_files(cls, setup: Setup) -> dict[str, str]:
        """The text of PARAMETER_FILE, and of any other that it needs."""

    @abc.abstractmethod
    def commands(self, program: Path) -> Commands:
        """They start the firmware, when run in its folder."""

    @abc.abstractmethod
    def connections(self) -> str:
        """A sentence on the ports for other programs."""

    @abc.abstractmethod
    def listen(self) -> None:
        """Open our ports."""

    @abc.abstractmethod
    def read_outputs(self) -> bool:
        """Wait a moment for those of the next period, apply them, and say whether they came."""

    @abc.abstractmethod
    def send_readings(self) -> None:
        """The sensors, at the end of a period."""

    def held_parameter(self, name: str) -> float:
        """One of `set_in_flight`, or NaN while it is being set. Only if it TAKES_ORDERS."""
        raise NotImplementedError

    def set_parameter(self, name: str, value: float) -> None:
        """Likewise."""
        raise NotImplementedError

    @property
    def time(self) -> float:
        """By the firmware's clock."""
        return self.exchanges / self.RATE_HZ

    @property
    def is_paced(self) -> bool:
        """Whether those who want real time have to hold it back now."""
        return True

    @property
    def silence_s(self) -> float:
        return 0.0 if self._silent_since is None else time.monotonic() - self._silent_since

    @property
    def _is_open(self) -> bool:
        """Whether the user has asked for a firmware that other machines can reach."""
        address = ipaddress.ip_address(socket.gethostbyname(self.options.address))
        return os.getenv(OPEN_VARIABLE) == '1' or not address.is_loopback

    def instructions(self) -> str:
        ending = self.connections()
        if self._is_open or not self.options.program:
            ending += ' Anyone on your network can command it.'
        else:
            ending += ' Only this machine can reach it.'
        ending += f' Its flight logs are kept in {self.folder}.'
        if self.options.program:
            return f'Started {self.NAME}. {ending}'
        root = Path('/\0')  # It stands for the checkout, which only the user's shell knows.
        line = shell_line(self.commands(root / self.usual_program(self.handle.vehicle)))
        return (f'Waiting for {self.NAME}. In its checkout, run:\n\n    (cd '
                f'{shlex.quote(str(self.folder))} || exit; '
                + line.replace(f"'{root}", '"$OLDPWD"\'') + f')\n\n{ending}')

    def start_program(self) -> None:
        """Or start it again. Nothing happens to a firmware that the user runs."""
        self.stop_program()
        if self.options.program:
            self.program = Program(self.NAME, self.commands(self.options.program), self.folder,
                                   self._is_open)
            self.steps_left, self._silent_since = 0, None

    def stop_program(self) -> None:
        if self.program:
            self.program.stop()

    def close(self) -> None:
        self.exit_stack.close()

    def receive(self) -> bool:
        """Return whether the next period can be flown."""
        if self.read_outputs():
            self.steps_left, self._silent_since = self._period, None
            return True
        if self.program:
            self.program.check()
        if self._silent_since is None:
            self._silent_since = time.monotonic()
            self._warned.discard('silent')
        elif self.silence_s > _SILENT_S and (self.is_connected or self.program):
            self.warn_once('silent', f'{self.NAME} has been silent for {_SILENT_S:g} s. Time '
                           'stands still until it answers, or is started again.')
        return False

    def note_steps(self, steps: int) -> None:
        self.steps_left -= steps
        if not self.steps_left:
            self.exchanges += 1
            self.status.time = self.time
            if self._factor < math.inf:
                self._keep_pace()
            self.send_readings()

    def _keep_pace(self) -> None:
        if self.exchanges == 1 or not self.is_paced:
            self._pacer.restart(self.time, self._factor)
        elif (delay := self._pacer.delay(self.time)) > 0:
            time.sleep(delay)

    def note_start(self) -> None:
        """A firmware has just started."""
        if self.exchanges:
            self.status.tell('restarted; the vehicle goes back to its start')
            self.on_restart()
        self.is_connected, self.exchanges, self._revision = True, 0, None
        self.status.forget()
        self._servo_pulses.clear()
        self.stop_rotors()

    def stop_rotors(self) -> None:
        self.handle.hold([0.0] * len(self.handle.vehicle.rotors))

    def drive_rotors(self, throttles: Sequence[float]) -> None:
        """By channel. What is not a number stops its rotor."""
        self.follow_properties()
        expo = self._expo
        self.handle.hold([rpm_of_throttle(min(throttles[output], 1.0), expo, top)
                          if throttles[output] > 0 else 0.0 for output, top in self._wiring])

    def move_servos(self, pulses_us: Sequence[float]) -> None:
        """By channel. With no pulse or no new one, a servo keeps its command, whoever gave it."""
        for index, (channel, table) in enumerate(self._servos):
            if (pulse := pulses_us[channel]) > 0 and pulse != self._servo_pulses.get(channel):
                self._servo_pulses[channel] = pulse
                self.handle.hold_servos({index: np.interp(pulse, *table)})

    def follow_properties(self) -> None:
        if self._revision is not self.handle.batch.revision:
            self._revision = self.handle.batch.revision
            self.take_up_properties()

    def take_up_properties(self) -> None:
        if self.handle.is_controlled:
            warn(f'{self.NAME} commands the rotors, so control.mode goes back to 0.')
            self.handle['control.mode'] = 0
        if self.handle.latest('battery.capacity_ah') and not self._began_with_battery:
            self.warn_once('battery', f'{self.NAME} was set up without a battery, so its battery '
                           'failsafes never act; give the vehicle one from the start.')
        self._expo = self.handle.latest('esc.expo')
        self._wiring = list(zip(self.airframe.wiring.rotors, self.handle.latest('rotor.max_rpm'),
                                strict=True))

    def warn_once(self, kind: str, text: str) -> None:
        if kind not in self._warned:
            self._warned.add(kind)
            warn(text)

    def open_port(self, kind: socket.SocketKind, port: int) -> socket.socket:
        """It closes with the link. A call that has waited a moment raises BlockingIOError."""
        opened = self.exit_stack.enter_context(
            open_port(kind, self.options.address, port, self.INSTANCES > 1))
        wait_at_most(opened, WAIT_S)
        return opened

    def require_free(self, kind: socket.SocketKind, ports: Collection[int]) -> None:
        """Those of a firmware that we start. Another that held them would get our messages."""
        for port in ports if self.options.program else ():
            open_port(kind, LOOPBACK, port, self.INSTANCES > 1).close()

    def _follow_home(self) -> None:
        """A field that came from the described home goes with it, where a property moves that."""
        if np.array_equal(self.handle.latest('magnetometer.earth_field')[0],
                          earth_field(*described_home(self.handle.vehicle))):
            self.handle.update({f'magnetometer.earth_field.{axis}': value for axis, value
                                in zip(XYZ, earth_field(*self.home[:2]), strict=True)})

    def files(self) -> dict[str, str]:
        files = self.parameter_files(self.setup)
        if self.DIALECT and (skipped := self.DIALECT.skipped(self.options)):
            files[SKIPPED_FILE] = ''.join(f'{name}\n' for name in skipped)
        return files

    def _announce(self) -> None:
        """Say what it gets of the vehicle and of the user's files, and what it doesn't."""
        readings = self.setup.readings
        if readings.kinds:
            self.status.tell(f'gets {", ".join(KINDS[kind] for kind in readings.kinds)}', 'note')
        for text in readings.left_out:
            warn(f'{self.NAME} does not get {text}.')
        if readings.marker_camera and not readings.marker_camera.wanted_sheets():
            warn('No marker in the world has the id in landing_target.id; give one that does.')
        if not self.DIALECT:
            return
        if skipped := self.DIALECT.skipped(self.options):
            self.status.tell(
                f'takes {len(self.DIALECT.kept(self.options))} of the saved parameters, and skips '
                f'{len(skipped)} that belong to the hardware (see {SKIPPED_FILE}): '
                + listed(skipped), 'note')
        if self.DIALECT.flies_without_gnss(self.options) and self.options.navigation == GNSS:
            warn('The parameters are for a flight without GNSS, and this one has it; choose '
                 'the navigation flow or motion_capture.')
        for device in self.DIALECT.missing_devices(self.setup):
            warn(f'The parameters use {device}, which {self.NAME} does not get from '
                 f'{self.handle.vehicle.name} in this world; describe that.')

    def _temporary_folder(self) -> Path:
        """It stays if it has flight logs, but for a scenario's, which are copied to its output."""
        folder = Path(tempfile.mkdtemp(prefix='drone_sim_'))

        @self.exit_stack.callback
        def remove() -> None:
            if self.options.is_scripted or not any(folder.glob(self.FLIGHT_LOGS)):
                shutil.rmtree(folder, ignore_errors=True)

        return folder

    def _write_files(self) -> None:
        try:
            for name, text in self.files().items():
                (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
                (self.folder / name).write_text(text, 'utf-8')
        except OSError as error:
            raise InputError(f'{self.folder}: {error.strerror}; choose another folder.') from None


def home_of(handle: VehicleHandle) -> Vector:
    """The latitude, longitude and altitude of the world's origin."""
    return (handle.latest('gnss.home_latitude')[0], handle.latest('gnss.home_longitude')[0],
            handle.latest('atmosphere.elevation'))


def step_with(links: Collection[Link], advance: Callable[[int], object], steps: int) -> int:
    """Take up to this many steps, and return how many. It stops where a firmware is late."""
    left = steps
    while left:
        now = left
        for link in links:
            if not (link.steps_left or link.receive()):
                return steps - left
            now = min(now, link.steps_left)
        advance(now)
        for link in links:
            link.note_steps(now)
        left -= now
    return steps
