"""The models that a vehicle flies with: the standard ones, and those that its user adds."""

import functools
import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from drone_sim.kernel.fingerprint import fingerprint
from drone_sim.kernel.lanes import Tile, lanes
from drone_sim.kernel.layout import Layout, part_of
from drone_sim.physics.formulas.fields import FORMULA_UPDATE
from drone_sim.physics.formulas.models import formula_models, own_locations
from drone_sim.physics.locations import Catalogue, Location, Prefixes, catalogue_of
from drone_sim.physics.model import FORCES, SUMS, Model, Phase, Write, WriteRule
from drone_sim.physics.model_checks import check_added, check_code
from drone_sim.physics.model_source import source_digest_of
from drone_sim.physics.models.motion.integrate import INTEGRATE
from drone_sim.physics.models.motion.report import REPORT
from drone_sim.physics.models.rotor.thrust import ROTOR_QUANTITIES
from drone_sim.physics.order import STANDARD_SENSORS, order_with, sensing_order
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.added_models import AddedModel, checked_models, schemas_of
from drone_sim.vehicle.constants import VEHICLE_CONSTANTS
from drone_sim.vehicle.formulas.definition import Formulas


class ModelSet:
    """The models in their order, all that they declare, and the tile that they share.

    The models of a description's formulas replace those that stand in for them, and leave the
    tile as it is. `of_formulas` are their properties.
    """

    def __init__(self, added: Sequence[Model] = (), replaced: Mapping[Model, Model] | None = None,
                 of_formulas: Iterable[Location] = ()) -> None:
        self.added = tuple(added)
        forces, after_step, sensors = _placed(added)
        self.sensors = {model.name: model for model in (*STANDARD_SENSORS, *sensors)}  # by kind
        self.sensing = sensing_order([*self.sensors.values()])
        models = order_with(forces, after_step, self.sensing)
        self.ordered = tuple((replaced or {}).get(model, model) for model in models)
        self.formula_update = self.ordered[models.index(FORMULA_UPDATE)]
        self._of_formulas = {location.description.name: location for location in of_formulas}

        described = dict.fromkeys((*VEHICLE_CONSTANTS, *ROTOR_QUANTITIES))
        self.quantities = (*(quantity for model in models for quantity in model.quantities
                             if quantity not in described), *described)
        self.parts = tuple(part for model in models for part in model.parts)
        schemas = schemas_of([*self.sensors.values(), *forces, *after_step])
        self.stated_by_part = [(part, schemas[part.name].constants) for part in self.parts
                               if part.name in schemas]
        self.rules = tuple(rule for model in models for rule in model.rules)
        self.state_fields = tuple(name for model in models for name in model.all_state)
        # A reset clears these. A constant that a model rewrites, such as a mount's place, is kept.
        constants = {name for model in models for name in model.constants}
        self.memory_fields = tuple(dict.fromkeys(
            name for model in models for name in model.memory if name not in constants))
        self.direct_fields = frozenset(name for model in models for name in model.direct)
        self.layout = self._lay_out(models)

    def _lay_out(self, models: Sequence[Model]) -> Layout:
        fields: dict[str, int] = {}
        tables: dict[str, int] = {}
        for model in models:
            fields |= model.fields
            tables |= {**model.tables, **model.workspaces}
        fields |= {quantity.field: quantity.size for quantity in self.quantities}
        return Layout(
            fields, {part.name: part.plural for part in self.parts}, tables,
            {name for model in models for name in model.all_scratch},
            [name for model in models for name in model.workspaces], REPORT.scratch)

    @property
    def forces(self) -> tuple[Model, ...]:
        """Those that lead from the state to the accelerations."""
        return self.ordered[:self.ordered.index(INTEGRATE)]

    def prefixes_in(self, vehicle: Vehicle) -> tuple[Prefixes, ...]:
        return tuple(part.prefixes_in(vehicle) for part in self.parts)

    def catalogue(self, prefixes: Sequence[Prefixes]) -> Catalogue:
        """The properties of a vehicle whose parts have these names."""
        by_part = dict(zip((part.name for part in self.parts), prefixes, strict=True))
        return {**catalogue_of(self.quantities, by_part), **self._of_formulas}

    @functools.cached_property
    def writable(self) -> frozenset[str]:
        """What a step may write. The standard models write each other's results and commands."""
        return frozenset({'rotor.command_rpm'}).union(*(model.writable for model in self.ordered))

    @functools.cached_property
    def digest(self) -> str:
        """Of the added models' packages, and of what their functions take from others."""
        digest = hashlib.sha256()
        for model in self.added:
            digest.update(source_digest_of(model, model.functions))
            digest.update(fingerprint(model.run).encode())
        return digest.hexdigest()

    @property
    def summary(self) -> str:
        """Such as 'tether and uwb'. It is empty if none were added."""
        return ' and '.join(model.name for model in self.added)


