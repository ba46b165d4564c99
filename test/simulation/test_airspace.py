import copy
import functools
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from drone_sim import Airspace, DivergenceError, InputError, Simulation, load_vehicle
from support import EQUIPPED, OTHER_SENSORS, G, need, quad, whole_state

load = functools.cache(load_vehicle)
WEATHER = {'wind.x': 2, 'wind.turbulence': 1, 'atmosphere.follows_height': 1}


def readings(vehicle):
    return [*whole_state(vehicle)[0], *(vehicle[name][0] for name in (
        'downwash.force', 'imu.specific_force.z', 'wind.total.x', 'time'))]


def test_a_body_falls_as_in_closed_form_while_the_clock_runs_on():
    airspace = Airspace()
    airspace.step(30)
    body = airspace.add('body', quad())
    body.reset(position=(0, 0, 5))
    airspace.step(100)
    assert body.state.position[0] == pytest.approx([0, 0, 5 - G * 0.1**2 / 2])
    assert (airspace.time, body.time, body['time'][0]) == pytest.approx((0.13, 0.1, 0.1))
    assert (list(airspace), len(airspace), airspace['body']) == (['body'], 1, body)
    assert 'body' in airspace and 'wind.x' in body and body.state.rpm.shape == (1, 4)


@pytest.mark.parametrize('engine', ['native', 'pybullet'])
def test_a_vehicle_flies_as_a_simulation_of_one_on_its_stream(equipped, engine):
    need('pybullet' if engine == 'pybullet' else 'numpy')
    airspace = Airspace(0.002, 7, engine)
    airspace.add('other', equipped, position=(50, 0, 9), properties={'mass': 3})
    handle = airspace.add('mine', equipped)
    alone = Simulation(equipped, dt=0.002, seed=7, streams=handle.stream, engine=engine)
    for each in (handle, alone):
        each.update({**WEATHER, **OTHER_SENSORS, 'payload.mass': 0.2})
        each.reset((0, 0, 9), angular_velocity=(1, 0, 0), rpm=4000)
    handle.command([5000, 5100, 5200, 5300])
    airspace.step(200)
    alone.step([5000, 5100, 5200, 5300], 200)
    for name in alone.properties:
        assert handle[name] == alone[name], name


def test_like_vehicles_share_tiles_even_if_loaded_twice(f450):
    airspace = Airspace()
    handles = [airspace.add(f'v{n}', f450) for n in range(40)]
    again, heavy = (airspace.add(name, load_vehicle('f450', mappings))
                    for name, mappings in (('again', {}), ('heavy', {'mass': 1.2})))
    assert {each.batch for each in handles} == {again.batch} and len(again.batch.tiles) == 2
    assert heavy.batch is not again.batch and heavy['mass'][0] == pytest.approx(1.2)


VISITS = st.lists(st.tuples(st.sampled_from(['crazyflie', 'f450', 'leave', 'leave', 'change']),
                            st.integers(0, 40)), max_size=10)


def stack_with_visitors(visits, crowd):
    """Four Crazyflies above each other, so that the lowest sums three wakes."""
    airspace, vehicle = Airspace(seed=3), load('crazyflie')
    visitors = [f'early{n}' for n in range(crowd)]
    for n, name in enumerate(visitors):
        airspace.add(name, vehicle, position=(100 + n, 0, 5), rpm=14000)
    stack = [airspace.add(f's{n}', vehicle, position=(0.01 * n, 0, 5 + 0.3 * n), rpm=14000,
                          properties={**WEATHER, 'wind.x': 0.2, 'wind.turbulence': 0.1,
                                      'imu.gyro_noise.x': 0.1}) for n in range(4)]
    for number in range(10):
        airspace.step(7)
        action, which = visits[number] if number < len(visits) else ('', 0)
        if action in ('crazyflie', 'f450'):
            visitors.append(f'v{number}')
            airspace.add(visitors[-1], load(action), position=(-50, which, 0), rpm=5000,
                         properties={'control.mode': which % 2, 'downwash.spread': 0.9})
        elif action == 'leave' and visitors:
            airspace.remove(visitors.pop(which % len(visitors)))
        elif action and visitors:
            airspace[visitors[which % len(visitors)]].update(
                {'mass': 0.5, 'rotor.0.efficiency': 0.5, 'drag.linear.x': 1e-3, 'imu.rate': 0})
    return [readings(each) for each in stack]


