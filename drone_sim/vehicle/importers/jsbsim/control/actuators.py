"""The components that move something. Each starts where its input asks it to be."""

import numpy as np

from drone_sim.vehicle.importers.jsbsim.control.algebraic import outside_band
from drone_sim.vehicle.importers.jsbsim.control.component import Component
from drone_sim.vehicle.importers.jsbsim.control.filters import lagged
from drone_sim.vehicle.importers.jsbsim.control.signals import stored_path
from drone_sim.vehicle.importers.jsbsim.translating.expressions import group, number, times, total

_INSTANT_S = 1e-9


def actuator(component: Component) -> str:
    part, text = component.part, component.input()
    if part.one('lag'):
        text = lagged(component, text, component.parameter('lag'))
    if part.one('rate_limit'):
        text = _rate_limited(component, text)
    if width := component.constant('deadband_width'):
        text = component.named(outside_band(text, group(number(width))))
    if width := component.constant('hysteresis_width'):
        held = component.new_name('held')
        text = component.remember(
            held, f'clamp({held}, {text} - {abs(width) / 2}, {text} + {abs(width) / 2})', text)
    text = component.delayed(total([text, number(component.constant('bias'))]))
    saturated = '0'
    if limits := component.limits():
        low, high = limits
        saturated = f'{text} >= {high} and {high} != 0 or {text} <= {low} and {low} != 0'
    component.signals.write(f'{component.path}/saturated', saturated)
    return text


def _rate_limited(component: Component, wanted: str) -> str:
    position, rates = component.new_name('position'), {}
    for limit in component.part.all('rate_limit'):
        sense = limit.attribute('sense')[:4]
        for way in [sense] if sense else ['incr', 'decr']:
            rates[way] = times(component.functions.parameter(limit), component.step)
    text = wanted
    if 'incr' in rates:
        text = f'min({text}, {position} + {rates["incr"]})'
    if 'decr' in rates:
        text = f'max({text}, {position} - {group(rates["decr"])})'
    return component.remember(position, text, wanted)


def kinematic(component: Component) -> str:
    part, traverse = component.part, component.part.required('traverse')
    settings = traverse.all('setting')
    if len(settings) < 2:
        raise traverse.error('it has fewer than two <setting> elements; add one for each end.')
    detents = np.array([setting.value('position') for setting in settings])
    durations = np.array([max(setting.value('time'), _INSTANT_S) for setting in settings])[1:]
    if (np.diff(detents) < 0).any() or detents[0] == detents[-1]:
        raise traverse.error('its positions do not rise; put the lowest first.')
    is_new = np.diff(detents) > 0
    detents, durations = detents[np.append(True, is_new)], durations[is_new]
    scaled = times(1 if part.one('noscale') else detents[-1], component.input())
    wanted = component.named(f'clamp({scaled}, {number(detents[0])}, {number(detents[-1])})')
    position = start = component.new_name('position')
    # It moves on from what its first output holds, which another component may have changed.
    output = part.one('output')
    path = output.content if output else component.path
    if component.signals.writes[stored_path(path)] > 1:
        start = group(component.signals.read(path))
    rates, dt = np.diff(detents) / durations, group(component.step)
    if np.allclose(rates, rates[0], rtol=1e-12, atol=0):
        reach = times(rates[0], dt)
        moved = f'clamp({wanted}, {start} - {reach}, {start} + {reach})'
    else:  # Counted in the time that it takes from its first setting, it moves evenly.
        instants = np.append(0, np.cumsum(durations))
        time_at = component.formulas.lookup(f'{component.path}-time', [detents], instants)
        position_at = component.formulas.lookup(component.path, [instants], detents)
        left = f'({time_at}({wanted}) - {time_at}({start}))'
        moved = (f'where(abs({left}) <= {dt}, {wanted}, '
                 f'{position_at}({time_at}({start}) + clamp({left}, -{dt}, {dt})))')
    return component.remember(position, component.clipped(moved), component.clipped(wanted))


def linear_actuator(component: Component) -> str:
    """It counts the turns of an input that wraps around."""
    named, constant = component.named, component.constant
    module, band, rate = constant('module', 1), constant('hysteresis', 0.1), constant('rate', 0.3)
    module = module if module >= 0 else 1
    jump = module * (rate if 0 < rate <= 1 else 0.5)
    change, direction, turns, offset, held = map(
        component.new_name, ('change', 'direction', 'turns', 'offset', 'held'))
    is_cleared = named(f'{component.parameter("reset", "0")} >= 0.5')
    moves = named(f'{component.parameter("set", "1")} >= 0.5 and abs({change}) >= {band}')
    versus = component.parameter('versus', '0')
    follows = named(f'abs({versus}) < 0.5 or {versus} * {direction} > 0')
    component.remember(change, f'{component.input()} - {offset} - {held}')
    for name, condition, text in (
            (direction, f'0 < abs({change}) <= {jump}', f'where({change} > 0, 1, -1)'),
            (turns, f'{follows} and abs({change}) >= {jump}',
             f'{turns} + where({change} < 0, 1, -1)'),
            (offset, f'not {follows} and {direction} != 0', f'{offset} + {change}'),
            (held, follows, f'{held} + {change}')):
        component.remember(
            name, f'where({is_cleared}, 0, where({moves} and ({condition}), {text}, {name}))')
    travel = total([component.parameter('bias', '0'), held, times(module, turns)])
    text = named(f'where({is_cleared}, 0, {times(constant("gain", 1), travel)})')
    lag = constant('lag')
    return lagged(component, text, number(lag)) if lag > 0 else text
