"""What was released keeps working: names, flags, topics and parameters.

test/data/interface.txt pins the names that the manual shows. To add one, document it and add its
line. The line of a name that has been released may not change or go.
"""

import argparse
import dataclasses
import importlib
import importlib.metadata
import inspect
import json
import re

import pytest

import drone_sim
from drone_sim import load_vehicle
from drone_sim.autopilot.firmwares import FIRMWARES
from drone_sim.autopilot.program import variable_of
from drone_sim.cli.main import COMMANDS, parser_for
from drone_sim.files.document import Entry
from drone_sim.kernel.expression import CONSTANTS, FUNCTIONS
from drone_sim.ros.configuration.fleet_file import read_fleet
from drone_sim.ros.launch.arguments import ARGUMENTS
from drone_sim.ros.launch.ros2_control import controllers
from drone_sim.scenario import load_scenario
from drone_sim.simulation.engines.choice import ENGINES
from drone_sim.simulation.properties import catalogue
from drone_sim.vehicle.xml.element import Element
from drone_sim.world import World, load_world
from support import ADDITIONS, ALL_PRESETS, EQUIPPED, ROOT, STORED, need
from support.autopilots import own_instance
from support.manual import is_documented

INTERFACE = (ROOT / 'test' / 'data' / 'interface.txt').read_text('utf-8')
MODULES = ('drone_sim', 'drone_sim.scenario', 'drone_sim.rl', 'drone_sim.ros.sandbox',
           'drone_sim.world', 'drone_sim.export', 'drone_sim.display',
           'drone_sim.extend', 'drone_sim.autopilot.extend', 'drone_sim.logs.extend')
# Users get these from the library, and don't make them.
OPAQUE = ('Check', 'Draws', 'Flight', 'Property', 'Result', 'Rotor', 'Scenario', 'Snapshot',
          'State', 'Summary', 'Vehicle', 'VehicleHandle', 'Obstacle', 'World', 'WorldSource',
          'LinearModel', 'Trim', 'ExportedModel', 'Airframe', 'Avionics', 'Hints', 'Item', 'Link',
          'Options', 'Recording', 'Setup', 'Signal', 'Status',
          # Aliases for annotations; and classes whose arguments are pinned as their members.
          'Fields', 'Lane', 'Quaternion', 'Read', 'Real', 'Tile', 'Vector',
          'Message', 'Model', 'Phase', 'Quantity')
# Their other members are for the package's own use.
ONLY = {'SB3VecEnv': '',  # Its methods are Stable-Baselines3's.
        'Snapshot': '', 'VehicleHandle': 'time state properties update reset command image ranges',
        'Airspace': 'dt time world add remove step add_obstacle remove_obstacle',
        'World': 'source obstacles ground_height', 'Obstacle': 'name pose pose_at label',
        'Rotor': 'axis diameter drag_axial drag_in_plane flapping ground_effect joint '
                 'kf_per_rpm2 km_per_rpm2 link max_rpm min_rpm position rolling_moment spin '
                 'spin_inertia spin_sign time_constant_down time_constant_up '
                 'translational_lift coaxial_loss estimated feels_airflow idle_current kv '
                 'pitch resistance reversible table zero_thrust_airspeed channel',
        'Model': 'run phases switches parts quantities state integrated outputs scratch '
                 'constants tables describe derive rules direct',
        'Quantity': 'name unit meaning valid components default per_part required',
        'Part': '', 'Range': '', 'Phase': 'BEFORE AFTER START',
        'Link': 'parameter_files checked_parameter commands connections listen read_outputs '
                'send_readings time open_port note_start drive_rotors move_servos',
        'Airframe': 'vehicle mixer hover_shares throttle_for', 'Item': 'command frame values',
        'Avionics': 'imu pressure magnetic_field fix sticks true_motion is_due', 'Signal': '',
        'Setup': 'airframe home options',
        'Options': 'instance address program parameters mission', 'Hints': 'columns units frame',
        'Recording': 'source position orientation velocity angular_velocity rpm rotor_names '
                     'is_commanded notes specific_force from_ned',
        'Scenario': 'name source vehicle duration dt seed total_runs',
        'Vehicle': 'name source urdf body_frame mass center_of_mass inertia inertia_about_origin '
                   'rotors hover_rpm max_rpm thrust_to_weight allocation warnings notes'}


