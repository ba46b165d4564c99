"""The aerodynamic forces and moments, in each of JSBSim's systems of axes."""

import functools
import re

import numpy as np

from drone_sim.vehicle.importers.jsbsim.aircraft import BODY, Aircraft
from drone_sim.vehicle.importers.jsbsim.airframe.loads import apply_loads, from_axes, to_axes
from drone_sim.vehicle.importers.jsbsim.airframe.metrics import WING_SIZES, arm_in_feet
from drone_sim.vehicle.importers.jsbsim.reading.part import Part
from drone_sim.vehicle.importers.jsbsim.reading.tables import Table
from drone_sim.vehicle.importers.jsbsim.translating.builtin import view_of
from drone_sim.vehicle.importers.jsbsim.translating.expressions import (
    divided,
    negated,
    times,
    total,
)
from drone_sim.vehicle.importers.jsbsim.translating.formulas import Formulas, Stage, canonical
from drone_sim.vehicle.importers.jsbsim.translating.functions import Functions
from drone_sim.vehicle.importers.jsbsim.translating.linking import names_behind
from drone_sim.vehicle.importers.jsbsim.translating.rotations import Vector, cross
from drone_sim.vehicle.importers.writing import add, new

_INDICES = {'DRAG': 0, 'SIDE': 1, 'LIFT': 2, 'AXIAL': 0, 'NORMAL': 2, 'X': 0, 'Y': 1, 'Z': 2,
            'ROLL': 3, 'PITCH': 4, 'YAW': 5}
_SYSTEMS = {'DRAG': 'WIND', 'LIFT': 'WIND', 'AXIAL': 'AXIAL', 'NORMAL': 'AXIAL'}
_OF_ALPHA = re.compile(r'([\w.]+)\(aero\.alpha_(?:wing_)?(rad|deg)\b')
_HIGHEST_STALL_RAD = 0.8
_MOST_LIFT = 4  # A table with larger numbers is that of a derivative, such as by the pitch rate.


def add_aerodynamics(aircraft: Aircraft) -> None:
    formulas = aircraft.formulas
    section = aircraft.section('aerodynamics') or Part(new('aerodynamics'), '')
    name = functools.partial(formulas.value, 'aero/part')
    _note_reads(aircraft, section)
    if 'metrics/Sw-sqft' in aircraft.writers:  # Here JSBSim keeps the area that it loaded.
        area = formulas.declared[formulas.read('metrics/Sw-sqft')]
        formulas.provide('aero/qbar-area', times('aero/qbar-psf', area))
    force_axes, moment_axes, at_point, at_center = _read_axes(formulas, section)
    # Drag and lift count backwards and upwards.
    signs = (1, 1, 1) if force_axes == 'BODY' else (-1, 1, -1)
    forces = [from_axes(force_axes, [times(*pair) for pair in zip(signs, sums, strict=False)],
                        name) for sums in (at_point, at_center)]
    arm = arm_in_feet(aircraft.aero_point)
    if shift := section.one('aero_ref_pt_shift_x'):
        chords = Functions(formulas).translate(shift.required('function'), 'aero/shift')
        arm[0] = name(f'{arm[0]} - {times(chords, "metrics/cbarw-ft")}')
    force = _provide(formulas, 'forces/fb{}-aero-lbs', 'xyz', *forces)
    moment = _provide(formulas, 'moments/{}-aero-lbsft', 'lmn',
                      from_axes(moment_axes, at_point[3:], name), cross(arm, forces[0]))
    formulas.shown += [formulas.read(path) for path in (*force, *moment)]
    apply_loads(formulas, force, moment)
    for axes, letter, word in (('WIND', 'w', 'wind'), ('STABILITY', 's', 'stab')):
        path = f'forces/f{letter}{{}}-aero-lbs'
        if axes == force_axes:  # Then the drag can read the lift without a loop.
            _provide(formulas, path, 'xyz', at_point[:3], at_center[:3])
        else:
            x, y, z = to_axes(axes, force, name)
            _provide(formulas, path, 'xyz', [negated(x), y, negated(z)])
        _provide(formulas, f'moments/{{}}-{word}-aero-lbsft', ('roll', 'pitch', 'yaw'),
                 to_axes(axes, moment, name))
    _provide_lift_measures(formulas)
    _provide_stall_measures(formulas, section)
    _describe_wing(aircraft, total([at_point[2], at_center[2]]), force_axes == 'BODY')


def _note_reads(aircraft: Aircraft, section: Part) -> None:
    for part in filter(None, (section, section.included)):
        for xml in part.xml.iterfind('*//*'):
            if xml.tag in ('property', 'p', 'independentVar'):
                path = canonical((xml.text or '').strip().removeprefix('-'))
                aircraft.aero_reads.add((view_of(path) or (path,))[0])


