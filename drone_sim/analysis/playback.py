"""The compiled loops that play logs."""

from collections.abc import Sequence
from typing import Any

from drone_sim.kernel.lanes import WIDTH, Tile, run_program
from drone_sim.quantity import Array


def play(
    tiles: Sequence[Tile], spin: Any, step: Any, report: Any, rpm: Array, angles: Array,
    rows: Any, ahead: int, lead_in: int, marks: Any, motion: Array,
) -> None:
    """A vehicle starts at its one of `rows`, and a step takes the speeds of `ahead` rows on. The
    steps before the start only spin the rotors. After each of `marks` steps, it writes the motion:
    (marks, 13, vehicles)."""
    for number in range(len(tiles)):
        tile, first, mark = tiles[number], number * WIDTH, 0
        for count in range(-lead_in, marks[len(marks) - 1]):
            for lane in range(tile.count):
                sample = rows[first + lane] + count
                for index in range(tile.rotor_count):
                    tile.rotors[index].command_rpm[lane] = rpm[sample + ahead, index]
                for index in range(tile.servo_count):
                    # With no lag, this rate takes it to the next angle in a straight line.
                    servo, angle = tile.servos[index], angles[sample + 1, index]
                    servo.command[lane] = angle
                    servo.max_rate[lane] = abs(angle - servo.angle[lane]) / tile.dt
            run_program(tile, spin if count < 0 else step)
            if count + 1 == marks[mark]:
                run_program(tile, report)
                for row in range(motion.shape[1]):
                    for lane in range(tile.count):
                        motion[mark, row, first + lane] = tile.report[row, lane]
                mark += 1


def spin(tiles: Sequence[Tile], step: Any, commands: Array, rpm: Array) -> None:
    """Write the speeds of one vehicle's rotors, as each of a whole log's commands begins."""
    tile = tiles[0]
    for row in range(len(commands)):
        for index in range(tile.rotor_count):
            rotor = tile.rotors[index]
            rpm[row, index], rotor.command_rpm[0] = rotor.rpm[0], commands[row, index]
        run_program(tile, step)


def turn_servos(tiles: Sequence[Tile], step: Any, commands: Array, angles: Array) -> None:
    """As `spin`, for the angles of its servos."""
    tile = tiles[0]
    for row in range(len(commands)):
        for index in range(tile.servo_count):
            servo = tile.servos[index]
            angles[row, index], servo.command[0] = servo.angle[0], commands[row, index]
        run_program(tile, step)
