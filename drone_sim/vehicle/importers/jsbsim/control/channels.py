"""The control system: each channel of the systems, the autopilot and the flight control."""

import functools
from collections.abc import Callable, Iterator

from drone_sim.quantity import Range
from drone_sim.vehicle.importers.jsbsim.aircraft import Aircraft
from drone_sim.vehicle.importers.jsbsim.control import actuators, algebraic, filters
from drone_sim.vehicle.importers.jsbsim.control.component import Component, outputs_of, path_of
from drone_sim.vehicle.importers.jsbsim.control.signals import Signals, stored_path
from drone_sim.vehicle.importers.jsbsim.reading.part import Part

CONTROL_TAGS = ('system', 'autopilot', 'flight_control')  # in the order in which they run
_SENSORS = ('sensor', 'gyro', 'accelerometer', 'magnetometer')
_COMPONENTS: dict[str, Callable[[Component], str]] = {
    **{convert.__name__: convert for convert in (
        algebraic.summer, algebraic.pure_gain, algebraic.scheduled_gain, algebraic.deadband,
        algebraic.aerosurface_scale, algebraic.switch, algebraic.fcs_function, algebraic.angle,
        algebraic.distributor, filters.lag_filter, filters.washout_filter, filters.lead_lag_filter,
        filters.second_order_filter, filters.pid, actuators.actuator, actuators.kinematic,
        actuators.linear_actuator)},
    'integrator': filters.pid, 'waypoint_heading': algebraic.waypoint,
    'waypoint_distance': algebraic.waypoint}
_UNCLIPPED = ('kinematic', 'linear_actuator', 'distributor')  # The first clips its own state.


def add_control_system(aircraft: Aircraft) -> None:
    sections = [section for tag in CONTROL_TAGS for section in aircraft.sections(tag)]
    functions = [function for section in sections for function in section.all('function')]
    before = [function for function in functions if function.attribute('type', 'pre') == 'pre']
    after = [function for function in functions if function.attribute('type') == 'post']
    channels = [(channel, _components_of(channel))
                for section in sections for channel in section.all('channel')]
    writes = _note_writers(aircraft, before, always=True)
    for channel, components in channels:
        writes += _note_writers(aircraft, components, always=not channel.attribute('execute'))
    writes += _note_writers(aircraft, after, always=True)
    signals = Signals(aircraft.formulas, writes)
    for function in before:
        _add_function(function, signals)
    for channel, components in channels:
        _enter(channel, signals)
        for part in components:
            _add_component(Component(part, signals), aircraft)
    signals.condition, signals.step = '', 'dt'
    for function in after:
        _add_function(function, signals)


def _components_of(channel: Part) -> list[Part]:
    known = []
    for part in channel.all():
        if part.xml.tag in _COMPONENTS or part.xml.tag in _SENSORS:
            known.append(part)
        else:  # JSBSim too goes on without it.
            part.leave_out()
    return known


def _note_writers(aircraft: Aircraft, parts: list[Part], always: bool) -> list[str]:
    """Return what they write. Those that always run hide the earlier writers."""
    writes = [(path, part) for part in parts for path in _written_by(part)]
    for path, part in writes:
        writers = aircraft.writers.setdefault(stored_path(path), [])
        if always:
            writers.clear()
        writers.append(part)
    return [path for path, _ in writes]


def _written_by(part: Part) -> Iterator[str]:
    yield from outputs_of(part)
    if part.xml.tag == 'actuator':
        yield f'{path_of(part)}/saturated'
    if part.xml.tag == 'distributor':
        yield from (target.content for case in part.all('case') for target in case.all('property'))


def _add_function(function: Part, signals: Signals) -> None:
    _write(function, signals, signals.functions.body(function, function.attribute('name', 'part')))


def _enter(channel: Part, signals: Signals) -> None:
    formulas, switch = signals.formulas, channel.attribute('execute')
    signals.condition = f'{signals.read(switch)} != 0' if switch else ''
    signals.step = 'dt'
    if (period := int(channel.number_or('execrate', 1, Range(0, 1e6)))) > 1:
        count = formulas.new_name(f'{path_of(channel)}-count')
        signals.remember(count, f'where({count} < {period}, {count} + 1, 1)', str(period))
        signals.condition = ' and '.join(filter(None, [signals.condition, f'{count} >= {period}']))
        signals.step = f'{period} * dt'


def _add_component(component: Component, aircraft: Aircraft) -> None:
    tag = component.part.xml.tag
    text = _COMPONENTS.get(tag, functools.partial(filters.sensor, aircraft=aircraft))(component)
    _write(component.part, component.signals,
           text if tag in _UNCLIPPED else component.clipped(text))


def _write(part: Part, signals: Signals, text: str) -> None:
    paths = outputs_of(part)
    # The others can follow the first, unless that is a surface, which a servo may take over.
    if len(paths) > 1:
        text = signals.formulas.value(f'{paths[0]}-value', text)
    for path in paths:
        signals.write(path, text)
