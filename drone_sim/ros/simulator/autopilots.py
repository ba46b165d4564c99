"""The firmwares that fly the node's vehicles, one for each."""

import atexit
import itertools
import os
import shlex
from collections.abc import Callable
from pathlib import Path

from drone_sim.autopilot import NAVIGATIONS
from drone_sim.autopilot.equipment import USUAL_HOME
from drone_sim.autopilot.firmwares import FIRMWARES
from drone_sim.autopilot.link import Link
from drone_sim.autopilot.options import Options
from drone_sim.autopilot.program import find_program
from drone_sim.errors import InputError, suggest, warn
from drone_sim.ros.base_node import BaseNode
from drone_sim.ros.configuration.settings import AUTOPILOT
from drone_sim.ros.simulator.vehicle.entity import Entity
from drone_sim.vehicle import Vehicle


class Autopilots:
    """Without the parameter autopilot, it never has a link."""

    def __init__(self, node: BaseNode) -> None:
        self._logger = node.get_logger()
        self._parameters = parameters = node.parameters
        self.links: list[Link] = []
        self.clock_ns: Callable[[], int] = lambda: 0
        self._notes: set[str] = set()
        firmware = parameters['autopilot'].lower()
        self._kind = FIRMWARES.load(firmware) if firmware else None
        if not self._kind:
            for name in parameters.not_at_default(setting.name for setting in AUTOPILOT):
                # The scenario may name the firmware.
                if not (name == 'autopilot_program' and parameters['scenario']):
                    raise InputError(f'The parameter {name} has no effect without an autopilot; '
                                     'name one, as in autopilot:=px4.')
            return
        if parameters['lockstep'] or parameters['command_timeout']:
            raise InputError('An autopilot is always in lockstep, and commands the rotors itself; '
                             'leave out lockstep and command_timeout.')
        try:
            pairs = [word.partition('=')
                     for word in shlex.split(parameters['autopilot_parameters'])]
            self._overrides = self._kind.checked_parameters(
                {name.removesuffix(':'): value for name, _, value in pairs})
        except ValueError as error:
            raise InputError(f'autopilot_parameters: {error}') from None
        self._navigation = parameters['autopilot_navigation']
        if self._navigation not in NAVIGATIONS:
            raise InputError(f'autopilot_navigation is "{self._navigation:.80}". '
                             + suggest(self._navigation, NAVIGATIONS))
        path = parameters['autopilot_parameter_file']
        self._saved = self._kind.read_parameter_files([Path(path).expanduser()] if path else [])
        self._program = find_program(firmware, parameters['autopilot_program'])

    @property
    def silent(self) -> list[Link]:
        return [link for link in self.links if link.silence_s]

    @property
    def are_starting(self) -> bool:
        """Whether all are in a long start, which may be hurried through."""
        return bool(self.links) and not any(link.is_paced for link in self.links)

    def prepare(self, vehicle: Vehicle, site: tuple[float, float] | None) -> Vehicle:
        """The `site` is the world's."""
        if not self._kind:
            return vehicle
        vehicle, notes = self._kind.prepare(vehicle, site or USUAL_HOME, self._navigation)
        for note in (f'{vehicle.source}: {text}' for text in notes):
            if note not in self._notes:
                self._notes.add(note)
                self._logger.info(note)
        return vehicle

    def add(self, entity: Entity) -> None:
        """It takes the lowest instance that no other vehicle has."""
        if not self._kind:
            return
        parameters, taken = self._parameters, {link.options.instance for link in self.links}
        instance = next(n for n in itertools.count(parameters['autopilot_instance'])
                        if n not in taken)
        folder = parameters['autopilot_folder']
        options = Options(instance, parameters['autopilot_address'], self._program,
                          Path(os.path.expanduser(folder), str(instance)) if folder else None,
                          self._overrides, saved_parameters=self._saved,
                          has_stock_gains=parameters['autopilot_stock_gains'],
                          navigation=self._navigation)
        link = self._kind(entity.handle, options,
                          lambda news: self._logger.info(f'{entity.name}: {news}'))
        link.clock_ns = lambda: self.clock_ns()  # The timeline comes after the first vehicles.
        self.links.append(link)
        atexit.register(link.close)
        entity.on_close(self._remove, link)
        entity.attach_link(link)
        self._logger.info(f'{entity.name}: {link.instructions()}')

    def _remove(self, link: Link) -> None:
        self.links.remove(link)
        atexit.unregister(link.close)
        link.close()

    def restart(self) -> None:
        """After a reset. No estimator would follow the jump."""
        for link in self.links:
            if link.program:
                link.start_program()
            elif link.is_connected:
                link.take_up_properties()  # The reset has overwritten its last commands.
                warn(f'{link.NAME} was not reset with its vehicle; start it again.')
