import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from drone_sim import Airspace, DivergenceError, InputError, Simulation, load_vehicle
from drone_sim.vehicle.pose import quaternion_from_rpy
from drone_sim.world import forest, make_world
from support import HOVER, ROOT, G, quad, record, run_python, whole_state
from support.worlds import BOX, CUBE, among, energy, random_solids, save_stl

ENGINES = ['native', 'pybullet']
FLAT = {'terrain': {'heights': np.full((41, 41), 1.0), 'size': [12, 12]}}
DECK = {'name': 'deck', 'box': [3, 3, 0.2], 'position': [0, 0, 0.9]}


@pytest.mark.parametrize('engine', ENGINES)
@pytest.mark.parametrize(('obstacle', 'top'), [
    ({'box': [1, 2, 0.6], 'attitude': [np.pi / 2, 0, 0]}, 1),
    ({'box': [0.1, 0.1, 2]}, 1),
    ({'cylinder': {'radius': 0.5, 'length': 2}, 'position': [0.1, 0, 0]}, 1),
    ({'sphere': {'radius': 0.7}, 'position': [0, 0, 0.5]}, 1.2),
    ({'mesh': {'file': 'cube.stl', 'scale': [1, 1, 0.5]}, 'position': [0, 0, 0.2]}, 0.7),
    (FLAT, 1),
])
def test_it_sees_an_obstacle_lands_on_it_and_takes_off_again(
        tmp_path, monkeypatch, engine, obstacle, top):
    monkeypatch.chdir(tmp_path)
    if 'mesh' in obstacle:
        save_stl(tmp_path / 'cube.stl', CUBE)
    sim = among(obstacle, engine=engine)
    sim.reset((0, 0, top + 0.1))
    assert sim['range_finder.range'][0] == pytest.approx(0.1, abs=1e-9)
    assert sim['collision.count'][0] == 0
    sim.step(steps=600)
    assert sim['position.z'][0] == pytest.approx(top + 0.05,
                                                 abs=1e-4 if engine == 'native' else 1e-3)
    assert sim['range_finder.range'][0] == pytest.approx(sim['position.z'][0] - top, abs=1e-4)
    assert record(sim, lambda: sim['specific_force.z'], 100).mean() == pytest.approx(G, rel=0.01)
    assert (sim['on_ground'][0], sim['collision.active'][0]) == (1, 1)
    sim.step(1.1 * HOVER, 300)
    assert (sim['on_ground'][0], sim['collision.active'][0]) == (0, 0)
    assert sim['collision.count'][0] == 1 or (engine == 'pybullet' and sim['collision.count'][0])


@pytest.mark.parametrize('dt', [0.001, 0.005])
@pytest.mark.parametrize('floor', [
    [{'box': [12, 12, 2]}], [FLAT],
    [{'box': [0.5, 12, 2], 'position': [0.5 * n, 0, 0]} for n in range(-2, 9)]])
def test_it_slides_as_far_as_friction_lets_it_and_trips_on_no_seam(floor, dt):
    sim = among(*floor, count=2, dt=dt)
    sim['contact.friction'] = [0.2, 0.5]
    sim.reset((0, 0, 1.05), quaternion_from_rpy(np.array([0, 0, 0.3])), velocity=(3, 0, 0))
    highest = record(sim, lambda: sim['position.z'], round(0.2 / dt), 10).max()
    assert_allclose(sim['position.x'], 9 / (2 * G * np.array([0.2, 0.5])), rtol=0.015)
    assert highest < 1.0505 and abs(sim.state.velocity).max() < 1e-5


def test_it_holds_on_a_slope_up_to_the_angle_of_friction():
    sim = among({'box': [40, 4, 1], 'attitude': [0, 0.4, 0], 'position': [0, 0, 10]}, count=2)
    sim['contact.friction'] = friction = np.tan(0.4) * np.array([1.05, 0.5])
    sim.reset((0, 0, 10 + 0.55 / np.cos(0.4)), quaternion_from_rpy(np.array([0, 0.4, 0])))
    sim.step(steps=1000)
    speeds = np.linalg.norm(sim.state.velocity, axis=1)
    assert speeds[0] < 1e-5
    assert speeds[1] == pytest.approx(G * (np.sin(0.4) - friction[1] * np.cos(0.4)), rel=5e-3)


