import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

from drone_sim import DescriptionError, InputError, Simulation, load_vehicle
from drone_sim.analysis.linear_model import linearize
from drone_sim.analysis.performance import performance
from support import INERTIA, KF, G, aloft, need, quad, record, set_vector, vector, whole_state

MASS, LENGTH, HOOK = 0.4, 1.5, np.array([0.03, -0.02, -0.05])


def carrier(more=''):
    return quad(f'<slung_load mass="{MASS}" length="{LENGTH}" {more}/>')


OFF_CENTRE = carrier('hook="0.03 -0.02 -0.05" radius="0.1"')


def hook_of(sim):
    return sim.state.position + Rotation.from_quat(sim.state.orientation).apply(HOOK)


def energy(sim):
    state, velocity = sim.state, vector(sim, 'slung_load.velocity')
    rate = state.angular_velocity
    return (((state.velocity**2).sum(axis=1) + MASS * (velocity**2).sum(axis=1)
             + (rate @ INERTIA * rate).sum(axis=1)) / 2
            + sim['gravity'] * (state.position[:, 2] + MASS * sim['slung_load.position.z']))


def test_it_hovers_on_the_speeds_that_carry_both():
    sim = aloft(OFF_CENTRE, rpm=OFF_CENTRE.hover_rpm)
    sim.step(steps=1000)
    assert KF * (OFF_CENTRE.hover_rpm**2).sum() == pytest.approx((1 + MASS) * G)
    assert_allclose(sim.state.position[0], (0, 0, 100), atol=1e-8)
    assert_allclose(vector(sim, 'slung_load.position') - hook_of(sim), [(0, 0, -LENGTH)],
                    atol=1e-8)
    assert [sim['slung_load.tension'][0], sim['specific_force.z'][0]] == pytest.approx(
        [MASS * G, G])
    assert performance(OFF_CENTRE).hover_power > 1.6 * performance(quad()).hover_power


@pytest.mark.parametrize(('engine', 'error'), [('native', 1e-5), ('pybullet', 1e-3)])
def test_it_swings_with_the_period_of_two_masses(engine, error):
    if engine == 'pybullet':
        need('pybullet')
    sim = Simulation(vehicle := carrier(), engine=engine)
    sim.reset((0, 0, 100), rpm=vehicle.hover_rpm)
    sim['slung_load.velocity.x'] = 0.01
    swing = record(sim, lambda: sim['slung_load.position.x'][0] - sim['position.x'][0], 450, 10)
    falls = [n + swing[n] / (swing[n] - swing[n + 1]) for n in range(449)
             if swing[n] > 0 >= swing[n + 1]]
    assert 0.01 * np.diff(falls)[0] == pytest.approx(
        2 * np.pi * (LENGTH / (G * (1 + MASS)))**0.5, rel=error)


def test_a_taut_cable_moves_both_as_in_mujoco():
    mujoco = need('mujoco')
    model = mujoco.MjModel.from_xml_string(f"""<mujoco>
      <option timestep="0.0005" integrator="RK4" gravity="0 0 {-G}"/>
      <worldbody><body pos="0 0 100">
        <freejoint/><inertial pos="0 0 0" mass="1" diaginertia="0.01 0.02 0.025"/><site name="a"/>
        <body pos="0.03 -0.02 -0.05"><joint axis="1 0 0"/><joint axis="0 1 0"/>
          <inertial pos="0 0 {-LENGTH}" mass="{MASS}" diaginertia="1e-12 1e-12 1e-12"/>
      </body></body></worldbody><actuator><general site="a" gear="0 0 1 0 0 0"/></actuator>
      </mujoco>""")
    data = mujoco.MjData(model)
    data.qvel[6:], data.ctrl = (0.6, -0.8), 4 * KF * 6500**2
    sim = aloft(OFF_CENTRE, rpm=6500)
    set_vector(sim, 'slung_load.velocity', (0.8 * LENGTH, 0.6 * LENGTH, 0))
    assert record(sim, lambda: sim['slung_load.tension'], 100, 10).min() > 0
    mujoco.mj_step(model, data, 2000)
    mujoco.mj_forward(model, data)
    assert_allclose([sim.state.position[0], vector(sim, 'slung_load.position')[0],
                     sim.state.angular_velocity[0]],
                    [data.qpos[:3], data.xipos[2], data.qvel[3:6]], atol=1e-6)


def test_a_snap_keeps_the_momentum_and_does_not_rebound():
    sim = aloft(carrier(), {'gravity': 0})
    sim.update({'slung_load.position.z': 99.5, 'slung_load.velocity.z': -7})
    sim.step(steps=100)
    assert sim['velocity.z'] == sim['slung_load.tension'] == 0
    sim.step(steps=100)
    assert [sim['velocity.z'][0], sim['slung_load.velocity.z'][0]] == pytest.approx(
        [-7 * MASS / (1 + MASS)] * 2)
    assert sim['position.z'] - sim['slung_load.position.z'] == pytest.approx(LENGTH)


