"""Kernel code for events. One is armed until its trigger, waits out its delay, and then acts."""

import numpy as np

from drone_sim.kernel.lanes import Lane, Real, Tile, lanes, maximum, where
from drone_sim.scenario.script.memory import CONTINUOUS, ONCE, RAMP, STEP, TIME_TOLERANCE
from drone_sim.scenario.script.values import (
    Arithmetic,
    Part,
    any_set,
    choose,
    evaluate,
    is_true,
    note,
    require,
    write,
)

# In time constants: when a ramp and an exponential have arrived.
_RAMP_END, _EXPONENTIAL_END = 1 - 1e-9, 20.0


def follow_event(tile: Tile, script: Tile, arithmetic: Arithmetic, number: int) -> None:
    event = script.events[number]
    if event.firing[0] != ONCE or any_set(script, event.is_armed):
        evaluate(tile, script, arithmetic, event.condition[0])
        if _choose_triggered(script, event):
            _trigger(tile, script, arithmetic, event)
    if any_set(script, event.is_waiting) and _choose_due(script, event):
        _begin(script, event, number)
    if any_set(script, event.is_active):
        _act(tile, script, arithmetic, event, number)


def _choose_triggered(script: Tile, event: Part) -> bool:
    """An event that can fire again is cancelled and armed where its condition does not hold."""
    is_any = False
    for i in lanes(script):
        holds = (script.is_flying[i] > 0.0) & is_true(script.value[i])
        is_any |= choose(script, i, holds & (event.is_armed[i] > 0.0))
        if event.firing[0] != ONCE:
            event.is_armed[i] = where(holds, event.is_armed[i], 1.0)
            event.is_waiting[i] = where(holds, event.is_waiting[i], 0.0)
            event.is_active[i] = where(holds, event.is_active[i], 0.0)
    return is_any


def _trigger(tile: Tile, script: Tile, arithmetic: Arithmetic, event: Part) -> None:
    """All that the event will do is worked out now, before its delay."""
    evaluate(tile, script, arithmetic, event.delay[0])
    require(script, event.delay_limit[0])
    for lane in range(script.count):
        if script.is_chosen[lane]:
            event.due_at[lane] = script.time[lane] + script.value[lane]
            event.is_armed[lane] = 0.0
            event.is_waiting[lane] = 1.0
    for index in range(int(event.first_change[0]), int(event.change_stop[0])):
        change = script.changes[index]
        note(tile, script, arithmetic, change.origin_expression[0], change.origin)
        note(tile, script, arithmetic, change.amount_expression[0], change.amount)
        note(tile, script, arithmetic, change.length_expression[0], change.length)
        require(script, change.length_limit[0])


def _choose_due(script: Tile, event: Part) -> bool:
    is_any = False
    for i in lanes(script):
        is_waiting = (script.is_flying[i] > 0.0) & (event.is_waiting[i] > 0.0)
        is_due = event.due_at[i] <= script.time[i] + TIME_TOLERANCE
        is_any |= choose(script, i, is_waiting & is_due)
    return is_any


def _begin(script: Tile, event: Part, number: int) -> None:
    """The event takes its targets over from any ramp that is under way."""
    for lane in range(script.count):
        if script.is_chosen[lane]:
            event.is_waiting[lane] = 0.0
            event.is_active[lane] = 1.0
            event.firings[lane] += 1.0
            for index in range(int(event.first_change[0]), int(event.change_stop[0])):
                script.targets[int(script.changes[index].target[0])].owner[lane] = float(number)
            if event.ends_run[0]:
                script.is_ending[lane] = 1.0
    if script.is_watched[0]:
        script.needs_python[0] = 1.0


def _act(tile: Tile, script: Tile, arithmetic: Arithmetic, event: Part, number: int) -> None:
    """The event stays active until all its changes have arrived, or were taken over."""
    is_continuous = event.firing[0] == CONTINUOUS
    one_step = 1 / script.rate[0] - TIME_TOLERANCE
    for i in lanes(script):
        script.goes_on[i] = 0.0
    for index in range(int(event.first_change[0]), int(event.change_stop[0])):
        change = script.changes[index]
        target = script.targets[int(change.target[0])]
        is_renewed = is_continuous and change.action[0] == STEP
        if is_renewed:
            evaluate(tile, script, arithmetic, change.amount_expression[0])
        for i in lanes(script):
            is_owner = is_continuous | (target.owner[i] == number)
            script.is_chosen[i] = where(is_owner, event.is_active[i] * script.is_flying[i], 0.0)
            elapsed = script.time[i] - event.due_at[i]
            amount = where(is_renewed, script.value[i], change.amount[i])
            script.value[i], has_arrived = _value_after(change, i, amount, elapsed)
            is_last = has_arrived & (not is_continuous)
            script.is_urgent[i] = where((elapsed < one_step) | is_last, 1.0, 0.0)
            script.goes_on[i] += where(has_arrived, 0.0, script.is_chosen[i])
        write(tile, script, target)
    if not is_continuous:
        for i in lanes(script):
            event.is_active[i] = where(script.goes_on[i] > 0.0, 1.0, 0.0)


def _value_after(change: Part, i: Lane, amount: Real, elapsed: Real) -> tuple[Real, Real]:
    """Where a change has got to, and whether that is its goal."""
    origin = change.origin[i]
    goal = origin + amount if change.is_relative[0] else amount
    if change.action[0] == STEP:
        return goal, True
    lengths = np.float64(maximum(elapsed, 0.0)) / change.length[i]
    if change.action[0] == RAMP:
        share, has_arrived = lengths, lengths >= _RAMP_END
    else:
        share, has_arrived = 1.0 - np.exp(-lengths), lengths >= _EXPONENTIAL_END
    return where(has_arrived, goal, origin + share * (goal - origin)), has_arrived
