"""A peer that speaks ArduPilot's protocols, through pymavlink. It can only climb and land.

Its own parameters: TOY_SPEED in m/s, TOY_REFUSE, and the times TOY_BOOT, TOY_CRASH and TOY_HANG.
It holds the others that it is given, but for those that start with a word in $TOY_LACKS.
"""

import argparse
import contextlib
import json
import os
import socket
import struct
import sys
import time
from pathlib import Path

from pymavlink.dialects.v20 import ardupilotmega as mavlink


class Toy:
    def __init__(self, parameters):
        self.parameters, self.station = parameters, None
        self.mav = mavlink.MAVLink(self, 1, 1)
        self.items, self.count, self.item, self.mode, self.fix = [], 0, 1, 0, None
        self.is_armed, self.goal = False, 0.0

    def write(self, data):
        if self.station:
            self.station.sendall(data)

    def take(self, message):
        kind, mav = message.get_type(), self.mav
        if kind == 'GPS_INPUT':
            self.fix = message
        elif kind == 'PARAM_REQUEST_READ' and message.param_id in self.parameters:
            mav.param_value_send(message.param_id.encode(), self.parameters[message.param_id],
                                 9, 1, 0)
        elif kind == 'MISSION_REQUEST_LIST':
            mav.mission_count_send(254, 0, len(self.items))
        elif kind == 'MISSION_REQUEST_INT':
            self.items[message.seq].param1 = int(self.items[message.seq].param1)
            mav.send(self.items[message.seq])
        elif kind == 'PARAM_SET':
            self.parameters[message.param_id] = message.param_value
            mav.statustext_send(6, f'{message.param_id} = {message.param_value:.2f}'.encode())
        elif kind in ('MISSION_COUNT', 'MISSION_ITEM_INT'):
            self.count = getattr(message, 'count', self.count)
            self.items = [*self.items, message] if kind == 'MISSION_ITEM_INT' else []
            if len(self.items) < self.count:
                mav.mission_request_int_send(254, 0, len(self.items))
            else:
                mav.mission_ack_send(254, 0, 3 * any(each.command > 22 for each in self.items))
                print(json.dumps([[each.command, each.frame, each.x, each.y, each.z]
                                  for each in self.items]), flush=True)
        elif kind == 'COMMAND_LONG':
            mav.command_ack_send(message.command, 0)
            if message.command == mavlink.MAV_CMD_DO_SET_MODE:
                self.mode = int(message.param2)
            elif message.command == mavlink.MAV_CMD_COMPONENT_ARM_DISARM:
                self.is_armed = True
                mav.statustext_send(6, b'<b>Off we go</b>')
            elif self.parameters.get('TOY_REFUSE'):
                mav.statustext_send(2, b'PreArm: Compass not healthy')

    def report(self):
        mav, is_well = self.mav, not self.parameters.get('TOY_REFUSE')
        mav.heartbeat_send(2, 3, 128 * self.is_armed, self.mode, 4)
        mav.sys_status_send(0, 0, is_well * mavlink.MAV_SYS_STATUS_PREARM_CHECK, *[0] * 10)
        has_position = self.fix is not None and self.fix.fix_type == 3
        mav.ekf_status_report_send(has_position * mavlink.EKF_POS_HORIZ_ABS, *[0] * 5)
        mav.mission_current_send(self.item)
        mav.attitude_send(0, 0.1, 0.2, 0.3, 0, 0, 0)
        if fix := self.fix:
            mav.global_position_int_send(0, fix.lat, fix.lon, 0, round(1000 * fix.alt),
                                         *(round(100 * v) for v in (fix.vn, fix.ve, fix.vd)), 0)

    def pwm(self, state):
        if not self.is_armed:
            return 1000
        height, climb, item = -state['position'][2], -state['velocity'][2], self.items[self.item]
        wanted, speed = -1 if item.command == 21 else item.z, self.parameters.get('TOY_SPEED', 2)
        if item.command == 21:
            self.is_armed = height > 0.1 or abs(climb) > 0.01
        elif abs(wanted - height) < 0.2:
            self.mav.mission_item_reached_send(self.item)
            self.item = min(self.item + 1, len(self.items) - 1)
        return round(1770 + 300 * (min(max(3 * (wanted - height), -speed), speed) - climb))


def main():
    parser = argparse.ArgumentParser()
    for name in ('--model', '--defaults', '--instance'):
        parser.add_argument(name)
    arguments = parser.parse_known_args()[0]
    lacking = tuple(os.getenv('TOY_LACKS', '').split())
    toy = Toy({name: float(value) for name, value in map(
        str.split, Path(arguments.defaults).read_text().splitlines())
        if not name.startswith(lacking)})
    offset, state = 10 * int(arguments.instance), {}
    server = socket.create_server(('127.0.0.1', 5763 + offset))
    server.setblocking(False)
    physics = socket.socket(type=socket.SOCK_DGRAM)
    physics.connect((arguments.model.split(':')[1], 9002 + offset))
    Path('logs').mkdir(exist_ok=True)
    Path('logs', '1.BIN').write_text(str(os.getpid()))
    for count in range(10**9):
        if count / 1000 > toy.parameters.get('TOY_CRASH', 1e9):
            sys.exit('PANIC: as asked')
        if count / 1000 > toy.parameters.get('TOY_HANG', 1e9):
            time.sleep(1000)
        physics.send(struct.pack('<HHI16H', 18458, 1000, count, *[max(toy.pwm(state), 1000)] * 16))
        state = json.loads(physics.recv(2048))
        if count % 10 == 9:
            with contextlib.suppress(BlockingIOError):
                if not toy.station:
                    toy.station = server.accept()[0]
                    toy.station.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                for message in toy.mav.parse_buffer(
                        toy.station.recv(65536, socket.MSG_DONTWAIT)) or ():
                    toy.take(message)
        if count % 50 == 49 and count / 1000 > toy.parameters.get('TOY_BOOT', 0):
            toy.report()


if __name__ == '__main__':
    main()
