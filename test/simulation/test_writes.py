"""What follows from a write is worked out again, and the same whether that is compiled or not."""

import math
from dataclasses import replace

import numpy as np
import pytest

from drone_sim import Airspace, InputError, Simulation, load_vehicle
from drone_sim.export import casadi_model
from drone_sim.extend import FORCES, NOT_NEGATIVE, Model, Quantity, apply_wrench, lanes, refusing
from drone_sim.physics.model_set import with_models
from drone_sim.physics.models.contact.ground import GROUND
from drone_sim.physics.models.estimates import IN_ORDER
from drone_sim.scenario import load_scenario, run_scenario
from drone_sim.simulation.rigs.wind_tunnel import WindTunnel
from drone_sim.simulation.writing import property_writer, recompute
from drone_sim.simulation.writing.journal import Journal
from drone_sim.simulation.writing.recompute import RUNS_BEFORE_COMPILING, KernelDependent
from support import need, quad
from support.random_vehicles import random_description, vehicle_of

OFTEN = RUNS_BEFORE_COMPILING + 3
WRITTEN = {'mass': 1.5, 'inertia.xx': 0.01, 'payload.mass': 0.1, 'payload.position.x': 0.05,
           'center_of_mass.y': 0.01, 'wind.x': 3, 'external.force.z': 1, 'contact.stiffness': 1e5,
           'rotor.0.kf_per_rpm2': 1e-8, 'rotor.0.km_per_rpm2': 1e-10, 'rotor.1.efficiency': 0.5,
           'rotor.2.time_constant_up': 0.03, 'rotor.3.max_rpm': 2e4, 'rotor.0.throttle': 0.5}


def every_field(sim):
    tiles = sim.batch.tiles
    return {name: tiles.read(name).tobytes() for name in tiles.layout.fields
            if name not in tiles.layout.scratch}


def compile_after(monkeypatch, runs):
    for module in (recompute, property_writer):
        monkeypatch.setattr(module, 'RUNS_BEFORE_COMPILING', runs)


@pytest.mark.parametrize(('preset', 'count'), [('f450', 1), ('racer', 35)])
def test_compiled_writes_give_the_same_bits_as_numpy(preset, count, monkeypatch):
    def fields_after_each_write(runs):
        compile_after(monkeypatch, runs)
        random, sim = np.random.default_rng(0), Simulation(load_vehicle(preset), count)
        for _ in range(40):
            size = random.choice([1, count])
            sim.update({str(name): WRITTEN[name] * random.uniform(1, 1.2, size)
                        for name in random.choice(list(WRITTEN), 2)})
            yield every_field(sim)

    assert list(fields_after_each_write(0)) == list(fields_after_each_write(10**9))


@pytest.mark.parametrize('runs', [0, 10**9])
@pytest.mark.parametrize(('refused', 'message'), [
    ({'mass': [1] * 39 + [0.05]}, 'more than payload.mass'),
    ({'inertia.xy': [0] * 39 + [1]}, 'positive about every axis'),
    ({'mass': 3, 'rotor.1.min_rpm': 1e6}, 'min_rpm is above max_rpm'),
    ({'wind.y': [0] * 39 + [np.nan]}, 'wind.y holds nan; it must be from -200 to 200'),
    ({'mass': 0.0}, 'mass holds 0; it must be more than 0'),
    ({'wind.gust.is_square': 0.5}, 'a whole number'),
    ({'wind.y': [1, 2]}, r'has the shape \(2,\)'),
])
def test_a_refusal_changes_no_bit(f450, runs, refused, message, monkeypatch):
    compile_after(monkeypatch, runs)
    sim = Simulation(f450, 40)
    sim['payload.mass'] = 0.1
    before = every_field(sim)
    with pytest.raises(InputError, match=message):
        sim.update({'wind.x': np.arange(40), 'center_of_mass.z': 0.01, **refused})
    assert every_field(sim) == before


