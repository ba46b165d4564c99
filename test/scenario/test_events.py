import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from drone_sim import Simulation
from drone_sim.scenario import load_scenario, run_scenario
from support import ROOT, G, need, quad

FALLING = 'initial: {position: [0, 0, 100]}\n'


@pytest.mark.parametrize('path', sorted(
    path for path in (ROOT / 'config' / 'scenarios').glob('*.yaml')
    if not path.stem.startswith('autopilot_')),  # Those are flown in test/autopilot.
    ids=lambda path: path.stem)
def test_shipped_scenarios_pass(path):
    if 'pybullet' in path.read_text():
        need('pybullet')
    result = run_scenario(load_scenario(path.stem))
    assert result.passed and result.checks and result.events, result.lines()


def test_it_flies_what_the_library_would(fly):
    _, log = fly(FALLING + """properties: {drag.linear.x: 0.5}
events:
- {when: time >= 0.2, set: {rotor.0.command_rpm: 3000, wind.x: 4}}
- {when: time >= 0.5, set: {mass: 2, external.force.y: 1e-1}}""")
    sim = Simulation(quad())
    sim.reset((0, 0, 100))
    for change, steps in (({'drag.linear.x': 0.5}, 200),
                          ({'rotor.0.command_rpm': 3e3, 'wind.x': 4}, 300),
                          ({'mass': 2, 'external.force.y': 0.1}, 500)):
        sim.update(change)
        sim.step(steps=steps)
    assert_array_equal(log['time'], np.arange(101) / 100)
    for name in ('position.x', 'velocity.y', 'attitude.roll', 'rotor.0.rpm'):
        assert log[name][-1] == sim[name][0]


@pytest.mark.parametrize('name', ['wind.x', 'level', 'payload.mass'])
@pytest.mark.parametrize(('change', 'curve'), [
    ('5', lambda t: 4 * (t >= 0)), ('{by: 2}', lambda t: 2 * (t >= 0)),
    ('{to: 3, action: ramp, tc: 0.4}', lambda t: 2 * np.clip(t / 0.4, 0, 1)),
    ('{by: -1, action: exp, tc: 1e-1}', lambda t: np.exp(-np.maximum(t, 0) / 0.1) - 1),
])
def test_changes_follow_their_curves_after_the_delay(fly, name, change, curve):
    result, log = fly(f"""variables: {{level: 1}}
properties: {{wind.x: 1, payload.mass: 1}}
events: [{{when: time >= 0.1, delay: 0.2, set: {{{name}: {change}}}, message: now}}]
output: {{properties: [{name}]}}""")
    assert_allclose(log[name], 1 + curve((log['time'] - 0.3).round(9)), atol=1e-9)
    assert [(mark.time, mark.message) for mark in result.events] == [(0.3, 'now')]


def test_once_persistent_and_continuous(fly):
    result, log = fly("""variables: {a: 0, b: 0, c: 0, d: 0}
events:
- {when: time % 0.25 >= 0.125, set: {a: {by: 1}}}
- {when: time % 0.25 >= 0.125, firing: persistent, set: {b: {by: 1}}}
- {when: 0.2 <= time <= 0.6, firing: continuous, set: {c: 2 * time}}
- {when: time < 0.5, firing: persistent, set: {d: {to: 1, action: ramp}}}
output: {properties: [a, b, c, d]}""")
    assert result.final == pytest.approx({'a': 1, 'b': 4, 'c': 1.2, 'd': 0.499})
    assert log['c'][30] == 0.6


def test_a_later_change_takes_over_and_an_event_can_end_the_run(fly):
    result, log = fly(FALLING + """events:
- {when: true, set: {wind.x: {to: 9, action: exp}}}
- {when: time >= 0.2, set: {wind.x: 1}}
- {when: position.z < 99, end: true}
output: {properties: [wind.x]}""")
    assert result.end_time == log['time'][-1] == math.ceil(1000 * (2 / G)**0.5) / 1000
    assert (log['wind.x'][20:] == 1).all()


