import numpy as np
import pytest
from numpy.testing import assert_allclose

from drone_sim import InputError
from support import HOVER, INERTIA, G, aloft, quad, set_vector, vector, whole_state

PAYLOAD = '<payload mass="0.25" position="0.1 0 -0.2"/>'


def test_mass_centre_and_inertia_follow_the_payload():
    sim = aloft(quad(PAYLOAD))
    assert sim['mass'][0] == sim.vehicle.mass == 1.25
    assert_allclose(vector(sim, 'center_of_mass')[0], (0.02, 0, -0.04))
    # Two bodies add their reduced mass, 0.2 kg, at their distance.
    assert sim['inertia.yy'][0] == pytest.approx(0.02 + 0.2 * 0.05)
    assert sim['inertia.xz'][0] == pytest.approx(0.2 * 0.1 * 0.2)
    sim['payload.mass'] = 0
    assert_allclose([sim[name][0] for name in ('mass', 'center_of_mass.z', 'inertia.yy')],
                    (1, 0, INERTIA[1, 1]), atol=1e-15)


def test_moving_or_dropping_it_makes_no_jump():
    sim = aloft(quad(PAYLOAD), velocity=(1, 2, 3), angular_velocity=(3, -2, 1), rpm=HOVER)
    sim.step(steps=100)
    before = whole_state(sim)[:, :13]
    set_vector(sim, 'payload.position', (0, 0.3, 0))
    assert_allclose(whole_state(sim)[:, :13], before, atol=1e-12)
    sim['payload.mass'] = 0
    assert_allclose(whole_state(sim)[:, :13], before, atol=1e-12)


def test_a_drop_makes_it_climb():
    vehicle = quad('<payload mass="0.25" position="0 0 -0.2"/>')
    sim = aloft(vehicle, rpm=vehicle.hover_rpm)
    sim['payload.mass'] = 0
    sim.step(steps=1000)
    assert sim.state.velocity[0, 2] == pytest.approx(0.25 * G)


def test_parts_that_are_not_given_follow_a_payload_in_the_same_update():
    sim = aloft(quad(PAYLOAD))
    sim.update({'payload.mass': 0, 'inertia.xx': 0.015})
    assert_allclose([sim['inertia.xx'][0], sim['inertia.yy'][0]], (0.015, INERTIA[1, 1]))


def test_a_randomised_vehicle_flies_like_one_described_so():
    inertia = np.diag([0.03, 0.02, 0.04])
    described = aloft(quad(mass=1.5, inertia=inertia, center=(0.01, 0, 0)), rpm=4000)
    written = aloft(quad(), {
        'mass': [1, 1.5], 'inertia.xx': [0.01, 0.03], 'inertia.zz': [0.025, 0.04],
        'center_of_mass.x': [0, 0.01],
        **{f'rotor.{n}.{name}_per_rpm2': [value, 1.5 * value]
           for n in range(4) for name, value in (('kf', 1e-7), ('km', 2e-9))}}, count=2, rpm=4000)
    for sim in (described, written):
        sim.step([5000, 4800, 4900, 5100], 300)
    assert_allclose(whole_state(written)[1], whole_state(described)[0], atol=1e-9)


@pytest.mark.parametrize('change', [{'mass': 0.2}, {'inertia.xy': 1}, {'inertia.zz': -1}])
def test_an_impossible_body_is_refused_whole(change):
    sim = aloft(quad(PAYLOAD))
    with pytest.raises(InputError):
        sim.update({'wind.x': 3, **change})
    assert (sim['wind.x'][0], sim['mass'][0], sim['inertia.xy'][0]) == (0, 1.25, 0)
