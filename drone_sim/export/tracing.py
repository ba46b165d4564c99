"""A step and dx/dt as graphs, from running the models on symbols.

The state is found, and not listed: it is whatever a step inherits, changes and depends on.
"""

import traceback
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from drone_sim.errors import InputError
from drone_sim.kernel.lanes import Real
from drone_sim.kernel.layout import Row
from drone_sim.kernel.symbols import INPUT, Graph, Symbol, ancestors, is_same
from drone_sim.kernel.tiles import Tiles
from drone_sim.kernel.traced import EVERY_LANE, TracedTile, row_of
from drone_sim.kernel.vectors import (
    add,
    normalized,
    point_position,
    point_velocity,
    quaternion_rate,
    rotate,
)
from drone_sim.physics.locations import Catalogue
from drone_sim.physics.model import STEP, Model, Phase
from drone_sim.physics.models.airframe.mass_balance import PAYLOAD, add_payload
from drone_sim.physics.models.earth.gravity import free_fall_of_origin
from drone_sim.physics.models.estimates import follow_parameters
from drone_sim.physics.models.motion import report
from drone_sim.physics.models.motion.integrate import list_integrated
from drone_sim.physics.models.motion.propagate import set_motion
from drone_sim.physics.selection import lines_of, models_on
from drone_sim.quantity import XYZ

# In the order of the report's rows.
MOTION = (*(f'{name}.{axis}' for name in ('position', 'velocity') for axis in XYZ),
          *(f'orientation.{part}' for part in (*XYZ, 'w')),
          *(f'angular_velocity.{axis}' for axis in XYZ))
_COMMANDS = ('rotor.command_rpm', 'servo.command')
_ACTUATORS = ('rotor.rpm', 'servo.angle')
_STEP_COUNT = ('step_count', 0)
# Nothing carries the vehicle, and a load that reaches endlessly far up never meets the ground.
_NO_CONTACT = {('on_ground', 0): 0.0, ('slung_load_radius', 0): -np.inf}


@dataclass(frozen=True, eq=False)
class Trace:
    """The graphs' inputs have these names. Their outputs are in the order of the states."""

    states: list[str]
    inputs: list[str]
    parameters: list[str]
    step: list[Real]
    dynamics: list[Real]


class TracedVehicle(TracedTile):
    """One vehicle of symbols. A row that has not been written has the value in `tiles`."""

    def __init__(
        self, tiles: Tiles, models: Sequence[Model], constants: Mapping[Row, Real],
    ) -> None:
        super().__init__(tiles, lambda row: tiles.read(row[0]).flat[row[1]])
        self.written |= constants
        follow_parameters(self)
        if any(field in PAYLOAD for field, _ in constants):
            add_payload(self.tile)
        # As in the write rule, a total that is given with the payload stands.
        self.written |= {**constants, **_NO_CONTACT}
        # A user's values may follow from the standard ones, and from each other in any order.
        added = [model for model in models if model.is_added and model.derive]
        for model in [model for model in models if not model.is_added] + added * len(added):
            if model.derive:
                model.derive(self.tile)
        self.on = models_on(models, self._is_set, tiles.tables)
        list_integrated(tiles, self.on)

    def _is_set(self, field: str) -> bool:
        """A switch that is a symbol is on, even if it is zero now."""
        return not all(is_same(self[row], 0) for row in self.rows(field))

    def run(self, phases: Sequence[Phase]) -> None:
        for model, phase in lines_of(self.on, phases):
            try:
                model.run(self.tile, int(phase))
            except TypeError as error:
                if not model.is_added:
                    raise
                line = traceback.extract_tb(error.__traceback__, limit=2)[-1]
                raise InputError(
                    f'The model "{model.name}" cannot be exported: {line.filename}, line '
                    f'{line.lineno}, needs a number where an export has a symbol. Draw no random '
                    "numbers, loop only with lanes(tile), and use numpy's functions in place of "
                    "math's.") from error


def rows_by_name(tiles: Tiles, known: Catalogue) -> dict[str, Row]:
    return {name: row_of(tiles, location.quantity.field, location.within)
            for name, location in known.items()
            if location.quantity.field in tiles.layout.fields and not location.from_state}


def input_names(symbols: Iterable[Symbol]) -> set[str]:
    return {symbol.operands[0] for symbol in symbols if symbol.operation == INPUT}


