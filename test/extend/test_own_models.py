"""Models that are passed as values, and what they can declare."""

import math
import pickle
import re
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from drone_sim import Airspace, DescriptionError, InputError, Simulation, load_vehicle
from drone_sim.export import casadi_model
from drone_sim.extend import (
    FINITE,
    FORCES,
    NOT_NEGATIVE,
    SWITCH,
    XYZ,
    ZERO,
    Model,
    Part,
    Phase,
    Quantity,
    any_lane,
    apply_wrench,
    channel,
    lanes,
    maximum,
    norm,
    normal_vector,
    refusing,
    rotate_back,
    scale,
    sensor_model,
    subtract,
    where,
)
from drone_sim.physics.model_set import ModelSet
from drone_sim.vehicle.loader import vehicle_from_text
from support import G, aloft, need, quad, quad_text, run_python, whole_state


def tether(tile, _):
    for i in lanes(tile):
        distance = maximum(norm(tile.position_world[i]), 1e-9)
        stretch = distance - tile.tether_length[i] - tile.tether_slipped[i]
        pull = tile.tether_stiffness[i] * maximum(stretch, 0.0)
        force_world = scale(-pull / distance, tile.position_world[i])
        apply_wrench(tile, i, rotate_back(tile.orientation[i], force_world), ZERO)
        tile.tether_slipped_slope[i] = tile.tether_slip[i] * pull


TETHER = Model(
    tether, FORCES, switches=('tether_stiffness',), integrated={'tether_slipped': 1},
    quantities=(
        Quantity('tether.length', 'm', 'Length at the start', NOT_NEGATIVE),
        Quantity('tether.stiffness', 'N/m', 'Pull over stretch', NOT_NEGATIVE),
        Quantity('tether.slip', '(m/s)/N', 'Speed of the drum over the pull', NOT_NEGATIVE),
        Quantity('tether.slipped', 'm', 'Length that the drum has let out')))
TAUT = {'tether.length': 3, 'tether.stiffness': 4}  # At (3, 0, 4), it pulls with 8 N.
PULL = [-8 * 0.6, 0, -8 * 0.8]


def springs(tile, _):
    for i in lanes(tile):
        for spring in tile.springs:
            stiffness = where(spring.is_cut[i] > 0.0, 0.0, spring.stiffness[i])
            force = scale(stiffness, subtract(spring.anchor[i], tile.position_world[i]))
            apply_wrench(tile, i, rotate_back(tile.orientation[i], force), ZERO)
            spring.work_slope[i] = force[2] * tile.velocity_world[i][2]


def spring_conflicts(value):
    if np.any(value('stiffness') > value('limit')):
        yield 'A spring is stiffer than its limit; raise that.'


SPRING_CONSTANTS = (
    Quantity('spring.anchor', 'm', 'Its far end', FINITE, XYZ, per_part=True, required=True),
    Quantity('spring.stiffness', 'N/m', 'Force over length', NOT_NEGATIVE, default=2,
             per_part=True),
    Quantity('spring.limit', 'N/m', 'The most stiffness', NOT_NEGATIVE, default=50, per_part=True),
    Quantity('spring.is_cut', '1', 'While 1, it does not pull', SWITCH, per_part=True))
SPRINGS = Model(
    springs, FORCES, parts=(Part('spring', 'springs'),), integrated={'spring.work': 1},
    quantities=(*SPRING_CONSTANTS, Quantity('spring.work', 'J', 'Upward work', per_part=True)),
    rules=(refusing(spring_conflicts, SPRING_CONSTANTS),))


def with_springs(elements):
    return vehicle_from_text(quad_text(elements), 'quad.urdf', models=[SPRINGS])


def ballast(tile, phase):
    """A force in the stages, and a note of the height after each step and at the start."""
    for i in lanes(tile):
        if phase == Phase.AFTER:
            tile.ballast_height[i] = tile.position_world[i][2]
        else:
            apply_wrench(tile, i, (0.0, 0.0, -100.0), ZERO)


def note_start(tile, _):
    for i in lanes(tile):
        tile.start_height[i] = where(tile.step_count[i] == 0.0, tile.position_world[i][2],
                                     tile.start_height[i])


