"""Giving a firmware its mission, checking what it has kept, and following its flight."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from drone_sim.autopilot.link import Link
from drone_sim.autopilot.missions.items import LANDINGS, NO_FRAME, Item
from drone_sim.autopilot.missions.terrain_heights import above_home
from drone_sim.errors import FirmwareError, warn

if TYPE_CHECKING:
    from drone_sim.autopilot.ground_station.station import Message, Procedure, Station

_NO_NUMBER = 2**31 - 1  # for NaN, among whole numbers
_MOST_CHANGES_TOLD = 5


def _scale(frame: int) -> float:
    return 1 if frame == NO_FRAME else 1e7


def _item_of(message: Message) -> Item:
    scale = _scale(message.frame)
    return Item(message.command, message.frame, (message.x / scale, message.y / scale, message.z),
                (message.param1, message.param2, message.param3, message.param4),
                bool(message.autocontinue))


class MissionUpload:
    def __init__(self, station: Station, link: Link) -> None:
        self._station, self._link, self._status = station, link, link.status
        self._items: list[Item] = []
        self._asked, self._is_landing = 0, False
        self._verdict: int | None = None  # on the mission
        self._held_items: list[Item] = []

    def fly(self) -> Procedure:
        link, status = self._link, self._status
        status.awaited = 'it does not take the mission'
        self._items = self._station.for_firmware(above_home(
            link.options.mission, link.home, link.start, link.handle.batch.engine.world))
        yield from self._station.until(lambda: self._verdict is not None, lambda: (
            self._station.mav.mission_count_send(*self._station.target, len(self._items))),
            5 + len(self._items) / 5)
        if self._verdict != mavlink.MAV_MISSION_ACCEPTED:
            reason = mavlink.enums['MAV_MISSION_RESULT'].get(self._verdict)
            raise FirmwareError(f'{link.NAME} refuses the mission at item {self._asked}, with '
                                f'{reason.name if reason else self._verdict}; change that item.')
        yield from self._check_mission()
        status.awaited = f'it does not enter the mode {self._station.AUTO_NAME}; check the mission'
        yield from self._station.until(lambda: status.mode == self._station.AUTO_NAME,
                                       lambda: self._station.command(
            mavlink.MAV_CMD_DO_SET_MODE, mavlink.MAV_MODE_FLAG_CUSTOM_MODE_ENABLED,
            *self._station.AUTO_MODE))
        status.awaited = ''
        yield from self._station.until(lambda: status.is_armed, lambda: self._station.command(
            mavlink.MAV_CMD_COMPONENT_ARM_DISARM, 1))

    def _check_mission(self) -> Procedure:
        """A firmware keeps only some of an item's numbers, and rounds others."""
        yield from self._station.until(lambda: 'MISSION_COUNT' in self._station.latest,
                               lambda: self._station.mav.mission_request_list_send(
                                   *self._station.target))
        if (count := self._station.latest['MISSION_COUNT'].count) != len(self._items):
            raise FirmwareError(f'{self._link.NAME} holds {count} items of the mission, and '
                                f'{len(self._items)} were sent; shorten it.')
        yield from self._station.until(lambda: len(self._held_items) == count, self._ask_for_item)
        self._station.mav.mission_ack_send(*self._station.target, mavlink.MAV_MISSION_ACCEPTED)
        pairs = list(zip(self._items, self._held_items, strict=True))[self._station.FIRST_ITEM:]
        changed = [f'in item {number} (command {sent.command}), {change}'
                   for number, (sent, held) in enumerate(pairs, 1)
                   for change in changes(sent, held)]
        if len(changed) > _MOST_CHANGES_TOLD:
            changed[_MOST_CHANGES_TOLD:] = [f'and {len(changed) - _MOST_CHANGES_TOLD} more']
        if changed:
            warn(f'{self._link.NAME} does not keep all of the mission: {"; ".join(changed)}.')

    def _ask_for_item(self) -> None:
        if len(self._held_items) < len(self._items):
            self._station.mav.mission_request_int_send(
                *self._station.target, len(self._held_items))

    def take(self, kind: str, message: Message) -> None:
        status, last = self._status, len(self._items) - 1
        if kind in ('MISSION_REQUEST', 'MISSION_REQUEST_INT') and message.seq <= last:
            self._send_item(message.seq)
        elif kind == 'MISSION_ITEM_INT' and message.seq == len(self._held_items) <= last:
            self._held_items.append(_item_of(message))
            self._ask_for_item()
        elif kind == 'MISSION_ACK' and self._verdict is None and self._items and (
                message.type != mavlink.MAV_MISSION_INVALID_SEQUENCE):
            self._verdict = message.type
        elif kind == 'MISSION_ITEM_REACHED' and message.seq == last and (
                self._items[last].command not in LANDINGS):
            status.note_mission_done()  # PX4 tells it in no other way.
        elif kind == 'MISSION_CURRENT':
            # After a landing, it disarms and goes back to the first item, in either order.
            if status.is_armed and not self._is_landing:
                status.note_mission_item(message.seq + 1 - self._station.FIRST_ITEM)
                self._is_landing = message.seq == last and (
                    self._items[last].command in LANDINGS)
            if message.mission_state == mavlink.MISSION_STATE_COMPLETE or (
                    self._is_landing and not status.is_armed):
                status.note_mission_done()

    def _send_item(self, number: int) -> None:
        item, self._asked = self._items[number], number + 1 - self._station.FIRST_ITEM
        x, y = (_NO_NUMBER if math.isnan(value) else round(value * _scale(item.frame))
                for value in item.place[:2])
        self._station.mav.mission_item_int_send(
            *self._station.target, number, item.frame, item.command,
                                       number == 0, item.autocontinue, *item.numbers, x, y,
                                       item.place[2])


def changes(sent: Item, held: Item) -> list[str]:
    """What a firmware has not kept of an item. Zeros and NaN are left to its defaults."""
    if held.command != sent.command:
        return [f'the command is {held.command}, not {sent.command}']
    found = []
    tolerances = (1e-3, 1e-3, 1e-3, 1e-3, 2e-7, 2e-7, 0.011)  # It may keep heights in cm.
    for number, (given, kept, tolerance) in enumerate(
            zip(sent.values, held.values, tolerances, strict=True), 1):
        is_same_heading = number == 4 and abs(kept - given % 360) <= tolerance
        if given and not math.isnan(given) and not is_same_heading and not math.isclose(
                kept, given, rel_tol=1e-7, abs_tol=tolerance):
            found.append(f'param{number} is {kept:g}, not {given:g}')
    if held.autocontinue and not sent.autocontinue:
        found.append('autocontinue is 1, not 0')
    return found
