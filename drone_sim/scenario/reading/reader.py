"""Reading a scenario file. Every name and keyword is checked here, before anything runs."""

import math
import os
import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import yaml

from drone_sim.errors import InputError, suggest, warn
from drone_sim.files.document import Entry, check_version, entry_of, read_document, text_of
from drone_sim.kernel.expression import CONSTANTS, KEYWORDS
from drone_sim.physics.models.control.settings import MODES
from drone_sim.physics.models.control.tuning import require_hover
from drone_sim.quantity import MODERATE, POSITIVE, STEP_RANGE, XYZ, Array, Range
from drone_sim.scenario.definition import Inputs, Scenario
from drone_sim.scenario.reading import autopilot as read_autopilot
from drone_sim.scenario.reading.events import read_event, read_expectation
from drone_sim.scenario.reading.inputs import read_inputs
from drone_sim.scenario.reading.names import INITIAL_NAMES, INITIAL_PARTS, Names, is_command
from drone_sim.scenario.reading.sweep import MAX_RUNS, read_variations
from drone_sim.share import in_config
from drone_sim.simulation.cautions import check_angles
from drone_sim.simulation.engines.choice import ENGINES
from drone_sim.simulation.properties import catalogue
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.loader import load_listed_vehicle
from drone_sim.vehicle.pose import rpy_from_quaternion
from drone_sim.world import World, load_world

MAX_STEPS, MAX_ENTRIES = 10**10, 500

_SINGLE = ('name', 'vehicle', 'duration', 'dt', 'seed', 'controller', 'inputs', 'neighbours',
           'engine', 'world')
_SECTIONS = {'xacro_args': None, 'variables': None, 'properties': None, 'sweep': ['runs', 'vary'],
             'initial': [*INITIAL_PARTS, 'orientation', 'rpm', 'trim'],
             'output': ['rate', 'properties'], 'autopilot': read_autopilot.KEYS}
_USUAL_OUTPUT = (*(f'{name}.{axis}' for name in ('position', 'velocity') for axis in XYZ),
                 'attitude.roll', 'attitude.pitch', 'attitude.yaw')
_FOLLOWED = {'position': 'position|velocity|acceleration|jerk|yaw',
             'velocity': 'velocity|acceleration|jerk|yaw', 'attitude': 'roll|pitch|yaw|thrust',
             'rates': 'angular_velocity|thrust'}

Sections = dict[str, dict[str, Entry]]


def load_scenario(
    source: str | os.PathLike[str], overrides: Mapping[str, object] | None = None,
) -> Scenario:
    """Load a file, or a shipped scenario by name. `overrides` are like `--set name=value`."""
    path = in_config(os.fspath(source), 'scenarios')
    top = read_document(path).mapping(['version', *_SINGLE, *_SECTIONS, 'events', 'expect'],
                                      required=['vehicle', 'duration'])
    check_version(top, 1)
    overrides = dict(overrides or {})
    given = tuple((name, text_of(value)) for name, value in overrides.items())
    if 'initial' in overrides:
        top['initial'] = entry_of('initial', overrides.pop('initial'))
    sections = _sections(top)
    others = _override(top, sections, overrides)
    vehicle = load_listed_vehicle(top['vehicle'], sections['xacro_args'])
    world = _world(top['world']) if 'world' in top else None
    autopilot, vehicle = read_autopilot.read_autopilot(
        sections['autopilot'], sections['autopilot.parameters'], vehicle,
        world.site if world else None)
    names = Names(vehicle, tuple(sections['variables']),
                  read_autopilot.modes_of(autopilot, vehicle))
    for name, entry in others.items():
        if name not in (known := [*names.properties, *INITIAL_NAMES]):
            raise entry.error(f'there is nothing named "{name}". '
                              + suggest(name, [*known, *names.variables, *_SINGLE]))

    dt = top['dt'].number(STEP_RANGE) if 'dt' in top else 0.001
    duration = top['duration'].number(Range(0, MAX_STEPS * dt, includes_low=False))
    values = {**_variables(sections['variables'], vehicle),
              **_initial(sections['initial'], vehicle.hover_rpm)}
    is_elevation_stated = world is not None and 'atmosphere.elevation' in world.properties
    if autopilot and autopilot.elevation is not None and not is_elevation_stated:
        values['atmosphere.elevation'] = autopilot.elevation
    for name, entry in {**sections['properties'], **others}.items():
        values[name] = entry.number(
            MODERATE if name in INITIAL_NAMES else names.writable(name, entry))
        check_angles(name, [values[name]], entry.place)
    engine = top['engine'].choice(ENGINES) if 'engine' in top else 'native'
    sweep, output = sections['sweep'], sections['output']
    scenario = Scenario(
        name=top['name'].text() if 'name' in top else path.stem, source=str(path), vehicle=vehicle,
        duration=duration, dt=dt,
        seed=int(top['seed'].number(Range(0, 2**53, whole=True))) if 'seed' in top else 0,
        engine=engine, world=world,
        controller=top['controller'].choice(MODES) if 'controller' in top else None,
        is_trimmed='trim' in sections['initial'] and sections['initial']['trim'].flag(),
        values=values, variables=(),
        neighbours=tuple(tuple(entry.numbers([3], MODERATE))
                         for entry in _listed(top, 'neighbours')),
        events=tuple(read_event(entry, number, names)
                     for number, entry in enumerate(_listed(top, 'events'), 1)),
        inputs=_inputs(top['inputs'], names) if 'inputs' in top else None,
        expectations=tuple(read_expectation(entry, names, duration)
                           for entry in _listed(top, 'expect')),
        output_rate=min(output['rate'].number(POSITIVE) if 'rate' in output else 100, 1 / dt),
        output_names=tuple(dict.fromkeys(
            names.readable(entry.text(), entry) for entry in _listed(output, 'properties')
            if entry.text() != 'time')) if 'properties' in output else (
            *_USUAL_OUTPUT, *(f'rotor.{n}.rpm' for n in range(len(vehicle.rotors)))),
        variations=read_variations(sections['sweep.vary'], names),
        runs=int(sweep['runs'].number(Range(1, MAX_RUNS, whole=True))) if 'runs' in sweep else 1,
        autopilot=autopilot, named_as=os.fspath(source), overrides=given)
    # The firmware's parameters that were named are among them, and it knows their first values.
    scenario = replace(scenario, variables=tuple(names.variables),
                       values=dict.fromkeys(names.variables, math.nan) | values)
    names.check_sensors()
    read_autopilot.check_autopilot(scenario, top, sections, names)
    _check_together(scenario, top, sections, names)
    return scenario


