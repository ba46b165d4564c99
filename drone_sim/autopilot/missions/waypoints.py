"""The text format of Mission Planner and MAVProxy: a heading, and a row for each item."""

import re
from pathlib import Path

from drone_sim.autopilot.missions.checks import Listed, check_count, checked_item
from drone_sim.autopilot.missions.items import JUMP, WAYPOINT, Item
from drone_sim.errors import InputError, warn

_COLUMNS = ('index', 'current flag', 'frame', 'command', 'first parameter', 'second parameter',
            'third parameter', 'fourth parameter', 'latitude', 'longitude', 'altitude',
            'autocontinue flag')
_HEADING = re.compile(r'QGC\s+WPL\s+(110|120)[\s,;]*')
_HOME_COMMANDS = WAYPOINT, 0, 99  # Mission Planner has written all three.


def read_waypoints(path: Path, text: str) -> tuple[list[Item], tuple[float, ...]]:
    """Return the items, and home if there is a row for it."""
    contents = (line.partition('#')[0].strip() for line in text.splitlines())
    lines = ((number, line) for number, line in enumerate(contents, 1) if line.strip(',;'))
    _, first_line = next(lines, (0, ''))
    heading = _HEADING.fullmatch(first_line)
    if not heading:
        raise InputError(f'{path}: this is no mission; give a .plan file, or a .waypoints file '
                         'that begins with "QGC WPL 110".')
    # In version 110, row 0 is home. In 120 it is the first item.
    first_index = 1 if heading[1] == '110' else 0
    rows: list[Listed] = []
    home: tuple[float, ...] = ()
    for number, line in lines:
        row = _read_row(f'{path}: line {number}', line)
        if first_index == 1 and row.label == 0 and not rows and not home:
            home = _home(row)
        else:
            rows.append(row)
            check_count(path, len(rows))
    return [_jump(row, rows, first_index) if row.item.command == JUMP else row.item
            for row in rows], home


def _read_row(where: str, line: str) -> Listed:
    # Where something else parts the values, a comma within one is a decimal comma.
    words = line.replace(', ', ' ').replace(';', ' ').split()
    if len(words) < 2:
        words = line.replace(',', ' ').split()
    if len(words) != len(_COLUMNS):
        raise InputError(f'{where}: it has {len(words)} values in place of {len(_COLUMNS)}; '
                         'correct it, or save the mission again.')
    numbers = []
    for column, word in zip(_COLUMNS, words, strict=True):
        try:
            numbers.append(float(word.replace(',', '.')))
        except ValueError:
            raise InputError(f'{where}: the {column} is "{word:.40}"; give a number.') from None
    index, _, frame, command, *values, autocontinue = numbers
    return Listed(where, checked_item(where, command, frame, values, autocontinue != 0), index)


def _home(row: Listed) -> tuple[float, ...]:
    """Ground stations take its altitude as above sea level, whatever its frame."""
    if row.item.command not in _HOME_COMMANDS:
        raise InputError(f'{row.where}: row 0 is home, which is never flown, but it has command '
                         f'{row.item.command}; put a row for home above it, with command 16, or '
                         'begin the file with "QGC WPL 120", which has none.')
    return row.item.place


def _jump(row: Listed, rows: list[Listed], first_index: int) -> Item:
    """Ground stations number the rows anew, and leave a jump's number as it is."""
    index = row.item.numbers[0]
    if index - first_index not in range(len(rows)):
        raise InputError(f'{row.where}: a jump leads to no item; give it a first parameter from '
                         f'{first_index} to {first_index + len(rows) - 1}.')
    position = int(index) - first_index
    if rows[position].label != index:
        warn(f'{row.where}: the rows are not numbered in order, so this jump to {index:g} leads '
             f'to the row that is numbered {rows[position].label:g}; number them anew.')
    return row.item.jumping_to(position + 1)