def test_expectations_give_the_time_and_the_value(fly):
    result, _ = fly(FALLING + """expect:
- always: velocity.z > -5
- {always: velocity.z > -5, during: [0, 0.5]}
- {eventually: position.z < 99, during: [0.1, 0.4]}
- eventually: position.z < 99
- {name: speed, at_end: abs(velocity.z) < 1}
- {always: position.z < 99, during: [0.6, 5]}
- always: sqrt(-position.z) > 0""")
    assert [(check.passed, check.time) for check in result.checks] == [
        (False, 0.51), (True, 0.5), (False, 0.4), (True, 0.452), (False, 1), (True, 1), (False, 0)]
    assert result.checks[0].detail == 'false at t = 0.51 s, velocity.z = -5.00139'
    assert str(result.checks[4]).startswith('speed: false at t = 1 s, the left side = 9.80665')
    assert not result.passed


def test_an_expectation_that_was_never_settled_fails(fly):
    result, _ = fly('events: [{when: time >= 0.1, end: true}]\n'
                    'expect: [{always: mass > 0, during: [0.5, 1]},'
                    '         {always: mass > 0, during: [0, 1]}]')
    for check in result.checks:
        assert not check.passed and 'ended before' in check.detail


def test_changes_on_one_step_add_up_and_expectations_see_them(fly):
    result, _ = fly("""events:
- {when: 0.101 <= time < 0.105, firing: continuous, set: {mass: 3}}
- {when: time >= 0.5, set: {mass: {by: -1}}}
- {when: time >= 0.5, set: {mass: {by: -0.5}}, end: true}
- {when: sqrt(-1), end: true}
expect: [{at_end: mass == 1.5}]""")
    assert result.passed and result.end_time == 0.5


@pytest.mark.parametrize(('change', 'said'), [
    ('rotor.0.efficiency: {by: 1}', 'rotor.0.efficiency was to be 2; it must be from 0 to 1'),
    ('wind.x: 1 / (time - time)', 'wind.x was to be inf'), ('inertia.xy: 5', 'must be positive'),
    ('drag.quadratic.z: 1e9', 'diverged'),
    ('wind.x: {to: 1, action: ramp, tc: -time}', 'the tc of wind.x was to be -0.5'),
])
def test_a_run_that_cannot_go_on_says_why_and_keeps_its_log(fly, change, said):
    result, log = fly(FALLING + f'events: [{{when: time >= 0.5, set: {{{change}}}}}]')
    assert said in result.error and not result.passed
    assert 0.49 <= log['time'][-1] < 0.52 and np.isfinite(list(log.values())).all()


def test_trim_holds_still_in_wind_with_a_load(fly):
    result, _ = fly("""vehicle: x500
initial: {position: [1, 2, 9], attitude: [0, 0, 2], trim: true}
properties: {wind.x: 6, payload.mass: 0.4, payload.position.y: 0.1, atmosphere.elevation: 900}
expect: [{always: 'hypot(position.x - 1, position.y - 2, position.z - 9) < 1e-6'},
         {at_end: abs(attitude.yaw - 2) < 1e-6 and abs(attitude.roll) > 0.03}]""")
    assert result.passed, result.lines()


@pytest.mark.parametrize(('interpolation', 'middle'), [('hold', 1000), ('linear', 2000)])
@pytest.mark.parametrize('content', [
    b'time,rotor.1.command_rpm,notes\n0.2,1000,slow\n# and then\n0.6,3e3\n',
    '\ufeffMy test\r\n\r\nRotor.1.command_rpm ; '
    'Time;\r\n1000;0,2;\r\n;;\r\n3000,0;0,6;\r\n'.encode(),
    'time\trotor.1.command_rpm\n0.2\t"1000"\n0.6\t3000'.encode('utf-16'),
])
def test_commands_come_from_a_csv_file(fly, tmp_path, content, interpolation, middle):
    (tmp_path / 'in.csv').write_bytes(content)
    _, log = fly(f'inputs: {{file: in.csv, interpolation: {interpolation}}}\n'
                 'output: {properties: [rotor.1.command_rpm]}')
    assert_allclose(log['rotor.1.command_rpm'][[0, 40, 60, 100]], (1000, middle, 3000, 3000))
