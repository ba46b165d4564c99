"""Whether users' models are declared soundly, and fit with each other and the standard ones."""

import re
from collections.abc import Iterator, Mapping, Sequence

from drone_sim.errors import InputError, suggest
from drone_sim.kernel import native
from drone_sim.kernel.layout import Layout, part_of
from drone_sim.physics.model import STAGES, Model
from drone_sim.physics.models.air.air_data import AIR_DATA
from drone_sim.physics.models.earth.place import PLACE
from drone_sim.physics.sensors import sampling
from drone_sim.quantity import Quantity, Range
from drone_sim.vehicle.reader import STANDARD_TAGS

_DOTTED_NAME = re.compile(r'[A-Za-z]\w*(\.[A-Za-z]\w*)*', re.ASCII)
# What no standard model declares, and yet is taken.
_OF_THE_STATE = ('time', 'position', 'velocity', 'orientation', 'attitude', 'angular_velocity',
                 'specific_force', 'initial')
_OF_A_TILE = ('count', 'dt', 'lanes', 'row_at')
_ONLY_OBSERVED = {AIR_DATA: 'work that out from airspeed_body(tile, i)',
                  PLACE: 'use altitude(tile, i) or local_from_world(tile, i, v)'}

Name = tuple[str, str]  # what it is, such as 'field', and the name


def check_added(models: Sequence[Model], standard: Layout, quantities: Sequence[Quantity]) -> None:
    for model in models:
        _refuse(model, _wrong_words(model))
    taken = [('field', name) for name in (*standard.slots, *standard.count_slots,
                                          *standard.part_named, *_OF_A_TILE)]
    taken += [('property', name) for quantity in quantities for name in _property_names(quantity)]
    taken += [('part', name) for name in (*standard.parts, *STANDARD_TAGS,
                                          *(quantity.tag for quantity in quantities))]
    owners = dict.fromkeys(taken, 'the standard models')
    for model in models:
        _refuse(model, _clashes(model, owners))
        owners |= dict.fromkeys(_names(model), f'the model "{model.name}"')
    parts = [*standard.parts, *(part.name for model in models for part in model.parts)]
    fields = [*standard.fields, *(name for model in models for name in model.fields)]
    tables = [*standard.tables, *(name for model in models for name in model.tables)]
    for model in models:
        _refuse(model, _wrong_phases(model))
        _refuse(model, _wrong_fields(model, parts))
        _refuse(model, _unknown_names(model, fields, tables))


def check_code(model: Model, layout: Layout) -> None:
    """Compile it now, or a mistake would only show when a write switches it on."""
    if model.derive:
        found = native.accesses(model.derive, layout)
        # A reset would clear the others, so it may only amend them.
        cleared = {*model.memory, *model.all_scratch} - {*model.constants} - found.reads
        for field in sorted(found.writes - (model.fields.keys() - cleared)):
            raise InputError(f'The model "{model.name}": derive writes "{field}", which is none '
                             'of its constants; write only to fields that it lists there.')
    try:
        reads = native.model(model.run, layout, model.writable).reads
    except InputError as error:
        if not str(error).startswith(sampling.__file__):
            raise
        # The compiler found nothing wrong until the sensor's own function had returned.
        values = [f'a tuple of {reading.size} for {reading.name}' if reading.size > 1
                  else f'a number for {reading.name}' for reading in model.readings]
        wanted = values[0] if len(values) == 1 else f'a tuple of these: {", ".join(values)}'
        raise InputError(f'The sensor "{model.name}": its function must take (tile, sensor, i), '
                         f'and return {wanted}.') from error
    for observed, remedy in _ONLY_OBSERVED.items():
        for field in sorted({*reads} & {*observed.results}):
            raise InputError(f'The model "{model.name}": it reads "{field}", which a step does '
                             f'not keep up to date; {remedy}.')


def _refuse(model: Model, problems: Iterator[str]) -> None:
    for problem in problems:
        raise InputError(f'The model "{model.name}": {problem}')


