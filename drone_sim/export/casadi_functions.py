"""A trace as CasADi functions."""

import operator
from collections.abc import Sequence
from typing import Any

from drone_sim.errors import import_extra
from drone_sim.export.exported_model import ExportedModel, export
from drone_sim.export.tracing import Trace
from drone_sim.kernel.symbols import OPERATIONS, evaluate
from drone_sim.physics.model import Model
from drone_sim.simulation.properties import Properties
from drone_sim.vehicle import Vehicle

_NAMES = {'add': 'plus', 'sub': 'minus', 'mul': 'times', 'div': 'rdivide', 'and': 'logic_and',
          'or': 'logic_or', 'where': 'if_else', 'abs': 'fabs'}


def casadi_model(vehicle: Vehicle, parameters: Sequence[str] = (), dt: float = 0.001,
                 properties: Properties = None, *, models: Sequence[Model] = ()) -> ExportedModel:
    """`step` and `dynamics` are casadi.Functions. `properties` are set before the export."""
    casadi = import_extra('casadi', 'casadi')
    operations = {name: operator.neg if name == 'neg' else getattr(casadi, _NAMES.get(name, name))
                  for name in OPERATIONS}

    def as_function(name: str, trace: Trace) -> Any:
        lists = {'x': trace.states, 'u': trace.inputs, 'p': trace.parameters}
        vectors = [casadi.SX.sym(letter, len(names)) for letter, names in lists.items()]
        inputs = dict(zip([*trace.states, *trace.inputs, *trace.parameters],
                          casadi.vertsplit(casadi.vertcat(*vectors)), strict=True))
        return casadi.Function(name, vectors, [casadi.vertcat(
            *evaluate(getattr(trace, name), inputs, operations))], [*lists], [name])

    return export(vehicle, parameters, dt, properties, models, as_function)
