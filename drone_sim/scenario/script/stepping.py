"""Kernel code that steps each tile of vehicles, and follows the script after every step."""

from collections.abc import Sequence

from drone_sim.kernel.lanes import Tile, any_lane, lanes, run_program, where
from drone_sim.physics.models.motion.report import SPECIFIC_FORCE
from drone_sim.quantity import Array, Indices
from drone_sim.scenario.script.firing import follow_event
from drone_sim.scenario.script.judging import judge
from drone_sim.scenario.script.memory import AT_END, DIVERGED, TIME_TOLERANCE
from drone_sim.scenario.script.values import Arithmetic, any_set, end_faulty, note, write

_LARGEST_MOTION = 1e12  # as a sum of magnitudes


def run_script(
    tiles: Sequence[Tile], step: Indices, observe: Indices, scripts: Sequence[Tile],
    arithmetic: Arithmetic, inputs: Array, until: float, at_once: bool,
) -> int:
    """Step each tile until that count of steps, or until it needs Python. Return how many do.

    With `at_once`, the script is first followed on the present state.
    """
    waiting = 0
    for number in range(len(scripts)):
        tile, script, is_due = tiles[number], scripts[number], at_once
        while any_set(script, script.is_flying) and script.needs_python[0] == 0.0:
            if not is_due:
                if tile.step_count[0] >= until:
                    break
                run_program(tile, step)
            is_due = False
            run_program(tile, observe)
            _follow(tile, script, arithmetic, inputs)
        waiting += int(script.needs_python[0])
    return waiting


def _follow(tile: Tile, script: Tile, arithmetic: Arithmetic, inputs: Array) -> None:
    for i in lanes(script):
        script.time[i] = tile.step_count[i] / script.rate[i]
    _end_diverged(tile, script)
    if script.input_columns[0]:
        _play(tile, script, inputs)
    for number in range(script.event_count):
        follow_event(tile, script, arithmetic, number)
    is_any_ending = _mark_ending(tile, script)
    for check in script.checks:
        if is_any_ending or check.kind[0] != AT_END:
            judge(tile, script, arithmetic, check)
    if is_any_ending:
        _finish(tile, script, arithmetic)


def _end_diverged(tile: Tile, script: Tile) -> None:
    for i in lanes(script):
        size = 0.0
        for value in tile.report[i][:SPECIFIC_FORCE.start]:
            size += abs(value)
        script.is_faulty[i] = where(size < _LARGEST_MOTION, 0.0, script.is_flying[i])
    end_faulty(script, DIVERGED)


def _play(tile: Tile, script: Tile, inputs: Array) -> None:
    """The first column of the inputs is the time."""
    time, is_held = script.time[0], script.is_linear[0] == 0.0
    row, following = 0, len(inputs)
    while following - row > 1:
        middle = (row + following) // 2
        if inputs[middle, 0] <= time + TIME_TOLERANCE:
            row = middle
        else:
            following = middle
    for number in range(int(script.input_columns[0])):
        value = inputs[row, number + 1]
        if not is_held and following < len(inputs) and time > inputs[row, 0]:
            share = (time - inputs[row, 0]) / (inputs[following, 0] - inputs[row, 0])
            value += share * (inputs[following, number + 1] - value)
        for i in lanes(script):
            script.value[i] = value
            script.is_chosen[i] = script.is_flying[i]
            script.is_urgent[i] = 1.0 if is_held else 0.0
        write(tile, script, script.targets[number])


def _mark_ending(tile: Tile, script: Tile) -> bool:
    is_any = False
    for i in lanes(script):
        is_over = (script.is_ending[i] > 0.0) | (tile.step_count[i] >= script.last_step[i])
        script.is_ending[i] = where(is_over, script.is_flying[i], 0.0)
        is_any |= any_lane(script.is_ending[i] > 0.0)
    return is_any


def _finish(tile: Tile, script: Tile, arithmetic: Arithmetic) -> None:
    for i in lanes(script):
        script.is_chosen[i] = script.is_ending[i]
        script.is_flying[i] -= script.is_ending[i]
        script.end_time[i] = where(script.is_ending[i] > 0.0, script.time[i], script.end_time[i])
    for number in range(int(script.outputs[0])):
        reading = script.readings[number]
        note(tile, script, arithmetic, reading.expression[0], reading.value)
