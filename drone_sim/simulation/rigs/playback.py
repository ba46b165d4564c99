"""Driving the models by logged values in place of their own, as a fit and a replay do."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from drone_sim.kernel.lanes import WIDTH, Tile, run_program
from drone_sim.kernel.tiles import Tiles
from drone_sim.kernel.vectors import point_position, point_velocity
from drone_sim.physics.model import STAGES, STEP, Phase
from drone_sim.physics.models.airframe.servos import SERVOS, WIND_UP
from drone_sim.physics.models.contact.cable_impulses import CABLE_IMPULSES
from drone_sim.physics.models.motion.report import ANGULAR_VELOCITY
from drone_sim.physics.models.rotor.battery import BATTERY, BROWNOUT
from drone_sim.physics.models.rotor.dc_motor import DC_MOTOR
from drone_sim.physics.models.rotor.motors import LOGGED_SPEEDS, MOTOR_LAG, MOTOR_LIMITS
from drone_sim.physics.models.rotor.rotor_inertia import ROTOR_MOMENTUM
from drone_sim.physics.order import LINKAGE
from drone_sim.physics.selection import Line, lines_of
from drone_sim.quantity import Array, Indices
from drone_sim.simulation import Simulation
from drone_sim.vehicle.mass import inertia_matrix
from drone_sim.vehicle.pose import on_rows

_SPIN = lines_of([DC_MOTOR, MOTOR_LIMITS, MOTOR_LAG], STEP)
# The battery's sag limits the speeds.
_SPIN_ON_BATTERY = [(BROWNOUT, Phase.BEFORE), *_SPIN, (BATTERY, Phase.AFTER)]


def _play(
    tiles: Sequence[Tile], spin: Indices, step: Indices, report: Indices, rpm: Array,
    angles: Array, rows: Indices, ahead: int, lead_in: int, marks: Indices, motion: Array,
) -> None:
    """A vehicle starts at its one of `rows`, and a step takes the speeds of `ahead` rows on. The
    steps before the start only spin the rotors. After each of `marks` steps, it writes the motion:
    (marks, 13, vehicles)."""
    for number in range(len(tiles)):
        tile, first, mark = tiles[number], number * WIDTH, 0
        for count in range(-lead_in, marks[len(marks) - 1]):
            for lane in range(tile.count):
                sample = rows[first + lane] + count
                for index in range(tile.rotor_count):
                    tile.rotors[index].command_rpm[lane] = rpm[sample + ahead, index]
                for index in range(tile.servo_count):
                    # With no lag, this rate takes it to the next angle in a straight line.
                    servo, angle = tile.servos[index], angles[sample + 1, index]
                    servo.command[lane] = angle
                    servo.max_rate[lane] = abs(angle - servo.angle[lane]) / tile.dt
            run_program(tile, spin if count < 0 else step)
            if count + 1 == marks[mark]:
                run_program(tile, report)
                for row in range(motion.shape[1]):
                    for lane in range(tile.count):
                        motion[mark, row, first + lane] = tile.report[row, lane]
                mark += 1


def _follower(parts: str, command: str, result: str) -> Callable[..., None]:
    """Kernel code that writes what one vehicle's parts have reached as each command begins."""
    def follow(tiles: Sequence[Tile], step: Indices, commands: Array, results: Array) -> None:
        tile = tiles[0]
        for row in range(len(commands)):
            for index in range(commands.shape[1]):
                part = getattr(tile, parts)[index]
                results[row, index] = getattr(part, result)[0]
                getattr(part, command)[0] = commands[row, index]
            run_program(tile, step)

    return follow


_FOLLOW_ROTORS = _follower('rotors', 'command_rpm', 'rpm')
_FOLLOW_SERVOS = _follower('servos', 'command', 'angle')


def _follow(
    simulation: Simulation, loop: Callable[..., None], lines: Sequence[Line], commands: Array,
) -> Array:
    executive, results = simulation.batch.executive, np.empty_like(commands)
    arguments = executive.program(lines), commands, results
    executive.bind(loop, *arguments)(*arguments)
    return results


def rotor_speeds(simulation: Simulation, commands: Array) -> Array:
    """(samples, rotors): those of one vehicle that gets a row of commands on each step."""
    simulation.reset((0, 0, 0), rpm=commands[0])
    return _follow(simulation, _FOLLOW_ROTORS, _SPIN_ON_BATTERY, commands)


def servo_angles(simulation: Simulation, commands: Array) -> Array:
    """As `rotor_speeds`, for the servos."""
    tiles = simulation.batch.tiles
    tiles.write('servo.angle',
                commands[0].clip(tiles.read('servo.lower')[0], tiles.read('servo.upper')[0]))
    return _follow(simulation, _FOLLOW_SERVOS, lines_of([WIND_UP, SERVOS], STEP), commands)


def lag_follows_motor(simulation: Simulation) -> bool:
    """Whether some rotor's lag comes from its motor's constants, and so changes with the load."""
    return simulation.batch.tiles.any('rotor.lag_follows')


