"""Giving a firmware its mission, checking what it has kept, and following its flight."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from drone_sim.autopilot.link import Link
from drone_sim.autopilot.missions import refusals
from drone_sim.autopilot.missions.items import LANDINGS, NO_FRAME, Item
from drone_sim.autopilot.missions.px4_events import event_in
from drone_sim.autopilot.missions.terrain_heights import above_home
from drone_sim.errors import FirmwareError, warn

if TYPE_CHECKING:
    from drone_sim.autopilot.ground_station.station import Message, Procedure, Station

_NO_NUMBER = 2**31 - 1  # for NaN, among whole numbers
_MOST_CHANGES_TOLD = 5
_LEFT_M = 0.5  # This far from its start, the vehicle is on its way.
_PATIENCE_S = 15.0  # By then, a reason not to arm from before the upload has been forgotten.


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
        self._rejection = ''  # the first that has come as an event

    def fly(self) -> Procedure:
        link, station, status = self._link, self._station, self._status
        self._items = station.for_firmware(above_home(
            link.options.mission, link.home, link.start, link.handle.batch.engine.world))
        station.mav.set_callback(self._take_event)  # The station drops what pymavlink can't read.
        status.awaited = 'it does not take the mission'
        yield from self._upload()
        yield from self._check_mission()
        status.awaited = f'it does not enter the mode {station.AUTO_NAME}; check the mission'
        yield from self._unless_refused(station.until(
            lambda: status.mode == station.AUTO_NAME,
            lambda: station.send_mode(status.modes[station.AUTO_NAME])))
        status.awaited = ''
        yield from self._unless_refused(station.until(
            lambda: status.is_armed,
            lambda: station.command(mavlink.MAV_CMD_COMPONENT_ARM_DISARM, 1)))
        station.mav.set_callback(None)
        if station.NEEDS_TAKEOFF:
            yield from self._watch_takeoff()

    @property
    def is_missed(self) -> bool:
        """Whether the firmware can't get ready without it, as with ARMING_MIS_ITEMS."""
        reasons = self._status.refusals
        return bool(self._link.options.mission and reasons) and all(
            reason.startswith(refusals.MISSING_ITEM) for reason in reasons)

    @property
    def _users_items(self) -> list[Item]:
        """As they are sent, but without the home that ArduPilot has before them."""
        return self._items[self._station.FIRST_ITEM:]

    def _upload(self) -> Procedure:
        station, count = self._station, len(self._items)
        yield from station.until(lambda: self._verdict is not None,
                                 lambda: station.mav.mission_count_send(*station.target, count),
                                 period=5 + count / 5)
        if self._verdict:  # 0 accepts it.
            raise FirmwareError(refusals.upload_refusal(
                self._link.NAME, self._users_items, self._asked, self._verdict))

    def _unless_refused(self, procedure: Procedure) -> Procedure:
        """A firmware checks a mission only once it holds it."""
        link = self._link
        check_at = link.time + _PATIENCE_S
        for _ in procedure:
            if link.time > check_at:
                check_at = link.time + _PATIENCE_S
                refusal = self._rejection or refusals.arming_refusal(
                    link.NAME, self._users_items, self._status.refusals)
                if refusal:
                    raise FirmwareError(refusal)
            yield

    def _take_event(self, message: Message) -> None:
        event = event_in(bytes(message.get_msgbuf()))
        if event and not self._rejection:
            self._rejection = refusals.event_refusal(self._link.NAME, self._users_items, event)

    def _watch_takeoff(self) -> Procedure:
        """With no take-off to begin with, ArduCopter arms, waits, and disarms without a word."""
        link = self._link
        refusal = refusals.missing_takeoff(link.NAME, self._users_items)
        while refusal and math.dist(link.avionics.true_motion().position, link.start) < _LEFT_M:
            if not self._status.is_armed:
                raise FirmwareError(refusal)
            yield

    def _check_mission(self) -> Procedure:
        """A firmware keeps only some of an item's numbers, and rounds others."""
        station = self._station
        yield from station.until(lambda: 'MISSION_COUNT' in station.latest,
                                 lambda: station.mav.mission_request_list_send(*station.target))
        if (count := station.latest['MISSION_COUNT'].count) != len(self._items):
            raise FirmwareError(f'{self._link.NAME} holds {count} items of the mission, and '
                                f'{len(self._items)} were sent; shorten it.')
        yield from station.until(lambda: len(self._held_items) == count, self._ask_for_item)
        station.mav.mission_ack_send(*station.target, mavlink.MAV_MISSION_ACCEPTED)
        pairs = zip(self._users_items, self._held_items[station.FIRST_ITEM:], strict=True)
        changed = [f'in {refusals.item_text(number, sent)}, {change}'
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
            *self._station.target, number, item.frame, item.command, number == 0,
            item.autocontinue, *item.numbers, x, y, item.place[2])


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
