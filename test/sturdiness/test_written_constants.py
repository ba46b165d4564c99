"""A constant that is written equals the same constant described."""

import re

import numpy as np
import pytest

from drone_sim import Airspace, InputError, Simulation, load_vehicle
from drone_sim.export import casadi_model
from support import need, quad, scaled
from support.damage import SEED
from support.exports import commands, fly, moving
from support.random_vehicles import (
    differences,
    observe,
    other_value,
    random_description,
    stating,
    vehicle_of,
)

# The surroundings, the commands, the faults, and the controller. A description states the rest.
NOT_DESCRIBED = re.compile(
    r'(gravity|wind|atmosphere|ground|world|external|collision|control|setpoint|rc)\b.*'
    r'|rotor\.\d+\.(command_rpm|throttle|pwm|efficiency|known_loss)|servo\.\d+\.(command|angle)'
    r'|slung_load\.(released|position|velocity).*|battery\.initial_charge'
    r'|.*\.(failed|frozen|(gyro_|accel_)?jump).*')
# These include a payload, and a description states them without it.
WHOLES = ('mass', 'center_of_mass', 'inertia')


@pytest.fixture(autouse=True)
def _geomagnetism():
    need('pygeomag')


def describable(sim):
    return [name for name, each in sim.properties.items()
            if each.valid and not NOT_DESCRIBED.fullmatch(name) and '.main.' not in name
            and not (name.startswith(WHOLES) and sim['payload.mass'][0])] + [
        name for name, each in sim.properties.items()
        if each.valid and name.startswith('camera.')]


def flights(sim, step):
    """What is seen after standing, and after flying fast and low. The controller is left out,
    since it is not told of a write."""
    sim.reset()
    step(5)
    seen = {f'standing {name}': sim[name] for name in ('position.z', 'attitude.roll')}
    sim.reset((0, 0, 1), velocity=(8, 1, -5), angular_velocity=(1, 0.5, 0.2), rpm=3000)
    sim.update({name: 0.3 if 'servo' in name else 2e4 for name in sim.properties
                if name.endswith(('.command', '.command_rpm'))})
    step(30)
    return seen | {name: value for name, value in observe(sim).items()
                   if not name.startswith('control.')}


def in_simulation(vehicle, values, engine):
    sim = Simulation(vehicle, engine=engine, threads=1)
    sim.step(steps=3)
    sim.update(values)
    return flights(sim, lambda steps: sim.step(steps=steps))


def one_by_one(vehicle, values, engine):
    sim = Simulation(vehicle, engine=engine, threads=1)
    for name, value in values.items():
        sim[name] = value
    return flights(sim, lambda steps: sim.step(steps=steps))


def in_airspace(vehicle, values, engine):
    """Another of its type flies far away, and keeps its constants."""
    airspace = Airspace(engine=engine)
    airspace.add('other', vehicle, position=(100, 0, 50))
    return flights(airspace.add('own', vehicle, properties=values), airspace.step)


def compare(text, sim, values, road, engine):
    """Return whether a description can have these values at all."""
    try:
        described = vehicle_of(stating(text, sim, values))
    except InputError:
        return False
    try:
        written = road(sim.vehicle, values, engine)
    except InputError:
        if road is one_by_one:  # A battery's voltages, for one, have to come together.
            return False
        raise
    expected = road(described, {}, engine)
    assert not differences(written, expected, 1e-9), values
    return True


@pytest.mark.parametrize('seed', range(SEED, SEED + scaled(1, 12)))
def test_each_constant_alone(seed):
    random = np.random.default_rng([1, seed])
    text = re.sub('<payload.*</payload>' * (seed % 2 == 0), '', random_description(random, 1))
    sim = Simulation(vehicle_of(text))
    # In the short form, the first of each kind of part and of each vector stands for the others.
    names = [name for name in describable(sim)
             if not re.search(scaled(r'\.([1-9]|spare|y|z|yy|zz|xz|yz)\b', '^$'), name)]
    taken = [compare(text, sim, {name: other_value(random, sim, name)}, in_simulation, 'native')
             for name in names]
    assert len(taken) > 150 and np.mean(taken) > 0.9


