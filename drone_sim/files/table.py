"""Reading CSV files as people save them."""

import contextlib
import csv
import io
import math
import re
import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from drone_sim.errors import InputError, read_limited, warn
from drone_sim.quantity import Array

_DELIMITERS = '\t;|, '
_SAMPLE_LINES, _MOST_COLUMNS = 200, 5000
_SAMPLE_CHARACTERS = 200_000
_LARGEST = 1e30
_COMMENT = re.compile('#(?![A-Z][A-Z/0]+[!?]?$)')  # but not a spreadsheet's #N/A or #VALUE!
_NUMBER = re.compile(r'[-+−]?([.,]\d+|\d[\d.,]*(?<!,))([eE][-+−]?\d+)?')
_MISSING = ('', 'nan', '-nan', 'na', 'n/a', '#n/a', 'null', 'none', '-', '--')
# With one mark before three digits, as in 1,234, a number could be either.
_GROUPED = re.compile(r'[-+]?[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*')
_STRAY_QUOTE = ('opens a quote that runs over the rows after it, which are read as rows all the '
                'same; remove the quote.')
_LONG_CELL = ('has a quoted cell that runs over lines of numbers; if those are rows, remove the '
              'quotes.')

Row = tuple[int, list[str]]  # with its line


@dataclass(frozen=True, eq=False)
class Table:
    path: Path
    header_line: int
    names: list[str]  # with any units from a row under them, in brackets
    lines: list[int]
    rows: list[list[str]]
    decimal_marks: str  # those that the file is seen to use
    may_be_cut: bool  # Its last row is short, and has no line end.
    may_diverge: bool = False  # An infinite or huge number then counts as missing.

    def without_cut_row(self) -> 'Table':
        """A logger may have stopped within it, and then its last number is cut too."""
        if not self.may_be_cut:
            return self
        _say(self.path, self.lines[-1:], 'is short and has no line end, so it is left out as cut '
             'off; complete it to keep it.')
        return replace(self, lines=self.lines[:-1], rows=self.rows[:-1], may_be_cut=False)

    def place(self, row: int, column: int) -> str:
        return f'{self.path}: line {self.lines[row]}: {self.names[column]}'

    def numbers(self, column: int, may_be_missing: bool = True) -> Array:
        cells = [row[column] if column < len(row) else '' for row in self.rows]
        if self.decimal_marks == '.':
            with contextlib.suppress(ValueError):
                values = np.array(cells, float)
                if (abs(values) < _LARGEST).all():
                    return values
        values = np.empty(len(cells))
        for row, cell in enumerate(cells):
            try:
                values[row] = math.nan if cell.lower() in _MISSING else self._number(cell)
            except InputError as error:
                raise InputError(f'{self.place(row, column)} is "{cell}", {error}') from None
            except ValueError:
                values[row] = math.inf
            else:
                if self.may_diverge and abs(values[row]) >= _LARGEST:
                    values[row] = math.nan
            if abs(values[row]) >= _LARGEST or (math.isnan(values[row]) and not may_be_missing):
                raise InputError(f'{self.place(row, column)} is "{cell[:80]}"; give a plain '
                                 'number, like 1234.5.')
        return values

    def _number(self, cell: str) -> float:
        cell = re.sub(r"(?<=\d)[\s'](?=\d{3}\b)", '', cell.replace('−', '-'))
        if grouped := _GROUPED.fullmatch(cell):
            if len(self.decimal_marks) != 1:
                raise InputError(f'where "{grouped[1]}" could be the decimal mark or not; save '
                                 'the file with decimal points, and no thousands separators.')
            if grouped[1] != self.decimal_marks:
                cell = cell.replace(grouped[1], '')
        elif ',' in cell and '.' in cell:
            cell = cell.replace(min(',.', key=cell.index), '')
        return float(cell.replace(',', '.'))


def read_text(path: Path, limit: int, remedy: str) -> str:
    from bs4 import UnicodeDammit  # It is slow to import.
    return UnicodeDammit(read_limited(path, limit, remedy),
                         user_encodings=['utf-8', 'cp1252']).unicode_markup or ''


def read_table(path: Path, limit: int) -> Table:
    """Every line that could be a row is either in the table, or is named in a warning."""
    text = read_text(path, limit, 'use fewer rows or columns.')
    # csv.Sniffer would give up on rows of unequal length, and be misled by quotes in notes.
    sample = '\n'.join(text[:_SAMPLE_CHARACTERS].splitlines()[:_SAMPLE_LINES])
    delimiter = max(_DELIMITERS, key=lambda tried: _share_of_numbers(path, sample, tried))
    remarks: dict[str, list[int]] = defaultdict(list)
    rows = list(_rows(path, text, delimiter, remarks))
    for what, lines in remarks.items():
        _say(path, lines, what)
    (header_line, header), units, body = _split(path, rows)
    lower = [name.lower() for name in header]
    body = [(line, cells) for line, cells in _without_comments(path, body)
            if cells != units and not (cells[0].lower() == lower[0]
                                       and [cell.lower() for cell in cells] == lower)]
    _say(path, [line for line, cells in rows[:_SAMPLE_LINES] if line < header_line and body
                and _count_numbers(cells) >= max(_count_numbers(body[0][1]), 2)],
         f'is above the header on line {header_line}, and is left out; move it below that.')
    for line, cells in body:
        if any(cells[len(header):]):
            raise InputError(f'{path}: line {line}: a value has no name above it; check the '
                             'separators, and use a decimal point.')
    names = [f'{name} [{unit.strip("[]()")}]'
             if unit.strip('-') and name[-1:] not in '])' else name
             for name, unit in zip(header, units + [''] * len(header), strict=False)]
    values = [cells for _, cells in body]
    may_be_cut = len(body) > 1 and len(values[-1]) < len(values[-2]) and text[-1] not in '\r\n'
    return Table(path, header_line, names, [line for line, _ in body], values,
                 _decimal_marks(values, delimiter), may_be_cut)


