"""The exported models against the simulator. CasADi builds fastest, so it stands for both."""

import functools
import re
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose

from drone_sim import InputError, Simulation, find_trim, linearize, load_vehicle
from drone_sim.errors import install_hint
from drone_sim.export import casadi_model
from drone_sim.export.exported_model import free_flight
from drone_sim.physics.model import STEP
from drone_sim.physics.model_set import STANDARD
from drone_sim.physics.models.airframe.external import PUSH
from drone_sim.simulation.properties import catalogue
from support import EQUIPPED, ROOT, G, aloft, need, need_program, quad, run_python
from support.exports import CASES, commands, fly, moving

casadi = need('casadi')


@functools.cache
def case(name):
    make, properties = CASES[name]
    return (vehicle := make()), properties, casadi_model(vehicle, properties=properties)


def rollout(model, steps):
    """The last state, and its Jacobians by x, u and p."""
    x, u, p = (casadi.MX.sym('a', model.step.numel_in(n)) for n in range(3))
    end = model.step.mapaccum(steps)(x, u, p)[:, -1]
    function = casadi.Function('f', [x, u, p],
                               [end, *(casadi.jacobian(end, each) for each in (x, u, p))])
    return lambda *values: [each.full() for each in function(*values)]


def assert_same_slopes(exact, differences, name=''):
    assert_allclose(exact, differences, rtol=1e-4, atol=2e-6 * abs(exact).max() + 1e-9,
                    err_msg=name)


def test_the_cases_have_every_model_that_is_exported():
    """A new model fails here, until a vehicle in support/exports.py has it."""
    on = set().union(*(moving(*case(name)[:2]).batch.executive.on for name in CASES))
    # No property reaches the last, which is for wrench messages.
    assert {model for model in free_flight(STANDARD)
            if {*model.phases} & {*STEP}} - on == {PUSH}


@pytest.mark.parametrize('name', CASES)
def test_a_rollout_is_the_simulators(name):
    vehicle, properties, model = case(name)
    sim = moving(vehicle, properties)
    x = model.state_of(sim)[0]
    for seed in range(5):
        u = commands(vehicle, seed)
        x = model.step.mapaccum(30)(x, u, []).full()[:, -1]
        assert_allclose(x, fly(sim, model, u, 30)[0], rtol=0, atol=1e-9)


@pytest.mark.parametrize('name', CASES)
def test_gradients_by_the_motion_and_the_commands_are_the_simulators(name):
    vehicle, properties, model = case(name)
    u = commands(vehicle, 1)  # With these, no servo leaves its top rate just at a step's edge.
    sizes = np.r_[np.full(13, 1e-5), 1e-5 * np.maximum(abs(u), 1)]
    nudges = np.vstack([np.diag(sizes), -np.diag(sizes)])
    sim = moving(vehicle, properties, len(nudges), nudges[:, :13])
    # A reset also sets what follows from the motion, such as the place of a load.
    starts, ends = (np.subtract(*np.split(each, 2)).T / (2 * sizes) for each in (
        model.state_of(sim), fly(sim, model, u + nudges[:, 13:], 20)))
    _, by_x, by_u, _ = rollout(model, 20)(model.state_of(moving(vehicle, properties))[0], u, [])
    assert_same_slopes(by_x @ starts[:, :13], ends[:, :13])
    assert_same_slopes(by_u * sizes[13:] / 1e-5, ends[:, 13:] * sizes[13:] / 1e-5)


def accepted(vehicle, properties, names):
    while True:
        try:
            return casadi_model(vehicle, names, properties=properties)
        except InputError as error:
            refused = re.findall(r'"(\S+)" cannot be a parameter', str(error))
            names = [name for name in names if name not in refused]
            assert refused


