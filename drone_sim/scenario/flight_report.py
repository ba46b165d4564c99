"""The report of one flight: the verdict, a replay and plots."""

from dataclasses import asdict
from pathlib import Path

import numpy as np

from drone_sim.autopilot.firmwares import FIRMWARES
from drone_sim.display.flight_page import MOST_SAMPLES, Load, Track, write_flight_page
from drone_sim.quantity import XYZ, Array
from drone_sim.scenario.definition import Scenario
from drone_sim.scenario.director import Director
from drone_sim.scenario.outcome import Result
from drone_sim.scenario.rerun import overrides_text, values_text
from drone_sim.scenario.staging import draw
from drone_sim.simulation import VehicleHandle

_HIGHEST_RATE_HZ = 100
_REPLAYED = ('servo.angle', 'rotor.efficiency', 'slung_load.position', 'slung_load.hook',
             'slung_load.mass', 'slung_load.released')


def _estimated(scenario: Scenario) -> list[str]:
    """The properties of which the firmware tells its estimate."""
    if not scenario.autopilot:
        return []
    has_sticks = FIRMWARES.load(scenario.autopilot.firmware).HAS_STICKS
    motion = [] if has_sticks else ['position', 'velocity']
    return [*(f'{name}.{axis}' for name in motion for axis in XYZ),
            *(f'attitude.{axis}' for axis in ('roll', 'pitch', 'yaw'))]


class FlightReport:
    """Whenever it holds too many samples it drops every other one, so memory stays flat."""

    def __init__(self, scenario: Scenario, row: int | None) -> None:
        self._scenario, self._row, self.next_step = scenario, row, 0
        self._stride = max(1, round(scenario.rate / _HIGHEST_RATE_HZ))
        estimated = _estimated(scenario)
        self._names = list(dict.fromkeys([*estimated, *(f'estimate.{name}' for name in estimated),
                                          *scenario.output_names]))
        self._samples: list[tuple[object, ...]] = []
        drawn = {} if row is None else draw(scenario, range(row, row + 1))
        self._drawn = {name: float(values[0]) for name, values in drawn.items()}
        self._mass, self._ground = self._given_mass(), 0.0

    def record(self, director: Director) -> None:
        if len(self._samples) == MOST_SAMPLES:
            self._samples, self._stride = self._samples[::2], 2 * self._stride
        if not self._samples:
            self._mass, self._ground = director.read('mass')[0], director.read('ground.height')[0]
        state = director.batch.state
        handle = VehicleHandle('', self._scenario.vehicle, 0, director.batch, 0)
        self._samples.append((
            director.step / self._scenario.rate, np.hstack([state.position, state.orientation]),
            [director.read(name)[0] for name in self._names], *map(handle.latest, _REPLAYED)))
        self.next_step = (director.step // self._stride + 1) * self._stride

    def write(self, path: Path, result: Result) -> None:
        scenario, vehicle = self._scenario, self._scenario.vehicle
        columns: list[Array] = [np.array(column) for column in zip(*self._samples, strict=True)]
        times, poses, plotted, angles, efficiencies, positions, hooks, masses, released = (
            columns or [np.zeros((0, 0))] * (3 + len(_REPLAYED)))
        load = Load(positions, hooks, masses > 0, released == 0) if masses.any() else None
        write_flight_page(path, vehicle, scenario.world, Track(
            times, poses, dict(zip(self._names, plotted.T, strict=False)), self._ground, angles,
            efficiencies, load), {
            'name': scenario.name, 'passed': result.passed, 'verdict': result.lines()[-1],
            'about': self._about(), 'checks': [asdict(check) for check in result.checks],
            'events': [asdict(mark) for mark in result.events], 'unfired': result.unfired,
            'autopilot': scenario.autopilot and FIRMWARES.load(scenario.autopilot.firmware).NAME,
            'firmware': [asdict(mark) for mark in result.firmware]})

    def _about(self) -> list[str]:
        scenario, row = self._scenario, self._row
        lines = [f'{scenario.vehicle.name}, {self._mass:.4g} kg at the start; a step of '
                 f'{scenario.dt:g} s; seed {scenario.seed}', *overrides_text(scenario)]
        if row is not None:
            values = values_text(scenario, self._drawn)
            lines.append(f'Row {row} of the sweep: {values}'.strip(': '))
        return lines

    def _given_mass(self) -> float:
        """For a run that stops before its first sample, whose values may have been refused."""
        vehicle, given = self._scenario.vehicle, {**self._scenario.values, **self._drawn}
        payload = float(vehicle.constants.get('payload.mass', 0))
        return given.get('mass', vehicle.mass - payload + given.get('payload.mass', payload))
