"""A reset equals a fresh simulation. A copy, a pickle and a restore equal the original.

Random vehicles in random worlds are put through random calls. Each call is a function of its own
seed, so that it can be made on several simulations alike.
"""

import contextlib
import copy
import functools
import pickle

import numpy as np
import pytest

from drone_sim import Airspace, DivergenceError, InputError, Simulation, load_vehicle
from drone_sim.world import make_world
from support import need, quad, scaled
from support.damage import SEED
from support.parts import with_servos
from support.random_vehicles import (
    differences,
    observe,
    other_value,
    random_description,
    random_obstacle,
    random_start,
    vehicle_of,
)

ENGINES = ['native', 'pybullet']
SEEDS = range(SEED, SEED + scaled(6, 300))
OBSTACLES = ('a', 'b', 'c')
# They switch models on and off, so they are written more often than the rest.
SWITCHES = ('control.mode', 'wind.turbulence', 'wind.gust.x', 'slung_load.released', '.rate',
            'slung_load.mass', 'payload.mass', '.delay', '.failed', '.frozen', '.command',
            'ground.height', 'world.layout', 'with_vehicles', 'downwash.area', 'wake.downwash',
            'follows_height')


@pytest.fixture(params=ENGINES)
def engine(request):
    need('pygeomag')
    if request.param == 'pybullet':
        need('pybullet')
    return request.param


def step(target, random):
    with contextlib.suppress(DivergenceError):
        target.step(steps=int(random.integers(1, 120)))


def write(sim, random):
    names = [name for name, each in sim.properties.items() if each.valid]
    switches = [name for name in names if name.endswith(SWITCHES)]
    for name in (*random.choice(names, 2), *random.choice(switches, 3)):
        value = other_value(random, as_described(sim.vehicle), name)
        with contextlib.suppress(InputError):
            sim[str(name)] = value * (random.random(len(sim['time'])) < 0.7)


@functools.lru_cache(4)
def as_described(vehicle):
    return Simulation(vehicle)


def change_obstacle(target, random):
    name = str(random.choice(OBSTACLES))
    if target.world and name in target.world:
        target.remove_obstacle(name)
    else:
        target.add_obstacle(name, **random_obstacle(random))


def add_late_obstacle(target, random):
    target.add_obstacle('late', **random_obstacle(random))


def reset_all(sim, random):
    sim.reset(**random_start(random, len(sim['time'])), seed=int(random.integers(100)))


def reset_one(sim, random):
    sim.reset(**random_start(random, 1), vehicles=[random.integers(sim.count)], seed=5)


def shove(handle, random):
    handle.push(random.normal(size=6), random.random() < 0.5)
    handle.move(random.uniform(0, 1, 3), (0, 0, 0, 1), random.normal(size=3), (0, 0, 0))


def look(sim, _):
    observe(sim)


def random_calls(random, count, kinds):
    return [(kinds[random.integers(len(kinds))], random.integers(2**32)) for _ in range(count)]


def make(calls, target):
    for call, seed in calls:
        call(target, np.random.default_rng(seed))
    return target


def random_world(random):
    return make_world([{'name': name, **random_obstacle(random)} for name in OBSTACLES[:2]])


def random_simulation(random, engine):
    """Return a function that makes it, and calls to make on it."""
    vehicle, count = vehicle_of(random_description(random)), int(random.choice([1, 2, 3]))
    options = {'shared_air': random.random() < 0.4, 'engine': engine, 'threads': 1,
               'controller': 'position' if random.random() < 0.4 else None,
               'world': random_world(random) if random.random() < 0.6 else None}
    if options['world'] and engine == 'native' and not options['shared_air'] and count > 1:
        options['world'] = [options['world'], random_world(random)]
    calls = random_calls(random, 1, [reset_all]) + random_calls(
        random, 10, [step, step, step, step, write, write, change_obstacle, reset_one, look])
    return functools.partial(Simulation, vehicle, count, **options), calls


def assert_alike(first, second, rows=slice(None)):
    assert not differences(*[{name: values[rows] for name, values in observe(each).items()}
                             for each in (first, second)])


@pytest.mark.parametrize('seed', SEEDS)
def test_a_reset_equals_a_fresh_simulation(engine, seed):
    random = np.random.default_rng([1, seed])
    new, calls = random_simulation(random, engine)
    used = make(calls, new())
    if isinstance(new.keywords['world'], list):
        fresh = make([each for each in calls if each[0] in (write, change_obstacle)], new())
    else:
        world = used.world if used.world and used.world.obstacles else None
        fresh = make([each for each in calls if each[0] is write], new(world=world))
        if used.world and not world:  # Its first obstacle left it one layout to choose from.
            fresh['world.layout'] = 0
    for later in (random_calls(random, 1, [reset_all]),
                  random_calls(random, 4, [step, step, step, write])):
        assert_alike(make(later, used), make(later, fresh))


