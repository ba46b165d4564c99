"""Each component of the control system, step by step beside JSBSim's."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from drone_sim import Simulation, load_vehicle
from support.jsbsim_control import (
    DT,
    FAR,
    OUTPUTS,
    STEPS,
    X,
    channel,
    every_component,
    inputs_at,
    numbers,
)
from support.jsbsim_files import LEVEL, aircraft_file, hold, in_jsbsim, keeping, ours


@pytest.fixture(scope='module')
def histories(tmp_path_factory):
    path = every_component(tmp_path_factory.mktemp('control'))
    fdm, sim = in_jsbsim(path, DT), Simulation(load_vehicle(path), dt=DT)
    hold(fdm, LEVEL, 0, runs=0)
    sim.reset((0, 0, 500))
    theirs, got = [], []
    for step in range(STEPS):
        for name, value in inputs_at(step).items():
            fdm[name] = sim[f'input.{ours(name)}'] = value
        fdm.run()
        sim.step()
        if step >= 5:  # JSBSim's delays start empty, and ours full.
            theirs.append([fdm[name] for name in OUTPUTS])
            got.append([sim[f'formula.{ours(name)}'][0] for name in OUTPUTS])
    return dict(zip(OUTPUTS, zip(np.transpose(got), np.transpose(theirs), strict=True),
                    strict=True))


@pytest.mark.parametrize('path', OUTPUTS)
def test_a_component_follows_jsbsims(histories, path):
    got, wanted = histories[path]
    assert np.ptp(wanted) > 0.01
    is_rough = path.removeprefix('test/') in FAR
    assert_allclose(got, wanted, rtol=1e-3 if is_rough else 1e-7, atol=1e-7)


def flown(folder, components, paths, dt):
    path = aircraft_file(folder, keeping(paths) + '<system><property>test/x</property>'
                                                  f'{channel(components)}</system>')
    return path, Simulation(load_vehicle(path), dt=dt)


def test_a_delay_keeps_its_length_with_short_steps(tmp_path):
    _, sim = flown(tmp_path, {'late': ('actuator', X + numbers(delay=0.1))}, ['test/late'], 0.001)
    sim.reset((0, 0, 500))
    lags = []
    for step in range(300):
        sim['input.test.x'] = step
        sim.step()
        lags.append(step - sim['formula.test.late'][0])
    assert np.mean(lags[120:]) == pytest.approx(99, abs=5)


def test_gyros_and_accelerometers_read_what_jsbsims_do(tmp_path):
    mount = ('<location><x>30</x><y>8</y><z>-5</z></location><orientation unit="DEG">'
             '<roll>20</roll><pitch>-35</pitch><yaw>70</yaw></orientation>')
    sensors = {f'{kind}-{axis}': (kind, f'{mount}<axis>{axis}</axis>')
               for kind in ('gyro', 'accelerometer') for axis in 'XYZ'}
    paths = [*(f'test/{name}' for name in sensors), 'aero/alphadot-rad_sec',
             'aero/betadot-rad_sec', *(f'accelerations/n-pilot-{axis}-norm' for axis in 'xyz')]
    path, sim = flown(tmp_path, sensors, paths, 0.0005)
    fdm = in_jsbsim(path, 0.0005)
    fdm['ic/lat-geod-deg'] = 45.5
    hold(fdm, LEVEL | {'p': [2], 'q': [-1], 'r': [1.5], 'psi': [np.pi / 2]}, 0, runs=0)
    sim.reset((0, 0, 500), (0, 0, 0, 1), (30, 0, 0), (2, 1, -1.5))
    for _ in range(400):
        fdm.run()
    sim.step(steps=400)
    assert_allclose([sim[f'formula.{ours(name)}'][0] for name in paths],
                    [fdm[name] for name in paths], rtol=0.01, atol=0.02)
