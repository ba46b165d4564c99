"""A scenario that a real firmware flies. Its time begins once that has armed."""

import contextlib
import math
import re
import shutil
import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from drone_sim.autopilot.announcement import SKIPPED_FILE
from drone_sim.autopilot.firmwares import FIRMWARES
from drone_sim.autopilot.link import Link, step_with
from drone_sim.autopilot.options import Options
from drone_sim.autopilot.parameters import number_text
from drone_sim.autopilot.program import CONSOLE, find_program, variable_of
from drone_sim.autopilot.status import News
from drone_sim.errors import BusyPortError, FirmwareError, InputError
from drone_sim.quantity import Array
from drone_sim.scenario.definition import Autopilot, Scenario
from drone_sim.scenario.director import Director
from drone_sim.scenario.outcome import Mark, Result
from drone_sim.scenario.reading.names import FIRMWARE_PARAMETER, MODE, REQUESTED_MODE
from drone_sim.simulation import VehicleHandle
from drone_sim.simulation.batch import Batch
from drone_sim.vehicle import Vehicle

_LONGEST_SILENCE_S, _LONGEST_START_S = 30.0, 120.0  # the first is real, the second simulated
_STEPS_AT_ONCE = 40
_HOVER_STICK = 0.5  # With it there, a piloted mode holds the height.


class _RunIsOver(Exception):
    """The firmware is sent no more, since the state may have diverged."""


def _program_of(autopilot: Autopilot, vehicle: Vehicle) -> Path:
    if program := find_program(autopilot.firmware, autopilot.program):
        return program
    kind = FIRMWARES.load(autopilot.firmware)
    raise InputError(f'This scenario is flown by {kind.NAME}. Name its SITL build, which is '
                     f'{kind.usual_program(vehicle)} in its checkout, with --program or with the '
                     f'variable {variable_of(autopilot.firmware)}. The node takes '
                     'autopilot_program.')


