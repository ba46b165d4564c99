"""The simulator's node: it wires an Airspace to ROS, and keeps it going."""

import importlib.util
import re
import time
from collections.abc import Iterable
from dataclasses import replace

from std_srvs.srv import SetBool, Trigger

from drone_sim.errors import InputError, import_extra
from drone_sim.ros.base_node import BaseNode
from drone_sim.ros.configuration.fleet_file import FleetEntry, origin_of, read_fleet
from drone_sim.ros.configuration.parameters import Parameters
from drone_sim.ros.configuration.rates import check_rates, timer_rate
from drone_sim.ros.configuration.settings import (
    DESCRIPTION,
    INITIAL,
    SIMULATOR,
    described_vehicle,
    starts_empty,
)
from drone_sim.ros.simulator.diagnostics import PERIOD_S, Diagnostics
from drone_sim.ros.simulator.entities import Entities
from drone_sim.ros.simulator.live_scenario import LiveScenario
from drone_sim.ros.simulator.live_view import NodeHost
from drone_sim.ros.simulator.recorder import Recorder
from drone_sim.ros.simulator.repeats import Repeats
from drone_sim.ros.simulator.run_control import RunControl
from drone_sim.ros.simulator.timeline import Timeline
from drone_sim.scenario import Scenario, load_scenario
from drone_sim.simulation import Airspace
from drone_sim.simulation.cautions import check_spin
from drone_sim.vehicle.xml.remarks import listing

_CHORES_S = 0.2
_LONGEST_STEP_S = 2.0
# Nearer than this to a tick, it sleeps through messages, which saves a wake-up for each.
_SLEEP_S = 0.01
_SPARE_S = 0.002  # With this long to the next tick, there is time for other work.


class SimulatorNode:
    def __init__(self) -> None:
        self._node = node = BaseNode('simulator_node')
        self._parameters = parameters = node.parameters
        scenario = _add_settings(parameters)
        check_rates(parameters)
        _check_world_frame(parameters['world_frame'])
        if parameters['view']:
            import_extra('viser', 'view')  # before anything is compiled
        listed = _listed_vehicles(parameters, scenario)
        world = scenario.world if scenario else parameters['world'] or None
        airspace = Airspace(1 / parameters['physics_rate'], parameters['seed'],
                            parameters['engine'], world)
        self._inbox = inbox = node.inbox
        self._recorder = recorder = Recorder(parameters['record'])
        self._entities = entities = Entities(node, airspace, listed, recorder)
        first = [entities.add(entry) for entry in listed][:1]
        if scenario:
            _refuse_beside('scenario', (f'initial_{name}' for name in INITIAL), parameters)
        parameters.listen(self._on_parameters)
        if parameters.replaced:
            node.get_logger().info('Parameters replace the described or usual values of '
                                   f'{listing(parameters.replaced)}.')
        if parameters['lockstep']:
            node.get_logger().info(_about_lockstep(parameters))

        live_scenario = LiveScenario(node, scenario, first[0].handle) if scenario else None
        self._timeline = Timeline(node, airspace, entities, live_scenario)
        recorder.stamp_ns = lambda: self._timeline.schedule.stamp_ns
        self._control = RunControl(node, entities, self._timeline)
        self._repeats = Repeats(node, self._timeline, entities)
        self._control.on_pause = self._repeats.count_listeners
        inbox.serve(Trigger, 'reset', self._reset)
        inbox.serve(Trigger, 'step', self._step)
        inbox.serve(SetBool, 'pause', self._pause)
        self._serve_simulation_interfaces()
        self._diagnostics = Diagnostics(node, self._timeline.schedule, entities)
        entities.warn_of_parameters(parameters.given)
        self._live = NodeHost(node, airspace.engine, self._control, lambda: self._step(None))
        self._chores_at, self._report_at = 0.0, time.monotonic() + PERIOD_S
        self._control.carry_on()

    @property
    def exit_status(self) -> int | None:
        return self._control.exit_status

    def spin_once(self) -> None:
        """Take what has arrived, and advance if it is time. It returns within a moment."""
        control, timeline, now = self._control, self._timeline, time.monotonic()
        if now >= self._chores_at:
            self._do_chores(now)
        if self._live.view:
            self._live.view.update()
        activity = control.activity
        if control.stepping:
            self._inbox.deliver(0)
            control.continue_stepping()
        elif activity == 'running':
            delay = control.pacer.delay(timeline.next_time)
            if delay > _SPARE_S and self._parameters.declare_some():
                delay = 0
            if 0 < delay < _SLEEP_S:
                time.sleep(delay)
            self._inbox.deliver(min(delay - _SLEEP_S, _CHORES_S), self._parameters['lockstep'])
        elif activity == 'waiting' and self._entities.autopilots.links:
            control.tick()  # It waits a moment for the firmware.
            if control.activity == 'waiting':
                self._repeats.update('paused', now)
                self._inbox.deliver(0)
        else:
            self._repeats.update(activity, now)
            is_busy = activity != 'waiting' and self._parameters.declare_some()
            self._inbox.deliver(0 if is_busy else self._repeats.due_at - now)
        if control.activity == 'running' and control.pacer.delay(timeline.next_time) <= 0:
            control.tick()

    def _serve_simulation_interfaces(self) -> None:
        if importlib.util.find_spec('simulation_interfaces') is None:
            self._node.get_logger().info(
                'The package simulation_interfaces was not found, so its services are not '
                'offered; install it, or with the ROS wheels run drone-sim setup-ros.')
            return
        from drone_sim.ros.simulator.standard import control, spawning, states
        control.ControlServices(self._node, self._control)
        states.StateServices(self._inbox, self._control)
        spawning.SpawningServices(self._node, self._control)

    def _do_chores(self, now: float) -> None:
        self._chores_at = now + _CHORES_S
        self._parameters.declare_some()
        self._recorder.flush()
        for entity in self._entities:
            entity.state.publish_path()
        if now >= self._report_at:
            self._report_at = now + PERIOD_S
            self._diagnostics.report(self._control.activity)
            self._timeline.transforms.look_around()
            for batch in self._entities.batches:
                check_spin(batch)

    def _reset(self, _: object) -> tuple[bool, str]:
        self._control.reset()
        return True, f'Reset, at the stamp {self._timeline.schedule.time:.9f}.'

    def _pause(self, request: SetBool.Request) -> tuple[bool, str]:
        self._control.pause(request.data)
        return True, 'Paused.' if request.data else 'Running.'

    def _step(self, _: object) -> tuple[bool, str]:
        control, schedule = self._control, self._timeline.schedule
        if not (control.is_paused or self._parameters['lockstep'] or control.halted_by):
            return False, 'The simulation is running; call pause first.'
        while not control.halted_by:
            steps = control.tick()
            for link in self._entities.autopilots.silent:
                if link.silence_s > _LONGEST_STEP_S:
                    return False, f'{link.NAME} does not answer; start it, or call reset.'
            if steps and schedule.period_begins and not control.halted_by:
                control.carry_on()
                return True, f'Stepped to the stamp {schedule.time:.9f}.'
        return False, control.halted_by

    def _on_parameters(self, names: set[str]) -> None:
        if 'real_time_factor' in names:
            self._control.carry_on()
        if 'view' in names:
            try:
                self._live.configure()
            except InputError as error:  # The flight goes on without it.
                self._node.get_logger().error(str(error))
        self._timeline.configure_sensors()
        self._entities.warn_of_parameters(names)


