"""The empty aircraft, its point masses and its tanks' contents, as one body."""

import functools
import math
from collections.abc import Collection

import numpy as np

from drone_sim.quantity import NOT_NEGATIVE, Array
from drone_sim.vehicle.importers.jsbsim.aircraft import FROM_STRUCTURAL, Aircraft
from drone_sim.vehicle.importers.jsbsim.reading.part import Part
from drone_sim.vehicle.importers.jsbsim.reading.units import INCH, POUND
from drone_sim.vehicle.importers.writing import add_inertial
from drone_sim.vehicle.mass import (
    INERTIA_ENTRIES,
    MassProperties,
    can_rotate,
    inertia_entries,
    inertia_matrix,
)
from drone_sim.vehicle.pose import Pose

# The moments over the mass: about x for the radius squared; about y for that and the length's.
_FORMS = {'tube': (1, 1 / 2, 1 / 12), 'cylinder': (1 / 2, 1 / 4, 1 / 12),
          'sphere': (2 / 3, 2 / 3, 0), 'ball': (2 / 5, 2 / 5, 0)}


def add_mass(aircraft: Aircraft) -> None:
    """It also sets the origin. Until then, positions count from the structural frame's."""
    balance, formulas = aircraft.required('mass_balance'), aircraft.formulas
    empty = balance.value('emptywt', 'LBS', 0, NOT_NEGATIVE)
    formulas.constant('inertia/empty-weight-lbs', empty / POUND)
    center = named_locations(aircraft, balance, ['CG'])['CG']
    bodies = [_body(empty, center, _stated_inertia(balance))]
    bodies += [_point_mass(aircraft, index, part)
               for index, part in enumerate(balance.all('pointmass'))]
    bodies += _tanks(aircraft)
    if not sum(body.mass for body in bodies) > 0:
        raise balance.error('the aircraft has no mass; give it an <emptywt>.')
    # The heaviest first, so that no partial sum is massless.
    bodies.sort(key=lambda body: -float(body.mass))
    whole = functools.reduce(MassProperties.__add__, bodies)
    if not can_rotate(whole.inertia):
        raise balance.error('no body has this inertia; give <ixx>, <iyy> and <izz> that are more '
                            'than 0, and check the products.')
    add_inertial(aircraft.body, float(whole.mass), inertia_entries(whole.inertia).tolist(), Pose())
    aircraft.origin, aircraft.mass = whole.center * FROM_STRUCTURAL, float(whole.mass)
    for axis, origin, sign in zip('xyz', aircraft.origin, FROM_STRUCTURAL, strict=True):
        formulas.provide(f'inertia/cg-{axis}-in',
                         f'{origin / INCH} + {sign / INCH} * center_of_mass.{axis}')


def named_locations(aircraft: Aircraft, section: Part, names: Collection[str]) -> dict[str, Array]:
    """In the structural frame, in m. Of several, JSBSim takes the last."""
    found = {name: np.zeros(3) for name in names}
    for location in section.all('location'):
        if (name := location.attribute('name')) in found:
            found[name] = location.triplet('IN')
        else:
            location.skip('*')
            aircraft.remarks.gather(
                f'In <{section.xml.tag}>, a <location> named {{}} has no effect, here or in '
                f'JSBSim. Its names are {", ".join(names)}.', f'"{name[:80]}"')
    return found


def _body(mass: float, structural: Array, inertia: Array) -> MassProperties:
    return MassProperties(np.array(mass), structural * FROM_STRUCTURAL, inertia)


def _stated_inertia(part: Part) -> Array:
    entries = np.array([part.value(f'i{axes}', 'SLUG*FT2', 0) for axes in INERTIA_ENTRIES])
    # As JSBSim takes them, they are the tensor's entries in the structural frame.
    entries[4:] *= -1
    if part.attribute('negated_crossproduct_inertia') == 'false':
        entries[3:] *= -1
    return inertia_matrix(entries + 0.0)


def _solid(form: str, mass: float, radius: float, length: float) -> Array:
    along, across, of_length = _FORMS[form]
    sideways = across * radius**2 + of_length * length**2
    return np.diag([along * radius**2, sideways, sideways]) * mass


def _point_mass(aircraft: Aircraft, index: int, part: Part) -> MassProperties:
    mass, position = part.value('weight', 'LBS'), part.required('location').triplet('IN')
    aircraft.formulas.constant(f'inertia/pointmass-weight-lbs[{index}]', mass / POUND)
    for axis, value in zip('XYZ', position, strict=True):
        aircraft.formulas.constant(f'inertia/pointmass-location-{axis}-inches[{index}]',
                                   value / INCH)
    if form := part.one('form'):
        sizes = [form.value(tag, 'FT', 0) for tag in ('radius', 'length')]
        if form.attribute('shape') in _FORMS:
            return _body(mass, position, _solid(form.attribute('shape'), mass, *sizes))
        form.leave_out()
    return _body(mass, position, _stated_inertia(part))


def _tanks(aircraft: Aircraft) -> list[MassProperties]:
    propulsion, formulas = aircraft.section('propulsion'), aircraft.formulas
    bodies, totals = [], {'FUEL': 0.0, 'OXIDIZER': 0.0}
    for index, tank in enumerate(propulsion.all('tank') if propulsion else ()):
        capacity = tank.value('capacity', 'LBS', 0, NOT_NEGATIVE)
        mass = tank.value('contents', 'LBS', 0, NOT_NEGATIVE) if capacity else 0.0
        if mass > capacity * (1 + 1e-6):
            raise tank.error('its contents are more than its capacity; correct one of them.')
        share = mass / capacity if capacity else 0.0
        full, drain = (tank.one(tag) for tag in ('location', 'drain_location'))
        position = full.triplet('IN') if full else np.zeros(3)
        if drain:
            position += (1 - share) * (drain.triplet('IN') - position)
        bodies.append(_body(mass, position, _tank_inertia(tank, mass, share)))
        # These only matter once fuel flows.
        tank.skip('temperature', 'standpipe', 'priority', 'unusable-volume', 'type', 'density',
                  'contents')
        kind = tank.attribute('type')
        totals[kind] = totals.get(kind, 0) + mass
        formulas.constant(f'propulsion/tank[{index}]/contents-lbs', mass / POUND)
        formulas.constant(f'propulsion/tank[{index}]/pct-full', 100 * share)
    for kind in ('FUEL', 'OXIDIZER'):
        formulas.constant(f'propulsion/total-{kind.lower()}-lbs', totals[kind] / POUND)
    return bodies


def _tank_inertia(tank: Part, mass: float, share: float) -> Array:
    radius, grain = tank.value('radius', 'IN', 0, NOT_NEGATIVE), tank.one('grain_config')
    if not grain:
        return _solid('ball', mass * tank.value('inertia_factor', default=1), radius, 0)
    length = grain.value('length', 'IN', 0)
    if grain.attribute('type') == 'ENDBURNING':
        return _solid('cylinder', mass, radius, length * share)
    if grain.attribute('type') == 'CYLINDRICAL':  # It burns from the bore outwards.
        bore = grain.value('bore_diameter', 'IN', 0, NOT_NEGATIVE) / 2
        inner_squared = radius**2 - share * (radius**2 - bore**2)
        return _solid('cylinder', mass, math.sqrt(abs(radius**2 + inner_squared)), length)
    grain.leave_out()
    return np.zeros((3, 3))