# With these two, a vehicle leaves the ground for an obstacle and comes back.
@pytest.mark.parametrize('seed', sorted({*SEEDS, 16, 37}))
def test_a_reset_of_one_vehicle_is_a_fresh_start_for_it_and_nothing_for_the_others(seed):
    random = np.random.default_rng([2, seed])
    vehicle, world = vehicle_of(random_description(random)), random_world(random)
    calls = random_calls(random, 1, [reset_all]) + random_calls(random, 6, [step, step, write])
    partly, untouched, fresh = (make(own, Simulation(vehicle, 3, world=world)) for own in (
        calls, calls, [each for each in calls if each[0] is write]))
    start = random_start(random, 1)
    partly.reset(**start, vehicles=[1], seed=3)
    fresh.reset(**start, seed=3)
    for later in ([], random_calls(random, 3, [step])):
        assert_alike(make(later, partly), make(later, fresh), [1])
        assert_alike(partly, make(later, untouched), [0, 2])


@pytest.mark.parametrize('seed', SEEDS)
def test_a_copy_a_pickle_and_a_restore_equal_the_original(engine, seed):
    random = np.random.default_rng([3, seed])
    new, calls = random_simulation(random, engine)
    calls += random_calls(random, seed % 2, [add_late_obstacle]) + random_calls(random, 1, [step])
    original = make(calls, new())
    saved = pickle.loads(pickle.dumps(original.snapshot()))
    twins = [copy.deepcopy(original), pickle.loads(pickle.dumps(original)),
             make(calls + random_calls(random, 4, [step, write, reset_all]), new())]
    twins[-1].restore(saved)
    for later in ([], random_calls(random, 2, [step]),
                  random_calls(random, 4, [step, step, write, change_obstacle, reset_one])):
        seen = observe(make(later, original))
        for twin in twins:
            assert not differences(observe(make(later, twin)), seen)
            assert twin.time == original.time


@pytest.mark.parametrize('seed', SEEDS)
def test_a_restore_meets_the_obstacles_that_came_after_the_snapshot(engine, seed):
    random = np.random.default_rng([4, seed])
    new, calls = random_simulation(random, engine)
    sim, later = make(calls, new()), random_calls(random, 3, [step])
    saved = sim.snapshot()
    add_late_obstacle(sim, random)
    first = observe(make(later, sim))
    sim.restore(saved)
    assert not differences(observe(make(later, sim)), first)


@pytest.mark.parametrize('seed', SEEDS)
def test_looking_changes_no_bit(engine, seed):
    new, calls = random_simulation(np.random.default_rng([5, seed]), engine)
    watched = new()
    for call in calls:
        observe(make([call], watched))
        if engine == 'native':  # Bullet forgets its contact points.
            watched.snapshot()
    assert_alike(watched, make([each for each in calls if each[0] is not look], new()))


# With 71, a vehicle lands on terrain that is turned.
@pytest.mark.parametrize('seed', sorted({*SEEDS, 71}))
def test_an_airspace_whose_vehicles_are_reset_equals_one_that_they_have_just_joined(engine, seed):
    random = np.random.default_rng([6, seed])
    types = [vehicle_of(random_description(random)) for _ in range(2)]
    fleet = {'first': types[0], 'second': types[1], 'third': types[0]}
    world = random_world(random) if random.random() < 0.6 else None
    used, fresh = Airspace(engine=engine, world=world), Airspace(engine=engine, world=world)
    used.add('leaver', types[0], **random_start(random, 1))
    for name, vehicle in fleet.items():
        used.add(name, vehicle, **random_start(random, 1))

    written = {name: [] for name in fleet}
    kinds = [step, step, step, step, write, write, reset_all, shove, change_obstacle]
    for call in random_calls(random, 12, kinds):
        name = str(random.choice(list(fleet)))
        if call[0] in (step, change_obstacle):
            make([call], used)
            make([call], fresh)
        else:
            make([call], used[name])
            written[name] += [call] * (call[0] is write)
    used.remove('leaver')
    for name, vehicle in fleet.items():
        make(written[name], fresh.add(name, vehicle))

    # One that has yet to be reset is in the way of another, so they first all go far apart.
    restarts = dict(zip(fleet, random_calls(random, 3, [reset_all]), strict=True))
    for airspace in (used, fresh):
        for number, name in enumerate(fleet):
            airspace[name].reset((100 * number + 100, 0, 50))
        for name, call in restarts.items():
            make([call], airspace[name])
    for later in ([], random_calls(random, 3, [step])):
        make(later, used)
        make(later, fresh)
        for name in fleet:
            assert_alike(used[name], fresh[name])


