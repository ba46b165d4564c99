"""Jets, and ground effect, as they follow from the rotors' sizes."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

from drone_sim import Airspace, Simulation, load_vehicle
from drone_sim.scenario import load_scenario, run_scenario
from drone_sim.world import make_world
from support import ARM, HOVER, G, aloft, need, quad, whole_state

DIAMETER = 0.2
DISC, SPAN = math.pi * DIAMETER**2 / 4, 2 * math.hypot(ARM, ARM) + DIAMETER
WAKE = '<wake downwash="1" ground_effect="1"/>'
VEHICLE = quad(WAKE, f'diameter="{DIAMETER}"')
ENGINES = ['native', 'pybullet']


def below(offsets, properties=None, engine='native', **source):
    """One source, and a vehicle with stopped rotors at each offset under it."""
    if engine == 'pybullet':
        need('pybullet')
    airspace = Airspace(engine=engine)
    airspace.add('source', VEHICLE, properties=properties,
                 **{'position': (0, 0, 50), 'rpm': HOVER, **source})
    return airspace, [airspace.add(f'v{number}', VEHICLE, position=np.add((0, 0, 50), offset),
                                   properties={'collision.with_vehicles': 0})
                      for number, offset in enumerate(offsets)]


def only_the_first(sim):
    return np.eye(sim.count, 1) * np.full(4, HOVER)


def pushes(*arguments, **options):
    return np.array([each['downwash.force'][0] for each in below(*arguments, **options)[1]])


def test_the_jet_carries_the_thrust_as_momentum():
    """A stopped rotor feels 0.34·ρ·w² over its disc."""
    aside = np.mgrid[-2:2:0.125, -2:2:0.125].reshape(2, -1).T
    sim = Simulation(VEHICLE, 1 + len(aside), shared_air=True)
    for depth in (2, 6):
        sim.reset([(0, 0, 50), *np.column_stack([aside, np.full(len(aside), 50 - depth)])],
                  rpm=only_the_first(sim))
        momentum = sim['downwash.force'].sum() * 0.125**2 / (0.34 * 4 * DISC)
        # Its profile is a polynomial, which holds 8/9 of a Gaussian's momentum.
        assert momentum == pytest.approx(8 / 9 * G, rel=1e-3)


def test_a_running_rotor_also_loses_thrust_to_it():
    _, (lower,) = below([(0, 0, -3)])
    stopped = lower['downwash.force'][0]
    lower.reset((0, 0, 47), rpm=HOVER)
    speed, inflow = math.sqrt(stopped / (0.34 * 1.225 * 4 * DISC)), math.sqrt(G / (9.8 * DISC))
    width = 0.37 * SPAN + 0.096 * 3
    share = width / math.hypot(width, DIAMETER / 2)
    assert lower['downwash.force'][0] == pytest.approx(stopped * (1 + share * inflow / speed))


def test_it_is_smooth_and_ends_after_thirty_spans():
    depths = np.linspace(-0.1, 31 * SPAN, 4000)
    sim = Simulation(VEHICLE, 1 + len(depths), shared_air=True)
    sim['collision.with_vehicles'] = 0
    sim.reset(np.outer(50 - np.r_[0, depths], (0, 0, 1)), rpm=only_the_first(sim))
    force = sim['downwash.force'][1:]
    assert 0 == force[0] == force[-1] < force.max() < G
    assert abs(np.diff(force, 2)).max() < 0.01 * force.max()


def test_it_follows_the_sources_tilt():
    tilt = Rotation.from_euler('y', 0.4)
    straight, = pushes([(0, 0, -3)])
    along, under = pushes([tilt.apply((0, 0, -3)), (0, 0, -3)], orientation=tilt.as_quat())
    assert along == pytest.approx(straight * math.cos(0.4), rel=0.06) and under < 1e-3 * straight


def test_wind_bends_it_as_the_sources_own_motion_does():
    offsets = [(east, 0, -3) for east in np.arange(-1, 3, 0.02)]
    in_wind = pushes(offsets, {'wind.x': 2})
    assert_allclose(in_wind, pushes(offsets, velocity=(-2, 0, 0)), atol=1e-9)
    # The air has gone down at its speed on the axis, which is the strength over the width.
    age = 3 * (0.37 * SPAN + 0.096 * 1.5) / math.sqrt(G / (0.5 * math.pi * 1.225))
    assert offsets[in_wind.argmax()][0] == pytest.approx(2 * age, abs=0.02)


@pytest.mark.parametrize('engine', ENGINES)
def test_at_its_edge_it_tips_a_vehicle_towards_it(engine):
    airspace, (left, middle, right) = below([(0, y, -2) for y in (0.6, 0, -0.6)], engine=engine)
    force = middle['downwash.force'][0]
    airspace.step(5)
    assert left['angular_velocity.x'] == pytest.approx(-right['angular_velocity.x'])
    assert left['angular_velocity.x'] > 0.005 > 1e6 * abs(middle['angular_velocity.x'])
    assert middle['velocity.z'][0] == pytest.approx(-0.005 * (G + force), rel=1e-3)


def test_vehicles_with_stated_constants_and_with_none_feel_each_other():
    stating = quad('<downwash area="0.4" spread="0.2"/>', f'diameter="{DIAMETER}"')
    forces = []
    for upper, lower in ((stating, VEHICLE), (VEHICLE, stating), (VEHICLE, quad())):
        airspace = Airspace()
        airspace.add('upper', upper, position=(0, 0, 50), rpm=HOVER)
        forces.append(airspace.add('lower', lower, position=(0, 0, 46))['downwash.force'][0])
    assert forces == pytest.approx([G * 40 * 4 * DISC / 4**2, pushes([(0, 0, -4)])[0], 0])


@settings(max_examples=8)
@given(st.integers(0, 1000), st.sampled_from([0, 0.2]))
def test_a_swarm_that_has_flown_feels_what_each_pair_of_it_would_in_those_states(seed, spread):
    """So the lists of neighbours miss nobody, however the vehicles move and turn."""
    random, vehicle, count = np.random.default_rng(seed), load_vehicle('crazyflie'), 150
    swarm, fresh = (Simulation(vehicle, count, shared_air=True) for _ in range(2))
    for sim in (swarm, fresh):
        sim.update({'collision.with_vehicles': 0, 'wind.y': 1,
                    'downwash.spread': spread * (np.arange(count) % 3 == 0)})
    speeds = random.uniform(0.9, 1.1, (count, 1)) * vehicle.hover_rpm
    swarm.reset(random.uniform((-2, -2, 50), (2, 2, 56), (count, 3)), rpm=speeds,
                velocity=random.normal(0, 0.5, (count, 3)),
                angular_velocity=random.normal(0, 1, (count, 3)))
    for _ in range(12):
        swarm.step(steps=23)
        state = swarm.state
        # In another order and elsewhere, so that it has to look anew, in other cells.
        fresh['downwash.spread'] = swarm['downwash.spread'][::-1]
        fresh.reset(state.position[::-1] + random.uniform(0, 50, 3), state.orientation[::-1],
                    state.velocity[::-1], rpm=state.rpm[::-1])
        assert_allclose(swarm['downwash.force'], fresh['downwash.force'][::-1], atol=1e-8)
    assert np.count_nonzero(swarm['downwash.force']) > 20


def test_one_that_diverges_spoils_no_other():
    flights = []
    for push in (0, 1e30):
        sim = Simulation(VEHICLE, 3, shared_air=True)
        sim.reset([(0, 0, 50), (0, 0, 48), (500, 0, 49)], rpm=HOVER)
        sim['external.torque.x'] = [0, 0, push]
        sim['external.torque.y'] = [0, 0, push]
        try:
            sim.step(steps=20)
        except Exception as error:
            assert 'diverged' in str(error)
        flights.append(whole_state(sim))
    assert np.isnan(flights[1][2]).any()
    assert_array_equal(flights[0][:2], flights[1][:2])


def gain_at(heights):
    return 0.275 * np.maximum(1 - np.array(heights) / (3.5 * DIAMETER), 0)**4


def test_ground_effect_falls_with_height_and_with_speed():
    heights = np.array([0.05, 0.1, 0.3, 0.8])
    sim = aloft(VEHICLE, count=4, position=np.outer(heights, (0, 0, 1)), rpm=HOVER)
    assert_allclose(sim['specific_force.z'], G * (1 + gain_at(heights)))
    sim['wind.x'] = math.sqrt(G / (9.8 * DISC))  # the speed of the air through the rotors
    assert_allclose(sim['specific_force.z'], G * (1 + gain_at(heights) / 2))


def test_a_stated_ground_effect_replaces_the_estimate():
    lifts = [aloft(quad(wake, 'diameter="0.2" ground_effect="2"'), position=(0, 0, 0.2),
                   rpm=HOVER)['specific_force.z'] for wake in (WAKE, '')]
    assert lifts[0] == lifts[1] > G


@pytest.mark.parametrize('engine', ENGINES)
def test_over_an_edge_only_the_rotors_above_the_table_gain(engine):
    if engine == 'pybullet':
        need('pybullet')
    sim = Simulation(VEHICLE, 2, engine=engine,
                     world=make_world([{'box': [4, 4, 2], 'position': [2, 0, 1]}]))
    sim.reset([(0, 0, 2.15), (-1, 0, 2.15)], rpm=HOVER)
    assert_allclose(sim['specific_force.z'], G * (1 + gain_at([0.15, 9]) / 2))
    sim.step()
    torque = -G / 2 * gain_at(0.15) * ARM
    assert sim['angular_velocity.y'] == pytest.approx(
        [0.001 * torque * np.linalg.inv(VEHICLE.inertia)[1, 1], 0], rel=1e-3)


def test_a_rotor_that_turns_out_over_the_edge_loses_its_gain():
    table = {'box': [4, 4, 2], 'position': [2 + 1.2 * ARM, 0, 1]}
    sim = Simulation(VEHICLE, world=make_world([table]))
    sim.update({'inertia.xx': 1e3, 'inertia.yy': 1e3, 'inertia.zz': 1e3})
    sim.reset((0, 0, 2.15), angular_velocity=(0, 0, 5 * math.pi), rpm=HOVER)
    gains = []
    for _ in range(4):
        sim.step(steps=50)
        gains.append(sim['specific_force.z'][0] / G - 1)
    assert gains == pytest.approx(gain_at([0.15, 9, 0.15, 9]) / 4, abs=0.001)


def test_a_small_drone_pushes_a_large_one_by_about_its_own_weight_at_most():
    airspace, small = Airspace(), load_vehicle('crazyflie')
    upper = airspace.add('upper', small, properties={'collision.with_vehicles': 0})
    lower, forces = airspace.add('lower', VEHICLE, position=(0, 0, 50), rpm=HOVER), []
    for height in (0.1, 0.2, 0.4, 1):
        upper.reset((ARM, ARM, 50 + height), rpm=small.hover_rpm)
        forces.append(lower['downwash.force'][0] / (small.mass * G))
    assert min(forces) > 0.5 and max(forces) < 1.3


@pytest.mark.parametrize('wind', ['properties: {wind.x: 5}',
                                  'events: [{when: time > 0.1, set: {wind.x: 5}}]'])
def test_a_scenarios_wind_blows_its_neighbours_wake_away(tmp_path, wind):
    (tmp_path / 'a.yaml').write_text(
        'version: 1\nvehicle: racer\nduration: 0.3\ncontroller: position\n'
        f'neighbours: [[0, 0, 13]]\ninitial: {{position: [0, 0, 10], trim: true}}\n{wind}\n'
        'expect: [{at_end: downwash.force == 0}, {always: wind.x > 0 or downwash.force > 0.3}]\n')
    assert run_scenario(load_scenario(tmp_path / 'a.yaml')).passed
