"""What an export returns, and the part of making one that no library has a share in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from drone_sim.errors import warn
from drone_sim.export.parameters import check_effects, check_names
from drone_sim.export.tracing import Trace, rows_by_name, trace
from drone_sim.kernel.tiles import Tiles
from drone_sim.physics.model import Model
from drone_sim.physics.model_set import ModelSet, models_of, with_models
from drone_sim.physics.models.air.turbulence import TURBULENCE
from drone_sim.physics.models.rotor.esc import DELAY_COMMANDS, RESTORE_COMMANDS
from drone_sim.physics.models.wake.downwash import DOWNWASH, WAKE_SOURCE
from drone_sim.physics.order import CONTACT, FLIGHT_CONTROL
from drone_sim.physics.selection import models_on
from drone_sim.quantity import Array
from drone_sim.simulation import Simulation, VehicleHandle, inputs
from drone_sim.simulation.properties import Properties, catalogue
from drone_sim.simulation.running.loading import tiles_for
from drone_sim.simulation.writing.property_writer import Writer
from drone_sim.vehicle import Vehicle


@dataclass(frozen=True, eq=False)
class ExportedModel:
    """x, u and p are vectors of the properties that `states`, `inputs` and `parameters` name."""

    states: list[str]
    inputs: list[str]
    parameters: list[str]
    parameter_values: Array  # p, as the vehicle has it
    dt: float
    left_out: list[str]
    step: Any  # (x, u, p): x after dt
    dynamics: Any  # (x, u, p): dx/dt

    def state_of(self, simulation: Simulation | VehicleHandle) -> Array:
        """The x of each vehicle, as (count, states)."""
        return np.column_stack([simulation[name] for name in self.states])


def export(vehicle: Vehicle, parameters: Sequence[str], dt: float, properties: Properties,
           added: Sequence[Model], as_function: Callable[[str, Trace], Any]) -> ExportedModel:
    inputs.check_vehicle(vehicle)
    vehicle = with_models(vehicle, added)
    models = models_of(vehicle)
    known, tiles = catalogue(vehicle), tiles_for(vehicle, 1, inputs.step_length(dt))
    check_names(parameters, known, models)
    Writer(tiles, vehicle).write({} if properties is None else properties)
    traced = trace(free_flight(models), tiles, known, parameters)
    rows = rows_by_name(tiles, known)
    values = {name: tiles.read(rows[name][0]).flat[rows[name][1]] for name in parameters}
    with np.errstate(all='ignore'):
        check_effects(traced, values)
    left_out = _left_out_of(models, tiles)
    warn(f'{vehicle.source}: the exported model is of free flight, and leaves out: '
         f'{"; ".join(left_out)}.')
    return ExportedModel(traced.states, traced.inputs, traced.parameters,
                         np.array([*values.values()], float), tiles.dt, left_out,
                         as_function('step', traced), as_function('dynamics', traced))


def _left_out(models: ModelSet) -> dict[str, tuple[Model, ...]]:
    """An export has all the other models, so a new one needs no entry."""
    return {
        'contact': CONTACT,
        'turbulence': (TURBULENCE,),
        'the sensors and their noise': models.sensing,
        'esc.delay': (DELAY_COMMANDS, RESTORE_COMMANDS),
        'downwash': (DOWNWASH, WAKE_SOURCE),
        'the built-in controller': FLIGHT_CONTROL,
    }


def free_flight(models: ModelSet) -> list[Model]:
    left_out = {model for group in _left_out(models).values() for model in group}
    return [model for model in models.ordered if model not in left_out]


def _left_out_of(models: ModelSet, tiles: Tiles) -> list[str]:
    """Those that this vehicle has."""
    return [name for name, group in _left_out(models).items()
            if models_on(group, tiles.any, tiles.tables)
            or (name == 'downwash' and any(map(tiles.any, ('downwash_area', 'wake_downwash'))))]
