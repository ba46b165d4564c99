import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from drone_sim import InputError, Simulation
from support import whole_state

WEATHER = {'wind.x': 3, 'wind.turbulence': 1, 'wind.gust.y': 2, 'wind.shear.exponent': 0.1,
           'atmosphere.follows_height': 1}
READINGS = ('imu.specific_force.x', 'gnss.latitude', 'barometer.pressure', 'battery.charge',
            'wind.total.z', 'atmosphere.density', 'time')


def everything(sim):
    return np.column_stack([whole_state(sim), *(sim[name] for name in READINGS)])


def crowd(vehicle, count=70, chosen=slice(None), **options):
    """Some crash, some fly, and every other one is under control."""
    random = np.random.default_rng(1)
    start = {'position': random.uniform(0, 1, (count, 3)),
             'rpm': random.uniform(0, 6e3, (count, 4)),
             'angular_velocity': random.normal(size=(count, 3))}
    sim = Simulation(vehicle, len(start['rpm'][chosen]), seed=7, **options)
    sim.update({**WEATHER, 'control.mode': (np.arange(count) % 2)[chosen]})
    sim.reset(**{name: values[chosen] for name, values in start.items()})
    return sim


@settings(max_examples=8)
@given(splits=st.lists(st.integers(0, 100), min_size=1, max_size=5), threads=st.integers(1, 3))
def test_threads_reading_and_the_split_into_calls_change_no_bit(equipped, splits, threads):
    whole, split = crowd(equipped, threads=1), crowd(equipped, threads=threads)
    whole.step(steps=sum(splits) + 450)
    for steps in (*splits, 450):
        everything(split)
        split['wind.x'] = 3
        split.step(steps=steps)
    assert_array_equal(everything(split), everything(whole))


@pytest.mark.parametrize('index', [0, 13, 33, 68])
def test_a_vehicle_of_a_batch_can_be_rerun_alone(equipped, index):
    batch, alone = crowd(equipped), crowd(equipped, chosen=[index], streams=index)
    for sim in (batch, alone):
        sim.step(steps=1500)
    assert_array_equal(everything(alone)[0], everything(batch)[index])


def test_a_model_that_is_on_for_one_vehicle_changes_no_other(f450):
    plain, mixed = Simulation(f450, 2), Simulation(f450, 2)
    mixed.update({name: [0, value] for name, value in {
        **WEATHER, 'external.force.x': 1, 'buoyancy.volume': 0.1, 'drag.angular.x': 0.1,
        'rotor.0.spin_inertia': 1e-5, 'rotor.0.flapping': 1e-6, 'rotor.0.ground_effect': 2,
        'control.mode': 1, 'battery.capacity_ah': 1, 'battery.voltage_full': 12,
        'battery.voltage_empty': 10}.items()})
    for sim in (plain, mixed):
        sim.step([5200, 5100, 5150, 5000], 500)
    assert_array_equal(whole_state(mixed)[0], whole_state(plain)[0])


def test_seeds_and_streams_differ(equipped):
    readings = [Simulation(equipped, 2, seed=seed)['barometer.pressure'] for seed in (0, 1)]
    assert len(set(np.ravel(readings))) == 4


@pytest.mark.parametrize('shared_air', [False, True])
def test_a_snapshot_continues_bit_for_bit(equipped, shared_air):
    sim = crowd(equipped, shared_air=shared_air)
    sim.step(steps=333)
    saved, copy, then = sim.snapshot(), pickle.loads(pickle.dumps(sim)), everything(sim)
    sim.step(steps=400)
    later = everything(sim)

    sim.update({'mass': 3, 'wind.turbulence': 0, 'control.mode': 0, 'rotor.0.efficiency': 0})
    sim.reset(seed=99)
    sim.restore(saved)
    for each in (sim, copy):
        assert each.time == pytest.approx(0.333)
        assert_array_equal(everything(each), then)
        each.step(steps=400)
        assert_array_equal(everything(each), later)


def test_a_snapshot_only_fits_its_kind(f450):
    with pytest.raises(InputError, match='made alike'):
        Simulation(f450, 2).restore(Simulation(f450, 3).snapshot())


def test_a_thousand_resets_give_one_flight(equipped):
    sim = Simulation(equipped, controller='position')
    sim.update(WEATHER)
    ends = set()
    for _ in range(1000):
        sim.reset()
        sim['setpoint.position.z'] = 1
        sim.step(steps=150)
        ends.add(everything(sim).tobytes())
    assert len(ends) == 1


def test_a_reset_of_some_leaves_the_others_alone(equipped):
    untouched, partly, fresh = crowd(equipped), crowd(equipped), crowd(equipped)
    fresh.reset(position=(0, 0, 3), rpm=4000)
    for sim in (untouched, partly):
        sim.step(steps=201)
    partly.reset(position=(0, 0, 3), rpm=4000, vehicles=[3, 40])
    for sim in (untouched, partly, fresh):
        sim.step(steps=200)
    expected = everything(untouched)
    expected[[3, 40]] = everything(fresh)[[3, 40]]
    assert_array_equal(everything(partly), expected)
