"""The rotors' speeds and the battery, as the telemetry of ESCs on a serial port.

ArduPilot's JSON backend has no field for them. Of the protocols that carry them, its SITL has
FETtec's OneWire. The throttles in that are not read, since they come as pulses too.
"""

import contextlib
import socket
import struct
from collections.abc import Mapping

from drone_sim.autopilot.options import Setup
from drone_sim.autopilot.ports import Address
from drone_sim.simulation import VehicleHandle

ESC_PORT = 5765  # of SERIAL5
PULSES_US = (1000, 2000)  # It allows a digital ESC no others.
_CHANNELS = 15
_POLES, _RPM_PER_COUNT = 50, 4  # A count is 100 electrical rpm.
_TEMPERATURE_C = 25
_MASTER, _ESC, _OK = 1, 3, b'\0'
_HEADER = struct.Struct('<BBHB')  # the sender, the ESC from 1, a type of 0, and the whole length
_TELEMETRY = struct.Struct('<bHHhHH')  # °C, cV, cA, the speed, mAh, and the count of errors
_THROTTLES_MARK = 0x1F  # in the second byte, where other frames have the ESC
_NOTCHES, _RPM_SENSOR, _ESC_SPEEDS, _SECOND_RPM_SENSOR = ('HNTCH', 'HNTC2', 'HNTC3'), 2, 3, 5


def _crc_of(byte: int) -> int:
    """CRC-8, with the polynomial 7."""
    for _ in range(8):
        byte = (byte << 1 ^ (0x07 if byte & 0x80 else 0)) & 0xFF
    return byte


_CRCS = [_crc_of(byte) for byte in range(256)]


def _frame(esc: int, content: bytes) -> bytes:
    frame, crc = _HEADER.pack(_ESC, esc, 0, _HEADER.size + len(content) + 1) + content, 0
    for byte in frame:
        crc = _CRCS[crc ^ byte]
    return frame + bytes([crc])


def _channels_of(setup: Setup) -> list[int]:
    return sorted({channel for channel in setup.airframe.wiring.rotors if channel < _CHANNELS})


def esc_parameters(setup: Setup) -> dict[str, float]:
    """None at all, unless there is a battery or the user's parameters need the speeds."""
    options = setup.options
    wanted = options.users_parameters
    modes = {float(wanted.get(f'INS_{notch}_MODE', 0)) for notch in _NOTCHES
             if float(wanted.get(f'INS_{notch}_ENABLE', 0))}
    checks_speeds = any(name.startswith('TKOFF_RPM_') for name in options.parameters)
    if not (setup.readings.battery or checks_speeds
            or modes & {_RPM_SENSOR, _ESC_SPEEDS, _SECOND_RPM_SENSOR}):
        return {}
    mask = sum(1 << channel for channel in _channels_of(setup))
    values: dict[str, float] = {'SERIAL5_PROTOCOL': 38, 'SERVO_FTW_MASK': mask,
                                'SERVO_FTW_POLES': _POLES}
    for number, mode in enumerate((_RPM_SENSOR, _SECOND_RPM_SENSOR), 1):
        if mode in modes:
            values |= {f'RPM{number}_TYPE': 5, f'RPM{number}_ESC_MASK': mask}
    return values


def with_digital_pulses(derived: Mapping[str, float], setup: Setup) -> dict[str, float]:
    """Those of our parameters that give the motors' range of pulses."""
    prefixes = ['MOT_PWM', 'Q_M_PWM', *(f'SERVO{channel + 1}' for channel in _channels_of(setup))]
    return {f'{prefix}_{end}': pulse for prefix in prefixes
            for end, pulse in zip(('MIN', 'MAX'), PULSES_US, strict=True)
            if f'{prefix}_{end}' in derived}


class EscTelemetry:
    """It answers each request before the firmware's next loop, as real ESCs do."""

    def __init__(self, handle: VehicleHandle, setup: Setup, address: Address) -> None:
        self._handle, self._battery, self._address = handle, setup.readings.battery, address
        self._rotors = [setup.airframe.wiring.rotors.index(channel)
                        for channel in _channels_of(setup)]
        # 12 bits and 11 for each throttle, and a checksum
        self._throttles_size = (12 + 11 * len(self._rotors) + 8 + 7) // 8
        self._socket: socket.socket | None = None
        self._received, self._pack = b'', (0, 0, 0.0)

    def connect(self) -> None:
        """It opens its port late in its start, so this is tried again and again."""
        if not self._socket:
            with contextlib.suppress(OSError):
                self._socket = socket.create_connection(self._address, 0.05)
                self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._socket.setblocking(False)

    def close(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket, self._received = None, b''

    def service(self) -> None:
        if not self._socket:
            return
        try:
            data = self._socket.recv(4096)
            self._received += data
            if not data:
                self.close()
            elif answer := self._answer():
                self._socket.send(answer)
        except BlockingIOError:
            pass
        except OSError:
            self.close()

    def _answer(self) -> bytes:
        """To the last whole request. It has stopped waiting for answers to earlier ones."""
        request = b''
        while len(self._received) >= _HEADER.size:
            has_throttles = self._received[1] & _THROTTLES_MARK == _THROTTLES_MARK
            size = self._throttles_size if has_throttles else max(self._received[4], 1)
            if len(self._received) < size:
                break
            request, self._received = self._received[:size], self._received[size:]
        if len(request) < 2 or not request[0] & _MASTER:
            return b''
        if request[1] & _THROTTLES_MARK != _THROTTLES_MARK:
            return _frame(request[1], _OK)
        esc = request[0] >> 4
        return _frame(esc, self._telemetry(esc - 1)) if 0 < esc <= len(self._rotors) else b''

    def _telemetry(self, index: int) -> bytes:
        """It adds up the ESCs' currents and charges, so each tells an equal share."""
        counts = abs(self._handle.latest('rotor.rpm')[self._rotors[index]]) / _RPM_PER_COUNT
        escs = len(self._rotors)
        if self._battery and not index:  # once for each round
            self._pack = (_whole(100 * self._battery['voltage']),
                          _whole(100 * self._battery['current'] / escs), self._battery.used_mah)
        centivolts, centiamperes, used_mah = self._pack
        return _TELEMETRY.pack(_TEMPERATURE_C, centivolts, centiamperes, _whole(counts, 32767),
                               _whole((max(used_mah, 0) + index) // escs), 0)


def _whole(value: float, most: int = 65535) -> int:
    return round(value) if value < most else most