def without_payload(simulation: Simulation, name: str) -> Array:
    """The mass, center_of_mass or inertia that each vehicle would then have."""
    return simulation.batch.tiles.read(f'bare_{name}')


def _hang_loads(tiles: Tiles, swing: Array | None) -> None:
    """Put each vehicle's load at the end of its taut cable, or let it go."""
    if swing is None:
        return
    position, velocity, orientation, rate = map(tiles.read, (
        'position_world', 'velocity_world', 'orientation', 'rate_body'))
    arm = tiles.read('slung_load_hook') - tiles.read('center_of_mass')
    span = tiles.read('slung_load_length')[:, None] * swing
    tiles.write('slung_load_position',
                on_rows(point_position, position, orientation, arm) + span[:, :3])
    tiles.write('slung_load_velocity',
                on_rows(point_velocity, velocity, orientation, rate, arm) + span[:, 3:])
    tiles.write('slung_load_is_placed', 1)
    tiles.write('slung_load_released', ~swing.any(axis=1))


class Playback:
    """Flies vehicles open loop, each from a sample of its own, on logged rotors and servos."""

    def __init__(self, simulation: Simulation, rpm: Array, angles: Array, is_commanded: bool,
                 lead_in: int) -> None:
        """`lead_in` is how many samples before its start a vehicle's rotors begin to follow."""
        self._rpm, self._angles, self._lead_in = rpm, angles, lead_in
        self._is_commanded, self._executive = is_commanded, simulation.batch.executive
        self._executive.tiles.separate(['servo.max_rate'])
        # What else runs after a step is contact and sensing.
        self._lines = [*lines_of(simulation.batch.models.ordered, [Phase.BEFORE, *STAGES]),
                       (CABLE_IMPULSES, Phase.AFTER)]
        if not is_commanded:
            self._lines = [(LOGGED_SPEEDS if model is MOTOR_LAG else model, phase)
                           for model, phase in self._lines if model is not MOTOR_LIMITS]
        self._move_parts = self._executive.schedule(lines_of(LINKAGE, [Phase.OBSERVE]))

    def fly(self, starts: Indices, swing: Array | None, marks: Indices) -> Array:
        """After a reset. Return the motion after these counts of steps: (starts, marks, 13)."""
        executive = self._executive
        if self._angles.size:
            executive.tiles.write('servo.angle', self._angles[starts])
            self._move_parts()
        _hang_loads(executive.tiles, None if swing is None else swing[starts])
        motion = np.empty((len(marks), ANGULAR_VELOCITY.stop, len(starts)))
        # A command holds from a step's start. A measured speed is reached by its end.
        ahead = 0 if self._is_commanded else 1
        arguments = (executive.program(_SPIN), executive.program(self._lines),
                     executive.programs(with_forces=False)[1], self._rpm, self._angles, starts,
                     ahead, self._lead_in, marks, motion)
        executive.bind(_play, *arguments)(*arguments)
        executive.forget_state()
        return motion.transpose(2, 0, 1)


class ForceProbe:
    """Works out the forces on many vehicles, each of which stays at one logged state."""

    def __init__(self, model: Simulation, many: Simulation, swing: Array | None) -> None:
        """Constants are worked out on the one vehicle of `model`, and then copied at no cost."""
        self._model, self._executive, self._swing = model.batch, many.batch.executive, swing
        self._tiles = many.batch.tiles
        _hang_loads(self._tiles, self._swing)
        # The momentum is noted once the servos have tilted the rotors.
        self._evaluate = self._executive.schedule([
            *lines_of(many.batch.models.forces, [Phase.OBSERVE]), (ROTOR_MOMENTUM, Phase.BEFORE)])

    @property
    def inertia(self) -> Array:
        return inertia_matrix(self._model.tiles.read('inertia'))[0]

    def set_constants(self, values: Mapping[str, float]) -> None:
        model = self._model
        fields = model.executive.write(values)
        for field in fields - {*model.models.memory_fields}:
            self._tiles.write(field, model.tiles.read(field)[0])
        self._executive.settle()
        if 'center_of_mass' in fields:  # The hook has moved.
            _hang_loads(self._tiles, self._swing)

    def set_parts(self, rpm: Array, angles: Array) -> None:
        """(vehicles, rotors) and (vehicles, servos)."""
        self._tiles.write('rotor.rpm', rpm)
        if angles.size:
            self._tiles.write('servo.angle', angles)

    def accelerations(self) -> tuple[Array, Array]:
        """That of the centre of mass in the world, and the angular one in the body."""
        self._evaluate()
        return (self._tiles.read('acceleration_world'),
                self._tiles.read('angular_acceleration_body'))

    def rotor_momentum(self) -> Array | None:
        """As of the latest `accelerations`. It is None if the rotors have no inertia."""
        return self._tiles.read('start_momentum') if ROTOR_MOMENTUM in self._executive.on else None