def _say(path: Path, lines: list[int], what: str) -> None:
    if lines:
        more = f' (and {len(lines) - 1} more)' if len(lines) > 1 else ''
        warn(f'{path}: line {lines[0]}{more} {what}')


def _rows(path: Path, text: str, delimiter: str, remarks: dict[str, list[int]]) -> Iterator[Row]:
    """A quoted cell may have line breaks, but a stray quote swallows no rows."""
    def split(lines: Iterable[str], strict: bool = False) -> Iterator[list[str]]:
        for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict):
            yield [cell.strip() for cell in row]

    def is_closed(lines: list[str]) -> bool:
        with contextlib.suppress(csv.Error):
            return bool(list(split(lines, strict=True)))
        return False

    def source() -> Iterator[str]:
        for line in io.StringIO(text.replace('\0', ''), newline=None):
            taken.append(line)
            yield line

    number, taken = 1, list[str]()
    try:
        for cells in split(source()):
            apart = [next(split([line]), []) for line in taken] if len(taken) > 1 else []
            hides_numbers = bool(apart) and sum(map(_count_numbers, apart)) > _count_numbers(cells)
            hides_rows = hides_numbers and any(_count_numbers(row) >= 2 for row in apart[1:])
            # A cell that is only a quote is a ditto mark.
            if (hides_rows and not apart[0][-1]) or (hides_numbers and not is_closed(taken)):
                remarks[_STRAY_QUOTE].append(number)
                yield from (row for row in enumerate(apart, number) if any(row[1]))
            elif any(cells):
                if hides_rows:
                    remarks[_LONG_CELL].append(number)
                yield number, cells
            number += len(taken)
            taken.clear()
    except csv.Error:
        raise InputError(f'{path}: line {number}: a cell is past the limit of '
                         f'{csv.field_size_limit():,} characters; check the quotes, and that this '
                         'is a table.') from None


def _without_comments(path: Path, body: list[Row]) -> list[Row]:
    marked = {line: cells for line, cells in body if _COMMENT.match(cells[0])}
    _say(path, [line for line, cells in marked.items()
                if _count_numbers([cells[0].lstrip('# '), *cells[1:]]) >= 2],
         'begins with #, so it is left out as a comment; remove the # to keep it.')
    return [row for row in body if row[0] not in marked]


def _count_numbers(cells: list[str]) -> int:
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)


def _holds_units(cells: list[str]) -> bool:
    return not _count_numbers(cells) and max(map(len, cells)) < 12 and any(
        re.fullmatch(r'[\[(].*[\])]|-|s|ms|m|N|g|rad/s', cell) for cell in cells)


def _share_of_numbers(path: Path, sample: str, delimiter: str) -> float:
    """Of the cells in the later rows, which are past any titles."""
    try:
        every = [cells for _, cells in _rows(path, sample, delimiter, defaultdict(list))]
    except InputError:
        return 0
    if not any(sum(bool(re.search(r'[^\W\d]', cell)) for cell in cells) > 1
               and not _count_numbers(cells) for cells in every):
        return 0  # It splits no header.
    rows = [cells for cells in every if not _COMMENT.match(cells[0])]
    shares = [(_count_numbers(cells) + 0.1) / (sum(map(bool, cells)) + 0.1)
              if len(cells) > 1 else 0 for cells in rows[len(rows) // 2:]]
    return statistics.median_high(shares or [0])


def _split(path: Path, rows: list[Row]) -> tuple[Row, list[str], list[Row]]:
    """Return the header, the row of units, and the rest. Titles have few cells."""
    width = statistics.median_low([sum(map(bool, cells)) for _, cells in rows[:_SAMPLE_LINES]]
                                  or [0])
    for index, (line, cells) in enumerate(rows[:_SAMPLE_LINES]):
        named = [cell for cell in cells if cell]
        following = [row for _, row in rows[index + 1:index + 20]
                     if (not _COMMENT.match(row[0]) or _count_numbers(row) >= 2)
                     and {cell.lower() for cell in row} != {'nan'}]
        if _count_numbers(named) or len(named) < max(2, min(width, 3), width / 2) or not following:
            continue
        units = following[0] if _holds_units(following[0]) else []
        under = following[1:] if units else following
        if under and _count_numbers(under[0]):
            if len(cells) > _MOST_COLUMNS:
                raise InputError(f'{path}: there are more columns than the limit of '
                                 f'{_MOST_COLUMNS}; keep those that are needed.')
            names = cells[1:] if cells[0] == '#' and len(cells) > len(following[-1]) else cells
            return (line, [names[0].lstrip('#% '), *names[1:]]), units, rows[index + 1:]
    raise InputError(f'{path}: no header with numbers under it was found; begin with a line that '
                     'names the columns, and separate them by commas, semicolons or tabs.')


def _decimal_marks(rows: list[list[str]], delimiter: str) -> str:
    clear = set()
    for row in rows[::1 + len(rows) // 2000]:
        for cell in row:
            if _NUMBER.fullmatch(cell) and not _GROUPED.fullmatch(cell):
                clear.update(re.findall('[.,]', cell)[-1:])
    if clear:
        return ''.join(sorted(clear))
    has_commas = any(',' in cell and _NUMBER.fullmatch(cell) for row in rows[:2000]
                     for cell in row)
    # Spreadsheets separate by semicolons where the point groups thousands.
    return '' if has_commas or delimiter == ';' else '.'
