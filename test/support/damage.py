"""Seeded damage to text and to bytes, and what a reader has to do with it."""

import os
import random
import re
import struct
import time
import traceback

from drone_sim import InputError
from support import scaled

SEED = int(os.getenv('DRONE_SIM_SEED', '0'))
LONGEST_S = 5  # of the processor's time, for one small file
ODD = [b'', b'0', b'-1', b'1e308', b'1e-320', b'nan', b'inf', b'1,5', b'9' * 400, b'"', b'<', b'[',
       b']', b'{', b'(', b')', b':', b',', b';', b'\n', b' ', b'\x00', b'\xff', b'*a', b'&a',
       b'${',
       'é²'.encode(), b'../', b'null', b'[]', b'{}', b'**', b'not', b'#', b'1 2']
ODD_FLOATS = [0.0, -1.0, 1e-40, 3e38, -3e38, float('nan'), float('inf'), -float('inf')]
ODD_BYTES = [b'\0', b'\1', b'\x7f', b'\x80', b'\xff', bytes(4), b'\xff' * 2, b'\xff' * 8,
             b'\xff\xff\xff\x7f', struct.pack('<d', 1e300),
             *(struct.pack('<f', number) for number in ODD_FLOATS)]
# It says what is needed or what to do, or another clause follows the problem.
_REMEDY = re.compile(r' must | needs |: (put|name|write) |(;|[.?!]["\')]?)\s+\S')


def damaged(content, count):
    chooser = random.Random(len(content) + SEED)
    for _ in range(count):
        parts = re.findall(rb'[\w.+-]+|.', content, re.S)
        for _ in range(chooser.choice([1, 1, 2, 5])):
            # Headers and first rows matter most.
            place = int(len(parts) * chooser.random()**chooser.choice([1, 6]))
            numbers = [n for n in range(place, min(place + 30, len(parts)))
                       if parts[n][-1:].isdigit()]
            if numbers and chooser.random() < 0.5:
                parts[numbers[0]] = chooser.choice(ODD[:9])
            else:
                parts[place:place + chooser.choice([0, 1, 1, 1, 20, 10**6])] = [
                    chooser.choice(chooser.choice([ODD, parts]))]
        yield b''.join(parts)


def with_damaged_bytes(content, chooser):
    """Overwritten, cut short, or with a piece that is missing or comes from elsewhere."""
    data = bytearray(content)
    for _ in range(chooser.choice([1, 1, 2, 5])):
        place, other = (int(len(data) * chooser.random()**chooser.choice([1, 3])) for _ in 'ab')
        size, how = chooser.choice([1, 3, 40, 400]), chooser.random()
        if how < 0.7:
            new = chooser.choice([chooser.choice(ODD_BYTES), chooser.randbytes(1)])
            data[place:place + len(new)] = new
        elif how < 0.9:
            data[place:place + size * chooser.randrange(2)] = (
                data[other:other + size * chooser.randrange(2)])
        else:
            del data[place:]
    return bytes(data)


def damaged_bytes(content, count):
    chooser = random.Random(len(content) + SEED)
    return (with_damaged_bytes(content, chooser) for _ in range(count))


def survives(path, content, read, count, damage=damaged, long_count=None):
    """Each variant is read, or refused with its place and a remedy. Those that fail are kept."""
    path.write_bytes(content)
    read(path)
    refused, faults = 0, {}
    for number, variant in enumerate(damage(content, scaled(count, long_count or 30 * count))):
        path.write_bytes(variant)
        began, fault, detail = time.process_time(), '', ''
        try:
            read(path)
        except InputError as error:
            refused, detail = refused + 1, str(error)
            fault = (f'no place, from {_origin(error)}' if str(path.parent) not in detail
                     else '' if _REMEDY.search(detail) else f'no remedy, from {_origin(error)}')
        except Exception as error:
            fault, detail = f'{type(error).__name__}, from {_origin(error)}', str(error)
        if time.process_time() - began > LONGEST_S:
            fault = 'slow'
        if fault and fault not in faults:
            (kept := path.with_name(f'{number}_{path.name}')).write_bytes(variant)
            faults[fault] = f'{fault}: {detail:.300} ({kept})'
    assert not faults, '\n'.join(faults.values())
    assert refused


def survives_in_place(path, read, count, damage=damaged, long_count=None):
    """For a good file that is there already."""
    survives(path, path.read_bytes(), read, count, damage, long_count)


def _origin(error):
    frames = traceback.extract_tb(error.__traceback__)
    ours = [frame for frame in frames if f'{os.sep}drone_sim{os.sep}' in frame.filename]
    last = (ours or frames)[-1]
    return f'{os.path.basename(last.filename)}:{last.lineno}'
