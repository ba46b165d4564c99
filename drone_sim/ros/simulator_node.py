"""The simulator's node: when time may advance, and the services that control that."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from std_srvs.srv import SetBool, Trigger

from drone_sim.errors import DivergenceError, InputError
from drone_sim.ros import diagnostics
from drone_sim.ros.craft import Craft
from drone_sim.ros.fleet_file import Listed, read_fleet
from drone_sim.ros.inbox import Inbox
from drone_sim.ros.live_scenario import LiveScenario
from drone_sim.ros.messages import Complaints
from drone_sim.ros.obstacles import publish_obstacles
from drone_sim.ros.pacing import Pacer
from drone_sim.ros.parameters import Owner, Parameters, create_node
from drone_sim.ros.settings import DESCRIPTION, SIMULATOR, SURROUNDINGS, Setting, described_vehicle
from drone_sim.ros.timeline import Timeline, check_rates
from drone_sim.scenario import Scenario, load_scenario
from drone_sim.simulation.fleet import Fleet
from drone_sim.vehicle import summary
from drone_sim.vehicle.world import load_world

_REPEAT_S = 0.2
_CHORES_S = 0.2
# Nearer than this to a tick, it sleeps through messages, which saves a wake-up for each.
_SLEEP_S = 0.01


class SimulatorNode:
    def __init__(self) -> None:
        self._node = node = create_node('simulator_node')
        self._parameters = parameters = Parameters(node)
        scenario = _add_settings(parameters)
        check_rates(parameters)
        listed = _listed_vehicles(parameters, scenario)
        world = scenario.world if scenario else (
            load_world(parameters['world']) if parameters['world'] else None)
        fleet = Fleet([each.vehicle for each in listed], 1 / parameters['physics_rate'],
                      parameters['engine'], world)
        publish_obstacles(node, world)
        self._inbox, complaints = Inbox(node), Complaints(node)
        self._crafts = [Craft(node, self._inbox, complaints, each, member,
                              lockstep=parameters['lockstep'], on_moved=self._on_moved)
                        for each, member in zip(listed, fleet.members, strict=True)]
        self._add_vehicle_parameters()
        self._log_vehicles()

        self._scenario = scenario and LiveScenario(node, scenario, fleet.members[0])
        self.exit_status: int | None = None
        self._timeline = Timeline(node, parameters, self._scenario or fleet, self._crafts)
        self._diagnostics = diagnostics.Diagnostics(node, parameters, self._timeline, self._crafts,
                                                    fleet.compiled)
        self._inbox.serve(Trigger, 'reset', self._reset)
        self._inbox.serve(Trigger, 'step', self._step)
        self._inbox.serve(SetBool, 'pause', self._pause)
        self._pacer, self._repeat_at = Pacer(), 0.0
        self._listeners, self._greet_until = 0, 0.0
        self._is_paused = parameters['start_paused']
        self._halted_by = ''  # a divergence, or the scenario's end
        self._timeline.restart(is_first=True)
        self._carry_on()
        self._chores_at, self._report_at = 0.0, time.monotonic() + diagnostics.PERIOD_S

    def spin_once(self) -> None:
        """Take what has arrived, and advance if it is time. It returns within a moment."""
        timeline, now = self._timeline, time.monotonic()
        if now >= self._chores_at:
            self._do_chores(now)
        activity = self._activity()
        if activity == 'running':
            delay = self._pacer.delay(timeline.next_time)
            if 0 < delay < _SLEEP_S:
                time.sleep(delay)
            self._inbox.deliver(min(delay - _SLEEP_S, _CHORES_S))
        else:
            if now >= self._repeat_at:
                self._repeat_at = now + _REPEAT_S
                if activity == 'waiting' or (activity == 'paused' and self._is_state_wanted(now)):
                    timeline.repeat_state()
            self._inbox.deliver(self._repeat_at - now)
        if self._activity() == 'running' and self._pacer.delay(timeline.next_time) <= 0:
            self._tick()

    def _activity(self) -> str:
        if self._halted_by:
            return 'diverged'
        if self._is_paused:
            return 'paused'
        if self._parameters['lockstep'] and self._timeline.period_begins and not all(
                [craft.commands.is_ready for craft in self._crafts]):
            return 'waiting'
        return 'running'

    def _is_state_wanted(self, now: float) -> bool:
        """While paused, the state is repeated for a moment after someone new subscribes."""
        listeners = sum(craft.state.listeners for craft in self._crafts)
        if listeners > self._listeners:
            self._greet_until = now + 1.0
        self._listeners = listeners
        return now < self._greet_until

    def _tick(self) -> None:
        try:
            self._timeline.tick()
        except DivergenceError as error:
            name = self._crafts[error.vehicles[0]].listed.name
            self._halted_by = f'{name}: {error}' if name else str(error)
            self._node.get_logger().error(f'{self._halted_by} Nothing is published until then.')
        self._repeat_at = time.monotonic() + _REPEAT_S
        if self._scenario and (result := self._scenario.result):
            self._node.get_logger().info('\n'.join(['The scenario is over.', *result.lines()]))
            self.exit_status, self._halted_by = int(not result.passed), 'The scenario is over.'

    def _carry_on(self) -> None:
        self._pacer.restart(self._timeline.time, self._parameters['real_time_factor'])
        self._repeat_at = time.monotonic() + _REPEAT_S

    def _do_chores(self, now: float) -> None:
        self._chores_at = now + _CHORES_S
        for craft in self._crafts:
            craft.state.publish_path()
        if now >= self._report_at:
            self._report_at = now + diagnostics.PERIOD_S
            self._diagnostics.report(self._activity())

    def _reset(self, _: Any) -> tuple[bool, str]:
        self._halted_by = ''
        self._timeline.restart()
        self._carry_on()
        return True, f'Reset, at the stamp {self._timeline.time:.9f}.'

    def _pause(self, request: Any) -> tuple[bool, str]:
        self._is_paused = request.data
        self._listeners = sum(craft.state.listeners for craft in self._crafts)
        self._carry_on()
        return True, 'Paused.' if request.data else 'Running.'

    def _step(self, _: Any) -> tuple[bool, str]:
        if not (self._is_paused or self._parameters['lockstep'] or self._halted_by):
            return False, 'The simulation is running; call pause first.'
        while not self._halted_by:
            self._tick()
            if self._timeline.period_begins and not self._halted_by:
                self._carry_on()
                return True, f'Stepped to the stamp {self._timeline.time:.9f}.'
        return False, self._halted_by

    def _on_moved(self) -> None:
        if self._halted_by:
            raise InputError('the simulation has diverged; call reset.')
        self._timeline.jump()
        self._carry_on()

    def _on_parameters(self, names: set[str]) -> None:
        if 'real_time_factor' in names:
            self._carry_on()
        self._timeline.configure_sensors()

    def _add_vehicle_parameters(self) -> None:
        parameters, owners = self._parameters, [craft.owner() for craft in self._crafts]
        for craft, owner in zip(self._crafts, owners, strict=True):
            parameters.add_settings(craft.settings())
            if parameters['scenario']:
                _refuse_beside('scenario', craft.settings(), parameters)
            if 'imu' not in craft.listed.vehicle.sensors:
                owner.update({'imu.rate': parameters['publish_rate']})

        def update_all(values: Mapping[str, float]) -> None:
            for owner in owners:
                owner.update(values)

        shared = {name: each for name, each in owners[0].properties.items()
                  if name.split('.')[0] in SURROUNDINGS and parameters['fleet']}
        parameters.add_properties([Owner('', shared, owners[0].read, update_all), *owners])
        parameters.listen(self._on_parameters)
        self._inbox.before_parameter_request = parameters.refresh

    def _log_vehicles(self) -> None:
        logger = self._node.get_logger()
        for vehicle in dict.fromkeys(craft.listed.vehicle for craft in self._crafts):
            names = ', '.join(craft.listed.name for craft in self._crafts
                              if craft.listed.vehicle is vehicle)
            text = summary.as_text(vehicle, 1 / self._parameters['physics_rate'])
            logger.info(f'{names}: {text}' if names else text)
            for note in vehicle.notes:
                logger.info(f'{vehicle.source}: {note}')
            for warning in vehicle.warnings:
                logger.warning(f'{vehicle.source}: {warning}')
        if self._parameters['lockstep']:
            logger.info('In lockstep: time stands still until each state has its command.')


def _add_settings(parameters: Parameters) -> Scenario | None:
    """A scenario gives the defaults of the step, the seed and the engine."""
    parameters.add_settings(each for each in SIMULATOR if each.name == 'scenario')
    scenario = load_scenario(parameters['scenario']) if parameters['scenario'] else None
    defaults = {'physics_rate': scenario.rate, 'seed': scenario.seed, 'engine': scenario.engine,
                'publish_rate': min(scenario.rate, 250.0)} if scenario else {}
    parameters.add_settings(replace(each, default=defaults.get(each.name, each.default))
                            for each in SIMULATOR if each.name != 'scenario')
    return scenario and replace(scenario, dt=1 / parameters['physics_rate'],
                                engine=parameters['engine'])


def _listed_vehicles(parameters: Parameters, scenario: Scenario | None) -> list[Listed]:
    named = {setting.name: setting for setting in SIMULATOR}
    if scenario:
        _refuse_beside('scenario', [*DESCRIPTION, named['fleet'], named['world']], parameters)
        return [Listed('', scenario.vehicle, parameters['frame_prefix'])]
    if parameters['fleet']:
        _refuse_beside('fleet', [*DESCRIPTION, named['frame_prefix']], parameters)
        return read_fleet(parameters['fleet'])
    values = {setting.name: parameters[setting.name] for setting in DESCRIPTION}
    return [Listed('', described_vehicle(values), parameters['frame_prefix'])]


def _refuse_beside(file: str, settings: Iterable[Setting], parameters: Parameters) -> None:
    for setting in settings:
        if parameters[setting.name] != setting.default:
            raise InputError(f'The parameter {setting.name} has no effect beside {file}; give it '
                             f'in the {file} file.')
