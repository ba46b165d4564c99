"""Forces and moments in JSBSim's axes and units, and the external reactions among them."""

import functools

import numpy as np

from drone_sim.vehicle.importers.jsbsim.aircraft import FROM_BODY, FROM_STRUCTURAL, Aircraft
from drone_sim.vehicle.importers.jsbsim.reading.part import Part
from drone_sim.vehicle.importers.jsbsim.reading.units import FOOT, INCH, POUND_FORCE
from drone_sim.vehicle.importers.jsbsim.translating.builtin import to_body
from drone_sim.vehicle.importers.jsbsim.translating.expressions import (
    constant_of,
    number,
    times,
    total,
)
from drone_sim.vehicle.importers.jsbsim.translating.formulas import Formulas, canonical
from drone_sim.vehicle.importers.jsbsim.translating.functions import Functions
from drone_sim.vehicle.importers.jsbsim.translating.rotations import Namer, Vector, cross, turned

_INERTIAL = ("These act in JSBSim's inertial frame, which is taken as it lies at the start of a "
             'flight from latitude and longitude 0: {}.')


def from_axes(axes: str, vector: Vector, name: Namer) -> Vector:
    """Into JSBSim's body axes."""
    if axes == 'INERTIAL':
        axes, vector = 'LOCAL', [vector[2], vector[1], times(-1, vector[0])]
    if axes == 'LOCAL':
        return [name(text) for text in to_body([name(text) for text in vector])]
    if axes == 'WIND':
        vector = turned(vector, 2, 'cos(aero/beta-rad)', 'sin(aero/beta-rad)', name)
    if axes in ('WIND', 'STABILITY'):
        vector = turned(vector, 1, 'cos(aero/alpha-rad)', '-sin(aero/alpha-rad)', name)
    return vector


def to_axes(axes: str, vector: Vector, name: Namer) -> Vector:
    """From the body's to the wind's or the stability axes."""
    vector = turned(vector, 1, 'cos(aero/alpha-rad)', 'sin(aero/alpha-rad)', name)
    if axes == 'WIND':
        vector = turned(vector, 2, 'cos(aero/beta-rad)', '-sin(aero/beta-rad)', name)
    return vector


def apply_loads(formulas: Formulas, force: Vector, moment: Vector) -> None:
    """These are properties, in lbf and lbf·ft along JSBSim's body axes, at the origin."""
    for tag, paths, length in (('force', force, 1), ('torque', moment, FOOT)):
        vector = ['0' if formulas.definitions[name].text == '0' else name
                  for name in map(formulas.read, paths)]
        formulas.load(tag, [times(sign * POUND_FORCE * length, text)
                            for sign, text in zip(FROM_BODY, vector, strict=True)])


def add_external_reactions(aircraft: Aircraft) -> None:
    section, formulas = aircraft.section('external_reactions'), aircraft.formulas
    forces, moments = [], []
    for part in section.all('force', 'moment') if section else ():
        path = canonical(f'external_reactions/{part.text("name")}')
        vector = _reaction(aircraft, part, path)
        if part.xml.tag == 'force':
            forces.append(vector)
            vector = cross(_arm(aircraft, part, path), vector)
        else:
            part.skip('location')
        moments.append(vector)
    totals = []
    for path, names, vectors in (('forces/fb{}-external-lbs', 'xyz', forces),
                                 ('moments/{}-external-lbsft', 'lmn', moments)):
        for index, name in enumerate(names):
            text = formulas.sum_of(path.format(name), [vector[index] for vector in vectors])
            totals.append(path.format(name))
            formulas.provide(totals[-1], text)
    apply_loads(formulas, totals[:3], totals[3:])


def _adjustable(aircraft: Aircraft, path: str, value: float, is_input: bool = False) -> str:
    """One of a reaction's properties. It is a plain number unless something may write it."""
    value = aircraft.formulas.declare(path, value)
    return aircraft.formulas.read(path) if is_input or path in aircraft.writers else number(value)


def _reaction(aircraft: Aircraft, part: Part, path: str) -> Vector:
    formulas, is_force = aircraft.formulas, part.xml.tag == 'force'
    if function := part.one('function'):
        size = formulas.value(f'{path}/size', Functions(formulas).translate(function, path))
    else:
        size = formulas.read(f'{path}/magnitude' if is_force else f'{path}/magnitude-lbsft')
        formulas.declared.setdefault(size, 0)
    stated = part.one('direction')
    direction = stated.triplet('') if stated else np.zeros(3)
    direction /= np.linalg.norm(direction) or 1
    # Whoever gives the magnitude from outside may give the direction too.
    is_input = not function and size not in formulas.definitions
    vector = [times(size, _adjustable(aircraft, f'{path}/{axis}', value, is_input))
              for axis, value in zip('xyz' if is_force else 'lmn', direction, strict=True)]
    axes = part.choice('frame', ('BODY', 'LOCAL', 'WIND', 'INERTIAL'))
    if axes == 'INERTIAL':
        aircraft.remarks.gather(_INERTIAL, part.text('name'))
    return from_axes(axes, vector, functools.partial(formulas.value, f'{path}/part'))


def _arm(aircraft: Aircraft, part: Part, path: str) -> Vector:
    location = part.one('location')
    position = location.triplet('IN') if location else np.zeros(3)
    arm = []
    for axis, at, origin, sign in zip('xyz', position, aircraft.origin,
                                      FROM_STRUCTURAL * FROM_BODY, strict=True):
        inches = _adjustable(aircraft, f'{path}/location-{axis}-in', at / INCH)
        if (fixed := constant_of(inches)) is None:
            arm.append(times(sign / 12, total([inches, number(-origin / INCH)])))
        else:
            arm.append(number(round(sign * (fixed * INCH - origin) / FOOT, 12)))
    return arm