@pytest.mark.parametrize('name', [name for name in CASES if name != 'quadplane'])
def test_every_constant_has_the_simulators_slope_or_is_refused(name):
    vehicle, properties, _ = case(name)
    known, last = catalogue(vehicle), len(vehicle.rotors) - 1
    # These would override the payload, so one vehicle leaves them out, and the others that.
    wholes = ('mass', 'inertia', 'center_of_mass')
    model = accepted(vehicle, properties, [
        key for key, each in known.items() if each.quantity.valid
        and not key.startswith(wholes if name == 'many effects' else 'payload')
        and ('diameter' not in key or vehicle.rotors[0].diameter)
        and not re.match(rf'rotor\.[1-{max(last - 2, 1)}]|(wing|lift_drag|servo)\.[1-9]', key)])
    u, values = commands(vehicle), model.parameter_values
    sizes = 1e-5 * np.where(values, abs(values), 1e-2)
    sizes[np.isinf(values)] = 0
    # Three points on one side, since a constant that is zero can't be made negative.
    sides = np.array([1 if known[key].quantity.valid.holds_number(value + 2 * size) else -1
                      for key, value, size in zip(model.parameters, values, sizes, strict=True)])
    nudges = np.vstack([0 * sizes, np.diag(sides * sizes), np.diag(2 * sides * sizes)])
    sim = moving(vehicle, properties | {key: value + column for key, value, column in zip(
        model.parameters, values, nudges.T, strict=True) if column.any()}, len(nudges))
    x = model.state_of(sim)[0]
    starts, ends = model.state_of(sim), fly(sim, model, np.tile(u, (sim.count, 1)), 10)
    starts, ends = (2 * each[1:len(sizes) + 1] - 0.5 * each[len(sizes) + 1:] - 1.5 * each[0]
                    for each in (starts, ends))
    _, by_x, _, by_p = rollout(model, 10)(x, u, values)
    assert len(model.parameters) > 40
    for index, key in enumerate(model.parameters):
        exact = by_p[:, index] * sides[index] * sizes[index] + by_x @ starts[index]
        assert_allclose(exact, ends[index], rtol=1e-3, atol=1e-13 * abs(x).max() + 1e-4 * abs(
            exact).max(), err_msg=key)


def test_a_constant_that_is_zero_may_be_given_any_value():
    model = casadi_model(quad(), ['drag.linear.z', 'payload.mass', 'wind.z'])
    falling = model.dynamics([0, 0, 0, 0, 0, -2, 0, 0, 0, 1, *[0] * 7], [0] * 4, [0.5, 1, 4])
    assert model.parameter_values.tolist() == [0, 0, 0]
    assert float(falling[5]) == pytest.approx(0.5 * 6 / 2 - G)


def test_in_a_steady_hover_the_lag_still_has_its_slope():
    vehicle, _, model = case('f450')
    x = model.state_of(aloft(vehicle, rpm=vehicle.hover_rpm))[0]
    _, by_x, by_u, _ = rollout(model, 1)(x, vehicle.hover_rpm, [])
    decay = np.exp(-0.001 / vehicle.rotors[0].time_constant_up)
    assert (by_x[13, 13], by_u[13, 0]) == pytest.approx((decay, 1 - decay))


@pytest.mark.parametrize('name', CASES)
def test_first_and_second_derivatives_are_finite_at_rest_and_in_hover(name):
    vehicle, _, model = case(name)
    z = casadi.MX.sym('z', len(model.states) + len(model.inputs))
    x, u = casadi.vertsplit(z, [0, len(model.states), z.numel()])
    derivatives = casadi.Function('f', [z], [*casadi.hessian(
        casadi.sumsqr(model.step(x, u, [])) + casadi.sumsqr(model.dynamics(x, u, [])), z)])
    for rpm in (0 * vehicle.hover_rpm, vehicle.hover_rpm):
        point = np.r_[model.state_of(aloft(vehicle, rpm=rpm))[0], rpm, [0] * len(vehicle.servos)]
        assert all(np.isfinite(each.full()).all() for each in derivatives(point))


