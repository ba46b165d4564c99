"""Models that users add, as far as reading a description needs to know them.

A package offers one under the name of its element. So a description never names code to import.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Protocol, TypeGuard, runtime_checkable

from drone_sim.errors import InputError
from drone_sim.plugins import Plugins
from drone_sim.vehicle.schema import Schema


@runtime_checkable
class AddedModel(Protocol):
    """A `Model`. That class belongs to the physics, which is built on this package."""

    @property
    def schemas(self) -> list[Schema]: ...

    def __hash__(self) -> int: ...


def _is_model(value: object) -> TypeGuard[AddedModel]:
    return isinstance(value, AddedModel) and not isinstance(value, type)


def _is_offer(value: object) -> TypeGuard[AddedModel | Sequence[AddedModel]]:
    if isinstance(value, list | tuple):
        return all(map(_is_model, value))
    return _is_model(value)


INSTALLED = Plugins('drone_sim.models', 'model', 'a Model or a list of them', _is_offer,
                    has_built_ins=False)


def checked_models(models: Sequence[AddedModel]) -> tuple[AddedModel, ...]:
    """The argument `models`, with each only once."""
    if _is_model(models):
        raise InputError('models is one Model; put it in a list, as in models=[TETHER].')
    if not isinstance(models, list | tuple):
        raise InputError(f'models is {models!r:.80}; give a list of Models, as in '
                         'models=[TETHER].')
    for index, model in enumerate(models):
        if not _is_model(model):
            raise InputError(f'models[{index}] is {model!r:.80}; give a Model from '
                             'drone_sim.extend, such as Model(tether, FORCES).')
    return tuple(dict.fromkeys(models))


def schemas_of(models: Iterable[AddedModel]) -> dict[str, Schema]:
    """By tag. Several models may share an element."""
    schemas: dict[str, Schema] = {}
    for model in models:
        for schema in model.schemas:
            first = schemas.setdefault(schema.tag, schema)
            if first is not schema:
                schemas[schema.tag] = replace(first, constants=first.constants + schema.constants)
    return schemas
