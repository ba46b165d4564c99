"""The contacts of <ground_reactions> as wheels and skids, with the same numbers."""

import math

import numpy as np

from drone_sim.quantity import NOT_NEGATIVE, STANDARD_GRAVITY, Array
from drone_sim.vehicle.importers.jsbsim.aircraft import BODY, FROM_BODY, Aircraft
from drone_sim.vehicle.importers.jsbsim.airframe.strut_force import fitted_spring
from drone_sim.vehicle.importers.jsbsim.reading.part import Part
from drone_sim.vehicle.importers.jsbsim.reading.tables import read_table
from drone_sim.vehicle.importers.jsbsim.reading.units import FOOT, INCH
from drone_sim.vehicle.importers.jsbsim.translating.expressions import number, times
from drone_sim.vehicle.importers.jsbsim.translating.formulas import canonical
from drone_sim.vehicle.importers.writing import Value, add, placed
from drone_sim.vehicle.parts.wheel import MAX_WHEELS
from drone_sim.vehicle.pose import Pose, rotation_from_rpy

_BRAKES = {'LEFT': 'left', 'RIGHT': 'right', 'CENTER': 'center', 'NOSE': 'center',
           'TAIL': 'center'}
_LEAST_STIFFNESS = 1e-6  # in N/m, for a contact without a spring
_SPIN_DOWN_FPS2 = 13  # of a wheel in the air
# In degrees. Between these, JSBSim's tyre is within 1% of a straight line.
_SLIP_ANGLES = np.array([0, 1, 2, 3, 4, 5, 6, 7.5, 9, 11, 13, 16, 20, 26, 34, 45, 65, 90])
_GROUND = [f'ground/{name}' for name in (
    'bumpiness', 'maximum-force-lbs', 'rolling_friction-factor', 'static-friction-factor')]
_NOT_FOLLOWED = 'The control system writes these properties, and the wheels ignore them: {}.'
_FITTED = ('The <strut_force> of these contacts is replaced by a linear spring and dampers, which '
           'match it only at rest: {}.')
_GUESSED = ('The <strut_force> of these contacts is left out, since it is no plain function of '
            'their compression, and a usual spring takes its place: {}.')


def add_gear(aircraft: Aircraft) -> None:
    section, formulas = aircraft.section('ground_reactions'), aircraft.formulas
    contacts = section.all('contact') if section else []
    for contact in contacts[MAX_WHEELS:]:
        raise contact.error(f'it is past the limit of {MAX_WHEELS} contacts; leave some out.')
    bogeys = [index for index, contact in enumerate(contacts) if _is_bogey(contact)]
    load = aircraft.mass * STANDARD_GRAVITY / max(len(bogeys), 1)
    for index, contact in enumerate(contacts):
        unit = f'{"gear" if _is_bogey(contact) else "contact"}/unit[{index}]'
        position = aircraft.position(contact.required('location'))
        grip = _tyre(aircraft, contact, index) if _is_bogey(contact) else _skid(contact)
        add(aircraft.entries, 'wheel', link=BODY, xyz=position, radius=0, **grip,
            **_spring(aircraft, contact, unit, load, position))
        _retract(aircraft, contact, index, unit)
        _provide_readings(aircraft, contact, index, unit)
    touching = [f'wheel.{index}.compression' for index in bogeys]
    formulas.provide('gear/wow', f'where({formulas.sum_of("gear/wow", touching)} > 0, 1, 0)')
    formulas.constant('gear/num-units', len(contacts))
    _warn_of_unfollowed(aircraft)


def _is_bogey(contact: Part) -> bool:
    return contact.attribute('type') == 'BOGEY'


def _friction(contact: Part, tag: str) -> float:
    return abs(contact.value(tag, default=0.0 if _is_bogey(contact) else 1.0))


def _skid(contact: Part) -> dict[str, Value]:
    # JSBSim reads these, and does not use them.
    contact.skip('rolling_friction', 'max_steer', 'castered', 'brake_group', 'orientation',
                 'table')
    return {'type': 'skid', 'friction': _friction(contact, 'static_friction'),
            'sliding_friction': _friction(contact, 'dynamic_friction')}


def _tyre(aircraft: Aircraft, contact: Part, index: int) -> dict[str, Value]:
    formulas = aircraft.formulas
    contact.skip('dynamic_friction')  # JSBSim's wheels never lock.
    group = contact.one('brake_group')
    brake = _BRAKES.get(group.content) if group else None
    if brake:
        formulas.drive(f'wheel.{index}.brake', f'fcs/{brake}-brake-cmd-norm')
    attributes: dict[str, Value] = {
        'friction': _friction(contact, 'static_friction'),
        'rolling_friction': _friction(contact, 'rolling_friction'),
        'max_brake': int(bool(brake))}
    if orientation := contact.one('orientation'):
        # JSBSim turns the body's axes by the inverse of these angles.
        turn = rotation_from_rpy(orientation.triplet('RAD')).T
        attributes['rpy'] = placed(Pose(FROM_BODY[:, None] * turn * FROM_BODY))['rpy']
    most = math.degrees(contact.value('max_steer', 'DEG', 0))
    if contact.value('castered', default=float(math.isclose(most, 360))):
        contact.skip('table')
        return attributes | {'type': 'caster'}
    if most:
        angle = formulas.provide(f'fcs/steer-pos-deg[{index}]', times(most, 'fcs/steer-cmd-norm'))
        formulas.drive(f'wheel.{index}.steer', f'-radians({angle})')
    return attributes | {'cornering_table': _cornering(aircraft, contact)}


