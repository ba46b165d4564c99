"""A report says what happened: no more, and no less."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drone_sim.scenario import load_scenario, run_scenario, run_sweep
from drone_sim.scenario.sweeps.importance import failing_range
from support import scenario_file
from support.pages import assert_fits, data_of, opened


@given(st.integers(0, 2**32), st.integers(20, 400), st.floats(0.1, 0.4), st.floats(0.6, 0.9))
def test_failures_on_both_sides_leave_a_safe_middle(seed, count, lower, upper):
    values = np.random.default_rng(seed).uniform(-20, 20, count)
    passed = (values > np.quantile(values, lower)) & (values < np.quantile(values, upper))
    failed = (~passed).sum()
    assert failing_range('gust', 'm/s', values, passed) == (
        f'Fails below {values[passed].min():.4g} m/s and above {values[passed].max():.4g} m/s of '
        f'gust, where {failed} of {failed} runs fail. Every run between passes.')


@pytest.mark.parametrize(('outcomes', 'expected'), [
    ('..x...x' + 70 * '.' + 'x.x', 'Fails below 7 and above 76 of a, where 4 of 10 runs fail. '
                                   'Every run between passes.'),
    ('x.x', 'Fails below 1 and above 1 of a, where 2 of 2 runs fail. Every run between passes.'),
    (10 * '.' + 'xx' + 20 * '.' + 'xxx', 'Fails from 10 to 11 and above 31 of a, where 5 of 5 '
                                         'runs fail. Every run between passes. Every run up to 9 '
                                         'passes.'),
    (10 * '.' + 'x.xx.xx' + 10 * '.', 'The failures have a from 10 to 16, where 5 of 7 runs fail. '
                                      'Every run up to 9 passes. Every run from 17 on passes.'),
    (30 * '.' + 'x.xxx.', 'The failures have a from 30 to 34, where 4 of 5 runs fail. Every run '
                          'up to 29 passes.'),
    ('xxxx.x' + 4 * '....x...' + 'x.xxxx', 'Fails mostly below 6 and above 37 of a, where 10 of '
                                           '12 runs fail. So do 4 of the other 32.'),
    (3 * '.x.......' + 'xxx.xxx' + 3 * '.......x.', 'Fails mostly from 27 to 33 of a, where 6 of '
                                                    '7 runs fail. So do 6 of the other 54.'),
    (30 * 'x' + 3 * '.......x' + 20 * '.' + 3 * 'x.......' + 30 * 'x',
     'Fails mostly below 30 and above 97 of a, where 60 of 60 runs fail. So do 6 of the other '
     '68.'),
    (8 * 'x..', 'The failures have a from 0 to 21, where 8 of 22 runs fail.')],
    ids=['rare on both sides', 'a grid', 'a band and a side', 'a band', 'a lucky last run',
         'both sides among strays', 'a band among strays', 'a clear stretch among strays',
         'strays alone'])
def test_only_a_stretch_that_stands_out_is_called_safe(outcomes, expected):
    passed = np.array([letter == '.' for letter in outcomes])
    assert failing_range('a', '', np.arange(len(passed), dtype=float), passed) == expected


@pytest.mark.parametrize(('events', 'expected'), [
    ({0.2: 0.95, 0.5: 1}, 'at 95% from 0.2 s to 0.5 s'),
    ({0.2: 0.9, 0.5: 0.6}, 'at 60% from 0.5 s'),
    ({0.2: 0.5, 0.5: 0}, 'failed at 0.5 s'), ({0.2: 0, 0.5: 1}, 'failed from 0.2 s to 0.5 s')])
def test_only_a_rotor_that_gives_nothing_has_failed(tmp_path, events, expected):
    run_scenario(load_scenario(scenario_file(tmp_path, 'events:\n' + ''.join(
        f'- {{when: time >= {time}, set: {{rotor.1.efficiency: {value}}}}}\n'
        for time, value in events.items()))), tmp_path)
    assert [series['fault'] for series in data_of(tmp_path / 'report.html')['plots'][-1]['series']
            ] == ['', expected, '', '']


LATE = """variables: {moment: 20}
events:
- {name: early, when: time >= 0.1}
- {name: <b>late</b>, when: time >= moment}
expect: [{name: low, always: position.z < 1 and abs(position.x) < 2, during: [0.2, 0.5]}]
output: {properties: [position.z]}
sweep: {vary: {moment: [0.5, 2, 3]}}"""
CONDITION = 'always: position.z < 1 and abs(position.x) < 2 during [0.2, 0.5]'


def test_a_run_says_which_event_never_fired_and_what_was_expected(tmp_path):
    result = run_scenario(load_scenario(scenario_file(tmp_path, LATE)), tmp_path)
    assert result.lines() == [
        'note  the event "<b>late</b>" never fired', f'pass  low ({CONDITION})',
        'PASSED: 1 expectations, in 1 s of flight; 1 event never fired']
    with opened(tmp_path / 'report.html', width=360) as page:
        assert page.inner_text('.condition') == CONDITION
        assert page.inner_text('tr.note').split() == ['never', 'fired', '<b>late</b>']
        assert_fits(page)


def test_a_sweep_counts_the_runs_in_which_an_event_never_fired(tmp_path):
    summary = run_sweep(load_scenario(scenario_file(tmp_path, LATE)), tmp_path)
    data = data_of(tmp_path / 'report.html')
    assert [*summary.notes] == data['notes'] == [
        'The event "<b>late</b>" never fired in 2 of 3 runs.']
    assert data['checks'][0]['condition'] == CONDITION


@pytest.mark.parametrize(('overrides', 'row'), [
    ({'mass': 1.2, 'inertia.xy': 5}, None), ({'payload.mass': 0.2, 'inertia.xy': 5}, None),
    ({'sweep.vary.mass': [1, 1.2], 'initial.trim': True, 'gravity': 90}, 1)])
def test_a_run_that_cannot_start_shows_the_mass_that_it_was_given(tmp_path, overrides, row):
    result = run_scenario(load_scenario(scenario_file(tmp_path, ''), overrides), tmp_path, row=row)
    assert result.error.startswith('at t = 0 s')
    assert '1.2 kg at the start' in data_of(tmp_path / 'report.html')['about'][0]