@pytest.mark.parametrize('dt', [0.001, 0.004])
@pytest.mark.parametrize('preset', ['f450', 'crazyflie'])
def test_a_pole_of_2_cm_stops_it_at_20_m_per_s(preset, dt):
    sim = among({'cylinder': {'radius': 0.01, 'length': 10}, 'position': [2, 0, 5]},
                vehicle=load_vehicle(preset), count=40, dt=dt)
    sim['gravity'] = 0
    sim.reset(np.linspace((0, 0, 5), (20 * dt, 0, 5), 40), velocity=(20, 0, 0))
    furthest = record(sim, lambda: sim['position.x'], round(0.13 / dt)).max()
    assert furthest < 1.99 and sim['collision.count'].all()
    assert np.linalg.norm(sim.state.velocity, axis=1).max() < 1


def test_a_near_miss_is_a_miss_and_changes_no_bit():
    def fly(*obstacles):
        sim = among(*obstacles, count=20, vehicle=quad(link=BOX))
        sim.reset(np.linspace((0, 0, 5), (0.02, 0, 5), 20), velocity=(20, 0, 0))
        sim.step(HOVER, 200)
        return whole_state(sim), sim['collision.count']

    def pole(gap):
        return {'cylinder': {'radius': 0.01, 'length': 10}, 'position': [2, 0.21 + gap, 5]}

    assert_array_equal(fly(pole(0.001))[0], fly()[0])
    assert fly(pole(-0.003))[1].all()


@pytest.mark.parametrize('seed', range(3))
def test_crashes_gain_no_energy_pass_through_nothing_and_repeat(seed):
    random, count = np.random.default_rng(seed), 24
    hills = {'terrain': {'heights': random.uniform(0.1, 1, (9, 9)), 'size': [60, 60]}}
    sim = among(*random_solids(random, 60, 3), hills, count=count, vehicle=quad(link=BOX))
    sim['contact.friction'] = random.uniform(0, 1.5, count)
    start = (random.uniform((-2, -2, 5), (2, 2, 6), (count, 3)), random.normal(size=(count, 4)),
             random.uniform((-3, -3, -15), (3, 3, 0), (count, 3)), random.normal(0, 5, (count, 3)))
    sim.reset(*start)
    saved, first = sim.snapshot(), energy(sim)
    energies, touches = record(sim, lambda: (
        energy(sim), sim['on_ground'] + sim['collision.active']), 1200).swapaxes(0, 1)
    # During a touch, some of the energy is in the springs.
    least = np.minimum.accumulate(np.where(touches, first, energies))
    assert (energies < least + 1e-4 * first).all() and (least[-1] < 0.9 * first).sum() > 15
    assert sim['collision.count'].all() and sim['position.z'].min() > 0.14

    end = whole_state(sim)
    sim.restore(saved)
    sim.step(steps=700)
    (copy := pickle.loads(pickle.dumps(sim))).step(steps=500)
    assert_array_equal(whole_state(copy), end)
    alone = Simulation(sim.vehicle, world=sim.world)
    alone['contact.friction'] = sim['contact.friction'][5]
    alone.reset(*(part[5] for part in start))
    alone.step(steps=1200)
    assert_array_equal(whole_state(alone)[0], end[5])


def test_a_mesh_keeps_its_hollow_and_a_vehicles_own_mesh_counts(tmp_path):
    cube = save_stl(tmp_path / 'cube.stl', CUBE)
    vehicle = quad(link=f'<collision><geometry><mesh filename="{cube}" scale="0.3 0.2 0.15"/>'
                        '</geometry></collision>')
    sim = among({'mesh': {'file': cube, 'scale': 2}, 'position': [0, 0, 3]}, vehicle=vehicle,
                count=2)
    sim.reset([(0, 0, 1.2), (5, 0, 0.2)], velocity=[(4, 0, 0), (0, 0, 0)])
    sim['contact.friction'] = 0
    assert_allclose(record(sim, lambda: sim.state.position, 500)[300:].max(axis=0),
                    [(1.7, 0, 1.15), (5, 0, 0.15)], atol=3e-3)
    assert vehicle.warnings == () and sim['collision.active'].tolist() == [1, 0]


def test_a_vehicles_mesh_that_is_missing_or_broken_is_named(tmp_path):
    save_stl(tmp_path / 'empty.stl', CUBE[:0])
    for name in ('gone.stl', 'empty.stl'):
        (warning,) = quad(link=f'<collision><geometry><mesh filename="{tmp_path / name}"/>'
                               '</geometry></collision>').warnings
        assert name in warning and 'left out' in warning