@pytest.mark.parametrize('engine', ['native', 'pybullet'])
@pytest.mark.parametrize('road', [in_simulation, one_by_one, in_airspace])
def test_several_constants_of_random_vehicles(road, engine):
    if engine == 'pybullet':
        need('pybullet')
    taken = []
    for seed in range(SEED, SEED + scaled(5, 200)):
        random = np.random.default_rng([2, seed, len(road.__name__), len(engine)])
        text = random_description(random, 0.7)
        sim = Simulation(vehicle_of(text))
        names = describable(sim)
        # Others follow from these most often.
        weights = [1 + 10 * name.startswith(('rotor', 'wing', 'battery', *WHOLES))
                   for name in names]
        for _ in range(10):
            some = random.choice(names, 4, replace=False, p=np.divide(weights, sum(weights)))
            values = {str(name): other_value(random, sim, name) for name in some}
            if is_taken := compare(text, sim, values, road, engine):
                break
        taken.append(is_taken)
    assert np.mean(taken) > 0.7


@pytest.mark.parametrize('seed', range(SEED, SEED + scaled(3, 100)))
def test_writing_back_what_was_read_changes_no_bit_of_what_follows(seed):
    random = np.random.default_rng([3, seed])
    vehicle = vehicle_of(random_description(random, 0.8))
    plain, restored = Simulation(vehicle), Simulation(vehicle)
    read = {name: plain[name] for name in describable(plain) if np.isfinite(plain[name])}
    restored.update({name: 1.1 * value for name, value in read.items()
                     if re.search('rpm|time_constant|inertia$|stiffness|slope|kv', name)})
    restored.update(read)
    for sim in (plain, restored):
        sim.update({'mass': 2, 'rotor.0.diameter': 0.3, 'battery.voltage_full': 30})
    assert not differences(*[flights(sim, lambda steps, sim=sim: sim.step(steps=steps))
                             for sim in (plain, restored)])


def test_full_throttle_follows_a_written_kv():
    sim = Simulation(load_vehicle('racer'))
    sim.update({'battery.resistance': 0, **{f'rotor.{n}.kv': 2400 for n in range(4)}})
    sim.reset(position=(0, 0, 5))
    sim.update({f'rotor.{n}.throttle': 1 for n in range(4)})
    sim.step(steps=3000)
    assert sim['rotor.0.rpm'][0] == pytest.approx(35_622, abs=1)


@pytest.mark.parametrize(('preset', 'name'), [('racer', 'rotor.0.pitch'),
                                              ('aeroplane', 'wing.0.chord')])
def test_a_parameter_of_an_export_moves_the_same_estimates_as_a_write(preset, name):
    need('casadi')
    vehicle = load_vehicle(preset)
    model = casadi_model(vehicle, [name])
    value, u = 1.2 * model.parameter_values[0], commands(vehicle)
    sim = moving(vehicle, {name: value})
    exported = model.step(model.state_of(sim)[0], u, value).full().ravel()
    assert exported == pytest.approx(fly(sim, model, u[None], 1)[0], rel=1e-9, abs=1e-11)


def test_a_motor_that_could_not_turn_is_refused():
    sim = Simulation(load_vehicle('racer'))
    with pytest.raises(InputError, match='not mΩ'):
        sim['rotor.0.resistance'] = 150


@pytest.mark.parametrize('count', [3, 12])
def test_each_vehicle_of_a_batch_rests_as_it_would_if_described(count):
    link = '<collision><geometry><sphere radius="0.1"/></geometry></collision>'
    offsets = np.tile(np.linspace(0.03, 0, count), 2)
    sim = Simulation(quad(link=link, center=(0, 0, -0.03)), len(offsets))
    sim['center_of_mass.x'] = offsets
    sim.reset()
    # A ball rolls until its centre of mass is lowest.
    assert sim['attitude.pitch'] == pytest.approx(np.arctan2(offsets, 0.03), abs=1e-6)
