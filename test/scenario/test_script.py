"""What is compiled for a scenario, and that it runs as plain Python too."""

import os
import subprocess
import sys

from drone_sim.kernel import native
from drone_sim.scenario import load_scenario, run_scenario
from support import scenario_file

EVERYTHING = """duration: 0.05
variables: {a: 1, b: 0, c: 0, d: 0}
inputs: {file: in.csv, interpolation: linear}
events:
- {when: time % 0.02 > 0.005, firing: persistent, delay: a / 500, set: {b: {by: 1 / 3}}}
- {when: time >= 0.01, set: {payload.mass: {to: 0.3, action: ramp, tc: 0.03}}}
- {when: time >= 0.02, set: {a: {to: 5, action: ramp, tc: 0.1}}}
- {when: a > 1.5, firing: continuous, set: {wind.x: d * payload.mass, c: 1 / (time < 0.048)}}
expect:
- {always: b < 0.5 or 1 / c < 0}
- {eventually: wind.x > 0.1, during: [0.01, 0.045]}
"""


def test_as_plain_python_a_scenario_gives_the_same_result_and_log(tmp_path):
    (tmp_path / 'in.csv').write_text('time,d\n0.01,1\n0.06,2\n')
    path = scenario_file(tmp_path, EVERYTHING + 'output: {properties: [a, b, wind.x, mass]}')
    result = run_scenario(load_scenario(path), tmp_path / 'compiled')
    program = ('import sys; from drone_sim.scenario import load_scenario, run_scenario; '
               'print(run_scenario(load_scenario(sys.argv[1]), sys.argv[2]))')
    plain = subprocess.run([sys.executable, '-c', program, path, tmp_path / 'plain'], check=True,
                           env={**os.environ, 'DRONE_SIM_UNCOMPILED': '1'}, capture_output=True,
                           text=True)
    assert 'at t = 0.048 s, c was to be inf' in result.error and 'uncompiled' in plain.stderr
    assert plain.stdout == f'{result}\n'
    compiled_log, plain_log = (tmp_path / name / 'flight.csv' for name in ('compiled', 'plain'))
    assert compiled_log.read_text() == plain_log.read_text()


def test_more_events_with_other_names_and_numbers_share_the_code(tmp_path, monkeypatch):
    def fly(count, name):
        events = [f'- {{when: time >= {n / 1000}, set: {{{name}: {name} + {n}}}}}'
                  for n in range(count)]
        return run_scenario(load_scenario(scenario_file(tmp_path, '\n'.join([
            f'duration: 0.5\nvariables: {{{name}: 0}}\noutput: {{properties: [{name}]}}',
            'events:', *events]))))

    def model_address(*given):
        addresses.append(native.model(*given).address)
        return addresses[-1]

    addresses = []
    monkeypatch.setattr(native, 'model_address', model_address)
    fly(1, 'first')
    result = fly(500, 'total')
    assert result.final['total'] == sum(range(500))
    assert [mark.time for mark in result.events] == [n / 1000 for n in range(500)]
    assert len(addresses) == 2 and addresses[0] == addresses[1]
