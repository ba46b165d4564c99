"""Wheels against closed forms: a cart of 2 kg, on two wheels behind and one in front."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

from drone_sim import Airspace, Simulation, load_vehicle
from drone_sim.errors import DescriptionError
from drone_sim.scenario import load_scenario, run_scenario
from drone_sim.vehicle.loader import vehicle_from_text
from support import G, record, scenario_file, whole_state
from support.worlds import among

MASS, INERTIA = 2.0, np.array([0.04, 0.08, 0.1])
BEHIND, AHEAD, RADIUS, HEIGHT, STIFFNESS = 0.2, 0.4, 0.05, 0.1, 2000.0
SAG = MASS * G / 3 / STIFFNESS  # The three carry alike.
SPRING = f'radius="{RADIUS}" stiffness="{STIFFNESS}" damping="40"'
SLOPE = 0.25


def cart(front='', rear='', spring=SPRING, foot='', settings=''):
    """A servo steers the front wheel. The wheels' lowest points are HEIGHT under the origin."""
    z = RADIUS - HEIGHT
    return vehicle_from_text(f"""<robot name="cart"><link name="body"><inertial>
        <mass value="{MASS}"/><inertia ixx="{INERTIA[0]}" iyy="{INERTIA[1]}" izz="{INERTIA[2]}"
        ixy="0" ixz="0" iyz="0"/></inertial>
        <collision><geometry><sphere radius="0.03"/></geometry></collision>{foot}</link>
      <link name="fork"><collision><geometry><sphere radius="{RADIUS}"/></geometry></collision>
        </link>
      <joint name="fork" type="revolute"><parent link="body"/><child link="fork"/>
        <origin xyz="{AHEAD} 0 {z}"/><axis xyz="0 0 1"/><limit lower="-1" upper="1"/></joint>
      <drone_sim><servo joint="fork"/>
        <wheel link="body" xyz="{-BEHIND} 0.2 {z}" {spring} {rear}/>
        <wheel link="body" xyz="{-BEHIND} -0.2 {z}" {spring} {rear}/>
        <wheel link="fork" {spring} {front}/>{settings}</drone_sim></robot>""", 'cart.urdf')


def rolling(vehicle, speed, **options):
    sim = Simulation(vehicle, **options)
    sim.reset(velocity=(speed, 0, 0))
    return sim


def run(sim, seconds):
    sim.step(steps=round(seconds / sim.dt))


def of_wheels(sim, name):
    return np.array([sim[f'wheel.{index}.{name}'][0] for index in range(3)])


def drift(sim):
    """How far it moves in 5 s, once it has had time to settle."""
    run(sim, 5)
    before = sim.state.position.copy()
    run(sim, 5)
    return abs(sim.state.position - before).max()


@pytest.mark.parametrize('dt', [0.001, 1 / 120])
def test_it_starts_at_rest_on_its_springs(dt):
    sim = Simulation(cart(), dt=dt)
    for _ in range(2):
        assert_allclose(sim.state.position[0], (0, 0, HEIGHT - SAG), atol=1e-7)
        assert_allclose(of_wheels(sim, 'compression'), SAG, rtol=1e-4)
        assert_allclose(of_wheels(sim, 'load'), MASS * G / 3, rtol=1e-4)
        assert_allclose(sim.state.specific_force[0], (0, 0, G), atol=1e-3)
        assert sim['on_ground'][0] == 1
        run(sim, 1)


def test_a_soft_spring_in_front_makes_it_start_nose_down():
    sim = Simulation(cart(), count=2)
    sim['wheel.2.stiffness'] = [STIFFNESS, STIFFNESS / 2]
    sim.reset()
    assert_allclose(sim['attitude.pitch'], [0, SAG / (BEHIND + AHEAD)], atol=1e-4)