def assert_pinned(kind, lines):
    """Each pinned name has to be among the lines, and each documented line has to be pinned.

    A later line for a function may add optional arguments at the end of an earlier one.
    """
    pinned = {line for line in INTERFACE.splitlines() if line.startswith(f'{kind} ')}
    extended = {line[:match.start()] + ')' for line in pinned
                for match in re.finditer(r'(?=(, \*|, \w+=(\([^()]*\)|[^,()]*))+\)$)', line)}
    found = {f'{kind} {line}' for line in lines}
    assert {line for line in found if line in pinned or is_documented(line)} == pinned - extended


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    return str(inspect.Signature([parameter.replace(annotation=parameter.empty)
                                  for parameter in parameters]))


def members_of(kind):
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    inherited = vars(kind.__base__) if kind.__name__ in ONLY else {}
    members = {**inherited, **vars(kind), **{field.name: None for field in fields}}
    for name, member in members.items():
        if not name.startswith('_') and name in ONLY.get(kind.__name__, name).split():
            yield name + signature(member) if inspect.isfunction(member) else name


def python_names(modules):
    for module in map(importlib.import_module, modules):
        for name in module.__all__:
            value, whole = getattr(module, name), f'{module.__name__}.{name}'
            is_error = inspect.isclass(value) and issubclass(value, Exception)
            is_called = callable(value) and name not in OPAQUE and not is_error
            yield whole + signature(value) if is_called else whole
            if inspect.isclass(value):
                yield from (f'{whole}.{member}' for member in members_of(value))


def properties_of(source, pattern):
    return [f'{name} [{location.description.unit}]'
            for name, location in catalogue(load_vehicle(source)).items()
            if re.match(pattern, name)]


def flags(parser, words):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                yield from flags(inner, f'{words} {name}'.strip())
        elif action.dest != 'help':
            spellings = action.option_strings or [action.metavar or action.dest]
            yield f'{words} {spellings[-1]}'.strip(), action


def endpoints(probe, node):
    for role in ('publisher', 'subscriber', 'service'):
        yield from (f'{node} {role} {name} {kinds[0]}' for name, kinds in getattr(
            probe.node, f'get_{role}_names_and_types_by_node')(node, '/')
            if not re.match(f'/({node}/|_|rosout|parameter_events)', name))


def test_the_manual_shows_every_pinned_name():
    assert [line for line in INTERFACE.splitlines() if not is_documented(line)] == []


def test_python_names():
    need('gymnasium')
    episodes = importlib.import_module('drone_sim.rl.episodes').Episodes
    assert_pinned('python', [*python_names(MODULES), *(
        f'drone_sim.rl option {name}={default!r}'
        for name, default in episodes.__init__.__kwdefaults__.items())])


def test_python_names_for_policies():
    need('stable_baselines3'), need('rclpy')
    assert_pinned('policy', python_names(['drone_sim.rl.sb3', 'drone_sim.ros.policy']))


def test_the_fixture():
    need('rclpy')
    from drone_sim.ros.testing.simulator import PrivateSimulator
    assert_pinned('fixture', [f'simulator.{member}' for kind in PrivateSimulator.__mro__[:2]
                                     for member in members_of(kind)])


def test_operators_and_the_attributes_of_instances():
    need('viser')
    from drone_sim.display import LiveView
    classes = (drone_sim.Airspace, drone_sim.Simulation, drone_sim.VehicleHandle, World)
    assert_pinned('operator', [
        f'{kind.__name__}.{name}' for kind in classes
        for name in ('__getitem__', '__setitem__', '__len__', '__iter__') if hasattr(kind, name)])
    assert_pinned('attribute', [f'{kind.__name__}.{name}' for kind in (
        drone_sim.DivergenceError, LiveView) for name in re.findall(
            r'self\.([a-z]\w*) = ', inspect.getsource(kind.__init__))])


