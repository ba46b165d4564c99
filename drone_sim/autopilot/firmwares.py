"""The firmwares that installed packages offer, by name."""

import inspect
from typing import TypeGuard

from drone_sim.autopilot.firmware import Firmware
from drone_sim.autopilot.link import Link
from drone_sim.plugins import Plugins

_CONSTANTS = [name for name in inspect.get_annotations(Firmware) if not hasattr(Link, name)]


def _is_link(plugin: object) -> TypeGuard[type[Link]]:
    if not (isinstance(plugin, type) and issubclass(plugin, Link)):
        return False
    return not inspect.isabstract(plugin) and all(hasattr(plugin, name) for name in _CONSTANTS)


FIRMWARES = Plugins('drone_sim.firmwares', 'autopilot',
                    f'a subclass of Link with its abstract methods and {", ".join(_CONSTANTS)}',
                    _is_link)