@settings(max_examples=12)
@given(VISITS, st.sampled_from([0, 3, 30]))
def test_vehicles_that_come_change_and_go_alter_no_bit_of_the_others(visits, crowd):
    undisturbed = stack_with_visitors([], 0)
    assert undisturbed[0][-4] > undisturbed[2][-4] > 0 == undisturbed[3][-4]
    assert stack_with_visitors(visits, crowd) == undisturbed


def test_a_newcomer_inherits_nothing_from_those_before_it(f450):
    airspace, fresh = Airspace(), Airspace().add('new', f450)
    for name in 'ab':
        airspace.add(name, f450).update({'mass': 2, 'wind.x': 3, 'control.mode': 1})
        airspace.step(20)
    airspace.remove('b')
    new = airspace.add('new', f450)
    for name, each in new.properties.items():
        assert not each.valid or new[name] == fresh[name], name
    assert readings(new) == readings(fresh)
    new.update(climb := {'control.mode': 1, 'setpoint.position.z': 1})
    told_at_once = airspace.add('last', f450, properties=climb)
    airspace.step(4000)
    assert new['position.z'][0] == told_at_once['position.z'][0] == pytest.approx(1, abs=0.02)


def test_noise_follows_the_name_and_the_seed():
    def gyro(seed, *names):
        airspace = Airspace(seed=seed)
        return [airspace.add(name, load(EQUIPPED), position=(9 * n, 0, 9))
                for n, name in enumerate(names)][-1]['imu.angular_velocity.x'][0]

    assert gyro(0, 'a') == gyro(0, 'b', 'a') != gyro(0, 'b') != gyro(1, 'b')


def test_a_wake_ends_when_its_source_leaves_and_begins_when_it_is_switched_on(f450):
    airspace = Airspace()
    lower, upper = (airspace.add(name, f450, position=(0, 0, z), rpm=f450.hover_rpm)
                    for name, z in (('lower', 5), ('upper', 7)))
    lower['downwash.area'] = 0.4
    assert lower['downwash.force'] == 0
    upper['downwash.spread'] = 0.2
    assert lower['downwash.force'][0] == pytest.approx(G * 0.4 / 2**2, rel=1e-3)
    airspace.remove('upper')
    assert lower['downwash.force'] == 0


def test_on_pybullet_they_collide_and_a_visitor_disturbs_no_contact(f450):
    need('pybullet')

    def fly(has_visitors):
        airspace = Airspace(engine='pybullet', world='yard')
        if has_visitors:
            airspace.add('first', f450, position=(-20, 0, 0))
        pile = [airspace.add(f'at {z}', f450, position=(20, 0, z)) for z in (0, 0.3)]
        for number in range(8):
            airspace.step(60)
            if has_visitors:
                airspace.add(f'v{number}', f450, position=(-30, number, 0))
                airspace.remove(f'v{number - 1}' if number else 'first')
        return [[*whole_state(each)[0], each['collision.count'][0]] for each in pile]

    alone = fly(False)
    assert alone[1][-1] >= 1 and alone[1][2] > alone[0][2] + 0.02
    assert_array_equal(fly(True), alone)


def test_on_pybullet_a_second_tile_and_a_refused_vehicle_disturb_nobody():
    need('pybullet')
    airspace, x500 = Airspace(engine='pybullet'), load('x500')
    for number in range(36):
        if number == 32:
            with pytest.raises(InputError, match='mass'):
                airspace.add('bad', x500, properties={'mass': -1})
            airspace.step(100)
            assert airspace['v31']['velocity.z'][0] == pytest.approx(-G * 0.102)
        assert airspace.add(f'v{number}', x500, position=(3 * number, 0, 5))['position.z'] == 5
        airspace.step(2)
    for number in range(36):
        airspace[f'v{number}'].reset((3 * number, 0, 7))
        assert airspace[f'v{number}']['position.z'] == 7