BALLAST = Model(ballast, (*FORCES, Phase.AFTER), state={'ballast_height': 1},
                quantities=(Quantity('ballast.height', 'm', 'After the latest step'),))
NOTE_START = Model(note_start, (Phase.START,),
                   quantities=(Quantity('start.height', 'm', 'At the latest reset'),))
SHAKE = channel('shake')


def shake(tile, _):
    for i in lanes(tile):
        apply_wrench(tile, i, normal_vector(tile.random_key[i], tile.step_count[i], SHAKE), ZERO)


def pose_meter(tile, sensor, i):
    return tile.position_world[i][2], tile.orientation[i]


POSE_METER = sensor_model('pose', 'poses', pose_meter, (
    Quantity('pose.height', 'm', 'Above the origin'),
    Quantity('pose.turn', '1', 'Quaternion', components=(*XYZ, 'w'))))


def lift(tile, _):
    for i in lanes(tile):
        force = tile.lift_squared[i] + tile.lift_table[1, 0] + np.sin(tile.position_world[i][0])
        apply_wrench(tile, i, (0.0, 0.0, force), ZERO)


def derive_square(tile):
    for i in lanes(tile):
        tile.lift_squared[i] = tile.lift_root[i] * tile.lift_root[i]


LIFT = Model(lift, FORCES, constants={'lift_squared': 1}, derive=derive_square,
             tables={'lift_table': 1}, describe=lambda vehicle, dt: {'lift_table': [[0], [3]]},
             quantities=(Quantity('lift.root', '1', 'Of the force', FINITE, default=2),))


def test_a_simulation_takes_models():
    sim = Simulation(quad(), models=[TETHER])
    sim.update(TAUT)
    sim.reset((3, 0, 4))
    assert_allclose(sim.state.specific_force[0], PULL)


def test_an_airspace_gives_its_models_to_each_vehicle():
    handle = Airspace(models=[TETHER]).add('a', quad(), properties=TAUT, position=(3, 0, 4))
    assert_allclose(handle.state.specific_force[0], PULL)


def test_an_export_takes_models():
    need('casadi')
    model = casadi_model(quad(), ['tether.slip'], properties=TAUT, models=[TETHER])
    slopes = model.dynamics([3, 0, 4, *[0] * 6, 1, *[0] * 8], [0] * 4, 0.5).full().ravel()
    assert_allclose(slopes[[3, 4, 5, -1]], [*np.add(PULL, [0, 0, -G]), 4])


def test_its_constants_are_the_attributes_of_its_element(tmp_path):
    (tmp_path / 'a.urdf').write_text(quad_text('<tether length="3"/><tether stiffness="4"/>'))
    vehicle = load_vehicle(tmp_path / 'a.urdf', models=[TETHER])
    sim = Simulation(vehicle, models=[TETHER, TETHER])  # It is only added once.
    sim.reset((3, 0, 4))
    assert sim.vehicle is vehicle
    assert_allclose(sim.state.specific_force[0], PULL)


def test_a_model_that_is_off_changes_no_bit(f450):
    flights = [Simulation(f450, controller='position', models=models) for models in ([], [TETHER])]
    for sim in flights:
        sim['setpoint.position.z'] = 1
        sim.step(steps=100)
    assert_array_equal(*map(whole_state, flights))


def test_a_simulation_with_models_gives_none_to_the_next(f450):
    assert 'tether.length' in Simulation(f450, models=[TETHER])
    assert 'tether.length' not in Simulation(f450)


def test_a_snapshot_fits_only_the_same_models():
    saved = Simulation(quad(), models=[TETHER]).snapshot()
    with pytest.raises(InputError, match='with tether'):
        Simulation(quad()).restore(saved)


def test_repeated_elements_are_parts():
    sim = aloft(with_springs('<spring anchor="1 0 100"/><spring anchor="0 1 100" stiffness="3"/>'
                             '<spring anchor="0 0 0" is_cut="true"/>'), count=2)
    sim['spring.1.anchor.y'] = [1, -2]
    assert_allclose(sim.state.specific_force, [[2, 3, 0], [2, -6, 0]])


