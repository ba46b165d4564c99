"""A trace as JAX functions."""

import operator
from collections import Counter
from collections.abc import Sequence
from typing import Any

from drone_sim.errors import InputError, import_extra
from drone_sim.export.exported_model import ExportedModel, export
from drone_sim.export.tracing import Trace
from drone_sim.kernel.symbols import INPUT, OPERATIONS, Symbol, ancestors, evaluate
from drone_sim.physics.model import Model
from drone_sim.simulation.properties import Properties
from drone_sim.vehicle import Vehicle

_CONDITIONS = {'lt': operator.lt, 'le': operator.le, 'eq': operator.eq, 'and': operator.and_,
               'or': operator.or_}
_OPERATORS = {'add': operator.add, 'sub': operator.sub, 'mul': operator.mul, 'neg': operator.neg,
              'div': operator.truediv, **_CONDITIONS}
_MOST_REPEATED = 4  # operations


def jax_model(vehicle: Vehicle, parameters: Sequence[str] = (), dt: float = 0.001,
              properties: Properties = None, *, models: Sequence[Model] = ()) -> ExportedModel:
    """`step` and `dynamics` work in the precision of x. Axes before the last are a batch."""
    jax = import_extra('jax', 'jax')
    jnp = jax.numpy
    operations: dict[str, Any] = {name: _OPERATORS.get(name) or getattr(jnp, name)
                                  for name in OPERATIONS}
    operations['abs'] = lambda x: x * jnp.sign(x)  # Its slope at 0 is then 0, as in CasADi.

    def as_function(name: str, trace: Trace) -> Any:
        graph = getattr(trace, name)
        stored = _worth_storing(graph)

        def function(x: Any, u: Any, p: Any = ()) -> Any:
            dtype, inputs = jnp.result_type(jnp.asarray(x), float), dict[str, Any]()
            for letter, given, names in (('x', x, trace.states), ('u', u, trace.inputs),
                                         ('p', p, trace.parameters)):
                array = jnp.asarray(given, dtype)
                if array.shape[-1:] != (len(names),):
                    raise InputError(f'{letter} has the shape {array.shape}; its last axis must '
                                     f'have {len(names)} numbers: {", ".join(names)}.')
                inputs |= zip(names, jnp.unstack(array, axis=-1), strict=True)
            # XLA stores a quotient, and so does the gradient's code. On a CPU it ignores barriers.
            one = jax.lax.optimization_barrier(jnp.ones((), dtype))
            outputs = evaluate(graph, inputs, operations, lambda symbol, value: (
                value / one if symbol.index in stored else value))
            return jnp.stack(jnp.broadcast_arrays(*outputs), axis=-1, dtype=dtype)

        # A gradient then keeps only x from each step of a rollout, and not hundreds of values.
        return jax.jit(jax.checkpoint(function, prevent_cse=False))

    return export(vehicle, parameters, dt, properties, models, as_function)


def _worth_storing(outputs: list[Symbol | float]) -> set[int]:
    """XLA would work every other value out anew for each use, and take minutes to compile that."""
    symbols = ancestors(outputs)
    uses = Counter(source.index for symbol in symbols for source in symbol.sources)
    stored = {output.index for output in outputs if type(output) is Symbol}
    cost: dict[int, int] = {}
    for symbol in symbols:
        cost[symbol.index] = 1 + sum(cost[source.index] for source in symbol.sources
                                     if source.index not in stored)
        repeated = cost[symbol.index] * (uses[symbol.index] - 1)
        if symbol.operation == INPUT or (symbol.operation not in _CONDITIONS
                                         and repeated > _MOST_REPEATED):
            stored.add(symbol.index)
    return stored
