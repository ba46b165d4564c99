"""The installed tether and UWB sensor, against closed forms, through each way of flying."""

import copy
import pickle
import shutil
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from drone_sim import Airspace, Simulation, load_vehicle
from drone_sim.export import casadi_model, jax_model
from drone_sim.scenario import load_scenario, run_scenario, run_sweep
from support import (
    G,
    aloft,
    drone_sim,
    need,
    need_program,
    quad,
    quad_text,
    read_csv,
    record,
    run_python,
    scenario_file,
    whole_state,
)
from support.example_package import EXAMPLE, TETHERED_QUAD

pytestmark = pytest.mark.usefixtures('example_package')

# A quad of 1 kg hangs G/100 m below z = 98, and bounces at 10 rad/s.
HUNG = '<tether anchor="0 0 100" length="2" stiffness="100"/>'
RADIO = '<uwb link="body" rate="100" anchor="3 4 100"/>'


def both(tether=HUNG, radio=RADIO):
    return quad(tether + radio)


def bounce(time, stiffness=100):
    """The height, after a start at rest with the tether just taut."""
    return 98 - G / stiffness * (1 - np.cos(np.sqrt(stiffness) * time))


def test_each_vehicle_of_a_batch_bounces_at_its_own_frequency():
    stiffness = np.linspace(20, 100, 35)
    sim = aloft(both(), {'tether.stiffness': stiffness}, 35, 0.005, position=(0, 0, 98))
    sim.step(steps=60)
    assert_allclose(sim['position.z'], bounce(0.3, stiffness), rtol=0, atol=1e-7)
    assert_allclose(sim['tether.tension'], stiffness * (98 - sim['position.z']), atol=1e-9)


@pytest.mark.parametrize(('engine', 'slipped'), [('native', 2 * (1 - np.exp(-1))),
                                                 ('pybullet', 2 * (1 - 0.98**50))])
def test_the_drum_is_integrated_by_the_method_of_the_engine(engine, slipped):
    """A body too heavy to move leaves dL/dt = slip·stiffness·(2 m - L)."""
    need('pybullet')
    sim = Simulation(both('<tether length="3" stiffness="4" slip="0.5"/>'), dt=0.01, engine=engine)
    sim.update({'gravity': 0, 'mass': 1e15})
    sim.reset((3, 0, 4))
    sim.step(steps=50)
    assert sim['tether.slipped'][0] == pytest.approx(slipped, rel=1e-8)


def test_a_reset_winds_the_drum_back():
    sim = aloft(both(), {'tether.slip': 1}, position=(0, 0, 97))
    sim.step(steps=5)
    assert sim['tether.slipped'][0] > 0
    sim.reset()
    assert sim['tether.slipped'][0] == 0


def test_a_tether_that_is_cut_has_no_tension():
    sim = aloft(both(), position=(0, 0, 97))
    assert sim['tether.tension'][0] == 100
    sim['tether.stiffness'] = 0
    assert sim['tether.tension'][0] == 0


def test_the_radio_measures_from_where_it_is_mounted():
    vehicle = both('', '<uwb link="body" xyz="1 0 0" rate="100" anchor="3 5 100" bias="0.25"/>')
    sim = aloft(vehicle, orientation=(0, 0, 0.5**0.5, 0.5**0.5))
    assert sim['uwb.range'][0] == pytest.approx(5.25)


def test_the_radio_samples_at_its_rate_and_delivers_after_its_delay():
    sim = aloft(both(''), {'gravity': 0, 'uwb.delay': [0, 0.02]}, 2, 0.005,
                position=(3, 5, 100), velocity=(0, 1, 0))
    ranges = record(sim, lambda: sim['uwb.range'], 20)
    sampled = np.arange(1, 21) // 2 * 0.01
    assert_allclose(ranges[:, 0], 1 + sampled)
    assert_allclose(ranges[:, 1], 1 + np.maximum(sampled - 0.02, 0))


def test_two_radios_have_their_own_noise():
    sim = Simulation(load_vehicle(TETHERED_QUAD), 1000)
    sim.reset((0, 0, 1))
    errors = np.array([sim['uwb.east.range'], sim['uwb.north.range']]) - 101**0.5
    assert_allclose(errors.std(axis=1), 0.05, rtol=0.1)
    assert abs(errors.mean()) < 0.005 and abs(np.corrcoef(errors)[0, 1]) < 0.1


def test_the_radio_has_the_faults_of_every_sensor():
    sim = aloft(both(''), {'gravity': 0}, 3, 0.01, position=(3, 5, 100), velocity=(0, 1, 0))
    sim.update({'uwb.failed': [1, 0, 0], 'uwb.frozen': [0, 1, 0], 'uwb.jump': [0, 0, 2]})
    sim.step(steps=10)
    assert_allclose(sim['uwb.range'], [np.nan, 1, 3.1])


def test_a_radio_on_a_servo_moves_with_it():
    arm = ('<link name="arm"/><joint name="pan" type="revolute"><parent link="body"/>'
           '<child link="arm"/><axis xyz="0 0 1"/>'
           '<limit lower="-2" upper="2" effort="1" velocity="100"/></joint>')
    sim = aloft(quad(HUNG + '<servo joint="pan" time_constant="0.001"/>'
                     '<uwb link="arm" xyz="1 0 0" rate="100" anchor="0 5 100"/>', rest=arm),
                {'gravity': 0}, dt=0.01)
    sim['servo.0.command'] = np.pi / 2
    sim.step(steps=10)
    assert sim['uwb.range'][0] == pytest.approx(4)


