import pickle

import numpy as np
import pytest

from drone_sim import DivergenceError, InputError, Simulation, load_vehicle
from drone_sim.vehicle.loader import vehicle_from_text
from support import HOVER, OTHER_SENSORS, G, need, quad, quad_text, record, whole_state, words
from support.worlds import BEAM, BOX, CUBE

need('pybullet')



@pytest.fixture
def among(tmp_path):
    def simulate(*obstacles, vehicle=None, **options):
        (tmp_path / 'world.yaml').write_text(f'obstacles: [{", ".join(obstacles)}]')
        return Simulation(vehicle or quad(BEAM, link=BOX), engine='pybullet',
                          world=tmp_path / 'world.yaml', **options)
    return simulate


def lopsided():
    """Its inertia has products and breaks the triangle inequality, which Bullet's loader bars."""
    inertia = np.array([[0.01, 0.002, -0.001], [0.002, 0.02, 0.003], [-0.001, 0.003, 0.035]])
    text = quad_text('<drag linear="0.2" angular="0.002"/>', inertia=inertia,
                     rotor='time_constant="0.03" spin_inertia="5e-5" drag_in_plane="1e-4"',
                     center=(0.02, -0.01, 0.03))
    return vehicle_from_text(text.replace('spin="cw"', 'spin="cw" rpy="0.2 -0.1 0"'), 'a.urdf')


def test_in_free_flight_the_difference_between_the_engines_shrinks_in_step_with_dt():
    def fly(engine, dt):
        sim = Simulation(lopsided(), dt=dt, engine=engine)
        sim.update({'wind.x': 3, 'external.torque.y': 0.01})
        sim.reset((0, 0, 50), (0.1, 0.2, 0.3, 1), (1, 0, 2), (1, -2, 3), HOVER)
        sim.step(np.multiply(sim.vehicle.hover_rpm, (1.02, 1, 1.01, 0.97)), round(0.5 / dt))
        sim.update({'payload.mass': 0.2, 'payload.position.x': 0.05})
        sim.step(steps=round(0.5 / dt))
        return whole_state(sim)[0, :16]

    gaps = np.array([np.linalg.norm(fly('pybullet', dt) - fly('native', dt))
                     for dt in (2e-3, 1e-3, 5e-4, 2.5e-4)])
    assert gaps[:-1] / gaps[1:] == pytest.approx(2, rel=0.02)
    assert gaps[1] < 0.05


def test_bullet_uses_our_inertia_and_neither_damps_nor_limits_speed():
    sim = Simulation(quad(link=BOX), engine='pybullet')
    sim.update({'gravity': 0, 'external.torque.y': 0.004})
    sim.reset((0, 0, 100), velocity=(150, 0, 0))
    sim.step(steps=1000)
    assert sim.state.angular_velocity[0] == pytest.approx([0, 0.004 / 0.02, 0], abs=1e-9)
    assert sim.state.position[0] == pytest.approx([150, 0, 100], abs=1e-9)


def test_a_tumble_keeps_its_energy():
    sim = Simulation(quad(), engine='pybullet')
    sim.reset((0, 0, 5000), angular_velocity=(10, 8, 20))
    sim.step(steps=5000)
    assert sim.state.angular_velocity[0]**2 @ (0.01, 0.02, 0.025) == pytest.approx(12.28, rel=2e-3)


def test_every_model_and_sensor_gives_what_it_gives_natively(equipped):
    def fly(engine):
        sim = Simulation(equipped, engine=engine, controller='position', seed=3)
        sim.update({'wind.x': 2, 'wind.turbulence': 0.3, 'setpoint.position.z': 0.3,
                    **OTHER_SENSORS})
        sim.step(steps=2000)
        return {name: sim[name][0] for name in sim.properties}

    native, bullet = fly('native'), fly('pybullet')
    assert native['battery.charge'] < 1 and native['position.z'] > 0.25
    assert bullet == pytest.approx(native, rel=2e-3, abs=5e-3)


