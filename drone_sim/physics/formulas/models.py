"""The models that carry out a description's formulas, and the properties that these add."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from drone_sim.physics.formulas.fields import (
    DRIVEN,
    FORMULA_FORCES,
    FORMULA_START,
    FORMULA_UPDATE,
    FORMULA_VALUES,
    INPUT,
    INTEGRAL,
    MEMORY,
    VALUE,
)
from drone_sim.physics.formulas.translation import Scope, Translation
from drone_sim.physics.locations import Catalogue, Location, Property
from drone_sim.physics.model import FORCES, Model, Phase
from drone_sim.quantity import Quantity
from drone_sim.vehicle.formulas.definition import Expression, Formulas, Input, Load, Named
from drone_sim.vehicle.parts.aerodynamics import COEFFICIENTS

_DRIVEN = {**DRIVEN, 'rotor.rpm': 'rotor.driven_rpm'}
_TERMS = 'aerodynamics.added'


def _located(named: Sequence[Named], quantity: Quantity) -> Iterator[tuple[str, Location]]:
    prefix = 'input' if quantity is INPUT else 'formula'
    for index, item in enumerate(named):
        valid = item.valid if isinstance(item, Input) else quantity.valid
        description = Property(f'{prefix}.{item.name}', item.unit, item.meaning, valid)
        its_quantity = replace(quantity, unit=item.unit, meaning=item.meaning, valid=valid)
        yield item.name, Location(description, its_quantity, (index,), False, '')


def own_locations(formulas: Formulas) -> Catalogue:
    """By the names that they have in the description."""
    return dict((*_located(formulas.inputs, INPUT), *_located(formulas.memories, MEMORY),
                 *_located(formulas.integrals, INTEGRAL), *_located(formulas.values, VALUE)))


def _stale_fields(models: Sequence[Model]) -> set[str]:
    """A formula that read one would give other results once the state has been observed."""
    earlier = models[:models.index(FORMULA_UPDATE)]
    return {quantity.field for model in models for quantity in model.quantities
            if quantity.valid is None and Phase.OBSERVE in model.phases
            and not (Phase.BEFORE in model.phases and model in earlier)}


def formula_models(
    formulas: Formulas, models: Sequence[Model], standard: Catalogue,
) -> Mapping[Model, Model]:
    """Each by the one among `models` that stands in for it."""
    plurals = {part.name: part.plural for model in models for part in model.parts}
    scope = Scope(formulas, own_locations(formulas), standard, _stale_fields(models), plurals)
    readings = {name for model in models if model.sensor for name in model.results}
    return {FORMULA_UPDATE: _update(formulas, scope, standard),
            FORMULA_START: _start(formulas, scope, readings),
            FORMULA_FORCES: _forces(formulas, scope), FORMULA_VALUES: _values(formulas, scope)}


def _update(formulas: Formulas, scope: Scope, standard: Catalogue) -> Model:
    if not formulas.memories and not formulas.drives:
        return FORMULA_UPDATE
    code = Translation(scope)
    for state in formulas.memories:
        code.store(state.name, code.value_of(state.change))
    drivable = [name for name in standard if standard[name].quantity.name in _DRIVEN]
    values: dict[str, str] = {}
    for drive in formulas.drives:
        if drive.target not in drivable:
            raise drive.value.error(
                f'"{drive.target:.80}" cannot be driven. Only these can, of parts that the '
                f'vehicle has: {", ".join(name.replace(".", ".N.") for name in _DRIVEN)}.')
        if drive.target in values:
            raise drive.value.error(f'"{drive.target}" has a drive already; add the two up.')
        values[drive.target] = code.value_of(drive.value)
    for target, value in values.items():
        location = standard[target]
        field = _DRIVEN[location.quantity.name]
        code.emit(f'{scope.field_of(location, field)} = {value}')
        if field == 'rotor.driven_rpm':
            code.emit(f'{scope.field_of(location, "rotor.driven_slope")} = '
                      f'({value} - {scope.field_of(location)}) / tile.dt')
    _watch(code, formulas, of_drives=True)
    return replace(FORMULA_UPDATE, run=code.function('update_formulas'), phases=(Phase.BEFORE,),
                   outputs=FORMULA_FORCES.state)


def _start(formulas: Formulas, scope: Scope, readings: set[str]) -> Model:
    """`readings` are the sensors' fields. Their first samples follow from the states."""
    states = [state for state in formulas.states if state.initial.tree != 0.0]
    if not states:
        return FORMULA_START
    code = Translation(scope)
    # It also runs after a write, which must leave the states be.
    has_started = code.assign('tile.formulas_have_started[i]')
    for state in states:
        now = code.value_of(Expression(state.name, state.initial.place))
        code.store(state.name, code.apply('where', has_started, now, code.value_of(state.initial)))
        for field in sorted(readings & code.properties_read.keys()):
            raise state.initial.error(
                f'"{code.properties_read[field]}" has no reading yet at a reset; use a true '
                'value, such as atmosphere.pressure or earth.altitude.')
    code.emit('tile.formulas_have_started[i] = 1.0')
    return replace(FORMULA_START, run=code.function('start_formulas'), phases=(Phase.START,),
                   starts=True, state={**FORMULA_START.state, MEMORY.field: 1, INTEGRAL.field: 1})