def test_command_line():
    actions = {line: action for name in COMMANDS for line, action in flags(parser_for(name), '')}
    assert_pinned('command', [*COMMANDS, *actions])
    assert_pinned('choice', [f'{line} {choice}' for line, action in actions.items()
                             for choice in action.choices or ()])
    assert_pinned('program', importlib.metadata.distribution('drone_sim').entry_points.select(
        group='console_scripts').names)


def test_the_keys_of_json_that_the_manual_names(capsys):
    arguments = parser_for('info').parse_args(['info', 'f450', '--linearize', '--json'])
    arguments.run(arguments)
    printed = json.loads(capsys.readouterr().out)
    keys = [*printed, *(f'performance.{name}' for name in printed['performance'])]
    assert_pinned('json', [f'info {key}' for key in keys if f'\njson info {key}\n' in INTERFACE])


def test_what_is_chosen_by_name():
    need('drone_sim.rl')
    assert_pinned('environment', [name for name in need('gymnasium').registry
                                  if name.startswith('drone_sim/')])
    for kind in ('scenario', 'world'):
        assert_pinned(kind, [path.stem for path in (ROOT / 'config' / f'{kind}s').glob('*.yaml')])
    assert_pinned('ros2_control', controllers(load_vehicle('tricopter')))
    assert_pinned('preset', ALL_PRESETS)
    assert_pinned('launch', ARGUMENTS)
    assert_pinned('engine', ENGINES)
    assert_pinned('firmware', [f'{name} {variable_of(name)}' for name in FIRMWARES.names])
    assert_pinned('expression', [*CONSTANTS, *FUNCTIONS])


def test_the_elements_of_descriptions(monkeypatch):
    """These descriptions have every element, and each reader says what it would allow."""
    def note(element, attributes, children=()):
        lines.extend(f'{element.xml.tag} {name}'
                     for name in (*attributes, *(f'<{tag}>' for tag in children)))
        allow_only(element, attributes, children)

    lines, allow_only = [], Element.allow_only
    monkeypatch.setattr(Element, 'allow_only', note)
    for folder in (STORED, ADDITIONS):
        load_vehicle(folder / 'vehicle.urdf')
    load_vehicle(ADDITIONS / 'rover.urdf')
    load_vehicle(ROOT / 'examples' / 'my_drone' / 'urdf' / 'my_drone.urdf.xacro')
    assert_pinned('element', lines)


def test_the_keys_of_scenarios_worlds_and_fleets(monkeypatch, f450):
    """As for descriptions. A line has the kind of file, the key above, and the key."""
    def note(entry, known=None, required=()):
        above = 'PROPERTY' if entry.name in properties else entry.name.split()[-1]
        if entry.path == path:
            lines.extend(f'{kind} {above} {key}' for key in known or ())
        return mapping(entry, known, required)

    need('pymavlink'), need('trimesh'), need('PIL')
    lines, mapping, properties = [], Entry.mapping, catalogue(f450)
    monkeypatch.setattr(Entry, 'mapping', note)
    for kind, read, path in (  # noqa: B007
            ('scenario', load_scenario, STORED / 'scenario.yaml'),
            ('scenario', load_scenario, ADDITIONS / 'autopilot.yaml'),
            ('world', load_world, STORED / 'world.yaml'),
            ('world', load_world, ADDITIONS / 'world' / 'world.yaml'),
            ('fleet', read_fleet, STORED / 'fleet.yaml')):
        read(str(path))
    assert_pinned('key', lines)


