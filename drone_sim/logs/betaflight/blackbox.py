"""The frames in a Blackbox file, as columns.

A file holds a log for each time that the vehicle was armed. After a log's header, an I frame gives
each field, and the P frames up to the next give only its difference from a prediction. Frames have
neither a length nor a checksum.
"""

import itertools
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from drone_sim.errors import InputError
from drone_sim.quantity import Array, Indices, Mask

SIGNATURE = b'H Product:Blackbox'
_HEADER_LINE = re.compile(rb'H ([^:\n]{1,100}):([^\n]{0,5000})\n')
_MOST_FIELDS = 200

# The encodings.
_SIGNED, _UNSIGNED, _NEGATED, _TAG8_8SVB, _TAG2_3S32, _TAG8_4S16, _NULL = 0, 1, 3, 6, 7, 8, 9
_NUMBER = rb'[\x80-\xff]{0,4}[\x00-\x7f]'  # seven bits to a byte, the lowest first
# By type: a beep or disarming; logging resumed or a new mode; an adjustment; the end.
_EVENT = (rb'E(?:[\x00\x0f]@|[\x0e\x1e]@@|\x0d(?:[\x00-\x7f]@|[\x80-\xff].{4})'
          rb'|\xffEnd of log[^\0]{0,40}\0)').replace(b'@', _NUMBER)

# The predictors.
_PREVIOUS, _LINE, _MEAN_OF_TWO, _MIN_THROTTLE, _FIRST_MOTOR, _MIN_MOTOR = 1, 2, 3, 4, 5, 11
_FIRST_VOLTAGE = 9


@dataclass(frozen=True, eq=False)
class Log:
    header: Mapping[str, str]
    columns: dict[str, Array]  # as the firmware's whole numbers; the time is in µs
    skipped_bytes: int  # that were no frames

    @property
    def seconds(self) -> Array:
        """From its first frame. The firmware's clock wraps around."""
        times = self.columns['time']
        return np.asarray((times - times[0]) % 2**32 / 1e6)

    def number(self, name: str, default: float) -> float:
        return float(numbers[0]) if (numbers := _integers(self.header, name)) else default


def read_blackbox(place: str, data: bytes, wanted: re.Pattern[str]) -> Iterator[Log]:
    """Each has the time, and those fields whose names are wanted."""
    for part in data.split(SIGNATURE)[1:]:
        header, at = {}, part.find(b'\n') + 1
        while line := _HEADER_LINE.match(part, at):
            header[line[1].decode('latin-1')], at = line[2].decode('latin-1').strip(), line.end()
        names = header.get('Field I name', '').split(',')
        if 'time' not in names or len(names) > _MOST_FIELDS or any(
                len(_integers(header, f'Field {frame} {what}')) != len(names)
                for frame in 'IP' for what in ('encoding', 'predictor')):
            yield Log(header, {}, len(part))
            continue
        kept = {name: index for index, name in enumerate(names)
                if name == 'time' or wanted.fullmatch(name)}
        yield _decode(place, header, kept, part[at:].rstrip(b'\xff'))  # That is erased flash.


def _integers(header: Mapping[str, str], name: str) -> list[int]:
    return [int(digits) for digits in re.findall(r'-?\d{1,10}', header.get(name, ''))]


def _tagged(rest: Callable[[int], bytes]) -> bytes:
    """The pattern of a group of fields, whose first byte says what follows."""
    tags: dict[bytes, bytes] = {}
    for tag in range(256):
        tags[rest(tag)] = tags.get(rest(tag), b'') + rb'\x%02x' % tag
    return b'(?:%b)' % b'|'.join(b'[%b]%b' % (group, after) for after, group in tags.items())


