import os
import signal
import weakref

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drone_sim import InputError, Simulation, load_vehicle
from drone_sim.extend import FORCES, SWITCH, Model, Phase, Quantity, any_lane, lanes
from drone_sim.kernel import native
from drone_sim.simulation.running import specialiser
from support import ALL_PRESETS, run_python, scaled

WEATHER = {'wind.x': 3, 'wind.turbulence': 1, 'wind.gust.y': 2, 'wind.shear.exponent': 0.1,
           'atmosphere.follows_height': 1, 'external.force.x': 0.2}


def specialiser_of(sim):
    return sim.batch.executive.specialiser


def bits(sim):
    """Of all that the vehicles keep, and of the state. Even the sign of a zero counts."""
    state, tiles = sim.state, sim.batch.tiles
    separate = {name: tiles.read(name) for name in tiles.separate_fields}
    return {name: each.tobytes() for name, each in {
        **separate, 'shared': tiles.save().shared, 'position': state.position,
        'velocity': state.velocity, 'force': state.specific_force}.items()}


def twins(vehicle, values, count=11, **options):
    """Only the second is specialised. Some vehicles stand, some crash and some fly."""
    random, sims = np.random.default_rng(0), []
    lively = np.arange(count)[:, None] % 4 != 1
    start = {'position': random.uniform(0, 1, (count, 3)) * lively,
             'velocity': random.normal(0, 6, (count, 3)) * lively,
             'angular_velocity': random.normal(0, 2, (count, 3)) * lively,
             'rpm': vehicle.max_rpm * random.uniform(0, 1, (count, len(vehicle.rotors))) * lively}
    for _ in range(2):
        sims.append(sim := Simulation(vehicle, count, seed=3, **options))
        sim.update(values)
        sim.reset(**start)
    specialiser_of(sims[0]).take_programs()
    specialiser_of(sims[1]).specialise()
    return sims


def assert_alike(plain, special, steps=300):
    for sim in (plain, special):
        sim.step(steps=steps)
    one, other = bits(plain), bits(special)
    assert [name for name in one if one[name] != other[name]] == []


@pytest.mark.parametrize('name', scaled(['f450', 'racer', 'quadplane', 'x500_slung_load'],
                                        ALL_PRESETS))
@pytest.mark.parametrize('count', [1, 11])
def test_specialised_presets_give_the_same_bits(name, count):
    plain, special = twins(load_vehicle(name), {}, count)
    assert_alike(plain, special)
    assert specialiser_of(special).is_specialised
    assert specialiser_of(plain).is_specialised is False


@pytest.mark.parametrize('options', [{'controller': 'position'}, {'shared_air': True}])
def test_every_model_gives_the_same_bits_specialised(equipped, options):
    plain, special = twins(equipped, {**WEATHER, 'mass': np.linspace(1, 1.5, 11),
                                    'battery.resistance': 0.4}, **options)
    assert_alike(plain, special)
    assert specialiser_of(special).is_specialised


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
    specialiser_of(sims[1]).specialise()
    for sim in sims:
        sim.restore(saved)
    assert_alike(*sims, 20)


def test_constants_that_keep_changing_undo_the_specialising_only_once(f450):
    plain, special = twins(f450, {})
    for wind in (1, 2):
        plain['wind.x'] = special['wind.x'] = wind
        plain['payload.mass'] = special['payload.mass'] = wind / 10
        assert specialiser_of(special).is_specialised == (wind == 2)
        specialiser_of(special).specialise()
        assert_alike(plain, special, 20)


def test_a_busy_batch_is_specialised_and_one_that_waits_is_not(f450, monkeypatch, tmp_path):
    monkeypatch.setenv('DRONE_SIM_CACHE', str(tmp_path))
    monkeypatch.setattr(specialiser, 'BUSY_STEPS', 1000)
    # Each has a step, and so a shape, that no other test has.
    for within_s, dt, is_specialised in ((0, 0.00101, False), (1000, 0.00102, True)):
        monkeypatch.setattr(specialiser, 'BUSY_WITHIN_S', within_s)
        sim = Simulation(f450, 10, dt)
        for _ in range(9):
            sim.step(steps=10)
        assert not specialiser_of(sim).is_specialised
        sim.step(steps=10)
        assert specialiser_of(sim).is_specialised == is_specialised