def _listed(entries: Mapping[str, Entry], name: str) -> list[Entry]:
    items = entries[name].items() if name in entries else []
    if len(items) > MAX_ENTRIES:
        raise entries[name].error(f'{name} is past the limit of {MAX_ENTRIES} entries; a long '
                                  'series of values belongs in a CSV file, under inputs.')
    return items


def _world(entry: Entry) -> World:
    beside = entry.relative_path()
    with entry.locating_errors():
        return load_world(entry.text() if entry.text().isidentifier() and not beside.is_file()
                          else beside)


def _sections(top: dict[str, Entry]) -> Sections:
    if 'initial' in top and isinstance(top['initial'].node, yaml.ScalarNode) and (
            top['initial'].text()):
        path = top['initial'].relative_path()
        if not os.path.isfile(path):
            raise top['initial'].error(f'there is no file {path}; name one, or write the state '
                                       'here, as in {position: [0, 0, 1], trim: true}.')
        top['initial'] = read_document(path)
    sections = {name: top[name].mapping(known) if name in top else {}
                for name, known in _SECTIONS.items()}
    varied = sections['sweep'].get('vary')
    sections['sweep.vary'] = varied.mapping() if varied else {}
    sections['autopilot.parameters'] = {}  # for those that are set over the file's
    return sections


def _override(
    top: dict[str, Entry], sections: Sections, overrides: Mapping[str, object],
) -> dict[str, Entry]:
    """Put each in its place. Return those that must be properties, or parts of the start."""
    others = {}
    for name, value in overrides.items():
        entry = entry_of(name, value)
        section = next((head for head in reversed(sections) if name.startswith(f'{head}.')), '')
        key = name.removeprefix(f'{section}.')
        sections['sweep.vary'].pop(name, None)  # A value that is set is no longer varied.
        if name in _SINGLE:
            top[name] = entry
        elif name in sections['variables']:
            sections['variables'][name] = entry
        elif section and name not in INITIAL_NAMES:
            known = list(sections[section]) if section == 'variables' else _SECTIONS.get(section)
            if known is not None and key not in known:
                raise entry.error(f'unknown name "{key}". {suggest(key, known)}')
            sections[section][key] = entry
        else:
            others[name] = entry
    return others


def _variables(given: Mapping[str, Entry], vehicle: Vehicle) -> dict[str, float]:
    taken = {*catalogue(vehicle), *CONSTANTS, *KEYWORDS, *_SINGLE, 'run', 'result', 'failure',
             'end_time'}
    for name, entry in given.items():
        if not re.fullmatch('[a-z][a-z0-9_]*', name) or name in taken:
            raise entry.error(f'a variable cannot be named "{name}"; use lower-case letters, '
                              'digits and underscores, and a name that is not taken.')
    return {name: entry.number() for name, entry in given.items()}