@pytest.mark.parametrize('name', [name for name in CASES if name != 'racer'])
def test_dynamics_is_the_limit_of_a_short_step(name):
    vehicle, properties, _ = case(name)
    model, u = casadi_model(vehicle, dt=1e-7, properties=properties), commands(vehicle)
    x = model.step(fly(moving(vehicle, properties), model, 0.98 * u, 5)[0], u, []).full()[:, 0]
    assert_allclose(model.dynamics(x, u, []).full()[:, 0],
                    (model.step(x, u, []).full()[:, 0] - x) / 1e-7, rtol=1e-3, atol=1e-3)


def test_the_linear_model_by_differences_has_the_exact_eigenvalues():
    vehicle = case('coefficients')[0]
    linear, model, sim = linearize(vehicle, 20), case('coefficients')[2], Simulation(vehicle)
    find_trim(vehicle, 20).start(sim, (0, 0, 100))
    x = casadi.SX.sym('x', len(model.states))
    exact = casadi.Function('a', [x], [casadi.jacobian(model.dynamics(
        x, np.r_[linear.rpm, linear.servo_angles], []), x)])(model.state_of(sim)[0]).full()
    assert_allclose(*(sorted(abs(np.linalg.eigvals(a)))[-8:] for a in (exact[:13, :13], linear.a)),
                    rtol=1e-5)


@pytest.mark.parametrize(('name', 'said'), [
    ('contact.friction', 'no part in'), ('imu.gyro_noise.x', 'no part in'),
    ('wind.turbulence', 'no part in'), ('esc.delay', 'no part in'),
    ('rotor.0.time_constant_up', 'at 0 its effect is switched off'),
    ('rotor.0.zero_thrust_airspeed', 'switched off'), ('rotor.0.reversible', 'whole number'),
    ('position.x', 'a state'), ('rotor.0.command_rpm', 'a command'), ('mass', 'twice')])
def test_what_has_no_slope_is_refused_by_name(name, said):
    with pytest.raises(InputError, match=f'"{name}" cannot be a parameter: .*{said}'):
        casadi_model(quad(), ['mass', name])


def test_what_is_left_out_is_named(caplog):
    model = casadi_model(load_vehicle(EQUIPPED), properties={'wind.turbulence': 1})
    assert model.left_out[:3] == ['contact', 'turbulence', 'the sensors and their noise']
    assert 'contact; turbulence; the sensors' in caplog.text
    assert case('f450')[2].left_out == ['contact']


def test_a_missing_library_gives_the_command_that_installs_it():
    for extra in ('casadi', 'jax'):
        result = run_python('-c', f'import sys; sys.modules["{extra}"] = None\n'
                            f'from drone_sim.export import *; {extra}_model(None)')
        assert install_hint(extra) in result.stderr


def test_the_generated_c_code_compiles_and_gives_the_same(tmp_path, monkeypatch):
    vehicle, properties, model = case('racer')
    monkeypatch.chdir(tmp_path)
    model.step.generate('step.c')
    subprocess.run([need_program('cc'), '-shared', '-fPIC', 'step.c', '-o', 'step.so', '-lm'],
                   check=True)
    sim, u = moving(vehicle, properties), commands(vehicle)
    compiled = casadi.external('step', './step.so')(model.state_of(sim)[0], u, [])
    assert_allclose(compiled.full()[:, 0], fly(sim, model, u, 1)[0], rtol=0, atol=1e-9)


def test_the_minimum_time_example_ends_within_a_centimetre():
    seconds, millimetres = map(float, re.findall(
        r'\d+\.\d+', run_python(ROOT / 'examples' / 'minimum_time.py').stdout))
    assert 1 < seconds < 2 and millimetres < 10


def test_a_ground_above_the_origin_gives_its_ground_effect_and_no_contact():
    vehicle = load_vehicle('crazyflie')
    raised, level = (casadi_model(vehicle, properties={'ground.height': z}) for z in (1, 0))
    x = np.array([0, 0, 0.05, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, *vehicle.hover_rpm])
    expected = level.dynamics(x, vehicle.hover_rpm, [])
    x[2] += 1
    assert_allclose(raised.dynamics(x, vehicle.hover_rpm, []), expected, rtol=1e-9, atol=1e-12)
    assert expected[5] > 0.1