def _placed(added: Sequence[Model]) -> tuple[list[Model], list[Model], list[Model]]:
    """Return those that run among the forces, those after the step, and the sensors."""
    forces, after_step, sensors = [], [], []
    for given in added:
        if given.integrated:
            forces.append(_zeroing_slopes(given, added))
        model = replace(given, is_added=True, starts=Phase.START in given.phases,
                        rules=(*given.rules, *_clearing(given)))
        if model.sensor:
            sensors.append(model)
        elif Phase.STAGE_0 not in model.phases:
            after_step.append(model)
        elif Phase.AFTER not in model.phases:
            forces.append(model)
        else:
            # Among the forces, its AFTER would come before contact has corrected the motion.
            # So it runs from a second place, where its function may write all the same.
            phases = tuple(phase for phase in model.phases if phase != Phase.AFTER)
            forces.append(replace(model, phases=phases))
            after_step.append(Model(
                model.run, (Phase.AFTER,), model.switches, model.needs, is_added=True,
                outputs={name: model.fields[name] for name in model.results},
                scratch={**model.all_scratch, **SUMS}, workspaces=model.workspaces))
    return forces, after_step, sensors


def _zeroing_slopes(model: Model, added: Sequence[Model]) -> Model:
    """Slopes are scratch, so one that `model` skips would otherwise be another vehicle's."""
    plurals = {part.name: part.plural for other in (*STANDARD.ordered, *added)
               for part in other.parts}
    slopes = {f'{name}_slope': rows for name, rows in model.integrated.items()}
    places = tuple((plurals[part_of(name)] if part_of(name) else '', name.rpartition('.')[2],
                    (0.0,) * rows if rows > 1 else 0.0) for name, rows in slopes.items())

    def zero_slopes(tile: Tile, _: int) -> None:
        for i in lanes(tile):
            for plural, name, zero in places:
                if plural:
                    for part in getattr(tile, plural):
                        getattr(part, name)[i] = zero
                else:
                    getattr(tile, name)[i] = zero

    return Model(zero_slopes, FORCES, model.switches, model.needs, scratch=slopes, is_added=True)


def _clearing(model: Model) -> list[WriteRule]:
    """What a model works out on each observation would otherwise stay when it is switched off."""
    observed = [name for name in model.results if name not in model.memory]

    def clear(write: Write) -> None:
        tiles = write.tiles
        is_on = np.hstack([tiles.read(name).reshape(tiles.count, -1) for name in model.switches])
        if len(switched_off := np.flatnonzero(~is_on.any(axis=1))):
            for name in observed:
                tiles.write(name, 0, switched_off)

    return [WriteRule(tuple(model.switches), clear)] if model.switches and observed else []


STANDARD = ModelSet()


@functools.cache
def model_set(added: tuple[AddedModel, ...]) -> ModelSet:
    if not added:
        return STANDARD
    models = cast('tuple[Model, ...]', added)
    check_added(models, STANDARD.layout, STANDARD.quantities)
    whole = ModelSet(models)
    for model in whole.ordered:
        if model.is_added:
            check_code(model, whole.layout)
    return whole


@functools.cache
def _with_formulas(
    added: tuple[AddedModel, ...], formulas: Formulas, prefixes: tuple[Prefixes, ...],
) -> ModelSet:
    plain = model_set(added)
    written = formula_models(formulas, plain.ordered, plain.catalogue(prefixes))
    return ModelSet(plain.added, written, own_locations(formulas).values())


def models_of(vehicle: Vehicle) -> ModelSet:
    plain = model_set(vehicle.models)
    if not vehicle.formulas:
        return plain
    return _with_formulas(vehicle.models, vehicle.formulas, plain.prefixes_in(vehicle))


def with_models(vehicle: Vehicle, models: Sequence[Model]) -> Vehicle:
    """The same vehicle, if it has them all already."""
    new = [model for model in checked_models(models) if model not in vehicle.models]
    return replace(vehicle, models=(*vehicle.models, *new)) if new else vehicle
