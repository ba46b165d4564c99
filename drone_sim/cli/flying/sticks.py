"""A radio's sticks and switches, from the keyboard."""

from drone_sim.simulation import VehicleHandle

HELP = """Each press moves a stick:  w s pitch    a d roll    q e yaw    r f throttle
space centre them    h throttle to hover    z throttle off    t arm, disarm    m angle, acro    \
x quit"""
_MOVES = {'w': ('pitch', 0.1), 's': ('pitch', -0.1), 'a': ('roll', -0.1), 'd': ('roll', 0.1),
          'q': ('yaw', -0.1), 'e': ('yaw', 0.1), 'r': ('throttle', 0.02), 'f': ('throttle', -0.02)}
_PLACES = {' ': {'rc.roll': 0.0, 'rc.pitch': 0.0, 'rc.yaw': 0.0}, 'h': {'rc.throttle': 0.5},
           'z': {'rc.throttle': 0.0}}
_SWITCHES = {'t': 'rc.arm', 'm': 'rc.angle_mode'}


def press(handle: VehicleHandle, key: str) -> None:
    if key in _MOVES:
        stick, step = _MOVES[key]
        lowest = 0 if stick == 'throttle' else -1
        handle[f'rc.{stick}'] = (handle[f'rc.{stick}'] + step).round(2).clip(lowest, 1) + 0.0
    elif key in _PLACES:
        handle.update(_PLACES[key])
    elif key in _SWITCHES:
        handle[_SWITCHES[key]] = 1 - handle[_SWITCHES[key]]


def sticks_text(handle: VehicleHandle) -> str:
    sticks = [handle.latest(f'rc.{name}') for name in ('roll', 'pitch', 'yaw', 'throttle')]
    return 'sticks ' + ' '.join(f'{stick:g}' for stick in sticks)