def _read_axes(formulas: Formulas, section: Part) -> tuple[str, str, list[str], list[str]]:
    """The axes of the forces and of the moments, and six sums at each of the two points."""
    systems = ['', '']  # JSBSim keeps the first that it meets.
    at_point, at_center = ['0'] * 6, ['0'] * 6
    for axis in section.all('axis'):
        axis.text('name')
        name = axis.choice('name', tuple(_INDICES))
        index = _INDICES[name]
        if name != 'SIDE' and not systems[index // 3]:
            systems[index // 3] = _SYSTEMS.get(name) or axis.choice(
                'frame', ('BODY', 'STABILITY', 'WIND'))
        hint = f'aero/{name.lower()}-axis'
        terms: dict[bool, list[str]] = {False: [], True: []}
        for function in axis.all('function'):
            terms[function.attribute('apply_at_cg') == 'true'].append(
                Functions(formulas).translate(function, hint))
        # As in JSBSim, a second axis of a kind replaces the first.
        at_point[index], at_center[index] = (
            formulas.value(hint, formulas.sum_of(hint, terms[key])) for key in terms)
    return systems[0] or 'WIND', systems[1] or 'BODY', at_point, at_center


def _provide(formulas: Formulas, path: str, names: Vector, *vectors: Vector) -> list[str]:
    """Their sum. Return the paths."""
    paths = [path.format(name) for name in names]
    for component, *terms in zip(paths, *vectors, strict=True):
        formulas.provide(component, total(terms))
    return paths


def _provide_lift_measures(formulas: Formulas) -> None:
    # Below 1 lbf/ft², JSBSim keeps the last value.
    last = formulas.new_name('aero/cl-squared-last')
    formulas.provide('aero/cl-squared', 'where(aero/qbar-psf > 1, (forces/fwz-aero-lbs '
                     f'/ max(aero/qbar-area, 1e-9))**2, {last})')
    formulas.state(last, 'aero/cl-squared', stage=Stage.LAST)
    formulas.provide('forces/lod-norm',
                     f'abs({divided("forces/fwz-aero-lbs", "forces/fwx-aero-lbs")})')


def _limits(section: Part, tag: str) -> tuple[float, float]:
    if not (limits := section.one(tag)):
        return 0, 0
    size = limits.unit_size('RAD')
    return limits.value('min') * size, limits.value('max') * size


def _provide_stall_measures(formulas: Formulas, section: Part) -> None:
    for end, angle in zip(('min', 'max'), _limits(section, 'alphalimits'), strict=True):
        formulas.constant(f'aero/alpha-{end}-rad', angle)
    share = divided('aero/alpha-rad', 'aero/alpha-max-rad')
    formulas.provide('systems/stall-warn-norm', f'max(0, 10 * ({share} - 0.85))')
    low, high = _limits(section, 'hysteresis_limits')
    was_stalled = formulas.new_name('aero/was-stalled')
    formulas.provide('aero/stall-hyst-norm', '0' if not (low and high) else
                     f'where(aero/alpha-rad > {high}, 1, where(aero/alpha-rad < {low}, 0, '
                     f'{was_stalled}))')
    formulas.state(was_stalled, 'aero/stall-hyst-norm', stage=Stage.LAST)


def _describe_wing(aircraft: Aircraft, lift: str, counts_down: bool) -> None:
    """It is an aeroplane if its lift follows the angle of attack."""
    formulas = aircraft.formulas
    sizes = {ours: aircraft.metrics[tag] for ours, tag in WING_SIZES.items()}
    behind = names_behind(formulas, [lift])
    if formulas.read('aero/alpha-rad') not in behind:
        return
    if missing := [f'<{tag}>' for tag in WING_SIZES.values() if aircraft.metrics[tag] < 1e-9]:
        aircraft.remarks.warn_of('Its lift follows the angle of attack, but it does not count as '
                                 'an aeroplane without these in <metrics>: {}.', missing)
        return
    texts = [formulas.definitions[name].text for name in behind if name in formulas.definitions]
    peaks = []
    for name, unit in _OF_ALPHA.findall(' '.join(texts)):
        if name in formulas.definitions and (table := formulas.definitions[name].table):
            peaks.append(_first_peak(table, unit == 'deg', -1 if counts_down else 1))
    rise, angle = max(peaks, default=(0, 0))
    if rise > 0:
        sizes['stall_angle'] = angle
    add(aircraft.entries, 'aerodynamics', link=BODY, **sizes, from_formulas='true')


def _first_peak(table: Table, in_degrees: bool, sign: int) -> tuple[float, float]:
    """How far a table against the angle of attack rises from 0, and up to which angle."""
    angles = np.radians(table.breakpoints[0]) if in_degrees else table.breakpoints[0]
    page = table.values[0] if table.values.ndim == 3 else table.values
    values = sign * page.reshape(len(angles), -1)[:, 0]
    if abs(values).max() < _MOST_LIFT:
        for index in np.flatnonzero((angles > 1e-3) & (angles < _HIGHEST_STALL_RAD)):
            if index == len(angles) - 1 or values[index + 1] <= values[index]:
                return values[index] - np.interp(0, angles, values), angles[index]
    return 0, 0
