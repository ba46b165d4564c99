"""The messages in one of ArduPilot's DataFlash files, as columns."""

import contextlib
import io
import struct
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np

from drone_sim.errors import InputError, import_extra
from drone_sim.quantity import Array

Columns = dict[str, Array]

_HEAD = 3  # bytes before each message's body
_SPARE_BYTES = 528  # A log on flash ends with up to this many that are no messages.
_MOST_COMPLAINTS = 20_000_000  # characters; there is a line for each damaged byte


class _Complaints(io.StringIO):
    def write(self, text: str) -> int:
        if self.tell() > _MOST_COMPLAINTS:
            raise ValueError('too much of it is damaged')
        return super().write(text)


class _Formats(dict[int, Any]):
    """Without those of a wrong length: on one of zero, the library would never get further."""

    def __setitem__(self, number: int, form: Any) -> None:
        if form.len == _HEAD + struct.calcsize(form.msg_struct):
            super().__setitem__(number, form)


def read_dataflash(
    path: Path, names: Collection[str], notes: list[str],
) -> tuple[dict[str, Columns], dict[str, float]]:
    """Return those of these messages that were logged, and the parameters."""
    library = import_extra('pymavlink.DFReader', 'fit')

    def index(log: Any, **_: Any) -> None:
        log.formats = _Formats(log.formats)
        library.DFReader_binary.init_arrays(log)

    # Its indexer in C prints what it finds wrong, or ends the process. The date is of no use here.
    reader = type('Reader', (library.DFReader_binary,), {
        'init_arrays': index, 'init_arrays_fast': index, 'init_clock': lambda _: None})
    try:
        with contextlib.redirect_stdout(sink := _Complaints()), contextlib.redirect_stderr(sink):
            log = reader(str(path))
        with log.filehandle:
            messages = {name: columns for name in names if (columns := _numbers(log, name))}
            form, rows = _rows(log, 'PARM')
            named = (dict(zip(form.columns, row, strict=False)) for row in rows)
            parameters = {library.null_term(row['Name']): float(row['Value'])
                          for row in named if np.isfinite(row['Value'])}
    except Exception:  # A damaged log fails in many ways.
        raise InputError(f"{path}: this is ArduPilot's DataFlash log, but too damaged to be read; "
                         'copy it from the vehicle again.') from None
    unread = log.data_len - sum(form.len * log.counts[form.type] for form in log.formats.values())
    if unread > _SPARE_BYTES:
        notes.append(f'It is damaged, and {unread:,} of its {log.data_len:,} bytes are left out.')
    return messages, parameters


def _rows(log: Any, name: str) -> tuple[Any, list[tuple[Any, ...]]]:
    """By the library's index, since a message object for each row takes many times as long."""
    if not (form := log.formats.get(log.name_to_id.get(name))):
        return None, []
    body = struct.Struct(form.msg_struct)
    return form, [body.unpack_from(log.data_map, offset + _HEAD)
                  for offset in log.offsets[form.type] if offset + form.len <= log.data_len]


def _numbers(log: Any, name: str) -> Columns:
    form, rows = _rows(log, name)
    return {column: (factor or 1) * values for column, factor, values in zip(
        form.columns, form.msg_mults, np.array(rows, float).T, strict=False)} if rows else {}