def test_each_part_has_its_own_integrated_state():
    sim = aloft(with_springs('<spring anchor="0 0 100"/><spring anchor="0 0 100" stiffness="6"/>'),
                dt=0.01)
    sim.step(steps=30)
    drop = G / 8 * (1 - np.cos(8**0.5 * 0.3))
    assert_allclose([sim['spring.0.work'][0], sim['spring.1.work'][0]],
                    [-2 * drop**2 / 2, -6 * drop**2 / 2], rtol=1e-6)


def soak(tile, _):
    for i in lanes(tile):
        wet = where(tile.position_world[i][2] < 10.0, 1.0, 0.0)
        if any_lane(wet > 0.0):
            tile.water_slope[i] = (wet, 2.0 * wet, 3.0 * wet)
            for rotor in tile.rotors:
                rotor.ice_slope[i] = wet


SOAK = Model(soak, FORCES, integrated={'water': 3, 'rotor.ice': 1}, quantities=(
    Quantity('water', 'kg', 'Water', components=XYZ),
    Quantity('rotor.ice', 'kg', 'Ice', per_part=True)))


@pytest.mark.parametrize('engine', ['native', 'pybullet'])
def test_a_slope_that_is_not_written_is_zero(engine):
    need('pybullet')
    is_low = np.arange(40) < 8
    sim = Simulation(quad(), 40, threads=1, engine=engine, models=[SOAK])
    sim.reset(np.outer(np.where(is_low, 5, 50), [0, 0, 1]))
    sim.step(steps=10)
    assert_allclose(sim['water.z'], 0.03 * is_low)
    assert_allclose(sim['rotor.3.ice'], 0.01 * is_low)


def test_a_vehicle_may_have_none_of_a_part():
    sim = aloft(with_springs(''))
    sim.step(steps=10)
    assert sim['velocity.z'][0] == pytest.approx(-G * 0.01)


def test_a_rule_holds_for_a_write():
    sim = Simulation(with_springs('<spring anchor="0 0 0"/>'))
    with pytest.raises(InputError, match='stiffer than its limit'):
        sim['spring.0.stiffness'] = 51
    assert sim['spring.0.stiffness'][0] == 2


def too_stiff(value):
    return 'It is too stiff.' if value('stiffness').max() > 9 else None


def test_a_rule_may_return_its_sentence():
    rule = refusing(too_stiff, TETHER.quantities)
    sim = Simulation(quad(), models=[replace(TETHER, rules=(rule,))])
    with pytest.raises(InputError, match='It is too stiff'):
        sim['tether.stiffness'] = 10


def test_a_rule_that_asks_for_an_unknown_name_is_told_so():
    rule = refusing(lambda value: value('tether.stiffness'), TETHER.quantities)
    with pytest.raises(InputError, match=r'asks for "tether\.stiffness".*mean "stiffness"'):
        Simulation(quad(), models=[replace(TETHER, rules=(rule,))])


def test_a_rule_holds_for_a_description():
    with pytest.raises(DescriptionError, match=r'quad\.urdf: A spring is stiffer'):
        Simulation(with_springs('<spring anchor="0 0 0" stiffness="51"/>'))


@pytest.mark.parametrize(('elements', 'said'), [
    ('<spring anchor="0 0 0"/><spring stiffness="1"/>', '<spring> 1: anchor is missing'),
    ('<spring anchor="0 0 0" stifness="1"/>', 'Did you mean "stiffness"?'),
    ('<spring anchor="0 0 0" work="1"/>', 'unknown attribute "work"'),
    ('<spring anchor="0"/>', 'give 3 numbers'),
    ('<spring anchor="0 0 0" stiffness="-1"/>', 'it must be 0 or more'),
    ('<spring/>', 'it is empty'),
    ('<sprng anchor="0 0 0"/>', 'unknown element <sprng>. Did you mean "spring"?'),
    ('<spring anchor="0 0 0"/>' * 65, 'more than the limit of 64 elements')])
def test_its_element_is_checked_like_a_built_in_one(elements, said):
    with pytest.raises(DescriptionError, match=re.escape(said)):
        with_springs(elements)


