"""Writing properties: all of a set of changes or none, with everything that follows from them."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.control.settings import MODE
from drone_sim.control.tuning import require_hover
from drone_sim.errors import InputError, UnknownPropertyError, suggest, suggest_property
from drone_sim.physics.models import mass_balance
from drone_sim.physics.tiles import Tiles
from drone_sim.quantity import Array, Mask
from drone_sim.simulation import inputs
from drone_sim.simulation.placement import lift_onto_ground, offset_motion
from drone_sim.simulation.properties import Location, catalogue
from drone_sim.vehicle.constants import VEHICLE_CONSTANTS, conflicts
from drone_sim.vehicle.rotor import rotor_conflicts

UNDER_CONTROL = ('The controller commands the rotors; give it a setpoint, or set the property '
                 'control.mode to 0.')
_DESCRIBED = {constant.field for constant in VEHICLE_CONSTANTS}


def locate(name: str, rotors: int) -> Location:
    known = catalogue(rotors)
    if isinstance(name, str) and name in known:
        return known[name]
    remedy = suggest_property(str(name), known)
    raise UnknownPropertyError(f'There is no property "{name}". {remedy}')


def write_properties(
    tiles: Tiles, values: Mapping[str, ArrayLike], skip_nan: bool = False,
) -> set[str]:
    """Return the names of the fields that changed."""
    if not isinstance(values, Mapping):
        raise InputError(f'The properties are {values!r:.80}; give a dict of names and values.')
    before: dict[str, Array] = {}
    after: dict[str, Array] = {}
    for name, value in values.items():
        location = locate(name, tiles.part_counts['rotor'])
        field, valid = location.quantity.field, location.quantity.valid
        if valid is None:
            raise InputError(f'The property "{name}" is read-only. '
                             + _instead(name, location, tiles))
        if field not in before:
            before[field], after[field] = tiles.read(field), tiles.read(field)
            if field in mass_balance.WHOLE:
                after[field][...] = np.nan  # for the parts that are left to follow the payload
        column = after[field][location.index]
        if skip_nan:
            given = ~np.isnan(value)
            numbers = np.asarray(value)[given]
            column[given] = inputs.per_vehicle(name, numbers, len(numbers), (), valid)
        else:
            column[:] = inputs.per_vehicle(name, value, tiles.count, (), valid)

    changed = {field: (after[field] != before[field]).reshape(tiles.count, -1).any(axis=1)
               for field in after}
    weighed = changed.keys() & {*mass_balance.WHOLE, *mass_balance.PAYLOAD}
    if weighed:
        before |= {name: tiles.read(name) for name in (*mass_balance.WHOLE, *mass_balance.BARE)}
    try:
        _apply(tiles, after, changed)
    except InputError:
        for field, old in before.items():
            tiles.write(field, old)
        raise
    if weighed:
        _keep_origin_still(tiles, before['center_of_mass'])
    if 'ground_height' in after:
        lift_onto_ground(tiles, np.flatnonzero(after['ground_height'] > before['ground_height']))
    return set(before) | _sample_imu_with_errors(tiles, after)


def _sample_imu_with_errors(tiles: Tiles, written: Mapping[str, Array]) -> set[str]:
    """Without a rate the IMU is ideal, so one that is given an error samples on every step."""
    errors = [values.any(axis=1) for name, values in written.items()
              if name.startswith(('imu_gyro', 'imu_accel'))]
    if not errors:
        return set()
    rate = tiles.read('imu_rate')
    tiles.write('imu_rate', np.where(np.any(errors, axis=0) & (rate == 0), 1 / tiles.dt, rate))
    return {'imu_rate'}


def _apply(tiles: Tiles, fields: Mapping[str, Array], changed: Mapping[str, Mask]) -> None:
    for field, new in fields.items():
        if field not in mass_balance.WHOLE:
            tiles.write(field, new)
    if not _DESCRIBED.isdisjoint(fields):
        for conflict in conflicts(lambda name: tiles.read(name.replace('.', '_'))):
            raise InputError(conflict)
    if any(field.startswith('rotor.') for field in fields):
        for conflict in rotor_conflicts(lambda name: tiles.read(f'rotor.{name}')):
            raise InputError(f"A rotor's {conflict}")
    if MODE.field in fields and fields[MODE.field].any():
        require_hover(tiles.vehicle)
    if 'rotor.command_rpm' in fields and tiles.read(MODE.field).all():
        raise InputError(UNDER_CONTROL)

    # The payload first, so that a total that is given with it stands.
    if marks := [changed[name] for name in mass_balance.PAYLOAD if name in changed]:
        mass_balance.payload_changed(tiles, np.any(marks, axis=0))
    marks = []
    for name in changed.keys() & mass_balance.WHOLE:
        old = tiles.read(name)
        new = np.where(np.isnan(fields[name]), old, fields[name])
        marks.append((old != new).reshape(tiles.count, -1).any(axis=1))
        tiles.write(name, new)
    if marks:
        mass_balance.whole_changed(tiles, np.any(marks, axis=0))


def _keep_origin_still(tiles: Tiles, old_center: Array) -> None:
    """The stored motion is that of the centre of mass, so it moves when that does."""
    further, faster = offset_motion(tiles.read('orientation'), tiles.read('rate_body'),
                                    tiles.read('center_of_mass') - old_center)
    for name, shift in (('position_world', further), ('velocity_world', faster),
                        ('start_velocity', faster)):
        tiles.write(name, tiles.read(name) + shift)


def _instead(name: str, location: Location, tiles: Tiles) -> str:
    if location.from_state or name == 'time':
        return 'Only a step or a reset changes it.'
    known = catalogue(tiles.part_counts['rotor'])
    return suggest(name, [other for other in known if known[other].quantity.valid])