def _wrong_words(model: Model) -> Iterator[str]:
    for quantity in model.quantities:
        if not isinstance(quantity.valid, Range | None):
            yield (f'the range of {quantity.name} is {quantity.valid!r:.80}; give a Range, such '
                   'as NOT_NEGATIVE, or None if it is read-only.')
        if not isinstance(quantity.components, tuple | list):
            yield (f'the components of {quantity.name} are {quantity.components!r:.80}; give a '
                   'tuple of names, such as XYZ, and write a default as default=....')
        if quantity.default and quantity.valid and not quantity.valid.holds(quantity.default):
            yield f'the default of {quantity.name} must be {quantity.valid}; correct it.'
    names = [*(quantity.name for quantity in model.quantities), *model.fields, *model.tables,
             *(name for part in model.parts for name in (part.name, part.plural))]
    for name in names:
        if not _DOTTED_NAME.fullmatch(name):
            yield (f'"{name:.80}" cannot be a name; use letters, digits and underscores, begin '
                   'with a letter, and join such words with dots.')


def _property_names(quantity: Quantity) -> list[str]:
    return [quantity.name, *(f'{quantity.name}.{part}' for part in quantity.components)]


def _names(model: Model) -> Iterator[Name]:
    for part in model.parts:
        yield from (('part', part.name), ('field', part.plural), ('field', f'{part.name}_count'))
    for quantity in model.quantities:
        yield from (('property', name) for name in _property_names(quantity))
    # A property may show a field that is declared otherwise too, but no two can share one.
    shown = [quantity.field for quantity in model.quantities]
    others = [name for name in (*model.fields, *model.tables, *model.workspaces)
              if name not in shown]
    yield from (('field', name) for name in (*shown, *others))


def _clashes(model: Model, owners: Mapping[Name, str]) -> Iterator[str]:
    seen = set()
    for kind, name in _names(model):
        owner = owners.get((kind, name))
        if kind == 'property' and name.partition('.')[0] in _OF_THE_STATE:
            owner = "the vehicle's state"
        if owner:
            yield f'the name of its {kind} "{name}" is taken by {owner}; choose another.'
        if (kind, name) in seen:
            yield f'it has the {kind} "{name}" twice; rename one.'
        seen.add((kind, name))


def _wrong_phases(model: Model) -> Iterator[str]:
    stages = [phase for phase in STAGES if phase in model.phases]
    if model.run in model.functions and not model.phases:
        yield 'it has no phases, so it would never run; give FORCES, or (Phase.AFTER,).'
    if len(stages) < len(STAGES) and (stages or model.integrated):
        yield 'a force or an integrated state must be worked out in all four stages; give FORCES.'


def _wrong_fields(model: Model, parts: Sequence[str]) -> Iterator[str]:
    declared = {**model.all_state, **model.outputs, **model.constants}
    for quantity in model.quantities:
        if quantity.tag in parts and not quantity.per_part:
            yield (f'{quantity.name} belongs to a part, "{quantity.tag}"; declare it with '
                   'per_part=True.')
        if declared.get(quantity.field, quantity.size) != quantity.size:
            yield (f'{quantity.field} has {declared[quantity.field]} rows, and the property '
                   f'{quantity.name} has {quantity.size}; give that one component for each row.')
        if quantity.field in model.scratch:
            yield f'{quantity.name} is a property, so it must be kept; take it out of scratch.'
        if quantity.default and quantity.field in model.results:
            yield (f'{quantity.name} has a default, but a reset sets it to 0; keep the default '
                   'in a constant, and the change from it in the state.')
    for name in model.fields:
        if (part := part_of(name)) and part not in parts:
            yield (f'the dot in "{name}" makes it a field of a part, and there is no part '
                   f'"{part}"; write "{name.replace(".", "_")}", or declare the Part.')


def _unknown_names(model: Model, fields: Sequence[str], tables: Sequence[str]) -> Iterator[str]:
    ruled = [name for rule in model.rules for name in rule.fields]
    for argument, names, known in (('switches', model.switches, fields), ('rules', ruled, fields),
                                   ('direct', model.direct, fields),
                                   ('needs', model.needs, tables)):
        for name in names:
            if name not in known:
                yield f'{argument} names "{name}", which no model declares. {suggest(name, known)}'
