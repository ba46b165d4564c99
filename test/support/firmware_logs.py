"""Writers of the firmwares' log formats."""

import struct
import zlib

import numpy as np

# The rotors of `quad` are front right, rear left, front left and rear right. These are the rotors
# that each firmware's motors 1 to 4 drive.
BETAFLIGHT, CRAZYFLIE = [3, 0, 1, 2], [0, 3, 1, 2]
# By rotor, the signs of its torques about the forward, left and upward axes.
TORQUES = np.array([(-1, -1, -1), (1, 1, -1), (1, -1, 1), (-1, 1, 1)])


def dataflash(messages, parameters):
    """`messages` has, by name: the columns, their format characters, the times and the rows."""
    def message(number, layout, *values):
        return b'\xa3\x95' + struct.pack(f'<B{layout}', number, *values)

    def declare(number, name, layout, characters, columns):
        return message(128, 'BB4s16s64s', number, 3 + struct.calcsize(f'<{layout}'),
                       name.encode(), characters.encode(), columns.encode())

    parts = [declare(128, 'FMT', 'BB4s16s64s', 'BBnNZ', 'Type,Length,Name,Format,Columns'),
             declare(1, 'PARM', 'Q16sf', 'QNf', 'TimeUS,Name,Value'),
             *(message(1, 'Q16sf', 0, name.encode(), value) for name, value in parameters.items())]
    timed = []
    for number, (name, (columns, characters, times, rows)) in enumerate(messages.items(), 2):
        layout = 'Q' + characters.replace('c', 'h')  # which is in hundredths
        parts.append(declare(number, name, layout, f'Q{characters}', f'TimeUS,{columns}'))
        timed += [(time, message(number, layout, round(1e6 * time), *(
            value if kind == 'f' else round(value * (100 if kind == 'c' else 1))
            for kind, value in zip(characters, row, strict=True))))
            for time, row in zip(times.tolist(), rows.tolist(), strict=True)]
    return b''.join([*parts, *(data for _, data in sorted(timed))])


def usd(version, events):
    """`events` has, by name: the times, and a column for each variable, such as 'gyro.x(f)'."""
    data, timed = struct.pack('<BHH', 0xBC, version, len(events)), []
    for number, (name, (times, variables)) in enumerate(events.items(), 0xFFFE):
        data += (struct.pack('<H', number) + f'{name}\0'.encode()
                 + struct.pack('<H', len(variables)) + '\0'.join([*variables, '']).encode())
        layout = '<H' + 'IQ'[version - 1] + ''.join(each[-2] for each in variables)
        timed += [(time, struct.pack(layout, number, round(time * 1000**version), *(
            value if kind == 'f' else round(value)
            for kind, value in zip(layout[3:], row, strict=True))))
            for time, *row in np.column_stack([times, *variables.values()]).tolist()]
    data += b''.join(record for _, record in sorted(timed))
    return data + struct.pack('<I', zlib.crc32(data))


def _unsigned(value):
    value %= 2**32
    return bytes([value]) if value < 128 else bytes([128 | value & 127]) + _unsigned(value >> 7)


def _signed(value):
    return _unsigned(2 * value if value >= 0 else -2 * value - 1)


# Fields that a reader must step over, as Betaflight packs them: the names, the encoding in P
# frames, and some groups of each size.
_FILLERS = (
    ('axisI[0],axisI[1],axisI[2]', 7, [b'\x1b', b'\x45I', b'\x90PE', b'\xe4P' + b'IPI' + b'EP']),
    ('rcCommand[0],rcCommand[1],rcCommand[2],rcCommand[3]', 8,
     [b'\x00', b'\x01P', b'\x1b' + b'IIPP', b'\xff' + 8 * b'E']),
    ('vbatLatest,amperageLatest,rssi', 6, [b'\x00', b'\x05\x81\x01I', b'\x07PPP']))
