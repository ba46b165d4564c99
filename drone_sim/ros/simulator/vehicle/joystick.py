"""Betaflight's sticks and switches, from a sensor_msgs/Joy."""

import math

from sensor_msgs.msg import Joy

from drone_sim.errors import InputError
from drone_sim.kernel.elementary import clamp
from drone_sim.ros.simulator.vehicle.endpoints import Endpoints
from drone_sim.ros.transport.inbox import STREAM
from drone_sim.simulation import VehicleHandle

_SWITCHES = ('rc.arm', 'rc.angle_mode')


class Joystick:
    """A gamepad's first two buttons flip the switches. A radio has axes for them."""

    def __init__(self, endpoints: Endpoints, handle: VehicleHandle) -> None:
        self._handle, self._parameters = handle, endpoints.node.parameters
        self._buttons = [0, 0]
        endpoints.subscribe(Joy, 'joy', self._on_joy, STREAM)

    def _on_joy(self, message: Joy) -> None:
        axes = [int(axis) for axis in self._parameters['joy_axes']]
        if max(axes) >= len(message.axes) or not all(map(math.isfinite, message.axes)):
            raise InputError(f'it has {len(message.axes)} axes, and joy_axes needs finite ones up '
                             f'to number {max(axes)}; set that parameter to suit the device.')
        roll, pitch, throttle, yaw, *switches = (
            clamp(scale * message.axes[axis], -1.0, 1.0)
            for axis, scale in zip(axes, [*self._parameters['joy_scales'], 1, 1], strict=False))
        values = {'rc.roll': roll, 'rc.pitch': pitch, 'rc.throttle': (throttle + 1) / 2,
                  'rc.yaw': yaw}
        before, self._buttons = self._buttons, [*message.buttons, 0, 0][:2]
        for index, name in enumerate(_SWITCHES):
            if switches:
                values[name] = float(switches[index] > 0.5)
            elif self._buttons[index] and not before[index]:
                values[name] = 1 - self._handle[name][0]
        self._handle.update(values)
