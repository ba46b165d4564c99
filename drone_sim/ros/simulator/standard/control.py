"""The services about the whole simulation: its features, its state, resetting and stepping."""

from collections.abc import Callable

from rclpy.action.server import ServerGoalHandle
from simulation_interfaces import srv
from simulation_interfaces.action import SimulateSteps
from simulation_interfaces.msg import Result, SimulationState, SimulatorFeatures

from drone_sim.errors import InputError
from drone_sim.ros.base_node import BaseNode
from drone_sim.ros.simulator.run_control import RunControl, Stepping
from drone_sim.ros.simulator.standard.results import RefusedError, result_of, serve
from drone_sim.ros.transport.action_server import PolledActionServer
from drone_sim.ros.transport.inbox import Reply

_FEATURES = ('ENTITY_STATE_GETTING', 'ENTITY_STATE_SETTING', 'ENTITY_CATEGORIES',
             'SIMULATION_RESET', 'SIMULATION_RESET_TIME', 'SIMULATION_RESET_STATE',
             'SIMULATION_RESET_SPAWNED', 'SIMULATION_STATE_GETTING', 'SIMULATION_STATE_SETTING',
             'SIMULATION_STATE_PAUSE', 'STEP_SIMULATION_SINGLE', 'STEP_SIMULATION_MULTIPLE',
             'STEP_SIMULATION_ACTION')
_SPAWNING = ('SPAWNING', 'DELETING', 'SPAWNING_RESOURCE_STRING', 'SPAWNABLES', 'SPAWNING_ENTITIES')
_STATES = {SimulationState.STATE_STOPPED: 'stopped', SimulationState.STATE_PLAYING: 'playing',
           SimulationState.STATE_PAUSED: 'paused'}


class ControlServices:
    def __init__(self, node: BaseNode, control: RunControl) -> None:
        self._control, inbox = control, node.inbox
        inbox.offer(srv.GetSimulatorFeatures, 'get_simulator_features', self._features)
        serve(inbox, srv.GetSimulationState, 'get_simulation_state',
              lambda _: {'state': SimulationState(state=self._state)})
        serve(inbox, srv.SetSimulationState, 'set_simulation_state', self._set_state)
        serve(inbox, srv.ResetSimulation, 'reset_simulation', self._reset)
        inbox.offer(srv.StepSimulation, 'step_simulation', self._step)
        self._action = PolledActionServer(node, SimulateSteps, 'simulate_steps', self._on_goal)
        inbox.watch(self._action)

    @property
    def _state(self) -> int:
        if self._control.is_stopped:
            return SimulationState.STATE_STOPPED
        is_paused = self._control.is_paused or self._control.halted_by
        return SimulationState.STATE_PAUSED if is_paused else SimulationState.STATE_PLAYING

    def _features(self, _: object, reply: Reply) -> None:
        names = _FEATURES if self._control.timeline.scenario else (*_FEATURES, *_SPAWNING)
        reply(features=SimulatorFeatures(
            # Older releases of the standard lack some.
            features=sorted(getattr(SimulatorFeatures, name) for name in names
                            if hasattr(SimulatorFeatures, name)),
            spawn_formats=['urdf', 'sdf', 'mjcf'],
            custom_info='drone_sim. Entities are vehicles and obstacles; see docs/spawning.md.'))

    def _set_state(self, request: srv.SetSimulationState.Request) -> None:
        control, wanted = self._control, request.state.state
        codes = srv.SetSimulationState.Response
        if wanted == SimulationState.STATE_QUITTING:
            control.end_stepping('The simulator is quitting.')
            control.exit_status = 0
            return
        if wanted not in _STATES:
            raise RefusedError(codes.INCORRECT_TRANSITION, f'The state {wanted} cannot be set; '
                               'use 0 to stop, 1 to play, 2 to pause or 3 to quit.')
        # A divergence only looks like a pause, and vehicles may have been changed since a stop.
        if control.is_stopped:
            is_unchanged = not control.was_changed
        else:
            is_unchanged = control.is_paused == (wanted == SimulationState.STATE_PAUSED)
        if wanted == self._state and is_unchanged:
            raise RefusedError(codes.ALREADY_IN_TARGET_STATE,
                               f'The simulation is {_STATES[wanted]} already.')
        if wanted == SimulationState.STATE_PAUSED and control.is_stopped:
            raise RefusedError(codes.INCORRECT_TRANSITION, 'A stopped simulation cannot be '
                               'paused; play it, pause it, and call reset_simulation.')
        if wanted == SimulationState.STATE_PLAYING and control.halted_by:
            raise RefusedError(codes.STATE_TRANSITION_ERROR, control.halted_by)
        control.pause(wanted != SimulationState.STATE_PLAYING)
        if wanted == SimulationState.STATE_STOPPED:
            control.reset(state=True, time=True, spawned=True)
            control.is_stopped, control.was_changed = True, False

    def _reset(self, request: srv.ResetSimulation.Request) -> None:
        scope = request.scope or request.SCOPE_ALL
        known = request.SCOPE_TIME | request.SCOPE_STATE | request.SCOPE_SPAWNED
        if scope != request.SCOPE_ALL and scope & ~known:
            raise RefusedError(Result.RESULT_FEATURE_UNSUPPORTED, f'There is no scope {scope}; '
                               'add up 1 for time, 2 for state and 4 for spawned, or give 0.')
        self._control.reset(state=bool(scope & request.SCOPE_STATE),
                            time=bool(scope & request.SCOPE_TIME),
                            spawned=bool(scope & request.SCOPE_SPAWNED))

    def _step(self, request: srv.StepSimulation.Request, reply: Reply) -> None:
        self._begin(request.steps, lambda error: reply(result=result_of(error)), None)

    def _on_goal(self, goal: ServerGoalHandle) -> None:
        steps = goal.request.steps

        def on_step(left: int) -> None:
            goal.publish_feedback(SimulateSteps.Feedback(completed_steps=steps - left,
                                                         remaining_steps=left))
            if goal.is_cancel_requested and left:
                self._control.end_stepping(f'It was cancelled after {steps - left} steps.')

        def on_end(error: InputError | None) -> None:
            self._action.finish(goal, SimulateSteps.Result(result=result_of(error)), error is None)

        self._begin(steps, on_end, on_step)

    def _begin(self, steps: int, on_end: Callable[[InputError | None], None],
               on_step: Callable[[int], None] | None) -> None:
        control = self._control
        if control.halted_by or self._state != SimulationState.STATE_PAUSED:
            on_end(InputError(control.halted_by or f'The simulation is {_STATES[self._state]}, '
                              'and only a paused one can be stepped; call set_simulation_state.'))
        elif control.stepping:
            on_end(RefusedError(Result.RESULT_INCORRECT_STATE,
                                'Earlier steps are still being taken; wait for their result.'))
        else:
            control.stepping = Stepping(
                steps, lambda reason: on_end(InputError(reason) if reason else None), on_step)
