"""The components that have no memory. Each gives its output before <clipto>."""

from drone_sim.vehicle.importers.jsbsim.control.component import Component
from drone_sim.vehicle.importers.jsbsim.reading.part import Part
from drone_sim.vehicle.importers.jsbsim.translating.expressions import divided, number, times
from drone_sim.vehicle.importers.jsbsim.translating.formulas import canonical

_RADIUS_M, _ECCENTRICITY_SQUARED = 6378137, 0.00669438  # of WGS 84
_WRAPPED = 'atan2(sin({0}), cos({0}))'


def summer(component: Component) -> str:
    terms = [component.functions.signed(part) for part in component.part.all('input')]
    return component.formulas.sum_of(component.path, [*terms, number(component.constant('bias'))])


def pure_gain(component: Component) -> str:
    return times(component.parameter('gain', '1'), component.input())


def scheduled_gain(component: Component) -> str:
    schedule = component.functions.translate(component.part.required('table'), component.path)
    return times(component.parameter('gain', '1'), schedule, component.input())


def is_zero_centered(scale: Part) -> bool:
    stated = scale.one('zero_centered')
    return not stated or stated.content not in ('0', 'false')


def aerosurface_scale(component: Component) -> str:
    part, x = component.part, component.input()
    domain, bounds = part.one('domain'), part.required('range')
    x_low, x_high = (domain.value('min'), domain.value('max')) if domain else (-1, 1)
    low, high = bounds.value('min'), bounds.value('max')
    if not is_zero_centered(part):
        share = divided(f'{x} - ({number(x_low)})', number(x_high - x_low))
        text = f'{number(low)} + {times(high - low, share)}'
    else:
        up, down = high / x_high if x_high else 0, low / x_low if x_low else 0
        slope = number(up) if up == down else f'where({x} > 0, {number(up)}, {number(down)})'
        text = times(slope, x)
    return times(component.parameter('gain', '1'), text)


def outside_band(x: str, width: str) -> str:
    return f'{x} - clamp({x}, -0.5 * {width}, 0.5 * {width})'


def deadband(component: Component) -> str:
    return times(component.constant('gain', 1),
                 outside_band(component.input(), component.parameter('width', '0')))


def switch(component: Component) -> str:
    part, functions = component.part, component.functions
    cases = [(component.test(test), functions.parameter(test, test.text('value')))
             for test in part.all('test')]
    default = part.one('default')
    otherwise = functions.parameter(default, default.text('value')) if default else '0'
    return component.delayed(functions.first_of(cases, otherwise, component.path))


def fcs_function(component: Component) -> str:
    function, functions = component.part.required('function'), component.functions
    if canonical(function.attribute('name')) in component.signals.writes:  # named after an output
        text = component.named(functions.body(function, component.path))
    else:
        text = functions.translate(function, component.path)
    return times(text, component.input()) if component.part.one('input') else text


def distributor(component: Component) -> str:
    part, signals = component.part, component.signals
    is_exclusive = part.choice('type', ('inclusive', 'exclusive')) == 'exclusive'
    channel_runs, is_done = signals.condition, '0'
    for case in part.all('case'):
        conditions = [channel_runs] if channel_runs else []
        if test := case.one('test'):
            passes = component.named(component.test(test))
            conditions.append(f'{passes} and not {is_done}' if is_done != '0' else passes)
            if is_exclusive:
                is_done = component.named(f'{passes} or {is_done}')
        signals.condition = ' and '.join(conditions)
        for target in case.all('property'):
            signals.write(target.content,
                          component.functions.parameter(target, target.text('value')))
    signals.condition = channel_runs
    return '0'


def _in_radians(component: Component, tag: str) -> str:
    return times(component.part.required(tag).unit_size('RAD'), component.parameter(tag))


def angle(component: Component) -> str:
    turn = component.named(f'{_in_radians(component, "target_angle")} '
                           f'- {_in_radians(component, "source_angle")}')
    return times(1 / component.part.unit_size('RAD'), _WRAPPED.format(turn))


def waypoint(component: Component) -> str:
    """By Gauss's mid-latitude formulas, which hold for some hundred kilometres."""
    start, end, west, east = (_in_radians(component, f'{place}_{angle}') for angle in (
        'latitude', 'longitude') for place in ('source', 'target'))
    component.part.skip('radius')
    middle = component.named(f'({start} + {end}) / 2')
    turn = component.named(_WRAPPED.format(component.named(f'{east} - {west}')))
    squash = component.named(f'1 - {_ECCENTRICITY_SQUARED} * sin({middle})**2')
    radius = component.named(f'{_RADIUS_M} / sqrt({squash})')
    to_east = f'{radius} * cos({middle}) * {turn}'
    to_north = f'{radius} * {1 - _ECCENTRICITY_SQUARED} / {squash} * ({end} - {start})'
    if component.part.xml.tag == 'waypoint_distance':
        return f'hypot({to_east}, {to_north}, 1e-9) / {component.part.unit_size("FT")}'
    heading = f'atan2({to_east}, {to_north}) - {turn} * sin({middle}) / 2'
    return f'({heading}) % (2 * pi) / {component.part.unit_size("RAD")}'