# By field: the encoding and the predictor in I frames, and the predictor in P frames.
_CODING = {'time': (1, 0, 2), 'motor[0]': (1, 11, 3), 'motor': (0, 5, 3), 'eRPM': (1, 0, 1),
           'axisP': (0, 0, 1)}


def blackbox(columns, settings, battery=None):
    """One log, of whole numbers by field. The first is the time.

    `battery` has rows of the volts and the amperes, which only go into the I frames.
    """
    coding = [_CODING.get(name, _CODING.get(name.partition('[')[0], (0, 0, 3)))
              for name in columns]
    fillers = [(name, *((3, 9) if name == 'vbatLatest' else (0, 0)), encoding, 1)
               for names, encoding, _ in _FILLERS
               for name in names.split(',')]
    fields = [('loopIteration', 1, 0, 9, 6), *fillers, *(
        (name, encoding, first, 0, later)
        for name, (encoding, first, later) in zip(columns, coding, strict=True))]
    header = {'Product': 'Blackbox flight data recorder by Nicholas Sherlock', 'Data version': 2,
              **{f'Field {title}': ','.join(str(field[index]) for field in fields)
                 for index, title in enumerate(('I name', 'I encoding', 'I predictor',
                                                'P encoding', 'P predictor'))},
              'Field S name': 'flightModeFlags', 'Field S encoding': 1, 'Field S predictor': 0,
              'gyro_scale': '0x3f800000', 'motorOutput': '158,2047', 'vbatref': 1600, **settings}
    parts = [''.join(f'H {name}:{value}\n' for name, value in header.items()).encode()]
    last = before = None
    for index, row in enumerate(np.column_stack([*columns.values()]).round().astype(int).tolist()):
        if index % 8 == 0:
            offsets = {0: 0, 11: 158, 5: dict(zip(columns, row, strict=True)).get('motor[0]')}
            volts, amperes = (0, 0) if battery is None else map(round, 100 * battery[index])
            filled = bytes(7) + _unsigned((1600 - volts) & 0x3FFF) + _signed(amperes) + bytes(1)
            parts += [b'E\x1e\x81\x01\x00S\x03I', _unsigned(index), filled, *(
                (_signed, _unsigned)[encoding](value - offsets[first])
                for value, (encoding, first, _) in zip(row, coding, strict=True))]
            last = row
        else:
            parts += [b'P', *(groups[index % len(groups)] for *_, groups in _FILLERS), *(
                _signed(value - {1: one, 2: 2 * one - two, 3: int((one + two) / 2)}[later])
                for value, one, two, (*_, later) in zip(row, last, before, coding, strict=True))]
        last, before = row, last
    return b''.join([*parts, b'E\x0f\x04E\xffEnd of log\0', 100 * b'\xff'])


def accelerometer(rows):
    """What one at the body's origin reads, for rows of a flight at 100 Hz with z up."""
    from scipy.spatial.transform import Rotation
    return Rotation.from_quat(rows[:, 7:11]).inv().apply(
        np.gradient(rows[:, 4:7], 0.01, axis=0) + np.array([0, 0, 9.80665]))


def betaflight_log(rows, without=(), yaw=1, start_us=5e6, commands=None, **settings):
    speeds = rows[:, 14:][:, BETAFLIGHT]
    commands = speeds if commands is None else commands[:, BETAFLIGHT]
    fields = {'axisP': rows[:, 14:] @ TORQUES / 32 * (1, 1, yaw),
              'gyroADC': 0 * rows[:, 11:14], 'gyroUnfilt': 10 * np.degrees(rows[:, 11:14]),
              'accSmooth': accelerometer(rows) * 2048 / 9.80665,
              'motor': 48 + commands * 1999 / 8000, 'eRPM': speeds * 6 / 100}
    return blackbox({'time': start_us + 1e6 * rows[:, 0], **{
        f'{name}[{index}]': column for name, values in fields.items() if name not in without
        for index, column in enumerate(values.T)}},
        {'acc_1G': 2048, 'motor_poles': 12, 'blackbox_high_resolution': 1, **settings})