@pytest.mark.parametrize(('rebound', 'ratio'), [('', 1), ('rebound_damping="1"', 0.6)])
def test_a_bounce_dies_away_as_its_dampers_say(rebound, ratio):
    sim = Simulation(cart(spring=f'{SPRING.replace("40", "5")} {rebound}'), dt=1e-5)
    sim.reset(velocity=(0, 0, -0.05))
    run(sim, math.tau * math.sqrt(SAG / G))
    kept = math.exp(-ratio * 3 * 5 / (2 * MASS) * math.tau * math.sqrt(SAG / G))
    assert sim['velocity.z'][0] == pytest.approx(-0.05 * kept, rel=0.01)


@pytest.mark.parametrize('engine', ['native', 'pybullet'])
def test_it_slows_by_its_rolling_friction(engine):
    sim = among(vehicle=cart(), engine=engine)
    sim.reset(velocity=(5, 0, 0))
    run(sim, 2)
    assert_allclose([sim['velocity.x'][0], *of_wheels(sim, 'speed')], 5 - 2 * 0.02 * G, rtol=1e-4)
    assert sim['on_ground'][0] == 1


@pytest.mark.parametrize('dt', [0.001, 1 / 120])
def test_the_braking_distance_follows_the_brake_and_the_ground(dt):
    sim = rolling(cart(), 10, count=3, dt=dt)
    sim.update({'wheels.brake': [1, 0.5, 1], 'ground.friction': [1, 1, 0.3]})
    run(sim, 5)
    assert_allclose(sim['position.x'], 10**2 / (2 * G * np.array([0.8, 0.41, 0.3])), rtol=0.01)


def test_rear_brakes_lose_the_load_that_braking_moves_forward():
    sim = rolling(cart('max_brake="0" rolling_friction="0"'), 10)
    sim['wheels.brake'] = 1
    run(sim, 4)
    slowing = 0.8 * G * AHEAD / (BEHIND + AHEAD + 0.8 * (HEIGHT - SAG))
    assert sim['position.x'][0] == pytest.approx(10**2 / (2 * slowing), rel=0.01)


@pytest.mark.parametrize('control', ['servo.0.command', 'wheel.2.steer'])
def test_a_slow_turn_has_the_radius_of_the_bicycle_model(control):
    sim = rolling(cart(*['rolling_friction="0"'] * 2), 0.2, dt=1 / 120)
    sim[control] = 0.3
    run(sim, 2)
    radius = of_wheels(sim, 'speed')[:2].mean() / sim['angular_velocity.z'][0]
    assert radius == pytest.approx((BEHIND + AHEAD) / math.tan(0.3), rel=0.005)


@pytest.mark.parametrize('front', ['cornering="4"', 'cornering_table="0 0 0.2 1"'])
def test_a_fast_turn_understeers_by_the_tyres_slip(front):
    sim = rolling(cart(f'{front} rolling_friction="0"', 'rolling_friction="0"'), 4)
    sim['servo.0.command'] = 0.05
    run(sim, 2)
    speed = np.linalg.norm(sim.state.velocity[0])
    radius = (BEHIND + AHEAD + (1 / 4 - 1 / 10) * speed**2 / G) / 0.05
    assert speed / sim['angular_velocity.z'][0] == pytest.approx(radius, rel=0.01)


def test_on_a_caster_one_brake_turns_it():
    sim = rolling(cart('type="caster"'), 1, count=2)
    sim['wheel.0.brake'] = [0.3, 0]
    sim['servo.0.command'] = [0, 0.5]
    run(sim, 0.5)
    assert sim['attitude.yaw'][0] > 0.1
    assert sim['attitude.yaw'][1] == pytest.approx(0, abs=1e-6)


def test_skids_hold_up_to_their_friction_and_then_slide_with_less():
    sim = Simulation(cart(*['type="skid" friction="0.6" sliding_friction="0.3"'] * 2), count=2)
    for share in np.linspace(0, 1, 50):  # A sudden push would rock it loose.
        sim['external.force.x'] = share * MASS * G * np.array([0.45, 0.7])
        run(sim, 0.02)
    before = sim['velocity.x']
    run(sim, 1)
    assert_allclose(sim['velocity.x'] - before, [0, 0.4 * G], atol=0.01)


