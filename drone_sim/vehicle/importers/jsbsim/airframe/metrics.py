"""The aircraft's sizes and its reference points."""

import math

from drone_sim.quantity import FINITE, NOT_NEGATIVE, Array
from drone_sim.vehicle.importers.jsbsim.aircraft import FROM_BODY, Aircraft
from drone_sim.vehicle.importers.jsbsim.airframe.mass import named_locations
from drone_sim.vehicle.importers.jsbsim.reading.units import FOOT, INCH
from drone_sim.vehicle.importers.jsbsim.translating.builtin import specific_force_at
from drone_sim.vehicle.importers.jsbsim.translating.expressions import (
    divided,
    number,
    times,
    total,
)

# The unit of each in the file and in its property, that unit's size, and the property.
_SIZES = {'wingarea': ('FT2', FOOT**2, 'Sw-sqft'), 'wingspan': ('FT', FOOT, 'bw-ft'),
          'chord': ('FT', FOOT, 'cbarw-ft'), 'wing_incidence': ('RAD', 1, 'iw-rad'),
          'htailarea': ('FT2', FOOT**2, 'Sh-sqft'), 'htailarm': ('FT', FOOT, 'lh-ft'),
          'vtailarea': ('FT2', FOOT**2, 'Sv-sqft'), 'vtailarm': ('FT', FOOT, 'lv-ft')}
_POINTS = {'AERORP': 'aero-rp', 'EYEPOINT': 'eyepoint', 'VRP': 'visualrefpoint'}
WING_SIZES = {'area': 'wingarea', 'span': 'wingspan', 'chord': 'chord'}


def read_metrics(aircraft: Aircraft) -> None:
    section, formulas = aircraft.required('metrics'), aircraft.formulas
    for tag, (unit, size, name) in _SIZES.items():
        valid = NOT_NEGATIVE if tag in WING_SIZES.values() else FINITE
        aircraft.metrics[tag] = section.value(tag, unit, 0, valid)
        # JSBSim lets only the area be written.
        define = formulas.declare if tag == 'wingarea' else formulas.constant
        define(f'metrics/{name}', aircraft.metrics[tag] / size)
    formulas.constant('metrics/iw-deg', math.degrees(aircraft.metrics['wing_incidence']))
    for tail, length in (('h', 'cbarw'), ('v', 'bw')):
        arm = f'metrics/l{tail}-ft'
        formulas.provide(f'metrics/l{tail}-norm', divided(arm, 'metrics/cbarw-ft'))
        formulas.provide(f'metrics/vbar{tail}-norm', divided(
            f'{arm} * metrics/S{tail}-sqft', f'metrics/{length}-ft * metrics/Sw-sqft'))
    points = named_locations(aircraft, section, _POINTS)
    for name, point in points.items():
        for axis, value in zip('xyz', point, strict=True):
            formulas.constant(f'metrics/{_POINTS[name]}-{axis}-in', value / INCH)
    aircraft.aero_point = aircraft.in_body(points['AERORP'])
    felt = specific_force_at(arm_in_feet(aircraft.in_body(points['EYEPOINT'])))
    for axis, text in zip('xyz', felt, strict=True):
        formulas.provide(f'accelerations/a-pilot-{axis}-ft_sec2', text)
    below = total(times(f'axes/{axis}-down', arm)
                  for axis, arm in zip('xyz', arm_in_feet(aircraft.aero_point), strict=True))
    span = 'max(metrics/bw-ft, 1e-9)'
    formulas.provide('aero/h_b-cg-ft', f'position/h-agl-ft / {span}')
    formulas.provide('aero/h_b-mac-ft', f'(position/h-agl-ft - ({below})) / {span}')


def arm_in_feet(position: Array) -> list[str]:
    """From our body frame to JSBSim's."""
    return [number(round(value, 12)) for value in position * FROM_BODY / FOOT]
