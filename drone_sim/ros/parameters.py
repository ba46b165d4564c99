"""Described parameters. A value is applied or refused with the reason, and never ignored."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.exceptions import NameValidationException
from rclpy.node import Node
from rclpy.parameter import Parameter

from drone_sim.errors import InputError, suggest_property
from drone_sim.ros.settings import Setting
from drone_sim.simulation import Property

_ROS_OWN = ('use_sim_time', 'start_type_description_service', 'qos_overrides.')


@dataclass(frozen=True, eq=False)
class Owner:
    """Something with properties, whose parameters are their names after a prefix."""

    prefix: str
    properties: Mapping[str, Property]
    read: Callable[[str], float]
    update: Callable[[Mapping[str, float]], None]


def create_node(name: str) -> Node:
    try:
        # Unknown names have to reach Parameters, which can say what was meant.
        return Node(name, allow_undeclared_parameters=True,
                    automatically_declare_parameters_from_overrides=True)
    except NameValidationException as error:
        raise InputError(str(error)) from None


class Parameters:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._given = {name: parameter.value
                       for name, parameter in node.get_parameters_by_prefix('').items()
                       if not name.startswith(_ROS_OWN)}
        for name in self._given:
            node.undeclare_parameter(name)
        self._settings: dict[str, Setting] = {}
        self._values: dict[str, Any] = {}
        self._owners: dict[str, Owner] = {}  # by the name of each property, read-only ones too
        self._on_change: Callable[[set[str]], None] = lambda _: None
        self._refreshing = False

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def add_settings(self, settings: Iterable[Setting]) -> None:
        for setting in settings:
            self._settings[setting.name] = setting
            self._declare(setting.name, setting.parse(self._given[setting.name])
                          if setting.name in self._given else setting.default,
                          setting.meaning, setting.wanted, read_only=not setting.is_live)

    def add_properties(self, owners: Iterable[Owner]) -> None:
        """Apply the values that were given, owner by owner, and declare the writable ones."""
        for owner in owners:
            names = [owner.prefix + name for name in owner.properties]
            self._owners |= dict.fromkeys(names, owner)
            self._apply({name: self._given[name] for name in names if name in self._given})
        for name, owner in self._owners.items():
            each = owner.properties[name.removeprefix(owner.prefix)]
            if each.valid:
                self._declare(name, owner.read(each.name), f'{each.meaning} [{each.unit}]',
                              str(each.valid), read_only=False)

    def listen(self, on_change: Callable[[set[str]], None]) -> None:
        """Refuse what was given but never declared, and from now on take changes."""
        for name in self._given.keys() - self._values.keys():
            raise self._unknown(name)
        self._on_change = on_change
        self._node.add_on_set_parameters_callback(self._set)

    def refresh(self) -> None:
        """Show properties that have followed others, as mass follows payload.mass."""
        now = {name: owner.read(name.removeprefix(owner.prefix))
               for name, owner in self._owners.items() if name in self._values}
        changed = [Parameter(name, value=value) for name, value in now.items()
                   if value != self._values[name]]
        if changed:
            self._values |= now
            self._refreshing = True
            self._node.set_parameters_atomically(changed)
            self._refreshing = False

    def _declare(self, name: str, value: Any, meaning: str, wanted: str, read_only: bool) -> None:
        self._values[name] = value
        # Dynamic, so that 250 is as good as 250.0.
        descriptor = ParameterDescriptor(description=meaning, additional_constraints=wanted,
                                         dynamic_typing=True, read_only=read_only)
        self._node.declare_parameter(name, value, descriptor, ignore_override=True)

    def _set(self, parameters: list[Any]) -> SetParametersResult:
        if not self._refreshing:
            values = {each.name: each.value for each in parameters
                      if not each.name.startswith(_ROS_OWN)}
            try:
                self._apply(values)
            except InputError as error:
                return SetParametersResult(successful=False, reason=str(error))
            self._on_change(set(values))
        return SetParametersResult(successful=True)

    def _apply(self, values: Mapping[str, Any]) -> None:
        settings = {}
        by_owner: dict[Owner, dict[str, float]] = {}
        for name, value in values.items():
            if name in self._settings:
                settings[name] = self._settings[name].parse(value)
            elif owner := self._owners.get(name):
                number = float(value) if type(value) is bool else (
                    Setting(name, 0.0, '').parse(value))
                by_owner.setdefault(owner, {})[name.removeprefix(owner.prefix)] = number
            else:
                raise self._unknown(name)
        self._update_all(by_owner)
        self._values |= settings | {name: None for name in values
                                    if name in self._values and name in self._owners}

    @staticmethod
    def _update_all(by_owner: Mapping[Owner, Mapping[str, float]]) -> None:
        undo: list[tuple[Owner, dict[str, float]]] = []
        try:
            for owner, values in by_owner.items():
                before = {name: owner.read(name) for name in values
                          if owner.properties[name].valid}
                owner.update(values)
                undo.append((owner, before))
        except InputError:
            for owner, before in undo:
                owner.update(before)
            raise

    def _unknown(self, name: str) -> InputError:
        remedy = suggest_property(name, self._values)
        return InputError(f'There is no parameter "{name}". {remedy}')
