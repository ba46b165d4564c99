"""Which properties can be parameters. One that would get a false slope of zero is refused."""

from collections.abc import Mapping, Sequence

from drone_sim.errors import InputError
from drone_sim.export.tracing import Trace, input_names
from drone_sim.kernel.symbols import INPUT, OPERATIONS, Symbol, ancestors, evaluate
from drone_sim.physics.locations import Catalogue
from drone_sim.physics.model_set import ModelSet
from drone_sim.simulation.properties import locate

_NUDGE = 1e-14


def _refuse(reasons: Mapping[str, str]) -> None:
    if reasons:
        raise InputError('\n'.join(f'"{name}" cannot be a parameter: {reason}'
                                   for name, reason in reasons.items()))


def check_names(names: Sequence[str], known: Catalogue, models: ModelSet) -> None:
    if isinstance(names, str) or not isinstance(names, Sequence):
        raise InputError(f"parameters is {names!r:.80}; give a list of names, such as ['mass'].")
    reasons = {}
    for name in names:
        quantity = locate(name, known).quantity
        if not quantity.valid or quantity.field in (*models.state_fields, 'rotor.command_rpm'):
            reasons[name] = ("it is a state, a command or a result; see the model's states and "
                             'inputs.')
        elif quantity.valid.whole:
            reasons[name] = 'it is a whole number, with no slope; set it with properties={...}.'
        elif names.count(name) > 1:
            reasons[name] = 'it is listed twice; keep one.'
    _refuse(reasons)


def check_effects(trace: Trace, values: Mapping[str, float]) -> None:
    """Each has to reach the step, and must not be at the edge at which its effect begins."""
    symbols = ancestors(trace.step)
    settled: set[int] = set()  # by the parameters alone
    for symbol in symbols:
        if symbol.operation == INPUT:
            is_settled = symbol.operands[0] in values
        else:
            is_settled = all(source.index in settled for source in symbol.sources)
        if is_settled:
            settled.add(symbol.index)
    conditions = [symbol.operands[0] for symbol in symbols
                  if symbol.operation == 'where' and symbol.operands[0].index in settled]
    now = evaluate(conditions, values, OPERATIONS)
    holds = {condition.index: value for condition, value in zip(conditions, now, strict=True)}

    def sloping(symbol: Symbol) -> Sequence[Symbol | float]:
        if symbol.operation != 'where':
            return () if symbol.operation == 'floor' else symbol.sources
        condition, *branches = symbol.operands
        return [branches[not holds[condition.index]]] if condition.index in holds else branches

    def is_at_edge(name: str) -> bool:
        return evaluate(conditions, {**values, name: values[name] + _NUDGE}, OPERATIONS) != now

    used, reached = input_names(symbols), input_names(ancestors(trace.step, sloping))
    reasons = {}
    for name, value in values.items():
        if name not in used:
            reasons[name] = ("it has no part in this vehicle's free flight; leave it out, or give "
                             'the constants that it works with.')
        # A formula may well have a kink at a stick's centre. It has the slope of one side there.
        elif name not in reached or (is_at_edge(name) and not name.startswith('input.')):
            reasons[name] = (f'at {value:g} its effect is switched off, and has no slope; start '
                             'from another value, with properties={...}.')
    _refuse(reasons)
