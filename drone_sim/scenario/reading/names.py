"""The names that a scenario may use, checked where they are written."""

from collections.abc import Collection, Mapping

from drone_sim.errors import InputError, suggest, suggest_property
from drone_sim.files.document import Entry
from drone_sim.kernel.expression import Call, Tree, parse, with_values
from drone_sim.quantity import FINITE, XYZ, Range
from drone_sim.simulation.properties import catalogue
from drone_sim.vehicle import Vehicle

MAX_PARTS = 50_000
INITIAL_PARTS = {'position': XYZ, 'attitude': ('roll', 'pitch', 'yaw'), 'velocity': XYZ,
                 'angular_velocity': XYZ}
INITIAL_NAMES = [f'initial.{name}.{part}' for name, parts in INITIAL_PARTS.items()
                 for part in parts]
FIRMWARE_PARAMETER = 'autopilot.parameters.'  # goes before its name
MODE, REQUESTED_MODE = 'autopilot.mode', 'autopilot.requested_mode'


def is_command(name: str) -> bool:
    return name.startswith('rotor.') and name.endswith(('.command_rpm', '.throttle', '.pwm'))


def _count_parts(tree: Tree, most: int) -> int:
    """As it is calculated, where the middle of 1 < x < 2 stands twice. It stops past `most`."""
    waiting, count = [tree], 0
    while waiting and count <= most:
        part = waiting.pop()
        # An angle is worked out from the quaternion wherever it stands.
        count += 20 if isinstance(part, str) and part.startswith('attitude.') else 1
        if isinstance(part, Call):
            waiting += part.operands
    return count


class Names:
    def __init__(self, vehicle: Vehicle, variables: Collection[str],
                 modes: Mapping[str, int]) -> None:
        """The `modes` are the firmware's."""
        self.modes = modes
        self._vehicle, self.variables = vehicle, dict.fromkeys(variables)
        self.properties = catalogue(vehicle)
        self.read: dict[str, Entry] = {}
        self.written: dict[str, Entry] = {}
        self._parts_left = MAX_PARTS

    def readable(self, name: str, entry: Entry) -> str:
        with entry.locating_errors():
            self._check(name)
        self.read.setdefault(name, entry)
        return name

    def writable(self, name: str, entry: Entry) -> Range:
        """Return what it may be set to."""
        if self.readable(name, entry) in self.variables:
            return FINITE
        self.written.setdefault(name, entry)
        if (valid := self.properties[name].quantity.valid) is None:
            writable = [other for other, location in self.properties.items()
                        if location.quantity.valid]
            raise entry.error(f'"{name}" is read-only. {suggest(name, writable)}')
        return valid

    def expression(self, entry: Entry, valid: Range = FINITE) -> Tree:
        def check(name: str) -> None:
            if name not in self.modes:
                self._check(name)
                self.read.setdefault(name, entry)

        text = entry.text()
        try:
            tree = with_values(parse(text, check), self.modes)
        except InputError as error:
            raise entry.error(f'{entry.name}: {error}') from None
        self.spend(_count_parts(tree, self._parts_left), entry)
        if isinstance(tree, float) and not valid.holds_number(tree):
            raise entry.error(f'{entry.name} is {tree:g}; it must be {valid}.')
        return tree

    def spend(self, parts: int, entry: Entry) -> None:
        self._parts_left -= parts
        if self._parts_left < 0:
            raise entry.error(f'the events and expectations are past the limit of {MAX_PARTS} '
                              'parts in all; a long series of values belongs in a CSV file, and '
                              'a comparison within a chain of comparisons in a variable.')

    def check_sensors(self) -> None:
        for name, entry in self.read.items():
            needs = name in self.properties and self.properties[name].needs
            if needs and needs not in ('imu.rate', *self._vehicle.constants, *self.written):
                raise entry.error(f'"{name}" has no value, since the vehicle has no '
                                  f'{name.split(".")[0]}; describe one, or set {needs}.')

    def _check(self, name: str) -> None:
        if name.startswith(FIRMWARE_PARAMETER):  # The flight test passes it on when it changes.
            self.variables.setdefault(name)
        elif name not in self.properties and name not in self.variables:
            if self.modes and '.' not in name and (name.isupper() or name.upper() in self.modes):
                raise InputError(f'there is no flight mode "{name}". {suggest(name, self.modes)}')
            remedy = suggest_property(name, [*self.properties, *self.variables])
            raise InputError(f'there is no property or variable "{name}". {remedy}')
