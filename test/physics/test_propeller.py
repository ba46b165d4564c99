"""Thrust and torque in moving air, backwards, and in another rotor's wake."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from drone_sim import InputError, Simulation, load_vehicle
from drone_sim.analysis.performance import performance
from drone_sim.vehicle.loader import vehicle_from_text
from support import HOVER, KF, KM, RADPS, G, aloft, need, quad, shared_file, whole_state
from support.measured import multirotor

PITCHED = 'diameter="0.23" pitch="0.115"'
TABLED = ('diameter="0.25" ct_table="-0.2 0.11  0 0.1  0.3 0.07  0.8 -0.03" '
          'cp_table="0 0.04  0.5 0.03  0.9 -0.01"')
BOTH = pytest.mark.parametrize('rotor', [PITCHED, TABLED], ids=['pitch', 'table'])


def lone(attributes):
    """One rotor at the centre of a body of unit mass and inertia."""
    return vehicle_from_text(
        '<robot name="a"><link name="b"><inertial><mass value="1"/><inertia ixx="1" iyy="1" '
        f'izz="1" ixy="0" ixz="0" iyz="0"/></inertial></link><drone_sim><rotor link="b" '
        f'spin="cw" {attributes}/></drone_sim></robot>', 'a.urdf')


def loads(vehicle, velocity, rpm, **state):
    """The force, and the torque that a cw rotor takes."""
    sim = aloft(vehicle, count=len(velocity), velocity=velocity,
                rpm=np.broadcast_to(rpm, len(velocity))[:, None], **state)
    return sim.state.specific_force, sim.batch.tiles.read('angular_acceleration_body')[:, 2]


def climbing(speeds):
    return np.outer(speeds, (0, 0, 1))


@pytest.mark.parametrize('name', ['apce_8x4', 'apce_9x4.5', 'apcsf_10x4.7'])
def test_from_static_constants_and_pitch_it_follows_the_wind_tunnel(name):
    diameter, pitch = (0.0254 * float(each) for each in re.split('[_x]', name)[1:])
    tables = {path: np.loadtxt(path, skiprows=1)
              for path in shared_file('propellers').glob(f'{name}_*')}
    static, = (rows[:, 1:].mean(axis=0) for path, rows in tables.items() if 'static' in path.name)
    rows = np.vstack([rows for path, rows in tables.items() if 'static' not in path.name])
    force, torque = loads(lone(f'diameter="{diameter}" pitch="{pitch}" ct="{static[0]}" '
                               f'cp="{static[1]}"'), climbing(rows[:, 0] * 100 * diameter), 6000)
    found = np.column_stack([force[:, 2], 2 * np.pi * torque / diameter]) / (
        1.225 * 100**2 * diameter**4)
    assert (np.sqrt(np.mean((found - rows[:, 1:3])**2, axis=0)) < 0.15 * static).all()
    guessed = lone(f'diameter="{diameter}" pitch="{pitch}"').rotors[0]
    assert guessed.kf_per_rpm2 == pytest.approx(static[0] * 1.225 * diameter**4 / 3600, rel=0.2)


def test_a_table_is_interpolated_and_holds_its_ends():
    ratios = np.array([-1, -0.1, 0, 0.15, 0.4, 0.85, 3])
    force, torque = loads(lone(TABLED), climbing(ratios * 100 * 0.25), 6000)
    pressure = 1.225 * 100**2 * 0.25**4
    assert_allclose(force[:, 2] / pressure, [0.11, 0.105, 0.1, 0.085, 0.05, -0.03, -0.03])
    assert_allclose(2 * np.pi * torque / 0.25 / pressure,
                    [0.04, 0.04, 0.04, 0.037, 0.032, -0.005, -0.01])


@BOTH
def test_at_rest_it_has_its_static_constants_and_the_bodys_spin_counts(rotor):
    vehicle = lone(f'kf_per_rpm2="{KF}" km_per_rpm2="{KM}" {rotor}')
    force, torque = loads(vehicle, np.zeros((2, 3)), 5000,
                          angular_velocity=[(0, 0, 0), (0, 0, 1000 * RADPS)])
    assert_allclose([force[:, 2], torque], np.outer([KF, KM], [5000**2, 4000**2]))


@BOTH
def test_a_spin_slows_the_blades_through_the_air_and_so_damps_itself(rotor):
    sim = aloft(lone(f'kf_per_rpm2="{KF}" km_per_rpm2="1e-6" {rotor}'),
                {'gravity': 0, 'mass': 1e12}, rpm=3000, dt=0.01)
    sim.step(steps=3000)
    assert 3000 - sim['angular_velocity.z'][0] / RADPS == pytest.approx(
        1 / (1 / 3000 + 1e-6 * 30 / RADPS))


@BOTH
@pytest.mark.parametrize('sideways', [0, 8])
def test_it_is_continuous_through_descent_windmilling_and_reversal(rotor, sideways):
    vehicle = lone(f'reversible="true" {rotor}')
    speeds = np.linspace(-60, 60, 4001)
    for axial, rpm in ((speeds, 5000), (speeds, 0), (0 * speeds + 10, 100 * speeds),
                       (0 * speeds - 3, 100 * speeds)):
        found = np.column_stack(loads(vehicle, np.add(climbing(axial), (sideways, 0, 0)), rpm))
        assert (abs(np.diff(found, axis=0)) <= 0.004 * abs(found).max(axis=0)).all()


def test_forward_flight_adds_thrust_and_drag_and_a_stopped_rotor_only_brakes():
    vehicle = lone(PITCHED)
    (rest, forward), _ = loads(vehicle, [(0, 0, 0), (10, 0, 0)], 5000)
    assert rest[2] < forward[2] < 1.3 * rest[2]
    assert 0.2 < -forward[0] / 10 / (rest[2] / G) < 0.45  # per second, as on real quads
    velocity = np.random.default_rng(0).normal(0, 20, (200, 3))
    assert ((loads(vehicle, velocity, 0)[0] * velocity).sum(axis=1) < 0).all()


@given(st.floats(0.3, 1.2), st.integers(2, 4), st.integers(0, 2**32 - 1))
def test_no_flight_gets_more_work_from_a_propeller_than_its_shaft_gives(ratio, blades, seed):
    random = np.random.default_rng(seed)
    velocity, rpm = random.normal(0, 25, (64, 3)), random.uniform(0, 12_000, 64)
    force, torque = loads(lone(f'diameter="0.2" pitch="{0.2 * ratio}" blades="{blades}"'),
                          velocity, rpm)
    assert ((force * velocity).sum(axis=1) < torque * rpm * RADPS).all()


def test_a_tilted_rotor_feels_the_air_along_its_own_axis():
    upright = loads(lone(PITCHED), [(-3, 2, 7)], 5000)[0][0]
    ahead = loads(lone(f'{PITCHED} rpy="0 {np.pi / 2} 0"'), [(7, 2, 3)], 5000)[0][0]
    assert_allclose(ahead, (upright[2], upright[1], -upright[0]))


@pytest.mark.parametrize('rotor', ['', PITCHED, TABLED, 'translational_lift="0.01" '
                                   'drag_in_plane="1e-4" drag_axial="1e-4"'])
def test_backwards_a_reversible_rotor_is_its_mirror_image(rotor):
    force, torque = loads(lone(f'kf_per_rpm2="{KF}" km_per_rpm2="{KM}" reversible="true" {rotor}'),
                          [(4, 1, 3), (4, 1, -3)], [5000, -5000])
    assert_allclose([*force[1], torque[1]], [*force[0] * (1, 1, -1), -torque[0]])


def test_only_a_reversible_rotor_follows_a_negative_command_and_it_keeps_its_limits():
    sim = aloft(quad(rotor='min_rpm="500" time_constant="0.02"'), count=2, rpm=HOVER)
    sim.update({f'rotor.{n}.reversible': [0, 1] for n in range(4)})
    sim.step([-1e5, -100, -3000, 0], 20)
    assert sim.state.rpm[1, 2] == pytest.approx(-3000 + (HOVER + 3000) / np.e)
    sim.step(steps=1000)
    assert_allclose(sim.state.rpm, [[0, 0, 0, 0], [-8000, -500, -3000, 0]], atol=1e-6)


def coaxial(attributes):
    return vehicle_from_text(f"""<robot name="a" xmlns:xacro="http://www.ros.org/wiki/xacro">
      <xacro:include filename="$(find drone_sim)/urdf/multirotor.xacro"/>
      <xacro:multirotor arm_length="0.25" body_mass="1.6" motor_mass="0.05" coaxial="true"
          body_size="0.2 0.2 0.1" diameter="0.25" kf_per_rpm2="{KF}" km_per_rpm2="{KM}"
          max_rpm="9000" {attributes}/></robot>""", 'a.xacro')


@pytest.mark.parametrize(('attributes', 'loss'), [
    ('', 0), ('coaxial_loss="0.3"', 0.3), ('pitch="0.1"', 0.25),
    ('pitch="0.1" coaxial_loss="0"', 0)])
def test_the_lower_rotor_of_a_pair_loses_thrust_to_the_upper(attributes, loss):
    vehicle = coaxial(attributes)
    sim = aloft(vehicle, count=4, rpm=[vehicle.hover_rpm, [4000, 0] * 4, [0, 4000] * 4,
                                       [2000, 4000] * 4])
    assert_allclose(vehicle.hover_rpm, (2 * G / KF / 4 / (2 - loss))**0.5)
    assert_allclose(2 * sim.state.specific_force[:, 2], [2 * G, *(
        4 * KF * 4000**2 * np.array([1, 1, 0.25 + 1 - loss / 2]))])


@pytest.mark.parametrize('engine', ['native', 'pybullet'])
def test_reading_and_neighbours_change_no_bit_of_a_racers_flight(engine):
    def fly(count, reads):
        sim = Simulation(load_vehicle('racer'), count, engine=engine)
        sim.update({'rotor.1.pitch': [0.1, 0][:count], 'rotor.2.reversible': [0, 1][:count]})
        sim.reset((0, 0, 50), velocity=(10, 0, 20), rpm=20_000)
        for _ in range(30):
            sim.step([40_000, 30_000, 28_000, 25_000], 2)
            if reads:
                sim['battery.current']
                sim['gravity'] = G
        return whole_state(sim)[0]

    if engine == 'pybullet':
        need('pybullet')
    assert_array_equal(fly(1, False), fly(2, True))


@pytest.mark.parametrize(('attribute', 'rpm'), [('', 5900), ('body_spin="false"', 6000)])
def test_a_table_counts_the_bodys_spin_unless_told_not_to(attribute, rpm):
    force, _ = loads(lone(f'{TABLED} {attribute}'), climbing([0]), 6000,
                     angular_velocity=(0, 0, 100 * RADPS))
    assert force[0, 2] == pytest.approx(0.1 * 1.225 * (rpm / 60)**2 * 0.25**4, rel=1e-6)


def test_a_pitch_is_refused_beside_a_table():
    with pytest.raises(InputError, match='pitch and ct_table'):
        aloft(quad(rotor=TABLED), {'rotor.0.pitch': 0.1})


def test_in_level_flight_the_power_dips_as_glauerts_theory_says():
    """With no drag on the body, the rest of the hover's power stays as it is."""
    vehicle = multirotor('arm_length="0.25" body_mass="1.2" body_size="0.1 0.1 0.1" '
                         'motor_mass="0.05" diameter="0.254" pitch="0.114" max_rpm="12000"')
    found, weight = performance(vehicle), vehicle.mass * G
    hover = (weight / (2 * 1.225 * np.pi * 0.254**2))**0.5
    speeds = hover * np.array([0.5, 1, 1.25])
    induced = np.sqrt(np.hypot(speeds**2 / 2, hover**2) - speeds**2 / 2)
    theory = 1 - 1.15 * weight * (hover - induced) / found.hover_power
    assert np.interp(speeds, found.speeds, found.powers) / found.hover_power == pytest.approx(
        theory, abs=0.1)
    assert found.powers.min() < 0.87 * found.hover_power