def test_with_its_wheels_retracted_it_drops_onto_its_hull():
    sim = Simulation(cart())
    sim.update({f'wheel.{index}.retracted': 1 for index in range(3)})
    run(sim, 1)
    assert sim['position.z'][0] == pytest.approx(0.03, abs=1e-3)
    assert not of_wheels(sim, 'load').any()


@pytest.mark.parametrize('control', ['wheel.0.brake', 'wheel.2.steer', 'wheel.1.retracted'])
def test_a_drive_acts_as_its_property_does(control):
    written = rolling(cart(), 2)
    written[control] = 0.3
    driven = rolling(cart(settings=f'<drive property="{control}" value="0.3"/>'), 2)
    for sim in (written, driven):
        run(sim, 0.5)
    assert_array_equal(whole_state(driven), whole_state(written))


def test_a_reset_forgets_that_a_drive_retracted_a_wheel():
    sim = Simulation(cart(settings='<drive property="wheel.1.retracted" value="time > 0.1"/>'))
    start = whole_state(sim)
    run(sim, 0.2)
    sim.reset()
    assert_array_equal(whole_state(sim), start)


def test_moved_into_the_air_its_wheels_carry_nothing():
    airspace = Airspace()
    handle = airspace.add('cart', cart(), velocity=(1, 0, 0))
    airspace.step(10)
    handle.move((0, 0, 9), (0, 0, 0, 1), (0, 0, 0), (0, 0, 0))
    assert not any(of_wheels(handle, name).any() for name in ('load', 'compression', 'speed'))


def test_a_tyre_is_the_stop_at_the_end_of_its_travel():
    sim = Simulation(cart('travel="0.001"'))
    run(sim, 1)
    assert sim['wheel.2.compression'][0] == pytest.approx(0.001, abs=5e-5)


def on_slope(kind, yaw, **options):
    """It falls towards +x."""
    rise = 20 * math.tan(SLOPE)
    hill = {'box': {'box': [40, 40, 2], 'attitude': [0, SLOPE, 0],
                    'position': [0, 0, rise - 1 / math.cos(SLOPE)]},
            'terrain': {'terrain': {'heights': np.tile(np.linspace(2 * rise, 0, 41), (41, 1)),
                                    'size': [40, 40]}}}[kind]
    sim = among(hill, **{'vehicle': cart(), **options})
    sim.reset((0, 0, rise + 0.05), Rotation.from_euler('zy', [yaw, SLOPE]).as_quat())
    return sim


@pytest.mark.parametrize('kind', ['box', 'terrain'])
def test_it_rolls_down_a_slope(kind):
    sim = on_slope(kind, 0)
    run(sim, 2)
    assert np.linalg.norm(sim.state.velocity[0]) == pytest.approx(
        2 * G * (math.sin(SLOPE) - 0.02 * math.cos(SLOPE)), rel=0.002)
    assert of_wheels(sim, 'load').sum() == pytest.approx(MASS * G * math.cos(SLOPE), rel=0.002)


@pytest.mark.parametrize('dt', [0.001, 1 / 120])
@pytest.mark.parametrize('kind', ['box', 'terrain'])
@pytest.mark.parametrize(('yaw', 'brake'), [(0, 1), (2.5, 1), (math.pi / 2, 0)])
def test_it_stands_still_on_a_slope_if_braked_or_across_it(kind, yaw, brake, dt):
    sim = on_slope(kind, yaw, dt=dt)
    sim['wheels.brake'] = brake
    assert drift(sim) < 1e-6
    assert sim['on_ground'][0] == 1


