import numpy as np
import pytest
from scipy import stats

from drone_sim import InputError
from drone_sim.scenario import load_scenario, run_scenario, run_sweep
from support import EQUIPPED, drone_sim, need, read_csv, scenario_file

FAULTS = f"""vehicle: {EQUIPPED}
duration: 2
controller: position
initial: {{position: [0, 0, 20], trim: true}}
variables: {{moment: 0}}
properties: {{wind.turbulence: 1}}
events:
- {{when: time >= moment, set: {{rotor.0.efficiency: {{to: 0.6, action: ramp, tc: 0.1}}}}}}
- {{when: position.z < 19.97, delay: 0.3, end: true}}
expect: [{{always: position.z > 19.95}}]
output: {{properties: [position.x, imu.specific_force.z, battery.voltage]}}
sweep:
  runs: 35
  vary: {{control.velocity_gain: [3, 6], moment: {{uniform: [0, 2]}},
         mass: {{normal: [1.2, 0.1]}}}}"""


def test_any_row_can_be_rerun_alone_and_threads_change_nothing(tmp_path):
    scenario = load_scenario(scenario_file(tmp_path, FAULTS))
    for threads in (1, 3):
        run_sweep(scenario, tmp_path / str(threads), threads=threads)
    rows = read_csv(tmp_path / '1' / 'runs.csv')
    assert rows == read_csv(tmp_path / '3' / 'runs.csv')
    assert len({row['end_time'] for row in rows}) > 5
    for index in (0, 17, 33, 69):
        result, row = run_scenario(scenario, row=index), rows[index]
        assert (result.passed, result.end_time) == (row['result'] == 'pass',
                                                    float(row['end_time']))
        assert result.final == {name: float(row[f'final.{name}']) for name in result.final}


def test_grids_distributions_the_pass_rate_and_what_matters(tmp_path):
    summary = run_sweep(load_scenario(scenario_file(tmp_path, """dt: 0.02
initial: {position: [0, 0, 10]}
expect: [{at_end: position.z > 8.5}]
sweep:
  runs: 500
  vary: {wind.x: [1, 2], wind.y: {linspace: [0, 1, 3]}, gravity: {uniform: [0, 10]},
         mass: {log_uniform: [0.1, 10]}, initial.velocity.x: {normal: [2, 3]}}""")),
                        tmp_path / 'out')
    rows = read_csv(tmp_path / 'out' / 'runs.csv')
    column = {name: np.array([float(row[name]) for row in rows]) for name in summary.importance}
    points, counts = np.unique([column['wind.x'], column['wind.y']], axis=1, return_counts=True)
    assert points.shape == (2, 6) and set(counts) == {500}
    for name, law in (('gravity', stats.uniform(0, 10)), ('mass', stats.loguniform(0.1, 10)),
                      ('initial.velocity.x', stats.norm(2, 3))):
        assert stats.kstest(column[name], law.cdf).pvalue > 0.01
    assert abs(np.corrcoef(column['gravity'], column['initial.velocity.x'])[0, 1]) < 0.06

    assert [row['result'] == 'pass' for row in rows] == list(column['gravity'] < 3)
    assert summary.interval == pytest.approx(
        stats.binomtest(summary.passes, 3000).proportion_ci(method='wilson'))
    first, second = list(summary.importance.items())[:2]
    assert first[0] == 'gravity' and first[1] > 0.9 and second[1] < 0.01


def test_a_run_that_diverges_or_cannot_exist_fails_alone(tmp_path):
    path = scenario_file(tmp_path, 'initial: {position: [0, 0, 99]}')
    result = drone_sim('sweep', path, '--output', tmp_path / 'out', '--vary',
                       'drag.quadratic.z=[0, 1e9, 0.1]', '--vary', 'inertia.xy=[0, 5]')
    assert result.returncode == 1 and '2 of 6 runs passed' in result.stdout
    assert 'of 6 runs' in result.stderr
    rows = read_csv(tmp_path / 'out' / 'runs.csv')
    assert [row['result'] for row in rows] == ['pass', 'error', 'error', 'error', 'pass', 'error']
    assert 'diverged' in rows[2]['failure'] and 'inertia must be positive' in rows[1]['failure']


def test_an_interrupted_sweep_resumes_and_another_is_refused(tmp_path):
    path, out, seen = scenario_file(tmp_path, FAULTS), tmp_path / 'out', []

    def interrupt(done):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_sweep(load_scenario(path), out, threads=1, on_progress=interrupt)
    with pytest.raises(InputError, match='earlier results'):
        run_sweep(load_scenario(path, {'seed': 1}), out)
    run_sweep(load_scenario(path), out, on_progress=seen.append)
    run_sweep(load_scenario(path), tmp_path / 'whole')
    assert 0 < seen[0] < seen[-1] == 70
    assert (out / 'runs.csv').read_bytes() == (tmp_path / 'whole' / 'runs.csv').read_bytes()


def test_a_cluster_that_loses_a_worker_gives_the_same_table(tmp_path):
    distributed = need('distributed')
    scenario = load_scenario(scenario_file(tmp_path, FAULTS), {'sweep.runs': 160})
    run_sweep(scenario, tmp_path / 'here')
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, host='127.0.0.1',
                                  dashboard_address='127.0.0.1:0', silence_logs=50) as cluster:
        victim = next(iter(cluster.workers.values())).process.process._process

        def kill_midway(done):
            if done >= 96 and victim.is_alive():
                victim.kill()

        run_sweep(scenario, tmp_path / 'there', scheduler=cluster.scheduler_address,
                  on_progress=kill_midway)
        assert victim.exitcode == -9
    assert (tmp_path / 'there' / 'runs.csv').read_bytes() == (
        tmp_path / 'here' / 'runs.csv').read_bytes()
