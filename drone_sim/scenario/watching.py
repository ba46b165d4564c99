"""A scenario in the live view. It then flies in real time, since it would be over in a blink."""

import time

from drone_sim.display.live.host import Host, batch_host
from drone_sim.display.live.view import LiveView
from drone_sim.scenario.definition import Scenario
from drone_sim.scenario.director import Director
from drone_sim.simulation.coupling.pacing import Pacer

_PERIOD_S = 0.01


def scenario_host(scenario: Scenario, director: Director) -> Host:
    """It has no reset, since its outputs are being written."""
    host = batch_host(director.batch)
    host.commander = scenario.autopilot.firmware if scenario.autopilot else ''
    return host


class Watcher:
    def __init__(self, scenario: Scenario, view: LiveView) -> None:
        self._rate, self._view, self._pacer, self.next_step = scenario.rate, view, Pacer(), 0

    def record(self, director: Director) -> None:
        time.sleep(max(self._pacer.delay(director.step / self._rate), 0))
        self._view.update()
        self.next_step = director.step + max(round(_PERIOD_S * self._rate), 1)
