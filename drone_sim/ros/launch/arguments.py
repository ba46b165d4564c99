"""The arguments of sim.launch.py, and the parameters that each node gets from them and a file."""

import contextlib
import difflib
import json
import posixpath
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from drone_sim.errors import InputError, warn
from drone_sim.files.document import FLAG_WORDS, Entry
from drone_sim.ros.configuration.fleet_file import FleetEntry
from drone_sim.ros.configuration.settings import (
    BUILT_INTO_ROS,
    CONTROLLER,
    SIMULATOR,
    SURROUNDINGS,
    Setting,
    initial_settings,
)
from drone_sim.ros.launch.params_file import Section, read_sections, text_in
from drone_sim.simulation.properties import catalogue
from drone_sim.simulation.rigs.controller import tunable_properties
from drone_sim.vehicle.xml.remarks import listing

_OF_SIMULATOR = {setting.name: setting for setting in SIMULATOR}
_OF_CONTROLLER = {setting.name: setting for setting in CONTROLLER
                  if setting.name not in _OF_SIMULATOR}
_SETTINGS = _OF_SIMULATOR | _OF_CONTROLLER
_SIMULATORS_NAMES = [setting.name for setting in (*SIMULATOR, *initial_settings(1))]
_YAML_NUMBERS = {'.inf': 'inf', '-.inf': '-inf', '.nan': 'nan'}


def _meaning(setting: Setting) -> str:
    default = json.dumps(setting.default).strip('"') or 'none'
    if setting.name == 'frame_prefix':
        default = 'the namespace and a slash'
    owner = 'For controller_node: ' if setting.name in _OF_CONTROLLER else ''
    return f'{owner}{setting.meaning}. If empty, as in params_file, or else {default}.'


# The default and the meaning of each.
ARGUMENTS = {
    'namespace': ('', 'The namespace of the nodes and topics.'),
    'params_file': ('', 'A file of parameters for the simulator and the controller, like '
                    'config/simulator.yaml.'),
    'controller': ('false', 'Whether to start a controller_node for each vehicle.'),
    'ros2_control': ('false', 'Whether to start a controller_manager for each vehicle.'),
    'robot_state_publisher': ('true', 'Whether to start one for each vehicle.'),
    'rviz': ('true', 'Whether to start rviz2.'),
    'rviz_config': ('', 'A config for rviz2. If empty, one is fitted to the vehicles.'),
    **{setting.name: ('', _meaning(setting))
       for setting in (*SIMULATOR, *initial_settings(1), *_OF_CONTROLLER.values())},
}


