"""Why a firmware refuses a mission, and which of the user's items that is about.

Most complaints name no item, so it is found by what the firmware's check looks at.
"""

import re
from collections.abc import Callable, Sequence

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from drone_sim.autopilot.missions.items import (
    LAND,
    LAND_START,
    RETURN,
    TAKEOFF,
    VTOL_LAND,
    VTOL_TAKEOFF,
    WAYPOINT,
    Item,
)
from drone_sim.autopilot.missions.px4_events import Event, event_number

MISSING_ITEM = 'Missing mission item'  # ArduPilot's words, for one that it is set to require

_RETURN_PATH_START, _GATE = 188, 4501
_TAKEOFFS = TAKEOFF, VTOL_TAKEOFF
_CHANGE = 'change or remove it'
_MOST_SUSPECTS_TOLD = 3

# From the items to the numbers of those that may be at fault, counted from 1.
_Finder = Callable[[Sequence[Item]], list[int]]


def _with(*commands: int) -> _Finder:
    return lambda items: [number for number, item in enumerate(items, 1)
                          if item.command in commands]


def _first_flown(items: Sequence[Item]) -> list[int]:
    return [number for number, item in enumerate(items, 1)
            if item.flies or item.command == RETURN][:1]


def _late_takeoffs(items: Sequence[Item]) -> list[int]:
    return [number for number in _with(*_TAKEOFFS)(items) if number not in _first_flown(items)]


def _landings_after_a_waypoint(items: Sequence[Item]) -> list[int]:
    return [number for number in _with(LAND, VTOL_LAND)(items)
            if number > 1 and items[number - 2].command == WAYPOINT]


def _no_item(_: Sequence[Item]) -> list[int]:
    return []


def _last(items: Sequence[Item]) -> list[int]:
    return [len(items)]


_TAKE_OFF_FIRST, _END_ON_LANDING = 'put a take-off before it', 'end the mission with a landing'
_STARTS_WITH_LANDING = (_first_flown, 'the mission begins with a landing', _TAKE_OFF_FIRST)
_NEEDS_TAKEOFF = (_first_flown, 'MIS_TKO_LAND_REQ asks for a take-off', _TAKE_OFF_FIRST)
_NEEDS_LANDING = (_last, 'MIS_TKO_LAND_REQ asks for a landing', _END_ON_LANDING)
# By the event's name: how the item is found, unless the event has its number; why; the remedy.
_PX4_COMPLAINTS: dict[str, tuple[_Finder | None, str, str]] = {
    'unsup_cmd': (None, 'it does not fly this command', 'remove it'),
    'geofence_violation': (None, 'it is outside the geofence', 'move it, or widen the fence'),
    'starts_w_landing': _STARTS_WITH_LANDING,
    'starts_w_landing2': _STARTS_WITH_LANDING,
    'takeoff_too_low': (_with(*_TAKEOFFS), 'the take-off is too low', 'raise it'),
    'takeoff_not_first': (_late_takeoffs, 'the take-off follows another place', 'put it first'),
    'approach_wp_below_land': (_with(LAND), 'the approach is not above the landing',
                               'raise the item before it'),
    'land_wp_inside_orbit_radius': (_with(LAND), 'the landing is inside the circle before it',
                                    'move it out'),
    'unsupported_landing_approach_wp': (_with(LAND), 'the landing has no approach',
                                        'put a waypoint or a loiter to a height before it'),
    'glide_slope_too_steep': (_with(LAND), 'the approach is steeper than FW_LND_ANG',
                              'lower the item before it, or move that further away'),
    'multiple_land': (lambda items: _with(LAND_START)(items)[1:],
                      'a landing has been started before', 'remove it'),
    'land_before_rtl': (_with(RETURN), 'a return follows the start of a landing',
                        'put a landing in its place'),
    'invalid_land': (_with(LAND_START), 'no approach and landing follow it', 'add them'),
    'takeoff_missing': _NEEDS_TAKEOFF,
    'add_to_or_rm_land': _NEEDS_TAKEOFF,
    'land_missing': _NEEDS_LANDING,
    'add_land_or_rm_to': _NEEDS_LANDING,
    'takeoff_or_land_missing': (
        lambda items: _last(items) if _with(*_TAKEOFFS)(items) else _first_flown(items),
        'MIS_TKO_LAND_REQ asks for a take-off and a landing', 'add what is missing'),
    'vtol_items': (_with(VTOL_TAKEOFF, VTOL_LAND, mavlink.MAV_CMD_DO_VTOL_TRANSITION),
                   'the vehicle is no VTOL', _CHANGE),
    'wp_gate_too_close': (_with(_GATE), 'the gate is at the place of a waypoint', 'move it')}