@pytest.mark.parametrize('engine', ['native', 'pybullet'])
def test_vehicles_with_and_without_the_models_collide_in_one_airspace(engine):
    need('pybullet')
    ball = '<collision><geometry><sphere radius="0.3"/></geometry></collision>'
    airspace, still = Airspace(0.005, engine=engine), {'gravity': 0}
    tied = airspace.add('tied', quad(HUNG + RADIO, link=ball), properties=still,
                        position=(0, 0, 100), velocity=(1, 0, 0))
    free = airspace.add('free', quad(link=ball), properties=still, position=(0.7, 0, 100))
    airspace.step(40)
    assert free['velocity.x'][0] > 0.3 and 'uwb.range' not in free.properties
    assert tied['uwb.range'][0] == pytest.approx(np.hypot(3 - tied['position.x'][0], 4), abs=1e-6)


@pytest.mark.parametrize('duplicate', [copy.copy, copy.deepcopy,
                                       lambda sim: pickle.loads(pickle.dumps(sim))])
def test_a_duplicate_flies_on_to_the_same_bits(duplicate):
    sim = aloft(both(), {'tether.slip': 0.1, 'uwb.noise': 1}, position=(0, 0, 97))
    sim.step(steps=15)
    other = duplicate(sim)
    for flight in (sim, other):
        flight.step(steps=15)
    assert_array_equal(whole_state(other), whole_state(sim))
    assert [other['uwb.range'], other['tether.slipped']] == [sim['uwb.range'],
                                                             sim['tether.slipped']]


def test_a_pickle_names_the_package_that_is_missing(tmp_path):
    (tmp_path / 'vehicle').write_bytes(pickle.dumps(both()))
    result = run_python('-c', 'import pickle, sys; sys.modules["tether_uwb"] = None;'
                        'pickle.load(open("vehicle", "rb"))', cwd=tmp_path)
    assert 'The vehicle has the model tether_uwb.tether.TETHER, which is not here' in result.stderr


def hung_scenario(folder, text=''):
    (folder / 'hung.urdf').write_text(quad_text(HUNG + RADIO))
    return load_scenario(scenario_file(folder, f"""vehicle: hung.urdf
duration: 0.3
dt: 0.005
initial: {{position: [0, 0, 98]}}
output: {{properties: [position.z, tether.tension, uwb.range]}}
{text}"""))


def test_a_scenario_reads_and_writes_their_properties(tmp_path):
    result = run_scenario(hung_scenario(
        tmp_path, 'events: [{when: tether.tension > 9.8, set: {tether.stiffness: 0}}]'))
    cut = 0.16  # the first step after a quarter of a period
    speed, fall = G / 10 * np.sin(10 * cut), 0.3 - cut
    height = bounce(cut) - speed * fall - G * fall**2 / 2
    assert result.final['position.z'] == pytest.approx(height, abs=1e-7)
    assert result.final['uwb.range'] == pytest.approx(np.hypot(5, 100 - height))


SWEEP = 'sweep: {vary: {tether.stiffness: [25, 50, 100]}}'


def assert_is_the_sweep(folder):
    heights = [float(row['final.position.z']) for row in read_csv(folder / 'runs.csv')]
    assert_allclose(heights, bounce(0.3, np.array([25, 50, 100])), rtol=0, atol=1e-7)


def test_a_worker_in_another_process_flies_a_sweep(tmp_path):
    with need('distributed').LocalCluster(
        n_workers=1, host='127.0.0.1', dashboard_address='127.0.0.1:0', silence_logs=50,
    ) as cluster:
        run_sweep(hung_scenario(tmp_path, SWEEP), tmp_path / 'out',
                  scheduler=cluster.scheduler_address)
    assert_is_the_sweep(tmp_path / 'out')


def test_a_sweep_is_not_resumed_after_an_edit_of_the_package(tmp_path, example_package):
    run_sweep(hung_scenario(tmp_path, SWEEP), tmp_path / 'out')
    assert_is_the_sweep(tmp_path / 'out')
    helper = example_package / 'tether_uwb' / 'helper.py'
    helper.write_text('SAG = 1\n')
    try:
        result = drone_sim('sweep', tmp_path / 'test.yaml', '--output', tmp_path / 'out')
    finally:
        helper.unlink()
    assert 'the code of an added model has changed' in result.stderr


@pytest.mark.parametrize(('library', 'export'), [('casadi', casadi_model), ('jax', jax_model)])
def test_an_export_has_the_tether_and_its_state(library, export):
    need(library)
    model = export(both('<tether length="3" stiffness="4"/>'), ['tether.slip'])
    assert model.states[-1] == 'tether.slipped' and 'the sensors and their noise' in model.left_out
    x = [3, 0, 4, *[0] * 6, 1, *[0] * 7, 0.5]
    slopes = np.array(model.dynamics(np.array(x, float), np.zeros(4), np.array([0.25]))).ravel()
    assert_allclose(slopes[[3, 4, 5, -1]], [-6 * 0.6, 0, -6 * 0.8 - G, 6 * 0.25], rtol=1e-6)


def test_colcon_installs_it_with_its_entry_points(tmp_path):
    shutil.copytree(EXAMPLE, tmp_path / 'src' / 'tether_uwb')
    subprocess.run([need_program('colcon'), 'build'], cwd=tmp_path, capture_output=True,
                   check=True)
    site = next(tmp_path.glob('install/tether_uwb/lib/python*/*-packages'))
    result = run_python('-c', f'import sys; sys.path.insert(0, {str(site)!r}); import drone_sim;'
                        f'print(drone_sim.load_vehicle({str(TETHERED_QUAD)!r}).models,'
                        'sys.modules["tether_uwb"].__file__)')
    assert result.stdout.startswith(f'(<Model tether>, <Model uwb>) {site}'), result.stderr
