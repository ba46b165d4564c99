"""Filters, controllers and sensors, step by step as JSBSim has them. They start at rest."""

import math

import numpy as np

from drone_sim.quantity import Range
from drone_sim.vehicle.importers.jsbsim.aircraft import FROM_BODY, Aircraft
from drone_sim.vehicle.importers.jsbsim.control.component import Component, path_of
from drone_sim.vehicle.importers.jsbsim.reading.units import FOOT
from drone_sim.vehicle.importers.jsbsim.translating.builtin import specific_force_at
from drone_sim.vehicle.importers.jsbsim.translating.expressions import (
    divided,
    group,
    number,
    times,
    total,
)
from drone_sim.vehicle.importers.jsbsim.translating.functions import RANDOM
from drone_sim.vehicle.pose import rotation_from_rpy

# The weights of the input, and of those one and two steps before.
_SCHEMES = {'ab2': (1.5, -0.5, 0), 'rect': (1, 0, 0), 'trap': (0.5, 0.5, 0),
            'ab3': (23 / 12, -16 / 12, 5 / 12)}
_NO_FIELD = 'These magnetometers read 0, and the flight depends on them: {}.'


def first_order(component: Component, x: str, c1: str, c2: str, c3: str, c4: str) -> str:
    """(c1·s + c2) / (c3·s + c4), by Tustin's method."""
    y, last, dt = component.new_name('state'), component.new_name('last-input'), component.step
    top = total([times(2, c1, f'{x} - {last}'), times(dt, c2, f'{x} + {last}'),
                 times(f'{times(2, c3)} - {times(dt, c4)}', y)])
    bottom = component.named(total([times(2, c3), times(dt, c4)]))
    at_rest = x if c2 == c4 else divided(times(c2, x), c4)
    component.remember(y, divided(top, bottom), at_rest)
    component.remember(last, x, x)
    return y


def lagged(component: Component, x: str, rate: str) -> str:
    return first_order(component, component.named(x), '0', rate, '1', rate)


def lag_filter(component: Component) -> str:
    return lagged(component, component.input(), component.parameter('c1'))


def washout_filter(component: Component) -> str:
    return first_order(component, component.input(), '1', '0', '1', component.parameter('c1'))


def lead_lag_filter(component: Component) -> str:
    return first_order(component, component.input(),
                       *(component.parameter(f'c{index}') for index in range(1, 5)))


def second_order_filter(component: Component) -> str:
    x, dt = component.input(), group(component.step)
    c = [component.parameter(f'c{index}') for index in range(1, 7)]
    y, y1, y2, x1, x2 = map(component.new_name, ('state', 'y1', 'y2', 'x1', 'x2'))

    def weighted(of: list[str], now: str, last: str, older: str) -> str:
        return (f'4 * {of[0]} * ({now} - 2 * {last} + {older}) + 2 * {of[1]} * {dt} '
                f'* ({now} - {older}) + {of[2]} * {dt}**2 * ({now} + 2 * {last} + {older})')

    top = f'{weighted(c[:3], x, x1, x2)} - ({weighted(c[3:], "0", y1, y2)})'
    bottom = component.named(f'4 * {c[3]} + 2 * {c[4]} * {dt} + {c[5]} * {dt}**2')
    component.remember(y, divided(top, bottom), divided(times(c[2], x), c[5]))
    for name, text, initial in ((y2, y1, y), (y1, y, y), (x2, x1, x), (x1, x, x)):
        component.remember(name, text, initial)
    return y


def pid(component: Component) -> str:
    part, x = component.part, component.input()
    is_integrator = part.xml.tag == 'integrator'
    gain = part.required('c1') if is_integrator else part.one('ki')
    trigger = component.parameter('trigger', '0')
    integral, slope, last, older = map(
        component.new_name, ('integral', 'slope', 'last-input', 'older-input'))
    rate = '0'
    if gain:
        scheme = _SCHEMES.get(gain.attribute('type', 'trap' if is_integrator else ''))
        mean = total(map(times, scheme or _SCHEMES['ab2'], (x, last, older)))
        rate = times(component.functions.parameter(gain), component.step, mean)
    if rate == '0':
        integral = '0'
    elif trigger == '0':
        component.remember(integral, f'{integral} + {rate}')
    else:  # It holds while the trigger is positive, and is cleared while that is negative.
        component.remember(integral, f'where({trigger} < 0, 0, {integral}) '
                                     f'+ where(abs({trigger}) < 1e-6, {rate}, 0)')
    component.remember(slope, f'({x} - {last}) / {group(component.step)}')
    component.remember(older, f'where({trigger} < 0, 0, {last})', x)
    component.remember(last, x, x)
    kp = component.parameter('kp', '0')
    rest = [integral, times(component.parameter('kd', '0'), component.parameter('pvdot', slope))]
    if part.attribute('type') == 'standard':
        return times(kp, total([x, *rest]))
    return total([times(kp, x), *rest])


def sensor(component: Component, aircraft: Aircraft) -> str:
    part, text = component.part, _measured(component, aircraft)
    if lag := component.constant('lag'):
        text = lagged(component, text, group(number(lag)))
    if component.constant('noise'):
        text = component.formulas.define(component.new_name('noiseless'), text)
        component.formulas.warn_if_used(text, RANDOM, component.path)
    if rate := component.constant('drift_rate'):
        drift = component.new_name('drift')
        text = total([text, component.remember(drift, f'{drift} + {times(rate, component.step)}')])
    text = times(component.constant('gain') or 1, text)
    text = component.delayed(total([text, number(component.constant('bias'))]))
    if not (levels := part.one('quantization')):
        return text
    bits = math.floor(levels.value('bits', default=0, valid=Range(0, 31)))
    low, high = (levels.value(end, default=0) for end in ('min', 'max'))
    size, count = (high - low) / 2**bits, '0'
    if bits:
        count = component.named(
            f'floor({divided(f"clamp({text}, {low}, {high}) - ({low})", number(size))})')
        text = total([times(size, count), number(low)])
    if name := levels.attribute('name'):
        component.formulas.provide(path_of(levels, name), count)
    return text


def _measured(component: Component, aircraft: Aircraft) -> str:
    part, kind = component.part, component.part.xml.tag
    if kind == 'sensor':
        return component.input()
    if kind == 'magnetometer':
        part.skip('location', 'orientation', 'axis')
        name = component.formulas.define(component.new_name('field'), '0')
        component.formulas.warn_if_used(name, _NO_FIELD, component.path)
        return name
    if kind == 'gyro':
        part.skip('location')
        vector = [f'velocities/{axis}i-rad_sec' for axis in 'pqr']
    else:
        arm = aircraft.position(part.required('location')) * FROM_BODY / FOOT
        vector = [component.named(text) for text in specific_force_at(list(map(number, arm)))]
    orientation, axis = part.one('orientation'), part.one('axis')
    turn = rotation_from_rpy(orientation.triplet('RAD') if orientation else np.zeros(3))
    index = {'y': 1, 'z': 2}.get(axis.content.lower() if axis else 'x', 0)
    return component.named(total(map(times, turn[:, index].round(15), vector)))