class FlightTest(Director):
    """One run. What goes wrong with the firmware becomes the error of its result."""

    def __init__(
        self, scenario: Scenario, autopilot: Autopilot, batch: Batch,
        on_event: Callable[[Mark], None] | None = None, stop: threading.Event | None = None,
    ) -> None:
        super().__init__(scenario, batch, 1, on_event)
        self._autopilot, self._program = autopilot, _program_of(autopilot, scenario.vehicle)
        self._kind, self._stop = FIRMWARES.load(autopilot.firmware), stop or threading.Event()
        self._handle = VehicleHandle('vehicle', scenario.vehicle, 0, batch, 0)
        self._link: Link | None = None
        self._zero = math.nan  # by the firmware's clock
        # The script's variables that are the firmware's parameters, each with its name there.
        self._parameters = {
            name: self._kind.checked_parameter(name.removeprefix(FIRMWARE_PARAMETER), '0')[0]
            for name in scenario.variables if name.startswith(FIRMWARE_PARAMETER)}
        self._sent: dict[str, float] = {}
        self.steps_at_once = min(self.steps_at_once, 5 * _STEPS_AT_ONCE)

    def begin(self, values: Mapping[str, Array], errors: Mapping[int, str]) -> None:
        self.close()
        self._zero = math.nan
        if not errors:
            self._link = link = self._open(values)
            if link.options.has_radio and 'rc.throttle' not in values:
                self._handle['rc.throttle'] = _HOVER_STICK
            self.batch.engine.hold_paths()  # How long it takes to start is no part of the test.
            try:
                self._start_up(link)
            except FirmwareError as error:
                errors = {0: str(error)}
            self._zero = link.time
            self._sent = {name: link.held_parameter(own) for name, own in self._parameters.items()}
            values = {**values, **{name: np.array([held]) for name, held in self._sent.items()}}
        self.runs.stepper.restart_clocks()
        self.batch.engine.rewind()
        super().begin(values, errors)

    def advance(self, until: int) -> None:
        try:
            while self._link and self.step < until and not (self.is_over or self._stop.is_set()):
                self._step(self._link, self._follow_script, min(until - self.step, _STEPS_AT_ONCE))
                self._send_parameters(self._link)
        except FirmwareError as error:
            self.runs.fail({0: str(error)})
        except _RunIsOver:
            pass

    def result(self, run: int) -> Result:
        news = self._link.status.news if self._link else ()
        result = super().result(run)
        checks = tuple(replace(check, detail=self._with_mode_name(check.detail))
                       for check in result.checks)
        return replace(result, checks=checks, firmware=tuple(map(self._as_mark, news)))

    def close(self, folder: Path | None = None) -> None:
        if self._link:
            with contextlib.closing(self._link) as link:
                link.stop_program()
                patterns = (CONSOLE, link.PARAMETER_FILE, SKIPPED_FILE, link.FLIGHT_LOGS)
                for pattern in patterns if folder else ():
                    for path in link.folder.glob(pattern):
                        (kept := Path(folder or '', 'firmware')).mkdir(exist_ok=True)
                        shutil.copyfile(path, kept / path.name)
            self._link = None

    def _open(self, values: Mapping[str, Array]) -> Link:
        """It takes a free instance, so that runs fly side by side. The usual one comes last."""
        autopilot = self._autopilot
        varied = {name.removeprefix(FIRMWARE_PARAMETER): number_text(value[0])
                  for name, value in values.items()
                  if name.startswith(FIRMWARE_PARAMETER) and not math.isnan(value[0])}
        # A piloted mode needs a radio as much as the sticks do.
        has_radio = self._kind.TAKES_ORDERS and any(
            name.startswith(('rc.', REQUESTED_MODE)) for name in (*self.written_names, *values))
        options = Options(
            program=self._program, mission=autopilot.mission, is_scripted=True,
            parameters={**autopilot.parameters, **self._kind.checked_parameters(varied)},
            saved_parameters=autopilot.saved_parameters, has_stock_gains=autopilot.has_stock_gains,
            navigation=autopilot.navigation, has_radio=has_radio,
            reads_mode=MODE in self.read_names, set_in_flight=tuple(self._parameters.values()))
        for instance in range(1, self._kind.INSTANCES):
            with contextlib.suppress(BusyPortError):
                return self._kind(self._handle, replace(options, instance=instance), self._on_news)
        return self._kind(self._handle, options, self._on_news)

    def _start_up(self, link: Link) -> None:
        status = link.status
        while not (status.is_ready if link.HAS_STICKS else status.is_armed) and (
                not self._stop.is_set()):
            self._step(link, self.batch.engine.advance, _STEPS_AT_ONCE)
            if link.time > _LONGEST_START_S:
                reasons = [*status.refusals, status.awaited]
                reason = '; '.join(filter(None, reasons)) or (
                    'it gives no reason' if status.is_heard else 'it has not answered')
                raise FirmwareError(f'{link.NAME} would not arm within {_LONGEST_START_S:g} s: '
                                    f'{reason}.')

    def _step(self, link: Link, advance: Callable[[int], object], steps: int) -> None:
        step_with([link], advance, steps)
        if link.silence_s > _LONGEST_SILENCE_S and link.program:
            raise FirmwareError(f'{link.NAME} was silent for {_LONGEST_SILENCE_S:g} s; is '
                                f'{self._program} its SITL build?{link.program.console_tail()}')

    def _follow_script(self, steps: int) -> None:
        super().advance(self.step + steps)
        if self.is_over:
            raise _RunIsOver

    def _send_parameters(self, link: Link) -> None:
        for name, own in self._parameters.items():
            value = float(self.runs.variable(name)[0])
            if value != self._sent[name]:
                self._sent[name] = value
                link.set_parameter(own, value)
            elif abs((held := link.held_parameter(own)) - value) > 1e-6 * abs(value):
                self._sent[name] = held  # It has changed that by itself, or has refused ours.
                self.runs.set_variable(name, held)

    def _with_mode_name(self, detail: str) -> str:
        if not self._link:
            return detail
        name_of = self._link.status.name_of
        return re.sub(rf'(?<={MODE} = )\d+', lambda number: name_of(int(number[0])), detail)

    def _as_mark(self, news: News) -> Mark:
        return Mark(round(news.time - self._zero, 6), news.kind, news.text)

    def _on_news(self, news: News) -> None:
        if self._on_event and (self._zero >= 0 or news.kind != 'message'):
            self._on_event(replace(self._as_mark(news), name=self._kind.NAME, message=str(news)))
