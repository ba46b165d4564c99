import pytest

from drone_sim import InputError
from drone_sim.scenario import load_scenario
from support import scenario_file


@pytest.mark.parametrize(('line', 'said'), [
    ('duraton: 3', 'Did you mean "duration"'), ('controller: postion', 'Did you mean "position"'),
    ('dt: fast', 'give a number'), ('version: 2', 'update drone_sim'),
    ('properties: {wnd.x: 1}', 'Did you mean "wind.x"'), ('properties: {time: 1}', 'read-only'),
    ('properties: {mass: -1}', 'more than 0'), ('initial: hover', 'trim: true'),
    ('initial: {position: [0, 1]}', '3 numbers'),
    ('initial: {trim: true, rpm: 5}', 'trim decides'),
    ('variables: {mass: 1}', 'not taken'),
    ('properties: {setpoint.yaw: 1}', 'without a controller'),
    ('events: [{when: positon.z > 1}]', 'Did you mean "position.z"'),
    ('events: [{when: time = 1}]', 'write =='), ('events: [{when: time >}]', 'ends where'),
    ('events: [{when: time > 1 2}]', 'an operator'), ('events: [{name: a}]', 'when is missing'),
    ('events: [{when: true, firing: persistant}]', 'Did you mean "persistent"'),
    ('events: [{when: true, set: {wind.x: {to: 1, action: rmap}}}]', 'Did you mean "ramp"'),
    ('events: [{when: true, set: {wind.x: {to: 1, tc: 2}}}]', 'no effect on a step'),
    ('events: [{when: true, set: {rotor.0.efficiency: 2}}]', 'from 0 to 1'),
    ('expect: [{always: "__import__(1)"}]', 'no function'),
    ('expect: [{always: mass + 1}]', 'compare'),
    ('expect: [{always: position.z}]', 'compare'),
    ('initial: {trim: true, attitude: [0.1, 0, 0]}', 'only a yaw'),
    ('expect: [{always: gnss.altitude > 0}]', 'gnss.rate'),
    ('expect: [{always: mass > 0, during: [5, 6]}]', 'within the duration'),
    (f'expect: [{{always: "{"(" * 400}1"}}]', 'past the limit'),
    ('output: {properties: [position]}', 'position.x, position.y'),
    ('sweep: {vary: {mass: {unifrom: [1, 2]}}}', 'Did you mean "uniform"'),
    ('sweep: {vary: {mass: {uniform: [2, 1]}}}', 'low, high'),
], ids=lambda value: value[:40])
def test_a_mistake_is_found_before_the_run_with_file_and_line(tmp_path, line, said):
    with pytest.raises(InputError, match=rf'test\.yaml: line 2: .*{said}'):
        load_scenario(scenario_file(tmp_path, f'seed: 1\n{line}'))


@pytest.mark.parametrize(('content', 'said'), [
    ('time,wnid.x\n0,1', 'Did you mean "wind.x"'),
    ('time,wind.x\n0,1\n1,', 'line 3: wind.x is ""'),
    ('time,wind.x\n0,1\n0,2', 'line 3: time does not rise'), ('0,1\n1,2', 'no header'),
    ('time,wind.x\n#N/A,1\n1,2', 'line 2: time is "#N/A"'),
    ('time,wind.x\n0,1,5', 'line 2: .*decimal point'), ('time,wind.x\n0,999', 'line 2: .*-200'),
])
def test_a_mistake_in_the_inputs_is_named(tmp_path, content, said):
    (tmp_path / 'in.csv').write_text(content)
    with pytest.raises(InputError, match=rf'in\.csv: .*{said}'):
        load_scenario(scenario_file(tmp_path, 'inputs: in.csv'))


def test_overrides_and_an_initial_state_in_its_own_file(tmp_path):
    (tmp_path / 'start.yaml').write_text('position: [1, 2, 3]\nrpm: hover\n')
    path = scenario_file(tmp_path, 'initial: start.yaml\nvariables: {a: 1}\nproperties: {mass: 2}')
    scenario = load_scenario(path, {'duration': '2e1', 'a': 5, 'mass': 3, 'initial.position.z': 9,
                                    'initial.velocity': [0, 7, 0], 'output.rate': 5})
    assert (scenario.duration, scenario.output_rate) == (20, 5)
    assert [scenario.values[name]
            for name in ('a', 'mass', 'initial.position.x', 'initial.position.z',
                                               'initial.velocity.y')] == [5, 3, 1, 9, 7]
    assert scenario.values['initial.rpm.3'] == scenario.vehicle.hover_rpm[3]
    with pytest.raises(InputError, match=r'override of duraton: .*Did you mean "duration"'):
        load_scenario(path, {'duraton': 1})