def _initial(given: Mapping[str, Entry], hover_rpm: Array) -> dict[str, float]:
    vectors = {name: given[name].numbers([3], MODERATE) for name in INITIAL_PARTS
               if name in given}
    if 'attitude' in given:
        check_angles('attitude', vectors['attitude'], given['attitude'].place)
    if 'orientation' in given:
        quaternion = np.array(given['orientation'].numbers([4], MODERATE))
        if 'attitude' in given or not quaternion.any():
            raise given['orientation'].error('give either attitude, or orientation as x, y, z, w.')
        vectors['attitude'] = rpy_from_quaternion(quaternion).tolist()
    values = {f'initial.{name}.{part}': value for name, vector in vectors.items()
              for part, value in zip(INITIAL_PARTS[name], vector, strict=True)}
    if rpm := given.get('rpm'):
        is_hover = isinstance(rpm.node, yaml.ScalarNode) and rpm.text() == 'hover'
        speeds = hover_rpm if is_hover else np.broadcast_to(
            rpm.numbers(sorted({1, len(hover_rpm)}), Range(0, 1e9)), len(hover_rpm))
        values |= {f'initial.rpm.{index}': float(speed) for index, speed in enumerate(speeds)}
    return values


def _inputs(entry: Entry, names: Names) -> Inputs:
    given = {'file': entry} if isinstance(entry.node, yaml.ScalarNode) else (
        entry.mapping(['file', 'interpolation'], ['file']))
    path = given['file'].relative_path()
    header, rows, lines = read_inputs(path)
    for name, column in zip(header[1:], rows.T[1:], strict=True):
        valid = names.writable(name, Entry(entry.node, path, name, has_lines=False))
        if not valid.holds(column):
            row = next(row for row, value in enumerate(column) if not valid.holds(value))
            raise InputError(f'{path}: line {lines[row]}: {name} is {column[row]:g}; it must be '
                             f'{valid}.')
        # A heading may count whole turns, so only its leaps tell.
        angles = np.diff(column, prepend=0) if name.endswith('yaw') else column
        check_angles(name, [angles[abs(angles).argmax()]], str(path))
    is_linear = 'interpolation' in given and (
        given['interpolation'].choice(['hold', 'linear']) == 'linear')
    return Inputs(tuple(header[1:]), rows, is_linear)


def _check_effect(name: str, entry: Entry, controller: str | None) -> None:
    if controller and is_command(name):
        raise entry.error(f'{name} has no effect beside a controller; leave out one of them.')
    if controller and re.match(rf'setpoint\.(?!{_FOLLOWED[controller]})', name):
        raise entry.error(f'{name} has no effect on the {controller} controller.')
    if not controller and name.startswith('setpoint.'):
        raise entry.error(f'{name} has no effect without a controller; add "controller: '
                          'position".')


def _check_together(
    scenario: Scenario, top: Mapping[str, Entry], sections: Sections, names: Names,
) -> None:
    controller = None if scenario.controller == 'off' else scenario.controller
    if controller or scenario.neighbours:
        require_hover(scenario.vehicle)
    if 'control.mode' not in names.written:
        for name, entry in names.written.items():
            _check_effect(name, entry, controller)
    for name in (*(change.name for event in scenario.events for change in event.changes),
                 *(variation.name for variation in scenario.variations),
                 *(scenario.values.keys() - set(scenario.variables))):
        if scenario.inputs and name in scenario.inputs.names:
            raise top['inputs'].error(f'{name} is set elsewhere too; keep one of the two.')
    for name in {'rpm', 'angular_velocity'} & sections['initial'].keys():
        if scenario.is_trimmed:
            raise sections['initial'][name].error(f'trim decides {name}; leave out one of them.')
    if scenario.is_trimmed and any(abs(scenario.values.get(f'initial.attitude.{name}', 0)) > 1e-9
                                   for name in ('roll', 'pitch')):
        raise sections['initial']['trim'].error('trim decides roll and pitch; give only a yaw.')
    if (rate := sections['output'].get('rate')) and rate.number() > scenario.rate * (1 + 1e-9):
        warn(f'{rate.place}: the rate of the output is held to one row a step, {scenario.rate:g} '
             'Hz; lower it, or dt.')
    if scenario.total_runs > MAX_RUNS:
        raise InputError(f'{scenario.source}: the sweep is past the limit of {MAX_RUNS:,} runs; '
                         'use fewer values, or draw them from distributions.')