@pytest.mark.parametrize('dt', [0.001, 1 / 120])
def test_it_stands_still_on_two_wheels_and_its_hull(dt):
    foot = ('<collision><origin xyz="0.3 0 -0.12"/><geometry><sphere radius="0.01"/></geometry>'
            '</collision>')
    sim = on_slope('box', 1, dt=dt, vehicle=cart(foot=foot))
    sim['wheels.brake'] = 1
    assert drift(sim) < 1e-6
    assert sim['wheel.2.load'][0] == 0


@pytest.mark.parametrize('engine', ['native', 'pybullet'])
def test_it_starts_on_a_box_and_rides_with_it(engine):
    sim = among({'box': [4, 4, 1], 'position': [0, 0, -0.25],
                 'path': [{'time': 10, 'position': [5, 0, -0.25]}]}, vehicle=cart(), engine=engine)
    sim['wheels.brake'] = 1
    assert sim['position.z'][0] == pytest.approx(0.25 + HEIGHT - SAG, abs=2e-4)
    run(sim, 3)
    assert_allclose(sim.state.velocity[0], (0.5, 0, 0), atol=1e-3)


@pytest.mark.parametrize(('height', 'passes'), [(0.01, True), (0.3, False)])
def test_it_rolls_over_a_plank_but_not_through_a_wall(height, passes):
    sim = among({'box': [0.5, 4, height], 'position': [1, 0, height / 2]}, vehicle=cart())
    sim.reset(velocity=(1.5, 0, 0))
    run(sim, 2)
    assert sim['position.x'][0] > 2 if passes else sim['position.x'][0] < 0.4


def thrown(seed, count, dt):
    """Carts of all kinds of wheel, dropped on the ground in any way."""
    random = np.random.default_rng(seed)
    sim = Simulation(cart(random.choice(['', 'type="caster"', 'type="skid"'])), count, dt)
    sim.update({'wheels.brake': random.random(count), 'wheel.2.steer': random.normal(size=count),
                'wheel.0.damping': random.uniform(0, 80, count),
                'wheel.1.friction': random.uniform(0.02, 1.5, count)})
    sim.reset(np.outer(random.uniform(0.3, 0.6, count), (0, 0, 1)),
              Rotation.from_rotvec(random.normal(0, 0.3, (count, 3))).as_quat(),
              random.normal(0, 3, (count, 3)), random.normal(0, 2, (count, 3)))
    return sim


def assert_gains_no_energy(sim, steps):
    def energy():
        state = sim.state
        springs = sum(STIFFNESS * sim[f'wheel.{index}.compression']**2 for index in range(3))
        total = MASS * G * state.position[:, 2] + 0.5 * (
            MASS * (state.velocity**2).sum(axis=1) + state.angular_velocity**2 @ INERTIA + springs)
        # While the hull touches, its own springs hold energy that no property shows.
        return np.where(sim.batch.tiles.read('point.impulse').any(axis=(1, 2)), np.nan, total)

    energies = record(sim, energy, 60, steps)
    assert np.nanmax(energies - np.fmin.accumulate(energies)) < 0.001 * MASS * G * HEIGHT


@given(st.integers(0, 2**32), st.sampled_from([0.001, 1 / 120]))
def test_wheels_never_add_energy(seed, dt):
    assert_gains_no_energy(thrown(seed, 8, dt), round(0.025 / dt))


def test_the_foot_of_a_ramp_adds_no_energy():
    ramp = {'terrain': {'heights': [[0.1, 0.1, 3.1]] * 2, 'size': [20, 20]}}
    sim = among(ramp, vehicle=cart(spring=SPRING.replace('40', '1')), count=16, dt=1 / 120)
    sim.reset([(x, 0, 0.1 + HEIGHT - SAG) for x in np.linspace(-1.1, -1, 16)], velocity=(5, 0, 0))
    assert_gains_no_energy(sim, 1)


