import codecs
import csv
import io

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from drone_sim import InputError
from drone_sim.files.table import read_table


def read(folder, content):
    (folder / 'a.csv').write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(folder / 'a.csv', 10**6)


@pytest.mark.parametrize('encode', [
    lambda text: text.encode(), lambda text: text.encode('utf-8-sig'),
    lambda text: text.encode('cp1252'), lambda text: text.encode('utf-16'),
    lambda text: codecs.BOM_UTF16_BE + text.encode('utf-16-be')])
def test_every_usual_encoding_keeps_the_units(tmp_path, encode):
    table = read(tmp_path, encode('time [µs];roll [°]\r\n1;2,5\r\n2;3,5\r\n'))
    assert table.names == ['time [µs]', 'roll [°]'] and table.numbers(1).tolist() == [2.5, 3.5]


@pytest.mark.parametrize(('content', 'times', 'said'), [
    ('t,x,notes\n0,1,"\n1,1,a\n2,3,b\n', [0, 1, 2], 'line 2 opens a quote'),
    ('t,x,notes\n0,1,a\n1,1,"\n2,1,"\n3,1,"\n4,1,"\n', [0, 1, 2, 3, 4], 'line 3 (and 1 more)'),
    ('t,x,notes\n0,1,"two\nlines, 5"\n2,3,b\n', [0, 2], ''),
    ('notes,t,x\n#1,0,1\nb,1,1\n# climb\n#3 c,2,3\n', [1], 'line 2 (and 1 more) begins'),
    ('t,x,notes\n0,1,"was:\n1,50,high"\n2,3,b\n', [0, 2], 'line 2 has a quoted cell'),
    ('t,x,notes\n0,1,a\n1,1,"5 inch\n2,,b', [0, 1, 2], 'line 3 opens a quote'),
    ('t,x\n0,1\n#1,2\n2,3\n', [0, 2], 'line 3 begins with #, so it is left out'),
    ('t,x\n# begin at 0\n0,1\n# then, 3\n2,3\n', [0, 2], ''),
    ('5,6\nt,x\n0,1\n2,3\n', [0, 2], 'line 1 is above the header'),
    ('Date,2024\nt,x,y\n0,1,1\n2,3,3\n', [0, 2], ''),
])
def test_a_row_is_read_or_its_line_is_named(tmp_path, caplog, content, times, said):
    table = read(tmp_path, content)
    assert table.numbers(table.names.index('t')).tolist() == times
    assert said in caplog.text if said else caplog.text == ''


def test_a_first_row_without_values_is_no_header(tmp_path):
    table = read(tmp_path, 't,x\nnan,nan\n1,2\n2,3\n')
    assert (table.names, table.lines) == (['t', 'x'], [2, 3, 4])


def test_a_short_last_row_is_kept_until_a_reader_takes_it_for_cut(tmp_path, caplog):
    table = read(tmp_path, 't,x,y\n0,1,2\n1,1')
    assert (table.lines, caplog.text) == ([2, 3], '')
    assert table.without_cut_row().lines == [2] and 'line 3 is short' in caplog.text


def test_a_quote_that_swallows_more_than_a_cell_can_hold_is_refused_at_its_line(tmp_path):
    with pytest.raises(InputError, match=r'line 3: .*check the quotes'):
        read(tmp_path, 't,x,notes\n0,1,a\n1,1,"\n' + '2,3,b\n' * 50_000)


@given(st.lists(st.text('ab "#\',;', max_size=6), min_size=2, max_size=8),
       st.sampled_from(',;\t'), st.booleans())
def test_no_note_costs_a_row(tmp_path_factory, notes, delimiter, notes_first):
    assume(not (notes_first and any(note.strip().startswith('#') for note in notes)))  # a comment
    rows = [['time', 'x', 'notes'], *([n, n / 4, note] for n, note in enumerate(notes))]
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(
        row[::-1] if notes_first else row for row in rows)
    table = read(tmp_path_factory.mktemp('table'), text.getvalue())
    assert table.numbers(table.names.index('time')).tolist() == list(range(len(notes)))