@pytest.mark.parametrize('engine', ENGINES)
def test_a_start_in_an_obstacle_or_under_terrain_is_raised_onto_it(engine):
    slope = {'terrain': {'heights': [[20, 20], [20, 20]], 'size': [2, 2]}, 'position': [5, 0, 0]}
    sim = among({'box': [1, 1, 1]}, slope, count=2, engine=engine)
    sim.reset([(0, 0, 0), (5, 0, 0)])
    assert_allclose(sim['position.z'], [0.55, 20.05], atol=2e-4)
    assert abs(record(sim, lambda: sim['velocity.z'], 100)).max() < 0.06


@pytest.mark.parametrize('engine', ENGINES)
def test_ground_effect_goes_by_what_is_below(engine):
    vehicle = quad(rotor='diameter="0.25" ground_effect="4"', link=BOX)
    sim = among(DECK, vehicle=vehicle, count=3, engine=engine)
    sim.reset([(0, 0, 1.3), (5, 0, 0.3), (-3, 0, 1.3)], velocity=(0, 0, 0), rpm=HOVER)
    gain = 4 * (0.125 / (4 * np.array([0.3, 0.3, 1.3])))**2
    assert_allclose(sim['specific_force.z'], G * (1 + gain), rtol=1e-9)
    sim.reset((-3, 0, 1.3), velocity=(10, 0, 0), rpm=HOVER)
    sim.step(steps=200)
    assert_allclose(sim['specific_force.z'],
                    G * (1 + 4 * (0.125 / (4 * (sim['position.z'] - 1)))**2), rtol=1e-9)


@pytest.mark.parametrize('engine', ENGINES)
def test_a_platform_that_moves_carries_it_along_and_starts_over_with_a_reset(engine):
    sim = among({**DECK, 'path': [{'time': 1}, {'time': 5, 'position': [4, 0, 2.9], 'yaw': 1}]},
                engine=engine)
    for _ in range(2):
        sim.reset((0, 1, 1.1))
        sim.step(steps=2000)
        before = sim.world['deck'].pose_at(2).inverse.apply(sim.state.position[0])
        sim.step(steps=1000)
        pose = sim.world['deck'].pose_at(3)
        assert_allclose(pose.position, (2, 0, 1.9))
        assert_allclose(pose.inverse.apply(sim.state.position[0]), before, atol=1e-3)
        assert sim['angular_velocity.z'][0] == pytest.approx(0.25, abs=5e-3)
        assert sim['range_finder.range'][0] == pytest.approx(0.05, abs=1e-3)


def test_a_fast_obstacle_from_afar_hits_a_vehicle_that_hovers():
    sim = among({'box': [0.05, 2, 2], 'position': [-30, 0, 5], 'repeat': True, 'path': [
        {'time': 1.2, 'position': [30, 0, 5]}, {'time': 9, 'position': [-30, 0, 5]}]})
    sim.reset((0, 0, 5), rpm=HOVER)
    sim.step(steps=700)
    assert sim['velocity.x'][0] == pytest.approx(50, rel=0.03) and sim['position.x'][0] > 5.2


@pytest.mark.parametrize('engine', ENGINES)
def test_obstacles_come_and_go_while_it_runs(engine):
    described, airspace = among(engine=engine).vehicle, Airspace(engine=engine)
    vehicle = airspace.add('a', described, position=(0, 0, 2))
    airspace.step(100)
    airspace.add_obstacle(**DECK)
    airspace.step(900)
    assert vehicle['position.z'][0] == pytest.approx(1.05, abs=1e-3)
    with pytest.raises(InputError, match='"deck" already'):
        airspace.add_obstacle(**DECK)
    with pytest.raises(InputError, match='Did you mean "deck"'):
        airspace.remove_obstacle('dek')
    with pytest.raises(InputError, match=r'obstacle "crate": .* more than 0'):
        airspace.add_obstacle('crate', box=(1, 0, 1))
    airspace.remove_obstacle('deck')
    airspace.step(1000)
    assert vehicle['range_finder.range'][0] == pytest.approx(0.05, abs=1e-3)
    assert (vehicle['on_ground'][0], vehicle['collision.active'][0]) == (1, 0)


def test_a_snapshot_from_before_an_obstacle_came_meets_it():
    sim = among()
    sim.reset((0, 0, 1.3))
    saved = sim.snapshot()
    sim.add_obstacle(**DECK)
    sim.restore(saved)
    sim.step(steps=500)
    assert sim['position.z'][0] == pytest.approx(1.05, abs=1e-3)


