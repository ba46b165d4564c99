"""The physical fit, on flights that its model can't follow in full."""

import re
import runpy
from types import SimpleNamespace

import numpy as np
import pytest

from drone_sim import Simulation, load_vehicle
from drone_sim.cli.main import main
from drone_sim.fit.describe import described
from drone_sim.vehicle.loader import vehicle_from_text
from support import INERTIA, KF, ROOT, need, quad, quad_text, shared_file, whole_state, words
from support.firmware_logs import betaflight_log
from support.flights import HEADER, write_csv

need('scipy')

DAMPING, DELAYS_MS = 2 * INERTIA.diagonal(), (12, -6)
GUESS = quad_text(rotor='time_constant="0.025"', inertia=INERTIA * (2.5, 2, 2.2))


@pytest.fixture(scope='module')
def rough_logs():
    """Two of 16 s, with noise, delays, dropouts, and a torque of the air that no model has."""
    from scipy.spatial.transform import Rotation
    vehicle = quad(f'<drag angular="{words(DAMPING)}"/>', 'time_constant="0.04" '
                   'diameter="0.23" pitch="0.11"', center=(0.004, -0.006, 0))
    random, rows = np.random.default_rng(0), []
    sim = Simulation(vehicle, 2, 0.002, controller='position')
    sim.reset((0, 0, 30), rpm=vehicle.hover_rpm)
    for step in range(8000):
        if step % 500 == 0:
            sim.update({f'setpoint.{name}': random.uniform(-size, size, 2) + 30 * ('z' in name)
                        for name, size in (('position.x', 3), ('position.y', 3),
                                           ('position.z', 3), ('yaw', 1))})
        if step % 5 == 0:
            u, v, w = Rotation.from_quat(sim.state.orientation).inv().apply(sim.state.velocity).T
            sim.update({'external.torque.x': 0.12 * np.tanh(v / 1.5) * (1 + 0.1 * w),
                        'external.torque.y': -0.15 * np.tanh(u / 1.2)})
        rows.append(whole_state(sim))
        sim.step()
    logs = []
    for own, delay in zip(np.swapaxes(rows, 0, 1), DELAYS_MS, strict=True):
        log = np.column_stack([0.002 * np.arange(8000), own[:, :13],
                               np.roll(own[:, 16:], -delay // 2, axis=0), own[:, 13:16]])[10:-10:5]
        log += np.repeat([0, 1e-3, 5e-3, 1e-3, 0.01, 5, 0.05], [1, 3, 3, 4, 3, 4, 3]) * (
            random.normal(size=log.shape))
        log[300:302, 15], log[700:704, 14:18] = 0, log[700, 14:18]
        logs.append(np.delete(log, [*range(500, 530), *range(900, 904), 1200], axis=0))
    return logs


def fitted(folder, guess, *arguments):
    (folder / 'guess.urdf').write_text(guess)
    assert main(['fit', 'flight', str(folder / 'guess.urdf'), *map(str, arguments), '--output',
                 str(folder / 'out.urdf')]) == 0
    return load_vehicle(folder / 'out.urdf')


def test_inertia_damping_pitch_and_delays_are_found_all_the_same(rough_logs, tmp_path, capsys):
    paths = [write_csv(tmp_path / f'{n}.csv', [*HEADER, 'ax_body', 'ay_body', 'az_body'], log)
             for n, log in enumerate(rough_logs)]
    vehicle = fitted(tmp_path, GUESS.replace('max_rpm', 'diameter="0.23" max_rpm'), *paths)
    assert vehicle.warnings == ()
    assert vehicle.inertia.diagonal()[:2] == pytest.approx(INERTIA.diagonal()[:2], rel=0.05)
    assert vehicle.constants['drag.angular'][:2] == pytest.approx(DAMPING[:2], rel=0.3)
    assert (vehicle.rotors[0].kf_per_rpm2, vehicle.rotors[0].pitch) == pytest.approx(
        (KF, 0.11), rel=0.03, abs=0)
    assert [*map(float, re.findall(r'csv +(\S+) ms', capsys.readouterr().out))] == pytest.approx(
        DELAYS_MS, abs=1.5)


def test_a_log_that_is_too_slow_leaves_the_inertia_as_stated(flight, tmp_path, capsys):
    vehicle = fitted(tmp_path, GUESS, write_csv(tmp_path / 'a.csv', HEADER, flight[0][::10]))
    assert vehicle.inertia == pytest.approx(INERTIA * (2.5, 2, 2.2))
    assert 'at 100 Hz or more' in capsys.readouterr().out


def test_rotors_in_the_wrong_order_leave_what_turning_shows_as_stated(flight, tmp_path, capsys):
    rows = flight[0][:, [*range(14), 16, 17, 15, 14]]
    guess = quad_text('<drag angular="0.01"/>', 'spin_inertia="1e-5"')
    vehicle = fitted(tmp_path, guess, write_csv(tmp_path / 'a.csv', HEADER, rows))
    assert vehicle.inertia == pytest.approx(INERTIA) and vehicle.rotors[0].spin_inertia == 1e-5
    assert (vehicle.constants['drag.angular'] == 0.01).all()
    assert "check the rotors' order" in capsys.readouterr().out


def test_a_blackbox_log_gives_inertia_and_lag(flight, tmp_path, capsys):
    (tmp_path / 'a.bfl').write_bytes(betaflight_log(flight[0], commands=flight[1]))
    vehicle = fitted(tmp_path, GUESS, tmp_path / 'a.bfl')
    assert vehicle.inertia.diagonal()[:2] == pytest.approx(INERTIA.diagonal()[:2], rel=0.05)
    assert vehicle.rotors[0].time_constant_up == pytest.approx(0.04, rel=0.05)
    assert vehicle.rotors[0].kf_per_rpm2 == KF and 'position, m' not in capsys.readouterr().out


def test_estimates_stay_as_they_were_when_what_they_follow_from_is_fitted():
    sim = Simulation(load_vehicle('racer'))
    changes = {'rotor.0.pitch': 0.08, 'rotor.0.time_constant_up': 0.05, 'drag.parasitic.z': 0.02}
    sim.update(changes)
    again = Simulation(vehicle_from_text(described(sim, changes, ''), 'a.urdf'))
    for name in (*changes, 'rotor.0.kf_per_rpm2', 'rotor.0.spin_inertia', 'drag.parasitic.x'):
        assert again[name] == pytest.approx(sim[name], rel=1e-6, abs=0)


def test_on_the_fastest_racing_flight_it_is_near_neurobem_without_having_seen_it():
    racing = SimpleNamespace(**runpy.run_path(ROOT / 'benchmark' / 'racing.py'))
    folder = shared_file('flights/racing')
    fit = racing.fit_without(folder, folder / 'up_to_18_mps.csv')
    errors = racing.errors(folder, folder / 'up_to_18_mps.csv', fit)
    ours, theirs = (racing.in_plane_and_axial(errors[name]) for name in ('ours', 'NeuroBEM'))
    assert (ours / theirs < (1.35, 1.175)).all()
    assert 0.0021 < fit.values['inertia.yy'] < 1.5 * 0.0021


@pytest.mark.parametrize('stated', ['', '<imu link="body" rate="200" xyz="0.1 0 0" rpy="0 0 1"/>'])
def test_the_accelerometers_place_becomes_the_imus(rough_logs, tmp_path, stated):
    place, paths = np.array([0.03, -0.02, 0.025]), [tmp_path / f'{n}.csv' for n in range(2)]
    for path, log in zip(paths, rough_logs, strict=True):
        rate, moved = log[:, 11:14], log.copy()
        moved[:, -3:] += (np.cross(np.gradient(rate, log[:, 0], axis=0), place)
                          + np.cross(rate, np.cross(rate, place)))
        write_csv(path, [*HEADER, 'ax_body', 'ay_body', 'az_body'], moved)
    vehicle = fitted(tmp_path, GUESS.replace('</drone_sim>', f'{stated}</drone_sim>'), *paths)
    imu, = vehicle.sensors['imu']
    assert imu.body_from_sensor.position == pytest.approx(place, abs=0.006)
    assert vehicle.constants['imu.rate'] == (200 if stated else 500)
    kept = fitted(tmp_path, GUESS, *paths, '--fix', 'imu', '--overwrite')
    assert 'imu' not in kept.sensors
