import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from drone_sim import DivergenceError, InputError, Simulation
from support import OTHER_SENSORS, aloft, quad, run_python, whole_state


def test_a_reset_sets_the_state_of_the_origin():
    given = {'position': [(1, 2, 3), (4, 5, 6)], 'orientation': (0, 0.6, 0, 0.8),
             'velocity': (1, 0, -1), 'angular_velocity': (0.1, 2, 3), 'rpm': (1, 2, 3, 4)}
    sim = aloft(quad(center=(0.1, 0, 0.05)), count=2, **given)
    for name, value in given.items():
        got = getattr(sim.state, name)
        assert len(got) == 2
        assert_allclose(got, np.broadcast_to(value, got.shape), atol=1e-14)


def test_what_was_read_does_not_change(f450):
    sim = aloft(f450)
    state, position, height = sim.state, sim.state.position, sim['position.z']
    sim.step(steps=100)
    assert state.position[0, 2] == position[0, 2] == height[0] == 100 > sim['position.z'][0]


@pytest.mark.parametrize('form', [list, tuple, np.array, np.float32, lambda rpm: [rpm, rpm],
                                  lambda rpm: np.asfortranarray([rpm, rpm], dtype=float)])
def test_commands_come_in_any_form(form):
    sim = aloft(quad(), count=2)
    sim.step(form([1, 2, 3, 4]))
    assert sim.state.rpm.tolist() == [[1, 2, 3, 4]] * 2


@pytest.mark.parametrize(('arguments', 'said'), [
    (([1, 2, 3],), 'give 4 numbers'), ((np.array([1, 2, 3, np.nan]),), 'finite'),
    (([1.0, 2.0, 3.0, np.inf],), 'finite'), ((['1', '2', '3', '4'],), 'give numbers'),
    (('fast',), 'give numbers'), ((np.zeros((3, 4)),), 'shape'), ((0, -1), 'steps'),
    ((0, 1.5), 'steps'),
])
def test_a_bad_step_changes_nothing(f450, arguments, said):
    sim, twin = (aloft(f450, count=2, rpm=4000) for _ in range(2))
    with pytest.raises(InputError, match=said):
        sim.step(*arguments)
    for each in (sim, twin):
        each.step()
    assert_array_equal(whole_state(sim), whole_state(twin))


@pytest.mark.parametrize(('options', 'said'), [
    ({'count': 0}, 'count'), ({'count': 1_000_001}, '1,000,000'), ({'dt': 0}, 'dt'),
    ({'seed': -1}, 'seed'), ({'seed': None}, 'seed'),
    ({'engine': 'nativ'}, 'Did you mean "native"'),
    ({'controller': 'postion'}, 'Did you mean "position"'),
])
def test_bad_options_are_named(f450, options, said):
    with pytest.raises(InputError, match=said):
        Simulation(f450, **options)


def test_divergence_is_reported_and_a_reset_recovers():
    sim = aloft(quad(), {'drag.quadratic.z': [0, 1e6]}, count=2, velocity=(0, 0, 5))
    with pytest.raises(DivergenceError, match='smaller step') as error:
        sim.step(steps=100)
    assert error.value.vehicles == (1,)
    assert sim.state.velocity[0, 2] == pytest.approx(5 - 0.980665)
    sim['drag.quadratic.z'] = 0
    sim.reset(vehicles=[1])
    sim.step()
    assert np.isfinite(whole_state(sim)).all()


@pytest.mark.parametrize(('name', 'value', 'said'), [
    ('wnd.x', 1, 'Did you mean "wind.x"'), ('wind', 1, 'wind.x, wind.y'),
    ('rotor.4.efficiency', 1, 'no property'), ('position.z', 1, 'read-only'),
    ('rotor.0.rpm', 1, 'rotor.0.m.._rpm|command_rpm'), ('rotor.0.efficiency', 1.5, 'from 0 to 1'),
    ('wind.x', np.nan, 'from -200 to 200'), ('wind.x', [1, 2], 'shape'),
    ('rotor.0.min_rpm', 9000, 'above max_rpm'), ('battery.capacity_ah', 2, 'voltage_empty'),
])
def test_a_bad_property_is_refused_with_the_reason(f450, name, value, said):
    with pytest.raises(InputError, match=said):
        Simulation(f450)[name] = value


def test_every_property_is_described_and_keeps_what_is_written(equipped):
    sim = Simulation(equipped, 2)
    sim.update(OTHER_SENSORS)
    # Under the controller, a throttle would be refused.
    for name, each in sorted(sim.properties.items(), key=lambda pair: pair[0] == 'control.mode'):
        assert each.unit and each.meaning
        values = sim[name]
        assert values.shape == (2,) and not np.isnan(values).any()
        if each.valid and name != 'world.layout':  # That needs a list of worlds.
            values[1] = 1 if each.valid.whole else values[1] * 0.99 or 1e-6
            sim[name] = values
            assert_array_equal(sim[name], values)


def test_a_batch_that_does_not_fit_in_memory_is_refused_with_its_size():
    result = run_python('-c', """
import resource
from drone_sim import *
f450 = Simulation(load_vehicle('f450')).vehicle
size = int(open('/proc/self/statm').read().split()[0]) * 4096 + 300_000_000
resource.setrlimit(resource.RLIMIT_AS, (size, size))
Simulation(f450, count=10**6)""")
    assert 'InputError: count is 1,000,000, which needs 1.2 GB' in result.stderr


@pytest.mark.parametrize('count', [1, 7, 32, 33, 69])
def test_each_attribute_of_the_state_is_a_new_array_that_later_steps_leave_alone(f450, count):
    random, sim = np.random.default_rng(count), Simulation(f450, count)
    start = {'position': random.uniform(9, 99, (count, 3)),
             'orientation': np.eye(4)[random.integers(4, size=count)],
             'velocity': random.normal(size=(count, 3)),
             'angular_velocity': random.normal(size=(count, 3)),
             'rpm': random.uniform(0, 5000, (count, 4))}
    sim.reset(**start)
    state = sim.state
    for _ in range(3):
        sim.step(np.asfortranarray(start['rpm'], np.float32))
        assert sim['rotor.2.command_rpm'] == pytest.approx(start['rpm'][:, 2])
        assert (sim.state.position != state.position).all()
    for name, values in start.items():
        getattr(state, name)[...] = 0
        assert getattr(state, name).flags.c_contiguous
        assert getattr(state, name) == pytest.approx(values, abs=1e-12)