def test_a_force_that_also_runs_after_the_step_sees_what_contact_did():
    sim = Simulation(quad(), dt=0.01, models=[BALLAST])
    sim.reset((0, 0, 1), velocity=(0, 0, -95))
    assert sim.state.specific_force[0, 2] == pytest.approx(-100)
    sim.step(steps=2)
    assert sim['ballast.height'][0] == sim['position.z'][0] > -0.1


def test_a_sensor_that_no_description_mounts_is_off_until_it_has_a_rate():
    sim = Simulation(quad(), 2, 0.01, models=[POSE_METER])
    sim.reset((0, 0, 5), angular_velocity=(0, 0, 1))
    with pytest.raises(InputError, match=r'no value while pose\.rate is 0'):
        sim['pose.height']
    sim['pose.rate'] = [100, 50]
    sim.step(steps=3)
    sampled = np.array([0.03, 0.02])
    assert_allclose(sim['pose.height'], 5 - G * sampled**2 / 2)
    assert_allclose(sim['pose.turn.z'], np.sin(sampled / 2))


def test_a_derived_value_follows_a_write():
    sim = Simulation(quad(), 2, models=[LIFT])
    sim.reset((0, 0, 5))
    assert_allclose(sim.state.specific_force[:, 2], [4 + 3, 4 + 3])
    sim['lift.root'] = [1, 5]
    assert_allclose(sim.state.specific_force[:, 2], [1 + 3, 25 + 3])


def test_an_export_follows_derived_values_tables_and_numpy():
    need('casadi')
    model = casadi_model(quad(), ['lift.root'], models=[LIFT])
    slopes = model.dynamics([1, 0, 5, *[0] * 6, 1, *[0] * 7], [0] * 4, 5)
    assert float(slopes[5]) == pytest.approx(25 + 3 + np.sin(1) - G)


def test_a_model_may_run_at_the_start_alone():
    sim = Simulation(quad(), models=[NOTE_START])
    sim.reset((0, 0, 7))
    sim.step(steps=10)
    assert sim['start.height'][0] == 7


def test_an_export_refuses_a_model_with_random_numbers():
    need('casadi')
    with pytest.raises(InputError, match='"shake" cannot be exported'):
        casadi_model(quad(), models=[Model(shake, FORCES)])


def test_an_export_names_the_line_that_it_cannot_follow():
    need('casadi')

    def wave(tile, _):
        for i in lanes(tile):
            apply_wrench(tile, i, (math.sin(tile.position_world[i][0]), 0.0, 0.0), ZERO)

    line = wave.__code__.co_firstlineno + 2
    with pytest.raises(InputError, match=rf'"wave" cannot .*test_own_models\.py, line {line},'):
        casadi_model(quad(), models=[Model(wave, FORCES)])


def test_a_model_without_a_name_is_pickled_by_value():
    sim = Simulation(quad(), models=[Model(shake, FORCES)])
    sim.reset((0, 0, 5))
    other = pickle.loads(pickle.dumps(sim))
    assert_array_equal(other.state.specific_force, sim.state.specific_force)
    assert other.state.specific_force.all()


def test_a_model_that_cannot_be_pickled_says_what_to_do():
    def local(tile, _):
        pass

    with pytest.raises(pickle.PicklingError, match='top level of a module'):
        pickle.dumps(Model(local, FORCES))


def test_what_identifies_a_sweep_covers_numbers_from_outside_the_models_files():
    def digest(weight):
        def press(tile, _):
            for i in lanes(tile):
                apply_wrench(tile, i, (0.0, 0.0, -weight), ZERO)

        return ModelSet([Model(press, FORCES)]).digest

    assert digest(1.0) == digest(1.0) != digest(2.0)


def test_no_package_is_searched_for_a_plain_vehicle():
    result = run_python('-c', 'import drone_sim; drone_sim.load_vehicle("f450");'
                        'from drone_sim.vehicle.added_models import INSTALLED;'
                        'print("_entry_points" in vars(INSTALLED), INSTALLED.names is not None,'
                        '"_entry_points" in vars(INSTALLED))')
    assert result.stdout == 'False True True\n', result.stderr