class Arguments:
    """`given` holds all of launch's configurations, among them those of a file that includes ours.

    A property needs no declared argument.
    """

    def __init__(self, given: Mapping[str, str]) -> None:
        self._given = given
        self.namespace = given['namespace'].strip('/')
        self._path = given['params_file']
        self._sections = read_sections(Path(self._path).expanduser()) if self._path else []
        self._simulator = self._node_name(self.namespace, 'simulator_node')
        self._used: set[str] = set()  # sections
        self._shared: set[str] = set()  # the names in those that other nodes read too

    def __getitem__(self, name: str) -> str:
        return self._given[name]

    def is_on(self, name: str) -> bool:
        return bool(Setting(name, False, '').parse(self._given[name]))

    def for_simulator(self) -> dict[str, Any]:
        """All but the properties among the arguments, for which the vehicles have to be known."""
        values: dict[str, Any] = {}
        for section in self._sections_for(self._simulator):
            parsed = _parsed(section.entries)
            if section.is_for(self._node_name(self.namespace, 'controller_node')):
                parsed = {name: parsed[name] for name in parsed if name not in _OF_CONTROLLER}
                self._shared.update(parsed)
            values |= parsed
        typed = {name: _typed(name, self._given[name]) for name in _SIMULATORS_NAMES
                 if self._given[name]}
        if {'mass', 'inertia.xx', 'rotor.0.kf_per_rpm2', 'vehicle'} <= values.keys():
            for name in ('vehicle', 'xacro_args', 'robot_description'):
                if name in typed and typed[name] != values.get(name):
                    raise InputError(f"{self._path}: it holds a whole vehicle's constants, as a "
                                     f'dump does, and they would win over {name}; leave that '
                                     'argument out, or keep only the lines that you need.')
        return values | typed

    def properties(self, fleet: Sequence[FleetEntry]) -> dict[str, Any]:
        """A misspelt ending goes to the simulator too, which says what was meant."""
        heads, found = _first_words(fleet), {}
        for name, text in self._given.items():
            if name in ARGUMENTS or not text:
                continue
            head, dot, _ = name.partition('.')
            if name in ('mass', 'gravity') or (dot and head in heads):
                found[name] = _typed(name, text)
            elif name in SURROUNDINGS:
                warn(f'sim.launch.py has no argument "{name}"; name a part, as in wind.x.')
            elif near := _nearest(head, heads if dot else ARGUMENTS):
                warn(f'sim.launch.py has no argument "{name}". Did you mean '
                     f'"{near}{name.removeprefix(head)}"?')
        return found

    def for_others(self, fleet: Sequence[FleetEntry]) -> set[str]:
        """The names in sections such as /** that are like none of the simulator's."""
        known = {*_first_words(fleet), *_SIMULATORS_NAMES}
        unknown = {name for name in self._shared
                   if name.partition('.')[0] not in known and not BUILT_INTO_ROS.fullmatch(name)}
        others = {name for name in unknown if not _nearest(name.partition('.')[0], known)}
        if others:
            warn(f'{self._path}: these are taken to be for other nodes, since the simulator has '
                 f'none like them: {listing(sorted(others))}.')
        return others

    def for_controller(self, entry: FleetEntry, properties: Mapping[str, Any]) -> dict[str, Any]:
        """Of what is meant for the simulator too, it takes the names that it knows."""
        known = [*_OF_CONTROLLER, *tunable_properties(entry.vehicle)]

        def its_share(shared: Mapping[str, Any]) -> dict[str, Any]:
            return {name: shared[key] for name in known for key in (name, entry.parameter(name))
                    if key in shared}

        values: dict[str, Any] = {}
        node = self._node_name(posixpath.join(self.namespace, entry.name), 'controller_node')
        for section in self._sections_for(node):
            parsed = _parsed(section.entries)
            values |= its_share(parsed) if section.is_for(self._simulator) else parsed
        return values | its_share({**properties, **{
            name: _typed(name, self._given[name]) for name in _OF_CONTROLLER
            if self._given[name]}})

    def warn_of_unused(self) -> None:
        if self._path and not self._used:
            warn(f'{self._path}: no section is for {self._simulator}, so the file has no effect; '
                 'name one "/**".')
        for name in _OF_CONTROLLER:
            if self._given[name] and not self.is_on('controller'):
                warn(f'{name} is for controller_node, so it has no effect; add controller:=true.')

    def _node_name(self, namespace: str, name: str) -> str:
        # launch_ros keeps the namespace that an including file has pushed under this name.
        return posixpath.join('/', self._given.get('ros_namespace', ''), namespace, name)

    def _sections_for(self, node: str) -> list[Section]:
        sections = [section for section in self._sections if section.is_for(node)]
        self._used.update(section.name for section in sections)
        return sections


def _first_words(fleet: Sequence[FleetEntry]) -> set[str]:
    """Of the names of the properties."""
    words = set(SURROUNDINGS)
    for entry in fleet:
        words |= {entry.name, *(name.partition('.')[0] for name in catalogue(entry.vehicle))}
    return words


def _nearest(word: str, known: Collection[str]) -> str:
    return ''.join(difflib.get_close_matches(word, known, n=1, cutoff=0.8))


def _parsed(entries: Mapping[str, Entry]) -> dict[str, Any]:
    values = {}
    for name, entry in entries.items():
        text = text_in(entry)
        with entry.locating_errors():
            values[name] = _typed(name, text)
    return values


def _typed(name: str, text: str) -> Any:
    """What only a node can check stays text, unless it is a switch or a number."""
    if name in _SETTINGS:
        return _SETTINGS[name].parse(text)
    if text.lower() in FLAG_WORDS:
        return FLAG_WORDS[text.lower()]
    for kind in (int, float):
        with contextlib.suppress(ValueError):
            return kind(_YAML_NUMBERS.get(text, text))
    return text
