"""The path of an obstacle that moves: straight lines between waypoints, and turns about z."""

import math

import numpy as np

from drone_sim.files.document import Entry
from drone_sim.quantity import Array, Range

# A path is rows of a table. The first holds the count of the others, the period (0 unless it
# repeats) and the time at which it begins. The others hold a time, a position, and the yaw since
# the start.
COLUMNS, BEGINNING = 5, (0, 2)
PLACE = Range(-1e6, 1e6)
_FASTEST = 1000.0  # in m/s and in rad/s


def path_at(paths: Array, head: int, time: float) -> tuple[float, float, float, float]:
    """The position and the yaw. It is kernel code too."""
    low, high, period = head + 1, head + int(paths[head, 0]), paths[head, 1]
    time = max(time - paths[head, 2], 0.0)
    if period > 0.0:
        time -= period * math.floor(time / period)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if paths[middle, 0] <= time else (low, middle)
    b = min((time - paths[low, 0]) / (paths[high, 0] - paths[low, 0]), 1.0)
    return (paths[low, 1] + b * (paths[high, 1] - paths[low, 1]),
            paths[low, 2] + b * (paths[high, 2] - paths[low, 2]),
            paths[low, 3] + b * (paths[high, 3] - paths[low, 3]),
            paths[low, 4] + b * (paths[high, 4] - paths[low, 4]))


def speeds_on(path: Array) -> tuple[Array, Array]:
    """The speed and the rate of yaw along each line."""
    changes = np.diff(path[1:], axis=0)
    durations = changes[:, 0]
    return np.linalg.norm(changes[:, 1:4], axis=1) / durations, abs(changes[:, 4]) / durations


def read_path(entry: Entry, position: Array, yaw: float, repeat: Entry | None) -> Array:
    """It begins at time 0, with this position and yaw."""
    rows = [[0.0, *position, yaw]]
    for item in entry.items():
        given = item.mapping(['time', 'position', 'yaw'], ['time'])
        time = given['time'].number(Range(0, 1e9))
        if time <= rows[-1][0]:
            raise item.error("each waypoint's time must be later than the one before. The path "
                             "begins at time 0, at the obstacle's position and attitude.")
        place = given['position'].numbers([3], PLACE) if 'position' in given else rows[-1][1:4]
        heading = given['yaw'].number(PLACE) if 'yaw' in given else rows[-1][4]
        rows.append([time, *place, heading])
    if len(rows) == 1:
        raise entry.error('the path is empty; write [{time: 10, position: [5, 0, 1]}].')
    path = np.array([[len(rows), 0, 0, 0, yaw], *rows]) - (0, 0, 0, 0, yaw)
    if np.max(speeds_on(path)) > _FASTEST:
        raise entry.error(f'the path is past the limit of {_FASTEST:g} m/s or rad/s; give it '
                          'more time.')
    if repeat and repeat.flag():
        turns = round(path[-1, 4] / math.tau)
        if abs(path[-1, 1:] - (*position, math.tau * turns)).max() > 5e-3:
            raise repeat.error('a path that repeats has to end where it began, and with the same '
                               'heading; add a waypoint there.')
        path[0, 1], path[-1, 1:] = path[-1, 0], (*position, math.tau * turns)
    return path
