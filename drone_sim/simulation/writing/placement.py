"""Putting vehicles in a given state."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.errors import InputError
from drone_sim.kernel.lanes import WIDTH, Lane, Quaternion, Tile, Vector, row_at, sqrt
from drone_sim.kernel.native import entry_point, for_kernel
from drone_sim.kernel.tiles import Chosen, Tiles
from drone_sim.kernel.vectors import point_position, point_velocity
from drone_sim.physics.models.contact.resting import stand
from drone_sim.physics.models.motion.origin import origin_position
from drone_sim.quantity import Array, Indices
from drone_sim.simulation import inputs
from drone_sim.vehicle.pose import heading

# What a vehicle has found out about its place, and what a reset sets besides clearing its memory.
_OF_THE_PLACE = ('clearance', 'crowd_status', 'slung_load_is_placed', 'optic.knot_count',
                 'wheel.impulse', 'wheel.load', 'wheel.compression', 'wheel.compression_rate',
                 'wheel.speed', 'wheels_touch', 'hull_push')
PLACED = ('position_world', 'velocity_world', 'orientation', 'rate_body', 'start_velocity',
          'start_rate', 'on_ground', 'point.impulse', 'setpoint_position', 'setpoint_yaw',
          'rotor.rpm', 'rotor.command_rpm')
_NOWHERE = np.zeros(0)  # for a position: on the ground, at the origin
STILL = (0, 0, 0)
_ZEROS = np.zeros(3)

# The position, the velocity, the orientation, the body rate and the rotors' speeds. Each is flat,
# and for one vehicle or for all that are chosen.
Motion = tuple[Array, Array, Array, Array, Array]


def end_of_tile(chosen: Indices, start: int) -> int:
    """Of those from `start` on that are in one tile. Finding a tile for each would be slow."""
    stop = start + 1
    while stop < len(chosen) and chosen[stop] // WIDTH == chosen[start] // WIDTH:
        stop += 1
    return stop


def _first(values: Array, size: int, number: int) -> int:
    return size * number if len(values) > size else 0


def _vector(values: Array, number: int) -> Vector:
    first = _first(values, 3, number)
    return values[first], values[first + 1], values[first + 2]


def _quaternion(values: Array, number: int) -> Quaternion:
    first = _first(values, 4, number)
    return values[first], values[first + 1], values[first + 2], values[first + 3]


def _normalize(position: Array, velocity: Array, orientation: Array, rate: Array, rpm: Array,
               unit: Array) -> bool:
    """Put the quaternions at a length of 1 in `unit`. Return whether all the input is sound."""
    for values in (position, velocity, rate, rpm):
        for value in values:
            if not abs(value) < math.inf:
                return False
    for number in range(len(orientation) // 4):
        x, y, z, w = _quaternion(orientation, number)
        length = sqrt(x * x + y * y + z * z + w * w)
        if not 1e-6 < length < 1e6:
            return False
        for part in range(4 * number, 4 * number + 4):
            unit[part] = orientation[part] / length
    return True


def _move(tile: Tile, lane: Lane, position: Vector, velocity: Vector, q: Quaternion, rate: Vector,
          drops: Array) -> None:
    """The motion is that of the body frame's origin. One in the ground is raised onto it."""
    center = tile.center_of_mass[lane]
    x, y, z = point_position(position, q, center)
    tile.on_ground[lane] = 0.0
    if z <= tile.ground_height[lane] + tile.contact_reach[lane]:
        z = stand(tile, lane, z, q, drops)
    tile.position_world[lane], tile.orientation[lane] = (x, y, z), q
    tile.velocity_world[lane] = point_velocity(velocity, q, rate, center)
    tile.start_velocity[lane] = tile.velocity_world[lane]
    tile.rate_body[lane] = tile.start_rate[lane] = rate


def _aim(tile: Tile, lane: Lane) -> None:
    """Put the controller's setpoint where the vehicle is."""
    tile.setpoint_position[lane] = origin_position(tile, lane)


def _spin_up(tile: Tile, lane: Lane, rpm: Array, first: int) -> None:
    for index in range(tile.rotor_count):
        rotor = tile.rotors[index]
        top = rotor.max_rpm[lane]
        if rotor.limit_follows[lane] > 0.0:  # In a climb, a motor outruns its speed on a stand.
            top = rotor.kv[lane] * tile.battery_voltage_full[lane]
        least = -top if rotor.reversible[lane] > 0.0 else 0.0
        rotor.command_rpm[lane] = rpm[first + index]
        rotor.rpm[lane] = min(max(least, rpm[first + index]), top)


