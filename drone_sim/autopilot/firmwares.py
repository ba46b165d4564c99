"""The firmwares by name. pymavlink is only imported for one that is used."""

import importlib

from drone_sim.autopilot.link import Link
from drone_sim.errors import InputError, import_extra, suggest

FIRMWARES = ('ardupilot', 'px4', 'betaflight')


def link_class(firmware: str) -> type[Link]:
    if firmware not in FIRMWARES:
        raise InputError(f'There is no autopilot "{firmware:.80}". {suggest(firmware, FIRMWARES)}')
    import_extra('pymavlink', 'autopilot')
    return importlib.import_module(f'drone_sim.autopilot.{firmware}.link').LINK