@given(st.integers(0, 2**32), st.integers(0, 36))
def test_a_cart_moves_the_same_to_the_bit_anywhere_in_a_batch(seed, index):
    batch = thrown(seed, 37, 1 / 120)
    alone, state = Simulation(batch.vehicle, dt=batch.dt), batch.state
    alone.update({name: batch[name][index] for name in (
        'wheels.brake', 'wheel.2.steer', 'wheel.0.damping', 'wheel.1.friction')})
    start = state.position, state.orientation, state.velocity, state.angular_velocity
    batch.reset(*start)
    alone.reset(*(values[index] for values in start))
    run(batch, 2)
    run(alone, 2)
    assert_array_equal(whole_state(alone)[0], whole_state(batch)[index])


def test_the_specialised_step_gives_the_same_bits():
    plain, special = thrown(2, 8, 0.001), thrown(2, 8, 0.001)
    plain.batch.executive.specialiser.take_programs()
    special.batch.executive.specialiser.specialise()
    assert special.batch.executive.specialiser.is_specialised
    run(plain, 1)
    run(special, 1)
    assert_array_equal(whole_state(special), whole_state(plain))


def test_a_scenario_can_brake(tmp_path):
    (tmp_path / 'cart.urdf').write_text(cart().urdf)
    result = run_scenario(load_scenario(scenario_file(tmp_path, """
vehicle: cart.urdf
initial: {velocity: [3, 0, 0]}
events: [{when: position.x > 1, set: {wheels.brake: 1}}]
expect: [{at_end: abs(position.x - 1.549) < 0.01 and wheel.0.load > 0}]""")))
    assert result.passed, result.lines()


def test_a_snapshot_on_wheels_repeats_to_the_bit():
    sim = thrown(1, 4, 0.001)
    run(sim, 1)
    saved = sim.snapshot()
    first = record(sim, lambda: whole_state(sim), 2, 200)
    sim.restore(saved)
    assert_array_equal(record(sim, lambda: whole_state(sim), 2, 200), first)


def test_as_plain_python_it_rolls_the_same(monkeypatch):
    states = []
    for is_plain in ('', '1'):
        monkeypatch.setenv('DRONE_SIM_UNCOMPILED', is_plain)
        sim = rolling(cart(), 3, dt=1 / 120)
        sim['servo.0.command'] = 0.2
        sim.step(steps=10)
        states.append(whole_state(sim))
    assert_allclose(*states, atol=1e-6)


def test_the_aeroplane_stands_nose_down_on_its_wheels():
    vehicle = load_vehicle('aeroplane', {'wheels': 'true'})
    sim = Simulation(vehicle)
    assert not vehicle.warnings
    assert of_wheels(sim, 'load').sum() == pytest.approx(vehicle.mass * G)
    assert sim['attitude.pitch'][0] == pytest.approx(0.05, abs=0.01)


def test_springs_that_cannot_carry_it_are_remarked_on():
    assert 'raise stiffness' in ' '.join(cart(spring=SPRING.replace('2000', '200')).warnings)


@pytest.mark.parametrize(('front', 'said'), [
    ('type="castor"', 'wheel 2: type is "castor".*caster'),
    ('type="skid" max_brake="1"', 'a skid has no max_brake'),
    ('max_brake="2"', 'from 0 to 1'),
    ('cornering_table="0 0 20 1"', 'in rad'),
    ('cornering="3" cornering_table="0 0 1 1"', 'keep one')])
def test_a_mistake_names_the_wheel_and_the_remedy(front, said):
    with pytest.raises(DescriptionError, match=said):
        cart(front)


@pytest.mark.parametrize(('options', 'said'), [
    ({}, None), ({'rear': 'rpy="-1.5708 0 0"'}, 'Wheel 0, 1: its z'),
    ({'foot': '<collision><geometry><box size="0.1 0.1 0.3"/></geometry></collision>'},
     'Its hull reaches lower')])
def test_wheels_that_can_carry_nothing_get_a_warning(options, said):
    warnings = [text for text in cart(**options).warnings if 'heel' in text]
    assert [text[:len(said or '')] for text in warnings] == ([said] if said else [])