def test_each_vehicle_has_a_layout_of_its_own_on_any_number_of_threads(f450):
    worlds = [make_world([{'box': [2, 2, 2 * top]}]) for top in (0.5, 1, 1.5)]
    sim = Simulation(quad(link=BOX), 70, world=worlds, threads=2)
    sim['world.layout'] = [2, *sim['world.layout'][1:]]
    sim.reset((0, 0, 2))
    sim.step(steps=800)
    assert_allclose(sim['position.z'], 0.55 + np.array([2, *np.arange(1, 70) % 3]) / 2, atol=1e-4)
    with pytest.raises(InputError, match='below 3'):
        sim['world.layout'] = 3
    with pytest.raises(InputError, match='in one world'):
        Simulation(f450, 2, world=[forest(0), forest(1)], shared_air=True)


def test_one_that_diverges_among_obstacles_spoils_no_other():
    sim = among(DECK, count=2, shared_air=True)
    sim['drag.quadratic.x'] = [1e6, 0]
    sim.reset([(0, 0, 1.2), (0, 1, 1.2)], velocity=(10, 0, 0), rpm=HOVER)
    with pytest.raises(DivergenceError) as error:
        sim.step(steps=100)
    assert error.value.vehicles == (0,) and sim['position.x'][1] == pytest.approx(1)


def test_without_the_compiler_it_lands_collides_and_sees_alike(monkeypatch):
    code = """
from support.worlds import *
sim = among({'box': [1, 1, 2]}, {'terrain': {'heights': [[0, 1], [0, 1]], 'size': [1, 1]},
            'position': [2, 0, 0]}, vehicle=seeing(), count=2, shared_air=True)
sim.reset([(0, 0, 1.051), (-0.41, 0.1, 1.08)], velocity=[(0, 0, -0.2), (1, 0, 0)])
sim.step(steps=20)
print(*sim.state.velocity.flat, *sim['collision.count'], np.minimum(sim.ranges(), 40).mean())"""
    monkeypatch.setenv('PYTHONPATH', str(ROOT / 'test'))
    compiled = run_python('-c', code)
    monkeypatch.setenv('DRONE_SIM_UNCOMPILED', '1')
    plain = run_python('-W', 'error::RuntimeWarning', '-c', code)
    assert plain.returncode == 0, plain.stderr
    numbers = [[*map(float, result.stdout.split())] for result in (compiled, plain)]
    assert numbers[0] == pytest.approx(numbers[1], abs=1e-4) and all(numbers[0][6:8])


@pytest.mark.parametrize('engine', ENGINES)
def test_a_new_obstacle_raises_only_those_that_are_in_it(engine):
    sim = among({'box': [0.2, 10, 10], 'position': [2, 0, 5]}, count=2, engine=engine)
    sim.reset([(1.5, 0, 2), (-3, 0, 2)], velocity=[(3, 0, 0), (0, 0, 0)], rpm=HOVER)
    while not sim['collision.active'][0]:
        sim.step()
    sim.step()
    sim.add_obstacle('post', box=(1, 1, 5), position=(-3, 0, 0))
    assert_allclose(sim['position.z'], [2, 2.55], atol=0.01)


@pytest.mark.parametrize('engine', ENGINES)
def test_a_path_that_is_added_begins_then_and_starts_over_with_a_reset(engine):
    sim = Simulation(among(engine=engine).vehicle, engine=engine)
    for is_first in (True, False):
        sim.reset((0, 0, 5), rpm=HOVER)
        if is_first:
            sim.step(steps=300)
            sim.add_obstacle(**DECK, path=[{'time': 1, 'position': [0, 0, 2.9]}])
        sim.step(steps=200)
        assert sim['range_finder.range'][0] == pytest.approx(5 - 1.4, abs=0.025)


def test_a_layout_brings_its_ground_and_obstacles_come_and_go_in_all(caplog):
    valley = {'terrain': {'heights': [[-3, -3], [-3, -3]], 'size': [9, 9]}, 'name': 'valley'}
    sim = Simulation(quad(link=BOX), 2, world=[make_world([]), make_world([valley])])
    sim['world.layout'] = [1, 0]
    sim.step(steps=2000)
    assert_allclose(sim['position.z'], [-2.95, 0.05], atol=1e-3)
    sim.add_obstacle(**DECK)
    assert sim.world['deck'].label == 4  # The valley has 3.
    sim.remove_obstacle('valley')
    sim.add_obstacle(**valley)
    assert 'set ground.height to -3' in caplog.text
