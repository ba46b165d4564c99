import weakref

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drone_sim import Simulation, load_vehicle
from drone_sim.simulation import fuser
from support import ALL_PRESETS, G, scaled

WEATHER = {'wind.x': 3, 'wind.turbulence': 1, 'wind.gust.y': 2, 'wind.shear.exponent': 0.1,
           'atmosphere.follows_height': 1, 'external.force.x': 0.2}


def fuser_of(sim):
    return sim.batch.executive.fuser


def bits(sim):
    """Of all that the vehicles keep, and of the state. Even the sign of a zero counts."""
    state, saved = sim.state, sim.batch.tiles.save()
    return {name: each.tobytes() for name, each in {
        **saved.separate, 'shared': saved.shared, 'position': state.position,
        'velocity': state.velocity, 'force': state.specific_force}.items()}


def twins(vehicle, values, count=11, **options):
    """The second is fused. Some vehicles stand, some crash and some fly."""
    random, sims = np.random.default_rng(0), []
    lively = np.arange(count)[:, None] % 4 > 0
    start = {'position': random.uniform(0, 1, (count, 3)) * lively,
             'velocity': random.normal(0, 6, (count, 3)) * lively,
             'angular_velocity': random.normal(0, 2, (count, 3)) * lively,
             'rpm': vehicle.max_rpm * random.uniform(0, 1, (count, len(vehicle.rotors))) * lively}
    for _ in range(2):
        sims.append(sim := Simulation(vehicle, count, seed=3, **options))
        sim.update(values)
        sim.reset(**start)
    fuser_of(sims[1]).fuse()
    return sims


def assert_alike(plain, fused, steps=300):
    for sim in (plain, fused):
        sim.step(steps=steps)
    one, other = bits(plain), bits(fused)
    assert [name for name in one if one[name] != other[name]] == []


@pytest.mark.parametrize('name', scaled(['f450', 'racer', 'quadplane', 'x500_slung_load'],
                                        ALL_PRESETS))
def test_fused_presets_give_the_same_bits(name):
    plain, fused = twins(load_vehicle(name), {})
    assert_alike(plain, fused)
    assert fuser_of(fused).is_fused and not fuser_of(plain).is_fused


@pytest.mark.parametrize('options', [{'controller': 'position'}, {'shared_air': True}])
def test_every_model_gives_the_same_bits_fused(equipped, options):
    plain, fused = twins(equipped, {**WEATHER, 'mass': np.linspace(1, 1.5, 11),
                                    'battery.resistance': 0.4}, **options)
    assert_alike(plain, fused)
    assert fuser_of(fused).is_fused


@settings(max_examples=scaled(6, 200))
@given(name=st.sampled_from(['mass', 'wind.y', 'drag.linear.x', 'gravity', 'rotor.2.efficiency',
                             'external.torque.z', 'rotor.0.time_constant_up', 'payload.mass']),
       value=st.floats(0.1, 1), is_for_one=st.booleans())
def test_a_constant_that_is_written_takes_effect_at_once(f450, name, value, is_for_one):
    sims = twins(f450, {})
    saved = sims[0].snapshot()
    for sim in sims:
        sim[name] = np.where(np.arange(11) == 5, value, sim[name]) if is_for_one else value
    assert_alike(*sims, 20)
    fuser_of(sims[1]).fuse()
    for sim in sims:
        sim.restore(saved)
    assert_alike(*sims, 20)


def test_constants_that_keep_changing_undo_the_fusing_only_once(f450):
    plain, fused = twins(f450, {})
    for wind in (1, 2):
        plain['wind.x'] = fused['wind.x'] = wind
        plain['payload.mass'] = fused['payload.mass'] = wind / 10
        assert fuser_of(fused).is_fused == (wind == 2)
        assert_alike(plain, fused, 20)
        fuser_of(fused).fuse()


def test_a_busy_batch_is_fused_and_one_that_waits_is_not(f450, monkeypatch):
    monkeypatch.setattr(fuser, 'HOT_STEPS', 1000)
    for within_s, is_fused in ((0, False), (1000, True)):
        fuser.record_of.cache_clear()
        monkeypatch.setattr(fuser, 'HOT_WITHIN_S', within_s)
        sim = Simulation(f450, 10)
        for _ in range(9):
            sim.step(steps=10)
        assert not fuser_of(sim).is_fused
        sim.step(steps=10)
        assert fuser_of(sim).is_fused == is_fused


def test_a_batch_takes_the_code_of_an_earlier_one_only_if_its_constants_are_the_same(
        f450, monkeypatch):
    monkeypatch.setattr(fuser, 'HOT_STEPS', 1000)
    fuser.record_of.cache_clear()
    fuser_of(sim := Simulation(f450, 10)).fuse()
    for gravity in (G, 1.62):
        sim = Simulation(f450, 10)
        sim['gravity'] = gravity
        sim.reset(position=(0, 0, 5))
        sim.step(steps=10)
        assert fuser_of(sim).is_fused == (gravity == G)
        assert sim.state.velocity[0, 2] == pytest.approx(-0.01 * gravity, rel=1e-3)


def test_the_memory_of_a_fused_batch_is_freed_at_once(f450):
    fuser_of(sim := Simulation(f450)).fuse()
    tiles = weakref.ref(sim.batch.tiles)
    del sim
    assert tiles() is None


def test_among_obstacles_and_when_one_is_added_the_bits_are_the_same(f450):
    sims = twins(f450, {})
    for name, place in (('wall', (1.5, 0, 1)), ('roof', (0, 0, 2.5))):
        for sim in sims:
            sim.add_obstacle(name, box=(1, 3, 2), position=place)
        assert_alike(*sims, 20)
        fuser_of(sims[1]).fuse()
        assert_alike(*sims, 150)
    assert sims[1]['collision.count'].any() and fuser_of(sims[1]).is_fused
