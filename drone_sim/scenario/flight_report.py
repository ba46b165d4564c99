"""The report of one flight: the verdict, a replay and plots."""

import re
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from drone_sim.autopilot.firmwares import link_class
from drone_sim.display.page import write_page
from drone_sim.quantity import XYZ
from drone_sim.scenario.definition import Scenario, unit_of
from drone_sim.scenario.director import Director
from drone_sim.scenario.outcome import Result

_MOST_SAMPLES, _HIGHEST_RATE_HZ = 4000, 100


def _estimated(scenario: Scenario) -> list[str]:
    """The properties of which the firmware tells its estimate."""
    if not scenario.autopilot:
        return []
    motion = [] if link_class(scenario.autopilot.firmware).HAS_STICKS else ['position', 'velocity']
    return [*(f'{name}.{axis}' for name in motion for axis in XYZ),
            *(f'attitude.{axis}' for axis in ('roll', 'pitch', 'yaw'))]


class FlightReport:
    """Whenever it holds too many samples it drops every other one, so memory stays flat."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self.next_step = scenario, 0
        self._stride = max(1, round(scenario.rate / _HIGHEST_RATE_HZ))
        estimated = _estimated(scenario)
        self._names = list(dict.fromkeys([*estimated, *(f'estimate.{name}' for name in estimated),
                                          *scenario.output_names]))
        self._samples: list[tuple[float, Any, list[float]]] = []

    def record(self, director: Director) -> None:
        if len(self._samples) == _MOST_SAMPLES:
            self._samples, self._stride = self._samples[::2], 2 * self._stride
        state = director.batch.state
        self._samples.append((director.step / self._scenario.rate,
                              np.hstack([state.position, state.orientation]).round(5),
                              [director.read(name)[0] for name in self._names]))
        self._ground = director.read('ground.height')[0]
        self.next_step = (director.step // self._stride + 1) * self._stride

    def write(self, path: Path, result: Result) -> None:
        scenario, vehicle = self._scenario, self._scenario.vehicle
        plots: dict[tuple[str, str], list[dict[str, Any]]] = {}
        for index, name in enumerate(self._names):
            # A setpoint or an estimate shares the plot of what it is for, and rotors share one.
            family = re.sub(r'^(setpoint|estimate)\.|\.\d+|\.([xyzw]|roll|pitch|yaw)$|command_',
                            '', name)
            plots.setdefault((family, unit_of(scenario, name)), []).append(
                {'name': name, 'values': [values[index] for _, _, values in self._samples]})
        size = max([0.05, *(float(abs(rotor.position).max()) for rotor in vehicle.rotors)])
        write_page(path, ['replay', 'flight'], {
            'name': scenario.name, 'passed': result.passed, 'verdict': result.lines()[-1],
            'about': f'{vehicle.name}, {vehicle.mass:.4g} kg; a step of {scenario.dt:g} s; '
                     f'seed {scenario.seed}',
            'checks': [asdict(check) for check in result.checks],
            'events': [asdict(mark) for mark in result.events],
            'autopilot': scenario.autopilot and link_class(scenario.autopilot.firmware).NAME,
            'firmware': [asdict(mark) for mark in result.firmware],
            'times': [time for time, _, _ in self._samples],
            'poses': [poses for _, poses, _ in self._samples],
            'ground': self._ground if self._samples else 0, 'size': size,
            'rotors': [{'position': rotor.position, 'axis': rotor.axis, 'spin': rotor.spin,
                        'radius': rotor.diameter / 2 or 0.5 * size} for rotor in vehicle.rotors],
            'plots': [{'title': family, 'unit': unit, 'series': series}
                      for (family, unit), series in plots.items()]})
