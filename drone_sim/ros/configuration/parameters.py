"""Described parameters. A value is applied or refused with the reason, and never ignored."""

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rcl_interfaces.srv import ListParameters, SetParameters
from rclpy.node import Node
from rclpy.parameter import Parameter

from drone_sim.errors import InputError, suggest_property
from drone_sim.ros.configuration.settings import BUILT_INTO_ROS, Setting, parse_property
from drone_sim.simulation import Property

_DECLARED_AT_ONCE = 8  # It takes about a millisecond.


@dataclass(frozen=True, eq=False)
class PropertyGroup:
    """Something with properties, whose parameters are their names after a prefix."""

    prefix: str
    properties: Mapping[str, Property]
    read: Callable[[str], float]
    update: Callable[[Mapping[str, float]], None]
    is_shared: bool = False  # A write reaches several vehicles, which a read cannot speak for.

    @property
    def names(self) -> list[str]:
        return [self.prefix + name for name in self.properties]


class Parameters:
    """A node's settings and its vehicles' properties, as ROS parameters.

    Declaring hundreds at once would stall the flight, so that is done a few at a time, or when one
    is asked for.
    """

    def __init__(self, node: Node) -> None:
        self._node = node
        self.given = {name: parameter.value
                      for name, parameter in node.get_parameters_by_prefix('').items()
                      if not BUILT_INTO_ROS.fullmatch(name)}  # at the start
        for name in self.given:
            node.undeclare_parameter(name)
        self.replaced: list[str] = []  # the properties that those have changed
        self._settings: dict[str, Setting] = {}
        self._values: dict[str, Any] = {}
        self._groups: dict[str, PropertyGroup] = {}  # by each property's name, read-only ones too
        self._undeclared: dict[str, None] = {}
        self._on_change: Callable[[set[str]], None] = lambda _: None
        self._refreshing = False
        for service in node.services:
            if 'Parameter' in service.srv_type.__name__:
                service.callback = functools.partial(self._answer, service.callback)

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def not_at_default(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if self._values[name] != self._settings[name].default]

    def has_names_under(self, name: str) -> bool:
        return any(other.startswith(f'{name}.') for other in self._values)

    def add_settings(self, settings: Iterable[Setting], use_given: bool = True) -> None:
        for setting in settings:
            name = setting.name
            is_given = use_given and name in self.given
            self._values[name] = setting.parse(self.given[name]) if is_given else setting.default
            self._settings[name], self._undeclared[name] = setting, None

    def add_properties(self, group: PropertyGroup, use_given: bool = True) -> None:
        """Apply the values that were given, and offer the writable ones."""
        self._groups |= dict.fromkeys(group.names, group)
        if use_given:
            given = {name: self.given[name] for name in group.names if name in self.given}
            before = {name: group.read(name.removeprefix(group.prefix)) for name in given
                      if group.properties[name.removeprefix(group.prefix)].valid}
            self._apply(given)
            self.replaced += [name for name in before
                              if group.read(name.removeprefix(group.prefix)) != before[name]]
        writable = {group.prefix + name: None for name, described in group.properties.items()
                    if described.valid}
        self._values |= writable
        self._undeclared |= writable

    def remove(self, names: Iterable[str]) -> None:
        for name in names:
            if name in self._values and name not in self._undeclared:
                self._node.undeclare_parameter(name)
            for table in (self._values, self._settings, self._groups, self._undeclared):
                table.pop(name, None)

    def listen(self, on_change: Callable[[set[str]], None]) -> None:
        """Refuse what was given but never offered, and from now on take changes."""
        for name in self.given.keys() - self._values.keys():
            raise self._unknown(name)
        self._on_change = on_change
        self._node.add_on_set_parameters_callback(self._set)

    def declare_some(self) -> bool:
        """Return whether any are left."""
        if self._undeclared:
            self.refresh(list(itertools.islice(self._undeclared, _DECLARED_AT_ONCE)))
        return bool(self._undeclared)

    def refresh(self, names: list[str] | None) -> None:
        """Bring these up to date in ROS, or with None declare all that are not yet.

        A property may have followed another, as mass follows payload.mass, and a number may have
        been set as text.
        """
        self._refreshing, changed = True, []
        for name in list(self._undeclared) if names is None else names:
            if name not in self._values:
                continue
            if group := self._groups.get(name):
                self._values[name] = group.read(name.removeprefix(group.prefix))
            if name in self._undeclared:
                self._declare(name)
            elif self._values[name] != self._node.get_parameter(name).value:
                changed.append(Parameter(name, value=self._values[name]))
        if changed:
            self._node.set_parameters_atomically(changed)
        self._refreshing = False

    def _declare(self, name: str) -> None:
        del self._undeclared[name]
        if group := self._groups.get(name):
            described = group.properties[name.removeprefix(group.prefix)]
            meaning = f'{described.meaning} [{described.unit}]'
            wanted, is_live = str(described.valid), True
        else:
            setting = self._settings[name]
            meaning, wanted, is_live = setting.meaning, setting.wanted, setting.is_live
        # Dynamic, so that 250 is as good as 250.0.
        descriptor = ParameterDescriptor(description=meaning, additional_constraints=wanted,
                                         dynamic_typing=True, read_only=not is_live)
        self._node.declare_parameter(name, self._values[name], descriptor, ignore_override=True)

    def _answer(self, rclpy_answer: Callable[[Any, Any], Any], request: Any, response: Any) -> Any:
        """One of the services about parameters."""
        if isinstance(request, ListParameters.Request):
            self.refresh(None)
            result = rclpy_answer(request, response).result
            # YAML can't hold both world and world.layout, so ros2 param dump would crash.
            result.names = [name for name in result.names
                            if name.partition('.')[0] not in self._values or '.' not in name]
            return response
        if not hasattr(request, 'parameters'):
            self.refresh(request.names)
            return rclpy_answer(request, response)
        self.refresh([parameter.name for parameter in request.parameters])
        if not isinstance(request, SetParameters.Request):
            return rclpy_answer(request, response)
        response.results = self._load(list(map(Parameter.from_parameter_msg, request.parameters)))
        return response

    def _load(self, parameters: list[Parameter]) -> list[SetParametersResult]:
        """Set them together if that can be done, since one may follow from another."""
        node = self._node
        live = [parameter for parameter in parameters if parameter.name in self._values
                and not node.describe_parameter(parameter.name).read_only]
        done = set()
        if len(live) > 1 and node.set_parameters_atomically(live).successful:
            done = {parameter.name for parameter in live}
        return [SetParametersResult(successful=True)
                if parameter.name in done or self._is_kept(parameter)
                else node.set_parameters_atomically([parameter]) for parameter in parameters]

    def _is_kept(self, parameter: Parameter) -> bool:
        """Whether it can't change, and is only given the value that it has."""
        node, name = self._node, parameter.name
        if not (node.has_parameter(name) and node.describe_parameter(name).read_only):
            return False
        present, given = node.get_parameter(name).value, parameter.value
        # On its way through YAML, text is folded.
        return bool(given == present or str(given).split() == str(present).split())

    def _set(self, parameters: list[Parameter]) -> SetParametersResult:
        if not self._refreshing:
            values = {parameter.name: parameter.value for parameter in parameters
                      if not BUILT_INTO_ROS.fullmatch(parameter.name)}
            try:
                self._apply(values)
            except InputError as error:
                return SetParametersResult(successful=False, reason=str(error))
            self._on_change(set(values))
        return SetParametersResult(successful=True)

    def _apply(self, values: Mapping[str, Any]) -> None:
        settings = {}
        by_group: dict[PropertyGroup, dict[str, Any]] = {}
        for name, value in values.items():
            if name in self._settings:
                settings[name] = self._settings[name].parse(value)
            elif group := self._groups.get(name):
                by_group.setdefault(group, {})[name.removeprefix(group.prefix)] = value
            else:
                raise self._unknown(name)
        with contextlib.ExitStack() as undo:
            for group in sorted(by_group, key=lambda group: not group.is_shared):
                _write(group, by_group[group], undo)
            undo.pop_all()
        self._values |= settings

    def _unknown(self, name: str) -> InputError:
        remedy = suggest_property(name, self._values)
        return InputError(f'There is no parameter "{name}". {remedy}')


def _write(group: PropertyGroup, values: Mapping[str, Any], undo: contextlib.ExitStack) -> None:
    """Of several, only those that differ are written.

    A dump holds every property. Written whole, it would fix each estimate at its present value.
    """
    def differs(name: str) -> bool:
        if len(values) == 1 or group.is_shared or not group.properties[name].valid:
            return True
        present = group.read(name)
        return values[name] != present and str(values[name]) != str(present)

    numbers: dict[str, float] = {}
    while changed := [name for name in values if name not in numbers and differs(name)]:
        numbers |= {name: parse_property(group.prefix + name, values[name]) for name in changed}
        before = {name: group.read(name) for name in numbers if group.properties[name].valid}
        group.update(numbers)
        undo.callback(group.update, before)
