"""Kernel code for expectations. Each is open until a step in its window settles it."""

import math

from drone_sim.kernel.expression_code import greatest, least
from drone_sim.kernel.lanes import Lane, Real, Tile, lanes, where
from drone_sim.scenario.script.memory import AT_END, EVENTUALLY
from drone_sim.scenario.script.values import Arithmetic, Part, choose, evaluate, is_true, note


def judge(tile: Tile, script: Tile, arithmetic: Arithmetic, check: Part) -> None:
    if script.is_watched[0]:
        _note_margin(tile, script, arithmetic, check)
    is_any = False
    for i in lanes(script):
        is_any |= choose(script, i, _has_begun(script, check, i) & (check.is_open[i] > 0.0))
    if is_any:
        evaluate(tile, script, arithmetic, check.condition[0])
        if _choose_settled(script, check):
            _settle(tile, script, arithmetic, check)


def _has_begun(script: Tile, check: Part, i: Lane) -> Real:
    applies = where(check.kind[0] == AT_END, script.is_ending[i], script.is_flying[i])
    return (applies > 0.0) & (script.time[i] >= check.start[i])


def _choose_settled(script: Tile, check: Part) -> bool:
    decisive = 1.0 if check.kind[0] == EVENTUALLY else 0.0
    is_any = False
    for i in lanes(script):
        is_decided = where(is_true(script.value[i]), 1.0, 0.0) == decisive
        ends_with_run = (check.stop[i] == math.inf) & (script.is_ending[i] > 0.0)
        is_last = ends_with_run | (script.time[i] > check.last_after[i])
        is_any |= choose(script, i, (script.is_chosen[i] > 0.0) & (is_decided | is_last))
    return is_any


def _settle(tile: Tile, script: Tile, arithmetic: Arithmetic, check: Part) -> None:
    for lane in range(script.count):
        if script.is_chosen[lane]:
            check.is_open[lane] = 0.0
            check.passed[lane] = 1.0 if is_true(script.value[lane]) else 0.0
            check.time[lane] = script.time[lane]
    for index in range(int(check.first_reading[0]), int(check.reading_stop[0])):
        reading = script.readings[index]
        note(tile, script, arithmetic, reading.expression[0], reading.value)


def _note_margin(tile: Tile, script: Tile, arithmetic: Arithmetic, check: Part) -> None:
    """The least in its window, also after a failure; or for `eventually`, the greatest."""
    is_any = False
    for i in lanes(script):
        is_within = _has_begun(script, check, i) & (script.time[i] <= check.stop[i])
        is_any |= choose(script, i, is_within)
    if not is_any:
        return
    evaluate(tile, script, arithmetic, check.margin_expression[0])
    for lane in range(script.count):
        if script.is_chosen[lane]:
            if check.kind[0] == EVENTUALLY:
                check.margin[lane] = greatest(check.margin[lane], script.value[lane])
            else:
                check.margin[lane] = least(check.margin[lane], script.value[lane])