def test_an_interrupt_while_deriving_undoes_the_write(f450, monkeypatch):
    run, interrupts = KernelDependent._run_on_arrays, [KeyboardInterrupt]

    def interrupted(dependent):
        if dependent._function is GROUND.derive and interrupts:
            raise interrupts.pop()
        return run(dependent)

    before = every_field(sim := Simulation(f450))
    monkeypatch.setattr(KernelDependent, '_run_on_arrays', interrupted)
    with pytest.raises(KeyboardInterrupt):
        sim['center_of_mass.x'] = 0.01
    assert every_field(sim) == before


def test_frequent_writes_leave_shared_what_they_do_not_change(f450):
    sim = Simulation(f450, 40)
    for number in range(OFTEN):
        sim['mass'] = np.linspace(1, 2 + number, 40)
    tiles = sim.batch.tiles
    assert (tiles.read('inverse_mass') == 1 / sim['mass']).all()
    assert not any(map(tiles.is_separate, ('inertia', 'inverse_inertia', 'rotor.arm')))


def test_frequent_writes_reach_one_vehicle_of_an_airspace_that_grows(f450):
    airspace = Airspace()
    first = airspace.add('first', f450, position=(0, 0, 5))
    for number in range(2 * OFTEN):
        first['mass'] = 1.0 + number
        if number == OFTEN:
            second = airspace.add('second', f450, position=(9, 0, 5))
    assert second['mass'] == f450.mass
    assert first['contact.stiffness'] == 2 * OFTEN / (4 * airspace.dt**2)


@pytest.mark.parametrize('seed', range(8))
def test_each_estimate_gives_the_bits_that_the_description_has(seed):
    """A write works one out for every vehicle, and those that it missed must not notice."""
    need('pygeomag')
    sim = Simulation(vehicle_of(random_description(np.random.default_rng([4, seed]), 0.8)))
    before, journal = every_field(sim), Journal(sim.batch.tiles)
    journal.serial += 1
    for estimate in IN_ORDER:
        KernelDependent(estimate.update(), journal).run()
    assert every_field(sim) == before


def _nothing(tile, phase):
    pass


def _derive_weight(tile):
    for i in lanes(tile):
        tile.ballast_weight[i] = tile.ballast_mass[i] * tile.gravity[i]


def _derive_mass(tile):
    for i in lanes(tile):
        tile.ballast_mass[i] = tile.ballast_share[i] / tile.inverse_mass[i]


def _derive_in_a_circle(tile):
    for i in lanes(tile):
        tile.ballast_mass[i] = tile.ballast_weight[i] * tile.ballast_share[i] + tile.mass[i]


SHARE = Quantity('ballast.share', '1', 'Of the mass', NOT_NEGATIVE, default=0.25)
WEIGHT = Model(_nothing, FORCES, quantities=(Quantity('ballast.weight', 'N', 'Its weight'),),
               derive=_derive_weight)
MASS = Model(quantities=(SHARE,), constants={'ballast_mass': 1}, derive=_derive_mass)


def test_a_users_derived_values_follow_through_other_models_in_any_order():
    sim = Simulation(quad(), 2, models=[WEIGHT, MASS])
    assert sim['ballast.weight'] == pytest.approx(0.25 * sim['gravity'])
    for number in range(OFTEN):
        sim['payload.mass'] = [0, number]
        assert sim['ballast.weight'] == pytest.approx(0.25 * sim['gravity'] * [1, 1 + number])
    sim.update({'gravity': 2, 'ballast.share': 0.5})
    assert sim['ballast.weight'] == pytest.approx(sim['mass'])


def test_values_that_are_derived_in_a_circle_are_refused():
    circle = Model(quantities=(SHARE,), constants={'ballast_mass': 1}, derive=_derive_in_a_circle)
    with pytest.raises(InputError, match=r'ballast_\w+ is derived in a circle'):
        Simulation(quad(), models=[WEIGHT, circle])