def test_it_lands_on_a_mesh_in_the_text_form_of_stl(among, tmp_path):
    (tmp_path / 'block.stl').write_text('solid a\n' + ''.join(
        'facet normal 0 0 0\nouter loop\n' + ''.join(f'vertex {words(each)}\n' for each in face)
        + 'endloop\nendfacet\n' for face in CUBE) + 'endsolid a\n')
    (tmp_path / 'table.urdf').write_text(
        '<robot name="t"><link name="t"><collision><geometry>'
        '<mesh filename="block.stl" scale="1 1 0.5"/></geometry></collision></link></robot>')
    sim = among('{urdf: table.urdf, position: [0, 0, 0.2]}')
    sim.reset((0, 0, 0.8))
    sim.step(steps=600)
    assert sim['position.z'][0] == pytest.approx(0.75, abs=1e-3)


def test_a_wall_stops_it_and_a_beam_that_misses_sees_the_ground(among):
    sim = among('{box: [0.1, 4, 4], position: [1, 0, 2]}')
    sim.reset((0, 0, 2), velocity=(10, 0, 0), rpm=HOVER)
    assert sim['range_finder.range'][0] == pytest.approx(2)
    furthest = record(sim, lambda: sim['position.x'][0], 200).max()
    assert furthest == pytest.approx(0.75, abs=0.02) and sim['collision.count'][0] >= 1
    assert sim['on_ground'][0] == 0 and -3 < sim['velocity.x'][0] <= 0


def test_a_start_inside_an_obstacle_is_raised_onto_it(among):
    sim = among('{box: [1, 1, 1]}')
    assert sim['position.z'][0] == pytest.approx(0.55, abs=1e-4)
    assert abs(record(sim, lambda: sim['velocity.z'][0], 100)).max() < 0.02


def test_friction_and_each_vehicles_own_ground_follow_the_properties(among):
    sim = among(count=2)
    sim.update({'contact.friction': [0.2, 0.5], 'ground.height': [1, 0]})
    sim.reset(velocity=(2, 0, 0))
    sim.step(steps=1500)
    assert sim['position.x'] == pytest.approx(2 / (G * np.array([0.2, 0.5])), rel=0.03)
    assert sim['position.z'] == pytest.approx([1.05, 0.05], abs=1e-4)
    assert not sim['collision.count'].any()


def test_a_crash_repeats_bit_for_bit_after_a_reset_and_in_parts():
    def crash(sim, calls):
        sim.reset((2.3, 0, 1), (0.2, 0.1, 0, 1), (1, 0, 0), rpm=3000)
        for _ in range(calls):
            sim.step(steps=1000 // calls)
        assert sim['collision.count'].all()
        return whole_state(sim)[-1].tolist()

    sim = Simulation(load_vehicle('f450'), 3, engine='pybullet', world='yard')
    assert crash(sim, 1) == crash(sim, 10) == crash(pickle.loads(pickle.dumps(sim)), 1)


def test_in_the_air_a_copy_carries_on_bit_for_bit(among):
    sim = among('{box: [9, 9, 1]}')
    sim.reset((0, 0, 5), angular_velocity=(1, 2, 3), rpm=HOVER)
    sim.step(steps=50)
    copy = pickle.loads(pickle.dumps(sim))
    for each in (sim, copy):
        each.step(steps=50)
    assert whole_state(copy).tolist() == whole_state(sim).tolist()
    assert copy['range_finder.range'] == sim['range_finder.range'] < 5


def test_one_that_diverges_spoils_no_other_and_can_be_reset(among):
    sim = among(count=2)
    sim['drag.quadratic.x'] = [1e6, 0]
    sim.reset((0, 0, 5), velocity=(10, 0, 0), rpm=HOVER)
    with pytest.raises(DivergenceError) as error:
        sim.step(steps=100)
    assert error.value.vehicles == (0,) and sim['position.x'][1] == pytest.approx(1)
    sim.reset()
    sim.step(steps=100)
    assert sim['position.z'] == pytest.approx(0.05, abs=1e-4)


def test_what_cannot_be_done_is_refused(f450, among, tmp_path):
    with pytest.raises(InputError, match='in one world'):
        Simulation(f450, engine='pybullet', world=['yard', 'yard'])
    with pytest.raises(InputError, match='limit of 1,024'):
        Simulation(f450, 5000, engine='pybullet')
    (tmp_path / 'junk.obj').write_text('junk')
    (tmp_path / 'a.urdf').write_text('<robot name="a"><link name="a"><collision><geometry><mesh '
                                     'filename="junk.obj"/></geometry></collision></link></robot>')
    with pytest.raises(InputError, match=r'junk\.obj: .* again'):
        among('{urdf: a.urdf}')