def _place(tiles: Sequence[Tile], drops: Array, headings: Array, cleared: Indices, chosen: Indices,
           position: Array, velocity: Array, orientation: Array, rate: Array, rpm: Array) -> bool:
    """With speeds, it is a reset. Return whether `headings` still have to be made into yaws."""
    is_any_turned, start = False, 0
    while start < len(chosen):
        stop, tile = end_of_tile(chosen, start), tiles[chosen[start] // WIDTH]
        for place in cleared:
            for number in range(start, stop):
                row_at(tile, place)[chosen[number] % WIDTH] = 0.0
        for number in range(start, stop):
            lane, q = chosen[number] % WIDTH, _quaternion(orientation, number)
            origin = _vector(position, number) if len(position) > 0 else (0.0, 0.0, -math.inf)
            _move(tile, lane, origin, _vector(velocity, number), q, _vector(rate, number), drops)
            if len(rpm) > 0:
                _aim(tile, lane)
                _spin_up(tile, lane, rpm, _first(rpm, tile.rotor_count, number))
                y, x = headings[0, number], headings[1, number] = heading(q)
                tile.setpoint_yaw[lane] = y
                is_any_turned |= y != 0.0 or x <= 0.0
        start = stop
    return is_any_turned


def _aim_all(tiles: Sequence[Tile], chosen: Indices) -> None:
    for index in chosen:
        _aim(tiles[index // WIDTH], index % WIDTH)


def _stand_all(tiles: Sequence[Tile], chosen: Indices, drops: Array, heights: Array) -> None:
    for number in range(len(chosen)):
        tile, lane = tiles[chosen[number] // WIDTH], chosen[number] % WIDTH
        heights[number] = stand(tile, lane, heights[number], tile.orientation[lane], drops)


class Placer:
    """For the vehicles of these tiles, whose reset clears `memory_fields`."""

    def __init__(self, tiles: Tiles, memory_fields: Sequence[str]) -> None:
        self._tiles, self._in_kernel = tiles, for_kernel(tiles)
        self._memory_fields = tuple({*memory_fields, *_OF_THE_PLACE})
        self._rotors = tiles.part_counts['rotor']
        self._drops = np.zeros(tiles.part_counts['point'])
        self._stopped, self._headings = np.zeros(self._rotors), np.zeros((2, 0))
        self._version = -1  # of the tiles, for which the places hold
        motion = (_ZEROS,) * 5
        self._normalize = entry_point(_normalize, *motion, _ZEROS, fma=False)
        self._place = self._bind(_place, self._drops, self._headings, tiles.everyone,
                                 tiles.everyone, *motion)

    def checked(self, count: int, position: ArrayLike | None, orientation: ArrayLike,
                velocity: ArrayLike, angular_velocity: ArrayLike, rpm: ArrayLike) -> Motion:
        """The arguments of a reset of this many vehicles."""
        flat = inputs.flat_numbers
        origin = _NOWHERE if position is None else flat('position', position, count, (3,))
        speed = _ZEROS if velocity is STILL else flat('velocity', velocity, count, (3,))
        turn = flat('orientation', orientation, count, (4,))
        rate = _ZEROS if angular_velocity is STILL else (
            flat('angular_velocity', angular_velocity, count, (3,)))
        spin = self._stopped if type(rpm) is int and not rpm else (
            inputs.flat_speeds(rpm, count, self._rotors))
        unit = np.empty(len(turn))
        if self._normalize(origin, speed, turn, rate, spin, unit):
            return origin, speed, unit, rate, spin
        for name, values in (('position', origin), ('velocity', speed), ('orientation', turn),
                             ('angular_velocity', rate), ('rpm', spin)):
            inputs.check_range(name, values)
        raise InputError('orientation is far from unit length; give a quaternion as x, y, z, w, '
                         'such as (0, 0, 0, 1) for level.')

    def reset(self, chosen: Chosen, motion: Motion) -> None:
        tiles = self._tiles
        if self._version != tiles.version:
            self._find_places()
        some = tiles.everyone if chosen is None else chosen
        if self._place(self._drops, self._headings, self._memory, some, *motion):
            # numpy's arctan2 rounds otherwise than the C library's, and the yaw is read with it.
            y, x = self._headings[:, :len(some)]
            tiles.view('setpoint_yaw')[np.divmod(some, WIDTH)] = np.arctan2(y, x)

    def move(self, chosen: Chosen, position: Array, velocity: Array, orientation: Array,
             rate: Array) -> None:
        """Set the motion alone. The arrays are as in a Motion."""
        if self._version != self._tiles.version:
            self._find_places()
        self._place(self._drops, self._headings, self._of_the_place, self._tiles.indices(chosen),
                    position, velocity, orientation, rate, _NOWHERE)

    def aim(self, chosen: Chosen) -> None:
        """Move the setpoints to vehicles that were raised after their reset."""
        self._aim_all(self._tiles.indices(chosen))

    def lift_onto_ground(self, chosen: Indices) -> None:
        """A ground that rose under a vehicle would throw it."""
        tiles = self._tiles
        old = tiles.read('position_world', chosen, (2,))
        new = old.copy()
        self._bind(_stand_all, chosen, self._drops, new)(chosen, self._drops, new)
        tiles.write('position_world', new, chosen, (2,))
        tiles.clear(['slung_load_is_placed'], chosen[new > old])

    @functools.cached_property
    def _aim_all(self) -> Callable[[Indices], None]:
        return self._bind(_aim_all, self._tiles.everyone)

    def _bind(self, function: Callable[..., Any], *examples: object) -> Callable[..., Any]:
        return functools.partial(entry_point(function, self._in_kernel, *examples, fma=False),
                                 self._in_kernel)

    def _find_places(self) -> None:
        """A field that is shared and zero needs no clearing."""
        tiles = self._tiles
        tiles.separate([*PLACED, *filter(tiles.any, self._memory_fields)])
        self._memory, self._of_the_place = (
            np.array(tiles.places(*filter(tiles.is_separate, names)), np.intp)
            for names in (self._memory_fields, _OF_THE_PLACE))
        self._headings, self._version = np.empty((2, tiles.count)), tiles.version


def raise_by(tiles: Tiles, chosen: Chosen, rises: Array) -> None:
    """Move them up. A load comes along, or its cable would pull the vehicle back."""
    if rises.any():
        risen = tiles.indices(chosen)[rises != 0]
        heights = tiles.read('position_world', risen, (2,)) + rises[rises != 0]
        tiles.write('position_world', heights, risen, (2,))
        tiles.clear(('on_ground', 'clearance', 'slung_load_is_placed'), risen)
