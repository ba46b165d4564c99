import contextlib

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from drone_sim import DivergenceError, Simulation
from drone_sim.vehicle.loader import vehicle_from_text
from drone_sim.vehicle.pose import rotation_from_quaternion
from support import G, whole_state, words

generators = st.integers(0, 2**32).map(np.random.default_rng)


def random_vehicle(random, is_plain=False):
    """From 20 g to 50 kg, with up to eight rotors that may be anywhere and point any way."""
    mass = 10**random.uniform(-1.7, 1.7)
    size, count = 0.2 * mass**(1 / 3), random.integers(1, 9)
    box = size * random.uniform(0.3, 2, 3)

    def some(**scales):
        return ' '.join(f'{name}="{scale * random.uniform(0, 2)}"' for name,
                        scale in scales.items()
                        if not is_plain and random.random() < 0.5)

    rotors = ''.join(
        f'<rotor link="a" xyz="{words(size * random.normal(size=3))}" diameter="{size}" '
        f'rpy="{words(random.normal(size=3) * random.choice([0, 0.2, 2]))}" max_rpm="8000" '
        f'spin="{random.choice(["cw", "ccw"])}" kf_per_rpm2="{4e-7 * mass / count}" '
        + some(km_per_rpm2=4e-8 * mass * size / count, time_constant=0.03, ground_effect=3,
               spin_inertia=1e-3 * mass * size**2, drag_in_plane=1e-4 * mass,
               drag_axial=1e-4 * mass,
               translational_lift=2e-3 * mass, flapping=1e-5 * mass * size, pitch=0.5 * size)
        + '/>'
        for _ in range(count))
    drag = some(linear=0.2 * mass, quadratic=0.05 * mass, angular=0.1 * mass * size**2)
    moments = mass * ((box**2).sum() - box**2) / 12
    shape = random.choice([f'<box size="{words(box)}"/>', f'<sphere radius="{size}"/>',
                           f'<cylinder radius="{box[0]}" length="{box[1]}"/>'])
    return vehicle_from_text(
        f'<robot name="a"><link name="a"><inertial><mass value="{mass}"/><origin xyz="'
        f'{words(0.1 * size * random.normal(size=3))}" rpy="{words(random.normal(size=3))}"/>'
        '<inertia ixx="{}" iyy="{}" izz="{}"/></inertial>'.format(*moments)
        + f'<collision><geometry>{shape}</geometry></collision></link>'
        f'<drone_sim>{rotors}{f"<drag {drag}/>" * bool(drag)}</drone_sim></robot>', 'a.urdf')


def random_start(random, count, wildness=1.0):
    return {'position': random.uniform(0, 1.5, (count, 3)),
            'orientation': random.normal(size=(count, 4)),
            'velocity': wildness * random.normal(0, 3, (count, 3)),
            'angular_velocity': wildness * random.normal(0, 5, (count, 3))}


@given(random=generators, dt=st.sampled_from([1e-4, 1e-3, 0.02, 1.0]),
       wildness=st.sampled_from([0, 1, 1e3, 1e12]))
def test_the_result_is_finite_with_unit_quaternions_or_the_error_names_the_vehicles(
        random, dt, wildness):
    vehicle, lost = random_vehicle(random), ()
    sim = Simulation(vehicle, 9, dt)
    sim.reset(**random_start(random, 9, wildness))
    try:
        sim.step(wildness * random.normal(3000, 4000, (9, len(vehicle.rotors))), 200)
    except DivergenceError as error:
        lost = error.vehicles
        assert lost and (dt > 1e-3 or wildness > 1)
    assert np.isfinite(np.delete(whole_state(sim), lost, axis=0)).all()
    assert np.allclose(np.linalg.norm(np.delete(sim.state.orientation, lost, axis=0), axis=1), 1,
                       rtol=0, atol=1e-12)


@given(random=generators, count=st.integers(2, 70))
def test_a_vehicle_in_a_batch_equals_itself_alone(random, count):
    vehicle, index, results = random_vehicle(random), random.integers(count), []
    start, rpm = random_start(random, count), random.uniform(0, 8000, (count, len(vehicle.rotors)))
    masses = vehicle.mass * random.uniform(0.5, 2, count)
    for chosen in (np.arange(count), [index]):
        sim = Simulation(vehicle, len(chosen), streams=chosen)
        sim.update({'mass': masses[chosen], 'wind.turbulence': 1})
        sim.reset(**{name: values[chosen] for name, values in start.items()})
        with contextlib.suppress(DivergenceError):
            sim.step(rpm[chosen], 500)
        results.append(whole_state(sim))
    np.testing.assert_array_equal(results[0][index], results[1][0])


@given(random=generators)
@example(random=np.random.default_rng(174))  # High friction, on which whole corrections flip.
@example(random=np.random.default_rng(2034))  # An impact that takes many passes.
@example(random=np.random.default_rng(2985865))  # A lopsided ball that rolls.
@example(random=np.random.default_rng(3826))  # It gains if contact that holds is solved coarsely.
def test_contact_gives_no_energy(random):
    vehicle = random_vehicle(random, is_plain=True)
    sim = Simulation(vehicle, 8)
    sim['contact.friction'] = random.uniform(0, 1.5, 8)
    sim.reset(**random_start(random, 8))
    points, stiffness = vehicle.contact_points, sim['contact.stiffness'][0]

    def energy():
        state = sim.state
        turn = np.array([rotation_from_quaternion(each) for each in state.orientation])
        rate, center = state.angular_velocity, vehicle.center_of_mass
        velocity = state.velocity + np.einsum('nij,nj->ni', turn, np.cross(rate, center))
        depth = (points[:, 3] - state.position[:, 2:] - turn[:, 2] @ points[:, :3].T).clip(0)
        return (vehicle.mass * ((velocity**2).sum(axis=1) / 2
                                + G * (state.position[:, 2] + turn[:, 2] @ center))
                + ((rate @ vehicle.inertia) * rate).sum(axis=1) / 2
                + stiffness * (depth**2).sum(axis=1) / 2)

    energies = np.array([(energy(), sim.step(steps=50))[0] for _ in range(40)])
    assert ((energies - np.minimum.accumulate(energies)) < 1e-6 * energies[0]).all()