def _group(encoding: int, count: int) -> bytes:
    def pairs(tag: int, fields: int) -> list[int]:
        return [tag >> 2 * index & 3 for index in range(fields)]

    if encoding == _TAG8_8SVB:  # a bit for each field that is not zero
        return _NUMBER if count == 1 else _tagged(
            lambda tag: b'(?:%b){%d}' % (_NUMBER, tag.bit_count()))
    if encoding == _TAG2_3S32:  # three of 2, 4 or 6 bits, or of 1 to 4 bytes each
        return _tagged(lambda tag: b'.{%d}' % (tag >> 6 if tag < 192 else 3 + sum(pairs(tag, 3))))
    return _tagged(lambda tag: b'.{%d}' % (  # four of 0, 1, 2 or 4 half bytes each
        (sum((0, 1, 2, 4)[size] for size in pairs(tag, 4)) + 1) // 2))


def _frame(place: str, kind: str, encodings: list[int], kept: Mapping[str, int]) -> bytes:
    """A pattern that captures the kept fields.

    In a P frame's group they count as unchanged, so they only follow the I frames.
    """
    pattern, index, captured = kind.encode(), 0, {*kept.values()}
    while index < len(encodings):
        encoding, count = encodings[index], 1
        if encoding in (_SIGNED, _UNSIGNED, _NEGATED):
            pattern += b'(%b)' % _NUMBER if index in captured else _NUMBER
            captured.discard(index)
        elif encoding in (_TAG8_8SVB, _TAG2_3S32, _TAG8_4S16):
            count = {_TAG2_3S32: 3, _TAG8_4S16: 4}.get(encoding) or len(list(itertools.takewhile(
                lambda other: other == _TAG8_8SVB, encodings[index:index + 8])))
            held = captured & {*range(index, index + count)} if kind == 'P' else set()
            pattern += _group(encoding, count) + b'()' * len(held)
            captured -= held
        elif encoding != _NULL:
            break
        index += count
    if index < len(encodings) or captured:
        raise InputError(f'{place}: its {kind} frames are encoded in a way that is not read; '
                         'log with Betaflight 4 or later.')
    return pattern


def _decode(place: str, header: Mapping[str, str], kept: Mapping[str, int], data: bytes) -> Log:
    def compiled(*patterns: bytes) -> re.Pattern[bytes]:
        # Only the start of another frame shows that this one was whole.
        return re.compile(b'(?:%b)(?=[IPSGHE]|\\Z)' % b'|'.join(patterns), re.DOTALL)

    encodings = {kind: _integers(header, f'Field {kind} encoding')[:_MOST_FIELDS]
                 for kind in 'IPSGH'}
    whole, change = (compiled(_frame(place, kind, encodings[kind], kept)) for kind in 'IP')
    other = compiled(_EVENT, *(_frame(place, kind, encodings[kind], {})
                               for kind in 'SGH' if encodings[kind]))
    fields, starts, at, skipped = list[bytes](), list[int](), 0, 0
    while found := ((change.match(data, at) if starts else None) or whole.match(data, at)
                    or other.match(data, at) or whole.search(data, at)):
        if found.re is whole:
            starts.append(len(fields) // len(kept))
        skipped, at = skipped + found.start() - at, found.end()
        fields += found.groups()
    if len(starts) < 2:
        return Log(header, {}, 0)
    values = _predicted(place, header, kept, _unsigned(fields).reshape(-1, len(kept)),
                        np.array(starts))
    is_sound = _sound(values[:, [*kept].index('time')], np.array(starts))
    return Log(header, dict(zip(kept, values[is_sound].T.astype(float), strict=True)), skipped)


def _unsigned(fields: list[bytes]) -> Indices:
    digits = np.array(fields, 'S5').view(np.uint8).reshape(-1, 5)
    return np.asarray(sum((digits[:, n] & 127).astype(np.int64) << 7 * n for n in range(5)))


def _predicted(
    place: str, header: Mapping[str, str], kept: Mapping[str, int], raw: Indices, starts: Indices,
) -> Indices:
    def of_kept(kind: str, what: str) -> Indices:
        return np.array(_integers(header, f'Field {kind} {what}'))[[*kept.values()]]

    def signed(kind: str, rows: Indices) -> Indices:
        numbers = np.where(of_kept(kind, 'encoding') == _SIGNED, (rows >> 1) ^ -(rows & 1), rows)
        numbers = np.where(of_kept(kind, 'encoding') == _NEGATED,  # of 14 bits
                           0x2000 - (rows ^ 0x2000), numbers)
        return numbers.astype(np.int32).astype(np.int64)  # The firmware's sums wrap around.

    offsets = {0: 0, _FIRST_MOTOR: 0, _MIN_THROTTLE: [*_integers(header, 'minthrottle'), 0][0],
               _MIN_MOTOR: [*_integers(header, 'motorOutput'), 0][0],
               _FIRST_VOLTAGE: [*_integers(header, 'vbatref'), 0][0]}
    first, later = of_kept('I', 'predictor'), of_kept('P', 'predictor')
    if not ({*first} <= {*offsets} and {*later} <= {0, _PREVIOUS, _LINE, _MEAN_OF_TWO}):
        raise InputError(f'{place}: its fields are predicted in a way that is not read; log with '
                         'Betaflight 4 or later.')
    values = signed('P', raw)
    last: Indices = signed('I', raw[starts]) + np.array([offsets[code] for code in first])
    if 'motor[0]' in kept:
        last += (first == _FIRST_MOTOR) * last[:, [[*kept].index('motor[0]')]]
    values[starts], before, lengths = last, last, np.diff(starts, append=len(raw))
    # All runs of P frames advance together. No firmware writes one that is longer than this.
    for step in range(1, min(lengths.max(), 1024)):
        goes_on = lengths > step
        starts, lengths, last, before = (part[goes_on] for part in (starts, lengths, last, before))
        values[starts + step] += np.select(
            [later == _PREVIOUS, later == _LINE, later == _MEAN_OF_TWO],
            [last, 2 * last - before, np.trunc((last + before) / 2).astype(np.int64)])
        last, before = values[starts + step], last
    return values


def _sound(times: Indices, starts: Indices) -> Mask:
    """A run is trusted if its times lead up to the next I frame, as no damaged run's would."""
    steps = np.diff(times, append=times[-1]) % 2**32
    is_even = (steps > 0) & (steps < 4 * np.median(steps))
    return np.repeat(np.logical_and.reduceat(is_even, starts), np.diff(starts, append=len(times)))