def test_a_circle_that_a_write_closes_undoes_it():
    circle = Model(quantities=(replace(SHARE, default=0),), constants={'ballast_mass': 1},
                   derive=_derive_in_a_circle)
    before = every_field(sim := Simulation(quad(), models=[WEIGHT, circle]))
    with pytest.raises(InputError, match='in a circle'):
        sim['ballast.share'] = 0.11
    assert every_field(sim) == before


def _buoy(tile, phase):
    for i in lanes(tile):
        apply_wrench(tile, i, (0.0, 0.0, tile.buoy_lift[i]), (0.0, 0.0, 0.0))


def _derive_lift(tile):
    for i in lanes(tile):
        tile.buoy_lift[i] = math.exp(tile.buoy_level[i]) * tile.gravity[i] / tile.inverse_mass[i]


# At a level of 0, it carries the vehicle's weight.
BUOY = Model(_buoy, FORCES, constants={'buoy_lift': 1}, derive=_derive_lift,
             quantities=(Quantity('buoy.level', '1', 'Of the lift', NOT_NEGATIVE),))


def test_a_users_derive_may_do_what_numpy_cannot():
    sim = Simulation(quad(), 3, models=[BUOY])
    sim['buoy.level'] = [0, 1, 2]
    sim.reset((0, 0, 5))
    assert sim['specific_force.z'] == pytest.approx(np.exp([0, 1, 2]) * sim['gravity'])


def test_a_users_derived_values_hold_in_the_wind_tunnel():
    tunnel = WindTunnel(with_models(quad(), [BUOY]), (2,))
    assert tunnel.accelerations((0, 0, 0, 1), 0, 0, 0) == pytest.approx(np.zeros((2, 6)))


def fly_to_the_moon(tmp_path, model):
    (path := tmp_path / 'moon.yaml').write_text("""
        vehicle: f450
        duration: 0.2
        initial: {position: [0, 0, 5]}
        events:
          - {when: time >= 0.1, set: {gravity: 1.62}}
        """)
    scenario = load_scenario(path)
    return run_scenario(replace(scenario, vehicle=with_models(scenario.vehicle, [model])))


def test_a_users_derived_value_follows_what_a_scenario_writes(tmp_path):
    assert fly_to_the_moon(tmp_path, BUOY).final['position.z'] == pytest.approx(5, abs=1e-9)


def test_a_users_rule_holds_for_what_a_scenario_writes(tmp_path):
    def conflicts(value):
        if (value('gravity') < 9).any():
            yield 'It only flies on earth.'

    rule = refusing(conflicts, [Quantity('gravity', 'm/s²', 'As the standard models have it')])
    result = fly_to_the_moon(tmp_path, Model(quantities=(SHARE,), rules=(rule,)))
    assert 'only flies on earth' in result.error


def test_a_users_derived_values_hold_in_an_export():
    need('casadi')
    model = casadi_model(quad(), models=[BUOY])
    slopes = model.dynamics([0, 0, 4, *[0] * 6, 1, *[0] * 7], [0] * 4, []).full()
    assert slopes == pytest.approx(np.zeros_like(slopes))


def test_a_derived_value_that_a_reset_would_clear_is_refused():
    shown = Quantity('ballast.mass', 'kg', 'Its mass')
    with pytest.raises(InputError, match='derive writes "ballast_mass"'):
        Simulation(quad(), models=[replace(MASS, quantities=(SHARE, shown), constants={})])
    sim = Simulation(quad(), models=[replace(MASS, quantities=(SHARE, shown))])
    assert sim['ballast.mass'] == 0.25 * sim['mass']


def test_a_layout_needs_a_world(f450):
    sim = Simulation(f450)
    sim['world.layout'] = 0
    with pytest.raises(InputError, match='no world was given'):
        sim['world.layout'] = 1