def _cornering(aircraft: Aircraft, contact: Part) -> Array:
    """Rows of a slip angle and a share of the friction. By default it is Pacejka's formula."""
    tables = [table for table in contact.all('table')
              if table.attribute('name') == 'CORNERING_COEFF']
    if not tables:
        slip = 0.06 * _SLIP_ANGLES
        shares = np.sin(2.8 * np.arctan(slip - 1.03 * (slip - np.arctan(slip))))
        return np.column_stack([np.radians(_SLIP_ANGLES), shares])
    table = read_table(tables[0])
    if len(table.breakpoints) > 1:
        raise tables[0].error('it has columns; give a slip angle and a coefficient on each line.')
    angles = np.unique(np.append(abs(table.breakpoints[0]).clip(max=90), [0, 90]))
    left, right = (abs(np.interp(side * angles, table.breakpoints[0], table.values))
                   for side in (-1, 1))
    if not np.allclose(left, right):
        aircraft.remarks.gather('These contacts corner alike to both sides, by the mean of their '
                                'table: {}.', contact.attribute('name'))
    friction = _friction(contact, 'static_friction')
    if not friction:
        raise contact.error('it has a cornering table and no static_friction; add that.')
    return np.column_stack([np.radians(angles), (left + right) / 2 / friction])


def _spring(aircraft: Aircraft, contact: Part, unit: str, load: float, position: Array,
            ) -> dict[str, float]:
    if strut := contact.one('strut_force'):
        contact.skip('strut_force', 'spring_coeff', 'damping_coeff', 'damping_coeff_rebound')
        found = fitted_spring(strut.required('function'), unit, load)
        if not (found and found[1]):
            aircraft.remarks.gather(_FITTED if found else _GUESSED, contact.attribute('name'))
        stiffness = load / max(0.05 * abs(position[2]), 1e-3)
        return found[0] if found else {'stiffness': stiffness,
                                       'damping': math.sqrt(stiffness * load / STANDARD_GRAVITY)}
    stiffness = contact.value('spring_coeff', 'LBS/FT', 0, NOT_NEGATIVE)
    if not stiffness:
        aircraft.remarks.gather('These contacts have no <spring_coeff>, so they carry nothing at '
                                'rest: {}.', contact.attribute('name'))
    constants = {'stiffness': max(stiffness, _LEAST_STIFFNESS), 'damping': 0.0}
    for tag, name in (('damping_coeff', 'damping'), ('damping_coeff_rebound', 'rebound_damping')):
        if damper := contact.one(tag):
            is_square = damper.attribute('type') == 'SQUARE'
            value = damper.as_number('LBS/FT2/SEC2' if is_square else 'LBS/FT/SEC', NOT_NEGATIVE)
            constants[name] = 0.0 if is_square else value
            constants[f'quadratic_{name}'] = value if is_square else 0.0
    return constants


def _retract(aircraft: Aircraft, contact: Part, index: int, unit: str) -> None:
    """The control system may move one leg by itself, or else all."""
    retractable = contact.one('retractable')
    if not retractable or retractable.as_number() < 1:
        return
    extension, own = 'gear/gear-pos-norm', f'{unit}/pos-norm'
    aircraft.formulas.declare(own, 1.0)
    if canonical(own) in aircraft.writers:
        extension = f'where({extension} == 1, {own}, {extension})'
    aircraft.formulas.drive(f'wheel.{index}.retracted', f'1 - {extension}')


def _provide_readings(aircraft: Aircraft, contact: Part, index: int, unit: str) -> None:
    formulas, wheel = aircraft.formulas, f'wheel.{index}'
    formulas.provide(f'{unit}/WOW', f'where({wheel}.compression > 0, 1, 0)')
    formulas.provide(f'{unit}/compression-ft', f'{wheel}.compression / {FOOT}')
    formulas.provide(f'{unit}/compression-velocity-fps', f'{wheel}.compression_rate / {FOOT}')
    formulas.constant(f'{unit}/solid', 1)
    for axis, value in zip('xyz', contact.required('location').triplet('IN') / INCH, strict=True):
        formulas.constant(f'{unit}/{axis}-position', value)
    speed = formulas.read(f'{unit}/wheel-speed-fps')
    if speed not in formulas.definitions:
        formulas.state(speed, f'where({wheel}.compression > 0, {wheel}.speed / {number(FOOT)}, '
                              f'max({speed} - {_SPIN_DOWN_FPS2} * dt, 0))')


def _warn_of_unfollowed(aircraft: Aircraft) -> None:
    for path in aircraft.writers:
        if path in _GROUND or path.endswith(('/castered', '/solid')):
            aircraft.remarks.gather(_NOT_FOLLOWED, path)