@given(st.integers(0, 2**32 - 1))
def test_no_throw_gains_energy_or_stretches_the_cable(seed):
    random = np.random.default_rng(seed)
    sim = aloft(OFF_CENTRE, count=16, angular_velocity=random.normal(0, 3, (16, 3)),
                orientation=random.normal(size=(16, 4)))
    set_vector(sim, 'slung_load.position', (hook_of(sim) + random.uniform(-0.8, 0.8, (16, 3))).T)
    set_vector(sim, 'slung_load.velocity', random.normal(0, 5, (3, 16)))
    energies = [energy(sim), *record(sim, lambda: energy(sim), 20, 50)]
    assert np.diff(energies, axis=0).max() < 1e-6 and (energies[-1] < energies[0] - 0.1).any()
    assert np.linalg.norm(vector(sim, 'slung_load.position') - hook_of(sim),
                          axis=1).max() < LENGTH + 1e-9


def test_it_lies_on_the_ground_until_the_cable_lifts_it_and_falls_when_released():
    sim = Simulation(OFF_CENTRE, controller='position')
    sim['setpoint.position.z'] = 1.2
    sim.step(steps=4000)
    assert (sim['slung_load.on_ground'], sim['slung_load.tension']) == (1, 0)
    assert_allclose(vector(sim, 'slung_load.position'), [(0.03, -0.02, 0.1)], atol=1e-9)
    sim['setpoint.position.z'] = 5
    sim.step(steps=6000)
    assert sim['position.z'] == pytest.approx(5, abs=0.02) and not sim['slung_load.on_ground']
    height, speed = sim['slung_load.position.z'], sim['slung_load.velocity.z']
    sim['slung_load.released'] = 1
    sim.step(steps=500)
    assert sim['slung_load.position.z'] == pytest.approx(height + speed / 2 - G / 8)
    sim.step(steps=1000)
    assert sim['slung_load.position.z'] == 0.1 and not vector(sim, 'slung_load.velocity').any()
    sim['slung_load.released'] = 0
    assert sim['slung_load.position.z'] == pytest.approx(hook_of(sim)[0, 2] - LENGTH)


@pytest.mark.parametrize(('pull', 'slides'), [(1.0, False), (2.0, True)])
def test_on_the_ground_it_holds_the_vehicle_until_its_friction_gives(pull, slides):
    """Friction holds 0.5·(m·g − 1 N), which is 1.46 N."""
    sim = aloft(carrier(), {'contact.friction': 0.5, 'external.force.x': pull,
                            'external.force.z': G + 1},
                position=np.array([pull, 0, 1]) * LENGTH / np.hypot(pull, 1))
    sim['slung_load.position.x'] = 0
    sim.step(steps=200)
    start = sim['slung_load.position.x'][0]
    sim.step(steps=800)
    assert sim['slung_load.on_ground'] == 1
    if slides:
        assert sim['slung_load.position.x'] > 0.05
    else:
        assert sim['slung_load.position.x'] == start == pytest.approx(0, abs=1e-5)
        assert sim['slung_load.tension'] == pytest.approx(2**0.5)


def test_in_wind_it_trails_by_its_drag():
    sim = aloft(carrier('drag="0.02"'), {'wind.y': 10, 'mass': 1e9, 'external.force.z': 1e9 * G})
    sim.step(steps=500)
    _, y, z = vector(sim, 'slung_load.position')[0] - sim.state.position[0]
    assert y / -z == pytest.approx(0.02 * 100 / (MASS * G))


def test_a_vehicle_is_the_same_whatever_its_neighbours_carry():
    def fly(masses, heights):
        sim = Simulation(load_vehicle('x500_slung_load'), len(masses))
        sim['slung_load.mass'] = masses
        sim.reset(np.outer(heights, (0, 0, 1)), velocity=(1, 0, 0), rpm=8300)
        for _ in range(20):
            sim.step([8400, 8300, 8300, 8300], 40)
            if len(masses) > 1:
                sim['gravity'] = sim['gravity'] + 0 * sim['specific_force.x']
        return np.hstack([whole_state(sim), vector(sim, 'slung_load.position')])

    cases = [(0.4, 0.7), (0.4, 9), (0, 9), (0.2, 1.05)]
    assert_array_equal(fly(*zip(*cases, strict=True)),
                       [fly([mass], [height])[0] for mass, height in cases])


def test_a_load_needs_a_cable():
    with pytest.raises(DescriptionError, match='length above 0'):
        quad('<slung_load mass="1" length="0"/>')
    with pytest.raises(InputError, match='length above 0'):
        aloft(quad(), {'slung_load.mass': 1})


def test_the_linear_model_is_refused_since_it_would_lack_the_swing():
    with pytest.raises(InputError, match='no states for a slung load'):
        linearize(OFF_CENTRE)