def test_properties():
    assert_pinned('property', properties_of('f450', r'(?!rotor\.[1-9])'))
    assert_pinned('optic', properties_of(ROOT / 'examples' / 'camera_quad.urdf.xacro',
                                         r'camera\.|lidar\.top'))
    assert_pinned('servo', properties_of('tricopter', r'servo\.'))
    assert_pinned('wing', [
        line for source in ('aeroplane', *(ROOT / 'test' / 'data' / 'gazebo').glob('*.sdf'))
        for line in properties_of(source, r'(wing|lift_drag|surface)\.0|aerodynamics')])
    assert_pinned('named', [name for name in catalogue(load_vehicle(ADDITIONS / 'vehicle.urdf'))
                            if name.startswith('imu.tail.')])


def test_macros():
    """A later line for a macro lists the parameters that it has gained, or made optional."""
    def by_name(parameters):
        return {word.partition(':=')[0]: word
                for word in re.findall(r"(?:'[^']*'|\S)+", parameters)}

    pinned = {}
    for macro, parameters in re.findall(r'^macro (\S+ \w+)\((.*)\)$', INTERFACE, re.MULTILINE):
        earlier, words = pinned.setdefault(macro, {}), by_name(parameters)
        assert not earlier or all(':=' in word and ':=' not in earlier.get(name, '')
                                  for name, word in words.items())
        earlier |= words
    assert pinned == {
        f'{path.name} {name}': by_name(parameters)
        for path in (ROOT / 'urdf').glob('*.xacro') for name, parameters in re.findall(
            r'<xacro:macro name="([a-z]\w*)"\s+params="([^"]*)"', path.read_text('utf-8'))
        # The manual's `surface` is the element of that name.
        if is_documented(f'macro {name}') and name != 'surface'}


def test_topics_services_and_parameters(domain, request, equipped):
    need('tf2_msgs')
    from rcl_interfaces.srv import ListParameters
    probe, lines = request.getfixturevalue('probe'), []
    probe.simulate({'vehicle': str(EQUIPPED)})
    probe.start('controller_node')
    probe.until_logged('Ready to fly')
    for node in ('simulator_node', 'controller_node'):
        names = {*probe.call(f'{node}/list_parameters', ListParameters).result.names}
        lines += [f'{node} parameter {name}' for name in names - {*catalogue(equipped)}
                  if not name.startswith(('use_sim', 'start_type', 'qos'))]
        probe.idle(0.5)
        lines += endpoints(probe, node)
    assert_pinned('ros', lines)


def test_the_topics_of_cameras_lidars_named_sensors_and_sticks(domain, request):
    need('tf2_msgs'), need('pymavlink')
    from tf2_msgs.msg import TFMessage

    from drone_sim.ros.transport.inbox import LATCHED
    probe = request.getfixturevalue('probe')
    fixed = probe.listen(TFMessage, '/tf_static', LATCHED)
    probe.simulate({
        'autopilot': 'betaflight', 'autopilot_address': f'127.0.0.{own_instance()}',
        'start_paused': True,
        'robot_description': load_vehicle(ROOT / 'examples' / 'camera_quad.urdf.xacro').urdf
        .replace('</robot>', """<drone_sim><imu link="base_link" rate="100"/>
            <imu name="tail" link="base_link" xyz="-0.1 0 0" rate="100"/></drone_sim></robot>""")})
    probe.until(lambda: fixed)
    probe.idle(0.5)
    assert_pinned('topic', [line for line in endpoints(probe, 'simulator_node')
                            if f'ros {line}' not in INTERFACE])
    assert_pinned('frame', [transform.child_frame_id for transform in fixed[-1].transforms
                            if transform.child_frame_id.startswith('base_link_')])


@pytest.mark.parametrize('name', ['view', 'view_port', 'record', 'autopilot', 'allow_xacro'])
def test_a_parameter_that_came_later_takes_no_name_from_a_fleet(tmp_path, name):
    (path := tmp_path / 'a.yaml').write_text(
        f'vehicles: [{{name: {name}, vehicle: "{STORED / "vehicle.urdf"}"}}]')
    assert read_fleet(str(path))[0].name == name