def _check_world_frame(name: str) -> None:
    if not re.fullmatch(r'[^/\s]\S*', name):
        raise InputError(f'The parameter world_frame is "{name[:80]}"; give a name such as map, '
                         'with no space, and no slash at its start.')


def _about_lockstep(parameters: Parameters) -> str:
    if not (rate := timer_rate(parameters)):
        return 'In lockstep: time stands still until each state has its command.'
    return f'In lockstep: time runs {1000 / rate:.4g} ms ahead, and then waits for a command.'


def _add_settings(parameters: Parameters) -> Scenario | None:
    """Some defaults follow from the scenario, and from the controller's timer."""
    settings = {setting.name: setting for setting in SIMULATOR}
    parameters.add_settings(map(settings.pop, ('scenario', 'lockstep', 'command_rate')))
    scenario = load_scenario(parameters['scenario']) if parameters['scenario'] else None
    defaults: dict[str, object] = {}
    if scenario:
        defaults = {'physics_rate': scenario.rate, 'publish_rate': min(scenario.rate, 250.0),
                    'seed': scenario.seed, 'engine': scenario.engine}
    if timer_rate(parameters):
        defaults['publish_rate'] = timer_rate(parameters)
    for name, default in defaults.items():
        settings[name] = replace(settings[name], default=default)
    parameters.add_settings(settings.values())
    if scenario and scenario.autopilot:
        scenario = replace(scenario, autopilot=replace(
            scenario.autopilot, program=parameters['autopilot_program']))
    return scenario and replace(scenario, dt=1 / parameters['physics_rate'],
                                engine=parameters['engine'])


def _listed_vehicles(parameters: Parameters, scenario: Scenario | None) -> list[FleetEntry]:
    values = {setting.name: parameters[setting.name] for setting in DESCRIPTION}
    if scenario:
        _refuse_beside('scenario', [*values, 'fleet', 'world', 'autopilot'], parameters)
        return [FleetEntry('', scenario.vehicle, parameters['frame_prefix'])]
    if parameters['fleet']:
        _refuse_beside('fleet', [*values, 'frame_prefix'], parameters)
        return read_fleet(parameters['fleet'])
    if starts_empty(values):
        return []
    vehicle = described_vehicle(values)
    is_plain = not (values['xacro_args'] or values['robot_description'])
    return [FleetEntry('', vehicle, parameters['frame_prefix'],
                       origin=origin_of(vehicle.source) if is_plain else ())]


def _refuse_beside(file: str, names: Iterable[str], parameters: Parameters) -> None:
    for name in parameters.not_at_default(names):
        raise InputError(f'The parameter {name} has no effect beside {file}; give it in the '
                         f'{file} file.')