def trace(
    models: Sequence[Model], tiles: Tiles, known: Catalogue, parameters: Sequence[str],
) -> Trace:
    graph, rows = Graph(), rows_by_name(tiles, known)
    names = {row: name for name, row in rows.items()} | {_STEP_COUNT: 'time'}
    constants = {rows[name]: graph.input(name) for name in parameters}

    def begin(varying: Sequence[Row]) -> TracedVehicle:
        traced = TracedVehicle(tiles, models, constants)
        for row in varying:
            traced[row] = graph.input(names.get(row, row[0])) * (
                1 / tiles.dt if row == _STEP_COUNT else 1)
        _place(traced, [graph.input(name) for name in MOTION])
        return traced

    with np.errstate(all='ignore'):
        first = begin([])
        commands, kept = ([row for field in fields for row in first.rows(field)] for fields in (
            _COMMANDS, (*_ACTUATORS, *(name for model in first.on for name in model.integrated))))
        varying, more = [*commands, *kept], [_STEP_COUNT]
        while more:
            varying += more
            stepped = begin(varying)
            # An observation first restores all that follows from the state.
            stepped.run([Phase.OBSERVE, *STEP])
            more = [row for row, before in stepped.inherited.items() if row not in varying
                    and not is_same(stepped[row], before)]
        after = {names.get(row, row[0]): stepped[row] * (tiles.dt if row == _STEP_COUNT else 1)
                 for row in varying if row not in commands}
        after |= zip(MOTION, _reported(stepped), strict=False)
        states = _needed([*MOTION, *(names.get(row, row[0]) for row in kept)], after)
        if unnamed := [name for name in states if name not in known]:
            raise InputError(f'A model keeps the state {unnamed[0]}, and an export names its '
                             'states by their properties; declare a Quantity for it.')
        # What changes by a plain increment has no slope of its own, and needs none.
        slopes = {name: (after[name] - graph.input(name)) / tiles.dt for name in states} | _slopes(
            begin(varying), {name: rows[name] for name in states if name in rows})
    return Trace(states, [names[row] for row in commands], list(parameters),
                 [after[name] for name in states], [slopes[name] for name in states])


def _place(traced: TracedVehicle, motion: Sequence[Real]) -> None:
    """From that of the body frame's origin. Like a reset, it takes any length of quaternion."""
    position, velocity, orientation, rate = (tuple(motion[part]) for part in (
        report.POSITION, report.VELOCITY, report.ORIENTATION, report.ANGULAR_VELOCITY))
    orientation, center = normalized(orientation), traced.tile.center_of_mass[EVERY_LANE]
    set_motion(traced.tile, EVERY_LANE, (
        point_position(position, orientation, center),
        point_velocity(velocity, orientation, rate, center), orientation, rate))


def _reported(traced: TracedVehicle) -> Real:
    report.report(traced.tile, Phase.OBSERVE)
    return traced.tile.report[EVERY_LANE]


def _needed(wanted: list[str], after: Mapping[str, Real]) -> list[str]:
    """These, and all the states on which they depend."""
    while True:
        used = input_names(ancestors(after[name] for name in wanted))
        more = sorted(name for name in used if name in after and name not in wanted)
        if not more:
            return wanted
        wanted = wanted + more


def _slopes(traced: TracedVehicle, rows: Mapping[str, Row]) -> dict[str, Real]:
    traced.run([Phase.OBSERVE, Phase.BEFORE])
    for model in traced.on:
        if Phase.OBSERVE in model.phases:
            model.run(traced.tile, int(Phase.OBSERVE))
        if model.slopes:
            model.slopes(traced.tile)
    now, tile = _reported(traced), traced.tile
    felt = rotate(now[report.ORIENTATION], now[report.SPECIFIC_FORCE])
    motion = (*now[report.VELOCITY], *add(felt, free_fall_of_origin(tile, EVERY_LANE)),
              *quaternion_rate(now[report.ORIENTATION], now[report.ANGULAR_VELOCITY]),
              *tile.angular_acceleration_body[EVERY_LANE])
    return dict(zip(MOTION, motion, strict=True)) | {'time': 1.0} | {
        name: traced[f'{field}_slope', index] for name, (field, index) in rows.items()
        if f'{field}_slope' in traced.tiles.layout.fields}
