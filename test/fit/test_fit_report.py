"""The report of a fit to one log, on a phone."""

import numpy as np
import pytest

from drone_sim.cli.main import main
from support import quad_text
from support.flights import HEADER, TRUTH, write_csv
from support.pages import assert_fits, opened

CELLS_OUT_OF_SIGHT = """[...document.querySelectorAll('td, th')].filter(
    cell => cell.getBoundingClientRect().right > cell.closest('.table').getBoundingClientRect()
                                                     .right + 1).length"""


def test_a_phone_shows_the_verdict_every_column_and_a_dozen_rollouts(flight, tmp_path, capsys):
    log, truth = str(write_csv(tmp_path / 'a.csv', HEADER, flight[0][:1000])), tmp_path / 'a.urdf'
    truth.write_text(quad_text(**TRUTH))
    assert main(['fit', 'flight', str(truth), log, '--output', str(tmp_path / 'fit.urdf')]) == 0
    # Four times the mass falls away from the flight faster than the flight itself changes.
    assert main(['replay', str(truth), log, log, '--set', 'mass=4', '--output',
                 str(tmp_path)]) == 0
    printed = capsys.readouterr().out
    with opened(tmp_path / 'fit.html', width=360) as page:
        for name, verdict, kind in (
            ('fit', 'better than holding the state constant, in position, velocity, attitude and '
             'rate.', 'pass'),
            ('report', 'WORSE than holding the state constant, in velocity', 'fail'),
        ):
            if name != 'fit':
                page.goto((tmp_path / f'{name}.html').as_uri())
            assert verdict in page.inner_text(f'#verdict.{kind}') and verdict in printed
            assert page.evaluate(CELLS_OUT_OF_SIGHT) == 0
            assert_fits(page)
            starts = [times[0] for times in page.evaluate('data.flown_times')]
            assert np.diff(starts) == pytest.approx([0.5] * 11)
