"""The two shapes of a wake, and what each adds to the row of a vehicle in it.

A jet follows from the source's rotors. A bell is gym-pybullet-drones' fit, with stated constants.
docs/equations.md has both.
"""

import math

from drone_sim.kernel.elementary import smooth_step
from drone_sim.kernel.vectors import add, add_scaled, dot, subtract
from drone_sim.physics.models.wake import table as column
from drone_sim.physics.models.wake.table import add_exactly, vector_at
from drone_sim.quantity import Array

BELL_LENGTH_M = 10.0
_BELL_FADE_M = 2.0
_BELL_WIDTHS = 5.0  # Beyond this many, the force is under 4e-6 of its peak.

JET_LENGTH = 30.0  # in spans of the source. A hovering Crazyflie's has slowed to 1 m/s by then.
JET_FIRST_WIDTH = 0.37  # of the span; fitted to the flights of Neural-Swarm2
_JET_GROWTH = 0.096  # as Bauersfeld and others measured it under drones
_JET_WIDTHS = 2.0  # There is none of it beyond this many.


def _at_least(value: float, least: float) -> float:
    """max(value, least), with the corner rounded off within a quarter of `least`."""
    overlap = max(0.25 * least - abs(value - least), 0.0)
    return max(value, least) + overlap * overlap / least


def _bell_width(table: Array, source: int, drop: float) -> float:
    return _at_least(table[source, column.SPREAD] * (drop - table[source, column.FOCUS]),
                     table[source, column.SIZE])


def _jet_width(table: Array, source: int, along: float) -> float:
    return table[source, column.SIZE] + _JET_GROWTH * along


def radius(table: Array, source: int, along: float) -> float:
    """Of the whole wake, this far along it."""
    if table[source, column.SPREAD] > 0.0:
        return _BELL_WIDTHS * _bell_width(table, source, along)
    return _JET_WIDTHS * _jet_width(table, source, along)


def bend(table: Array, source: int, along: float) -> float:
    """A jet's speed is its strength over its width, so this over the strength is its air's age."""
    return along * _jet_width(table, source, 0.5 * along)


def _add_bell(table: Array, source: int, below: int) -> None:
    east, north, drop = subtract(vector_at(table, source, column.POSITION),
                                 vector_at(table, below, column.POSITION))
    if not 0.0 < drop < BELL_LENGTH_M:
        return
    width = _bell_width(table, source, drop)
    widths_squared = (east * east + north * north) / (width * width)
    if widths_squared > _BELL_WIDTHS * _BELL_WIDTHS:
        return
    near = math.sqrt(table[below, column.AREA])
    share = near / _at_least(drop, near)
    fade = smooth_step(drop / near) * smooth_step((BELL_LENGTH_M - drop) / _BELL_FADE_M)
    add_exactly(table, below, column.PUSH, table[source, column.STRENGTH] * share * share * fade
                * math.exp(-0.5 * widths_squared))


def _add_jet(table: Array, source: int, below: int) -> None:
    offset = subtract(vector_at(table, below, column.POSITION),
                      vector_at(table, source, column.POSITION))
    direction, length = vector_at(table, source, column.DIRECTION), table[source, column.LENGTH]
    along, left = dot(offset, direction), 1.0 - dot(offset, offset) / (length * length)
    if along <= 0.0 or left <= 0.0:
        return
    aside = add_scaled(add_scaled(offset, -along, direction), -bend(table, source, along),
                       vector_at(table, source, column.DRIFT))
    width, diameter = _jet_width(table, source, along), table[below, column.DIAMETER]
    reach = _JET_WIDTHS * width + table[below, column.REACH]
    if dot(aside, aside) > reach * reach:
        return
    # A rotor feels the mean over its disc, which is like a wider jet at its hub.
    per_area = 1.0 / (width * width + 0.25 * diameter * diameter)
    strength = table[source, column.STRENGTH]
    if left < 0.5 or along < table[source, column.SIZE]:  # It fades at both ends.
        strength *= smooth_step(2.0 * left) * smooth_step(along / table[source, column.SIZE])
    peak, per_edge, total = strength * strength * per_area, per_area / _JET_WIDTHS**2, 0.0
    for rotor in range(int(table[below, column.ROTORS])):
        first = column.FIRST_ROTOR + column.PER_ROTOR * rotor
        arm = vector_at(table, below, first)
        hub, depth = add(aside, arm), dot(arm, direction)
        inside = max(1.0 - (dot(hub, hub) - depth * depth) * per_edge, 0.0)
        share = (inside * inside) * (inside * inside)
        squared_speed = peak * (share * share)
        add_exactly(table, below, first + column.SQUARED_SPEED, squared_speed)
        total += squared_speed
    # The mean speed over a disc is this share of the root of the mean square.
    total *= width * math.sqrt(per_area)
    for axis in (0, 1, 2):
        add_exactly(table, below, column.FLOW + axis, total * direction[axis])


def add_wake(table: Array, source: int, below: int) -> None:
    if table[source, column.SPREAD] > 0.0:
        _add_bell(table, source, below)
    else:
        _add_jet(table, source, below)
