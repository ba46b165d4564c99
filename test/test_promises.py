"""What was released keeps working: names, flags, topics and parameters, and stored files.

To add to the interface, add its line to test/data/interface.txt. No line there may change or go.
"""

import argparse
import dataclasses
import importlib
import inspect
import re
import shutil

import numpy as np
import pytest

from drone_sim import load_vehicle
from drone_sim.cli.main import COMMANDS, parser_for
from drone_sim.fit.logs.flights import read_flights
from drone_sim.fit.logs.units import Hints
from drone_sim.ros.fleet_file import read_fleet
from drone_sim.ros.launch_plan import ARGUMENTS
from drone_sim.scenario import load_scenario, run_scenario, run_sweep
from drone_sim.simulation.properties import catalogue
from drone_sim.vehicle.world import load_world
from support import EQUIPPED, PRESETS, ROOT, need, read_csv

STORED = ROOT / 'test' / 'data' / 'version_1'
MODULES = ('drone_sim', 'drone_sim.scenario', 'drone_sim.rl', 'drone_sim.ros.sandbox')
# Users get these from the library, and don't make them.
OPAQUE = ('Check', 'Draws', 'Flight', 'Property', 'Result', 'Rotor', 'Scenario', 'Snapshot',
          'State',
          'Summary', 'Vehicle')
# Their other members are for the package's own use.
ONLY = {'Scenario': 'name source vehicle duration dt seed total_runs',
        'Vehicle': 'name source urdf body_frame mass center_of_mass inertia inertia_about_origin '
                   'rotors hover_rpm max_rpm thrust_to_weight allocation warnings notes'}
HELPER_MACROS = 'measure_|solid_|fixed_|surface|x500_|multirotor_|.*_(slices|joints)'


def assert_pinned(kind, lines):
    pinned = (ROOT / 'test' / 'data' / 'interface.txt').read_text('utf-8').splitlines()
    assert {f'{kind} {line}' for line in lines} == {
        line for line in pinned if line.startswith(f'{kind} ')}


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    return str(inspect.Signature([each.replace(annotation=each.empty) for each in parameters]))


def python_names():
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            value, whole = getattr(module, name), f'{module.__name__}.{name}'
            is_class = inspect.isclass(value)
            is_called = name not in OPAQUE and not (is_class and issubclass(value, Exception))
            yield whole + (signature(value) if is_called else '')
            fields = dataclasses.fields(value) if dataclasses.is_dataclass(value) else ()
            members = {**vars(value), **{each.name: None for each in fields}} if is_class else {}
            yield from (f'{whole}.{key}' + (signature(member) if inspect.isfunction(member)
                                            else '')
                        for key, member in members.items() if not key.startswith('_')
                        and key in ONLY.get(name, key).split())
    episodes = importlib.import_module('drone_sim.rl.episodes').Episodes
    yield from (f'drone_sim.rl option {name}={default!r}'
                for name, default in episodes.__init__.__kwdefaults__.items())


def flags(parser, words):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                yield from flags(inner, f'{words} {name}'.strip())
        elif action.dest != 'help':
            yield f'{words} {action.option_strings[-1] if action.option_strings else action.dest}'


def test_python_names():
    need('gymnasium')
    assert_pinned('python', python_names())


def test_command_line():
    assert_pinned('command', [*COMMANDS, *(line for name in COMMANDS
                                           for line in flags(parser_for(name), ''))])


def test_properties_presets_macros_and_launch_arguments():
    assert_pinned('property', [f'{name} [{each.description.unit}]'
                               for name, each in catalogue(1).items()])
    assert_pinned('preset', PRESETS)
    assert_pinned('launch', ARGUMENTS)
    assert_pinned('macro', [
        f'{path.name} {name}({" ".join(parameters.split())})'
        for path in (ROOT / 'urdf').glob('*.xacro') for name, parameters in re.findall(
            r'<xacro:macro name="([a-z]\w*)"\s+params="([^"]*)"', path.read_text('utf-8'))
        if not re.match(HELPER_MACROS, name)])


def test_topics_services_and_parameters(domain, request):
    need('tf2_msgs')
    from rcl_interfaces.srv import ListParameters
    probe, lines = request.getfixturevalue('probe'), []
    probe.simulate({'vehicle': str(EQUIPPED)})
    probe.start('controller_node')
    probe.until_logged('Ready to fly')
    for node in ('simulator_node', 'controller_node'):
        names = probe.call(f'{node}/list_parameters', ListParameters).result.names
        lines += [f'{node} parameter {name}' for name in names
                  if name not in catalogue(4)
                  and not name.startswith(('use_sim', 'start_type', 'qos'))]
        probe.idle(0.5)
        for role in ('publisher', 'subscriber', 'service'):
            lines += [f'{node} {role} {name} {kinds[0]}' for name, kinds in getattr(
                probe.node, f'get_{role}_names_and_types_by_node')(node, '/')
                if not re.match(f'/({node}/|rosout|parameter_events)', name)]
    assert_pinned('ros', lines)


def test_stored_descriptions_fleets_and_worlds_open():
    plain, expanded = (load_vehicle(STORED / f'vehicle.urdf{end}') for end in ('', '.xacro'))
    assert (plain.mass, expanded.mass, len(plain.sensors)) == pytest.approx((1.1, 1.14, 5))
    assert [each.vehicle.mass for each in read_fleet(str(STORED / 'fleet.yaml'))] == (
        pytest.approx([1.1, 1.5]))
    assert [each.collisions[0].size for each in load_world(STORED / 'world.yaml').obstacles] == [
        (1, 2, 0.5), (0.2, 0.2, 2), (1, 1, 1), (0.3, 0.3, 0.08)]


def test_a_stored_scenario_flies_as_its_stored_log_says():
    result = run_scenario(load_scenario(STORED / 'scenario.yaml'))
    last = read_csv(STORED / 'flight' / 'flight.csv')[-1]
    assert result.passed and result.final == pytest.approx(
        {name: float(last[name]) for name in result.final}, rel=1e-6, abs=1e-6)


def test_a_stored_csv_log_and_bag_open_alike():
    need('scipy'), need('rosbags')
    table, bag = (read_flights([STORED / 'flight' / name], load_vehicle(STORED / 'vehicle.urdf'),
                               Hints(), 0.5) for name in ('flight.csv', 'bag'))
    assert table.usable.sum() == 101
    assert np.allclose(table.motion, bag.motion) and np.allclose(table.rpm, bag.rpm)


def test_a_stored_sweep_is_resumed_and_not_flown_again(tmp_path):
    progress, folder = [], shutil.copytree(STORED / 'sweep', tmp_path / 'sweep')
    (folder / 'runs.csv').unlink()
    run_sweep(load_scenario(STORED / 'scenario.yaml'), folder, on_progress=progress.append)
    assert progress == [4]
    assert read_csv(folder / 'runs.csv') == read_csv(STORED / 'sweep' / 'runs.csv')
