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
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

import numpy as np

from drone_sim.autopilot import LOOPBACK
from drone_sim.autopilot.announcement import SKIPPED_FILE, announce
from drone_sim.autopilot.confinement import OPEN_VARIABLE
from drone_sim.autopilot.equipment import described_home
from drone_sim.autopilot.firmware import Firmware
from drone_sim.autopilot.options import Options
from drone_sim.autopilot.ports import open_port, wait_at_most
from drone_sim.autopilot.program import Commands, Program, shell_line
from drone_sim.autopilot.status import News, Status
from drone_sim.errors import InputError, warn
from drone_sim.kernel.lanes import Vector
from drone_sim.physics.models.rotor.esc import rpm_of_throttle
from drone_sim.quantity import XYZ
from drone_sim.simulation import VehicleHandle
from drone_sim.simulation.coupling.avionics import Avionics
from drone_sim.simulation.coupling.pacing import Pacer
from drone_sim.vehicle.geomagnetism import earth_field

WAIT_S = 0.05  # the longest for which a call waits for the firmware
_SILENT_S = 5.0


class Link(Firmware):
    """One firmware, and the vehicle that it flies. `step_with` takes them through time."""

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
            announce(type(self), self.setup, self.status)
            self.exit_stack = self.exit_stack.pop_all()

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
