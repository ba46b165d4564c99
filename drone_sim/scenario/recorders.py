"""What writes a flight to files as it goes: the CSV log, and the bag."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from drone_sim.errors import InputError
from drone_sim.interrupts import interrupts_held
from drone_sim.logs.bag.types import MessageTypes
from drone_sim.logs.bag.writer import BagWriter
from drone_sim.logs.csv.writer import CsvFile
from drone_sim.physics.sensors.sampling import next_sample_step
from drone_sim.scenario.definition import Scenario
from drone_sim.scenario.director import Director
from drone_sim.simulation import VehicleHandle


class FlightLog(CsvFile):
    def __init__(self, scenario: Scenario, folder: Path) -> None:
        super().__init__(folder / 'flight.csv', ['time', *scenario.output_names])
        self._scenario, self.next_step = scenario, 0

    def record(self, director: Director) -> None:
        scenario = self._scenario
        self.add([director.step / scenario.rate,
                  *(float(director.read(name)[0]) for name in scenario.output_names)])
        self.next_step = next_sample_step(director.step, scenario.output_rate / scenario.rate)


class Bag:
    """It is made before the flight is staged, so that a missing library is told of at once."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self._types, self.next_step = scenario, MessageTypes(), 0

    @contextlib.contextmanager
    def open(self, path: Path, director: Director) -> Iterator['Bag']:
        if path.exists():
            raise InputError(f'{path} holds other files; choose another folder for the output.')
        scenario = self._scenario
        director.use_imu(scenario.output_rate)
        handle = VehicleHandle('', scenario.vehicle, 0, director.batch, 0)
        self._writer = BagWriter(path, self._types, handle, scenario.rate, scenario.output_rate)
        try:
            with interrupts_held():
                self._writer.write_latched()
            yield self
        finally:
            with interrupts_held():
                self._writer.close()

    def record(self, director: Director) -> None:
        with interrupts_held():  # Half a message would spoil all that are written with it.
            self._writer.write_due(director.step, director.is_over)
        self.next_step = self._writer.next_step