_PX4_EVENTS = {event_number(f'navigator_mis_{name}'): complaint
               for name, complaint in _PX4_COMPLAINTS.items()}

# By a pattern for the words of its checks before arming.
_ARDUPILOT_COMPLAINTS: dict[str, tuple[_Finder, str]] = {
    'DO_LAND_START set': (_with(LAND_START), 'remove it, or set RTL_AUTOLAND'),
    'DO_RETURN_PATH_START set': (_with(_RETURN_PATH_START), 'remove it, or set RTL_AUTOLAND'),
    'VTOL land too short': (_landings_after_a_waypoint, 'move it away from the item before it'),
    'missing takeoff waypoint|In landing sequence': (_first_flown, _TAKE_OFF_FIRST),
    'not in VTOL takeoff': (_first_flown, 'begin with a VTOL take-off'),
    MISSING_ITEM: (_no_item, 'add one, or change ARMING_MIS_ITEMS')}

_REMEDIES = {
    mavlink.MAV_MISSION_UNSUPPORTED: 'it does not take this command, so remove it',
    mavlink.MAV_MISSION_UNSUPPORTED_FRAME: 'give it another frame',
    mavlink.MAV_MISSION_NO_SPACE: 'shorten the mission',
    **{mavlink.MAV_MISSION_INVALID_PARAM1 + index: f'change its param{index + 1}'
       for index in range(7)}}


def item_text(number: int, item: Item) -> str:
    """Such as: item 2, command 22 (MAV_CMD_NAV_TAKEOFF)."""
    known = mavlink.enums['MAV_CMD'].get(item.command)
    return f'item {number}, command {item.command} ({known.name if known else "unknown"})'


def upload_refusal(firmware: str, items: Sequence[Item], number: int, verdict: int) -> str:
    """`number` is that of the item that was sent last, or 0 for none."""
    known = mavlink.enums['MAV_MISSION_RESULT'].get(verdict)
    return _sentence(firmware, items, [number], f'with {known.name if known else verdict}',
                     _REMEDIES.get(verdict, _CHANGE if number else 'change the mission'))


def event_refusal(firmware: str, items: Sequence[Item], event: Event) -> str:
    """A sentence, if this event of PX4's rejects the mission."""
    if event.number not in _PX4_EVENTS:
        return ''
    finder, reason, remedy = _PX4_EVENTS[event.number]
    numbers = finder(items) if finder else [event.argument]
    return _sentence(firmware, items, numbers, f'since {reason}', remedy)


def arming_refusal(firmware: str, items: Sequence[Item], reasons: Sequence[str]) -> str:
    """A sentence, if one of ArduPilot's reasons not to arm is about the mission."""
    for reason in reasons:
        for pattern, (finder, remedy) in _ARDUPILOT_COMPLAINTS.items():
            if re.search(pattern, reason):
                return _sentence(firmware, items, finder(items), f'with "{reason}"', remedy)
    return ''


def missing_takeoff(firmware: str, items: Sequence[Item]) -> str:
    """A sentence for a firmware that arms and then stays on the ground, if this is the cause."""
    numbers = [number for number in _first_flown(items)
               if items[number - 1].command not in _TAKEOFFS]
    if not numbers:
        return ''
    return _sentence(firmware, items, numbers, 'and disarms without having left the ground',
                     _TAKE_OFF_FIRST)


def _sentence(firmware: str, items: Sequence[Item], numbers: Sequence[int], reason: str,
              remedy: str) -> str:
    suspects = []
    for number in numbers:
        if 1 <= number <= len(items):
            item = items[number - 1]
            source = f', from {item.source}' if item.source else ''
            suspects.append(item_text(number, item) + source)
    if len(suspects) > _MOST_SUSPECTS_TOLD:
        suspects[_MOST_SUSPECTS_TOLD:] = ['a later one of that kind']
    place = f' at {", or ".join(suspects)},' if suspects else ''
    return f'{firmware} refuses the mission{place} {reason}; {remedy}.'
