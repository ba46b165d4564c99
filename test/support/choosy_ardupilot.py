"""The toy firmware, which takes a mission and then objects to it.

Asked to arm, it says $TOY_SAYS or sends the packet $TOY_SENDS, in hex. With $TOY_RELENTS it arms
when it is asked again. With neither of the first two it arms, and disarms at once.
"""

import os

import toy_ardupilot
from pymavlink.dialects.v20 import ardupilotmega as mavlink


class Choosy(toy_ardupilot.Toy):
    has_objected = False

    def take(self, message):
        is_arming = message.get_type() == 'COMMAND_LONG' and (
            message.command == mavlink.MAV_CMD_COMPONENT_ARM_DISARM)
        if not is_arming or (self.has_objected and os.getenv('TOY_RELENTS')):
            super().take(message)
            return
        self.has_objected = True
        if said := os.getenv('TOY_SAYS'):
            self.mav.statustext_send(2, said.encode())
        elif sent := os.getenv('TOY_SENDS'):
            self.write(bytes.fromhex(sent))
        else:
            self.mav.heartbeat_send(2, 3, mavlink.MAV_MODE_FLAG_SAFETY_ARMED, self.mode, 4)


if __name__ == '__main__':
    toy_ardupilot.Toy = Choosy
    toy_ardupilot.main()