def test_under_pybullet_a_snapshot_does_not_rock_a_vehicle_that_stands(f450):
    need('pybullet')
    sim = Simulation(f450, engine='pybullet')
    for _ in range(20):
        sim.snapshot()
        sim.step()
        assert abs(sim.state.angular_velocity).max() < 1e-8


def test_under_pybullet_a_snapshot_in_flight_changes_no_bit(f450):
    need('pybullet')
    watched, left_alone = (Simulation(f450, engine='pybullet') for _ in range(2))
    for sim in (watched, left_alone):
        sim.reset((0, 0, 5), angular_velocity=(1, 2, 3))
        sim.step(steps=50)
    watched.snapshot()
    for sim in (watched, left_alone):
        sim.step(steps=50)
    assert_alike(watched, left_alone)


def test_under_pybullet_a_reset_of_one_vehicle_in_flight_is_a_fresh_start_for_it_alone(f450):
    need('pybullet')
    partly, untouched, fresh = (Simulation(f450, 3, engine='pybullet') for _ in range(3))
    for sim in (partly, untouched):
        sim.reset((0, 0, 5), angular_velocity=(1, 2, 3), rpm=5000)
        sim.step(steps=50)
    partly.reset((1, 0, 2), angular_velocity=(3, 0, 1), vehicles=[1])
    fresh.reset((1, 0, 2), angular_velocity=(3, 0, 1))
    for sim in (partly, untouched, fresh):
        sim.step(steps=50)
    assert_alike(partly, fresh, [1])
    assert_alike(partly, untouched, [0, 2])


def test_a_snapshot_carries_a_flight_over_to_the_other_engine(f450):
    need('pybullet')
    native, bullet = (Simulation(f450, engine=engine) for engine in ENGINES)
    native.reset((0, 0, 5), angular_velocity=(1, 2, 3))
    bullet.restore(native.snapshot())
    for sim in (native, bullet):
        sim.step(steps=100)
    assert bullet.state.orientation == pytest.approx(native.state.orientation, abs=1e-3)


def test_a_second_flight_has_the_ground_effect_of_the_first():
    vehicle = load_vehicle('crazyflie')
    table = {'box': [2, 2, 1], 'position': [0, 0, 0.5]}
    cart = {'box': [1, 1, 1], 'position': [50, 0, 0.5],
            'path': [{'time': 5, 'position': [60, 0, 0.5]}]}
    sim = Simulation(vehicle, world=make_world([table, cart]))
    over_ground = Simulation(vehicle)
    over_ground.reset(position=(0, 0, 0.03), rpm=vehicle.hover_rpm)
    over_ground.step(steps=2000)
    assert over_ground['position.z'][0] > 0.3
    for _ in range(2):
        sim.reset(position=(0, 0, 1.03), rpm=vehicle.hover_rpm)
        sim.step(steps=2000)
        assert sim['position.z'] - 1 == pytest.approx(over_ground['position.z'], abs=1e-4)


def test_an_obstacle_that_came_late_hits_the_copies_too(f450):
    sim = Simulation(f450, controller='position')
    sim.reset(position=(0, 0, 1), rpm=f450.hover_rpm)
    sim.step(steps=2000)
    before = sim.snapshot()
    sim.add_obstacle('ram', box=(1, 1, 3), position=(3, 0, 1.5),
                     path=[{'time': 3, 'position': (-3, 0, 1.5)}])
    for each in (pickle.loads(pickle.dumps(sim)), copy.deepcopy(sim), sim, sim):
        if each.time > 2:
            each.restore(before)
        each.step(steps=2000)
        assert each['collision.count'][0] == 2
        assert each['position.x'][0] == pytest.approx(-1.526, abs=1e-3)


@pytest.mark.parametrize('other', [with_servos, lambda: quad(center=(0.01, 0, 0))])
def test_a_snapshot_of_another_vehicle_is_refused(other):
    sim = Simulation(other())
    before = observe(sim)
    with pytest.raises(InputError, match='made alike'):
        sim.restore(Simulation(quad()).snapshot())
    assert not differences(observe(sim), before)