def test_a_divergence_names_the_vehicle_and_the_others_fly_on():
    airspace = Airspace(dt=0.5)
    calm = airspace.add('calm', load('crazyflie'))
    airspace.add('wild', load('crazyflie'), position=(9, 0, 100), rpm=20000,
                 angular_velocity=(300, 200, 100))
    with pytest.raises(DivergenceError, match='"wild" diverged by t = 100 s') as caught:
        airspace.step(200)
    assert caught.value.vehicles == ('wild',) and calm.time == 100
    airspace.remove('wild')
    airspace.step()


@pytest.mark.parametrize(('action', 'said'), [
    (lambda air, f450: air.add('quad', f450), '"quad" already'),
    (lambda air, f450: air.add('', f450), 'give some text'),
    (lambda air, f450: air.add('b', 'f450'), 'load_vehicle'),
    (lambda air, f450: air.add('b', f450, properties={'mass': -1}), 'mass holds -1'),
    (lambda air, f450: air.add('b', f450, position=(0, 0)), 'position has the shape'),
    (lambda air, f450: air.add('b', f450, positon=(0, 0, 1)), 'Did you mean "position"'),
    (lambda air, f450: air.add('b', quad(), rpm=[1, 2]), 'rpm has the shape'),
    (lambda air, _: air.remove('qaud'), 'Did you mean "quad"'),
    (lambda air, _: air.step(-1), 'whole number'),
    (lambda air, _: air['quad'].command([1, 2, np.nan, 4]), 'rpm holds nan'),
    (lambda air, _: air['quad'].command([1, 2, 3]), 'give 4 numbers'),
    (lambda air, _: air['quad'].update({'wind.x': 1, 'payload.mass': -1}), 'payload.mass'),
    (lambda air, _: air['quad'].update({'wind.x': 1, 'battery.capacity_ah': 1}), 'voltage'),
    (lambda *_: Airspace(world='yrad'), 'Did you mean "yard"'),
    (lambda *_: Airspace(dt=0), 'dt holds 0'),
])
def test_bad_input_is_named_and_changes_nothing(f450, action, said):
    touched, untouched = Airspace(), Airspace()
    for airspace in (touched, untouched):
        airspace.add('quad', f450, position=(0, 0, 5), rpm=4000)
    with pytest.raises(InputError, match=said):
        action(touched, f450)
    for airspace in (touched, untouched):
        airspace.step(10)
    assert list(touched) == ['quad'] and readings(touched['quad']) == readings(untouched['quad'])


def test_the_handle_of_a_removed_vehicle_cannot_reach_its_successor(f450):
    airspace = Airspace()
    gone, stays = (airspace.add(name, f450) for name in ('gone', 'stays'))
    stays['control.mode'] = 1
    gone.command([1000] * 4)
    with pytest.raises(InputError, match='controller commands'):
        stays.command([1000] * 4)
    airspace.remove('gone')
    for action in (lambda: gone.command([1] * 4), lambda: gone.state, gone.reset):
        with pytest.raises(InputError, match='"gone" was removed'):
            action()


def test_a_copy_is_refused_since_it_would_step_the_original(f450):
    airspace = Airspace()
    for each in (airspace.add('quad', f450), airspace):
        with pytest.raises(TypeError, match='cannot be copied'):
            copy.deepcopy(each)
    with pytest.raises(TypeError, match='cannot be copied'):
        copy.copy(airspace)


def test_a_vehicle_carries_only_what_sets_it_apart(f450):
    Simulation(f450, controller='position')['wind.gust.x'] = 1  # It compiles.
    tracemalloc.start()
    sim = Simulation(f450, 20_000, threads=1)
    sim.update({'wind.x': 3, 'mass': 1.1, 'rotor.0.efficiency': 0.9})
    sim.step(f450.hover_rpm)
    assert_allclose(sim['mass'], 1.1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 500 < peak / sim.count < 2000