def _forces(formulas: Formulas, scope: Scope) -> Model:
    # The integration is only on while a model has such states.
    model = FORMULA_FORCES if formulas.integrals else replace(FORMULA_FORCES, integrated={})
    if not (formulas.loads or formulas.terms or formulas.integrals):
        return model
    code = Translation(scope)
    for load in formulas.loads:
        _apply(code, load)
    for index, state in enumerate(formulas.integrals):
        code.emit(f'tile.integrals[{index}].value_slope[i] = {code.value_of(state.change)}')
    if formulas.terms:
        sums = [code.apply('+', '0.0', *(code.value_of(term.value) for term in formulas.terms
                                         if term.target == name)) for name in COEFFICIENTS]
        code.emit(f'tile.aerodynamics[0].added[i] = {", ".join(sums)}')
        model = replace(model, outputs={_TERMS: len(COEFFICIENTS)})
    _watch(code, formulas, of_drives=False)
    return replace(model, run=code.function('formula_forces'), phases=FORCES)


def _watch(code: Translation, formulas: Formulas, of_drives: bool) -> None:
    """So that a divergence can name the formula that caused it."""
    numbered = list(enumerate(formulas.effects, 1))
    first_drive = len(numbered) - len(formulas.drives)
    chosen = numbered[first_drive:] if of_drives else numbered[:first_drive]
    watched = {number: code.value_of(effect) for number, effect in chosen if effect.tree != 0.0}
    if watched:
        values = ', '.join(watched.values())
        code.emit(f'note_fault(tile, i, phase, {tuple(watched)}, ({values},))')


def _apply(code: Translation, load: Load) -> None:
    vector = f'({", ".join(map(code.value_of, load.components))})'
    if load.frame == 'world':
        vector = f'rotate_back(tile.orientation[i], {vector})'
    elif load.frame == 'wind':
        vector = f'from_wind(tile, i, {vector})'
    elif load.axes != (1, 0, 0, 0, 1, 0, 0, 0, 1):
        vector = f'out_of_axes({load.axes}, {vector})'
    code.emit(f'apply_torque(tile, i, {vector})' if load.is_torque
              else f'apply_force(tile, i, {load.position}, {vector})')


def _values(formulas: Formulas, scope: Scope) -> Model:
    if not formulas.values:
        return FORMULA_VALUES
    code = Translation(scope)
    for index, formula in enumerate(formulas.values):
        value = code.value_of(Expression(formula.name, formula.value.place))
        code.emit(f'tile.formulas[{index}].value[i] = {value}')
    return replace(FORMULA_VALUES, run=code.function('formula_values'), phases=(Phase.OBSERVE,))