def test_a_second_run_is_specialised_from_its_first_step(tmp_path):
    code = """
import sys
from drone_sim import *
sim = Simulation(load_vehicle('f450'), 10)
sim['gravity'] = float(sys.argv[1])
sim.reset(position=(0, 0, 5))
sim.step()
print(sim.batch.executive.specialiser.is_specialised, round(sim.state.velocity[0, 2], 5))
sim.step(steps=10_000)
"""
    environment = {**os.environ, 'DRONE_SIM_CACHE': str(tmp_path)}
    printed = [run_python('-c', code, gravity, env=environment).stdout
               for gravity in ('9.81', '1.62')]
    assert printed == ['False -0.00981\n', 'True -0.00162\n']


def test_the_memory_of_a_specialised_batch_is_freed_at_once(f450):
    specialiser_of(sim := Simulation(f450)).specialise()
    tiles = weakref.ref(sim.batch.tiles)
    del sim
    assert tiles() is None


PUSH = """from drone_sim.extend import *
class Settings:
    force = 1.0
def push(tile, phase):
    for i in lanes(tile):
        apply_wrench(tile, i, (Settings.force, 0.0, 0.0), ZERO)
"""


@pytest.mark.parametrize('change', ['constant', 'file'])
def test_a_model_that_is_edited_in_flight_flies_on_as_it_was(f450, tmp_path, change):
    (path := tmp_path / 'push.py').write_text(PUSH)
    exec(compile(PUSH, str(path), 'exec'), names := {})
    # With its own step, the specialised code cannot be in the cache.
    options = {'models': [Model(names['push'], FORCES)], 'dt': 0.00103}
    sims = [Simulation(f450, **options) for _ in range(2)]
    specialiser_of(sims[0]).take_programs()
    if change == 'constant':
        names['Settings'].force = 2.0
    else:
        path.write_text(PUSH.replace('(Settings', '(2 * Settings'))
    specialiser_of(sims[1]).specialise()
    for sim in sims:
        sim.reset((0, 0, 5))
    assert_alike(*sims)


def test_a_model_that_is_switched_on_later_has_the_constants_that_it_was_added_with(f450):
    def note(tile, phase):
        for i in lanes(tile):
            tile.note_value[i] = constant

    model = Model(note, (Phase.AFTER,), switches=('note_on',), quantities=(
        Quantity('note.on', '1', 'Switch', SWITCH), Quantity('note.value', '1', 'The constant')))
    sims = []
    for constant in (1.0, 2.0):  # noqa: B007
        sims.append(Simulation(f450, models=[model]))
    for sim in sims:
        sim['note.on'] = 1
        sim.step()
    assert [sim['note.value'][0] for sim in sims] == [1, 2]


def test_ctrl_c_while_a_model_is_compiled_leaves_it_on(f450, monkeypatch):
    sims, compile_model = [Simulation(f450) for _ in range(2)], native.model
    for sim in sims:
        sim.reset((0, 0, 5))
    sims[0]['external.force.x'] = 1

    def interrupted(*arguments):
        signal.raise_signal(signal.SIGINT)
        return compile_model(*arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(native, 'model', interrupted)
        sims[1]['external.force.x'] = 1
    assert_alike(*sims)


def test_an_index_out_of_range_in_another_thread_is_reported(f450):
    def look_up(tile, phase):
        for i in lanes(tile):
            if any_lane(tile.position_world[i][0] > 1.0):
                tile.found[i] = tile.rotors[4].rpm[i]

    sim = Simulation(f450, 64, threads=2, models=[Model(look_up, (Phase.AFTER,),
                                                        outputs={'found': 1})])
    sim.reset([(0, 0, 0)] * 63 + [(2, 0, 0)])
    with pytest.raises(InputError, match='out of range'):
        sim.step(steps=1000)


def test_among_obstacles_and_when_one_is_added_the_bits_are_the_same(f450):
    sims = twins(f450, {})
    for name, place in (('wall', (1.5, 0, 1)), ('roof', (0, 0, 2.5))):
        for sim in sims:
            sim.add_obstacle(name, box=(1, 3, 2), position=place)
        assert_alike(*sims, 20)
        specialiser_of(sims[1]).specialise()
        assert_alike(*sims, 150)
    assert sims[1]['collision.count'].any() and specialiser_of(sims[1]).is_specialised
