"""Wings from their planforms, with each other, a fuselage and a propeller."""

import math
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from drone_sim import DescriptionError, Simulation
from drone_sim.simulation.rigs.wind_tunnel import WindTunnel
from support import G, aloft, quad
from support.airframes import (
    AIRFRAMES,
    DENSITY,
    MAIN_DERIVATIVES,
    Part,
    avl_derivatives,
    coefficients,
    described,
    our_derivatives,
)

WING = Part('wing', 'wing', (0, 0, 0), 1.6, 0.2)
TAIL = Part('panel', 'tail', (-0.7, 0, 0.05), 0.4, 0.1, control_span=1)
CONTROLS = {'trainer': ('Cl_wing_opposed', 'Cm_tail_both', 'Cn_fin_both'),
            'flying wing': ('Cl_wing_opposed', 'CL_wing_both'),
            'V-tail': ('Cl_wing_opposed', 'Cm_tail_both', 'Cn_tail_opposed')}
CENTER = (0, 0, 0)


@pytest.mark.parametrize('name', AIRFRAMES)
def test_the_main_derivatives_are_within_15_percent_of_avls(name, tmp_path):
    ours, theirs = our_derivatives(*AIRFRAMES[name]), avl_derivatives(*AIRFRAMES[name], tmp_path)
    # AVL has no boundary layer, which takes a fifth from a control surface.
    expected = ({key: theirs[key] for key in MAIN_DERIVATIVES}
                | {key: 0.8 * theirs[key] for key in CONTROLS[name]})
    assert {key: ours[key] for key in expected} == pytest.approx(expected, rel=0.15)


def test_a_swept_and_tapered_wing_has_the_inertia_of_its_plate():
    vehicle = described(CENTER, [], '<xacro:wing name="w" parent="airframe" xyz="0 0 0" span="2" '
                        'chord="0.3" mass="0.5" sweep="0.4" taper="0.5" thickness="1e-6"/>')
    share, along = np.meshgrid((np.arange(400) + 0.5) / 400, (np.arange(200) + 0.5) / 200 - 0.5)
    chord = 0.4 * (1 - 0.5 * share)
    x, weight = -share * math.tan(0.4) + chord * (0.8 * along - 0.15), 0.5 * chord / chord.sum()
    bare = described(CENTER, []).inertia_about_origin
    assert_allclose(np.diag(vehicle.inertia_about_origin - bare),
                    [(weight * part).sum() for part in (share**2, x**2, share**2 + x**2)], 1e-4)
    assert vehicle.center_of_mass[0] * 1.5 == pytest.approx((weight * x).sum(), rel=1e-4)


def tails_moment(vehicle, alpha=0.05, **properties):
    """With the wing's own taken away."""
    sim = aloft(vehicle, properties, count=2, dt=1e-5,
                velocity=(15 * math.cos(alpha), 0, -15 * math.sin(alpha)))
    sim[f'wing.{len(vehicle.wings.panels) - 1}.area'] *= [1, 0]
    sim.step()
    return -np.diff(sim['angular_velocity.y'])[0]


def test_the_tail_loses_a_third_to_the_downwash_until_the_wing_is_lost():
    vehicle = described(CENTER, [WING, TAIL])
    alone = tails_moment(described(CENTER, [TAIL]))
    assert 0.55 < tails_moment(vehicle) / alone < 0.75
    assert tails_moment(vehicle, **{'wing.0.area': 0, 'wing.1.area': 0}) == pytest.approx(
        alone, rel=0.01)


def test_a_stated_slope_is_not_lowered_again():
    tail = TAIL.as_xacro().replace('/>', ' lift_slope="2.5"/>')
    lifts = [WindTunnel(described(CENTER, parts, tail), (1,)).loads((15, 0, -0.15), 0)[0][0, 2]
             for parts in ([], [replace(WING, xyz=(0, 0, 0.01))])]
    wing = WindTunnel(described(CENTER, [WING]), (1,)).loads((15, 0, -0.15), 0)[0][0, 2]
    assert lifts[0] == pytest.approx(DENSITY / 2 * 15**2 * 0.04 * 2.5 * 0.01, rel=0.01)
    assert lifts[1] - wing == pytest.approx(lifts[0], rel=0.05)


def test_at_rest_the_elevator_works_in_the_propellers_wash():
    rotor = ('<xacro:rotor name="p" parent="airframe" xyz="{} 0 0.05" rpy="0 1.5707963268 0" '
             'spin="cw" diameter="0.3" kf_per_rpm2="1e-7"/>')
    lifts = []
    for x in (0.3, -1):
        vehicle = described(CENTER, [TAIL], rotor.format(x))
        tunnel = WindTunnel(vehicle, (1,))
        lifts.append(G + tunnel.accelerations((0, 0, 0, 1), 0, 10_000, 0.1)[0, 2])
    # In the jet the dynamic pressure is the thrust over the disc, and it covers 0.255 m of 0.4.
    pressure, tail = 10 / (math.pi * 0.15**2), vehicle.wings.panels[0]
    pressure *= (1 - 0.1 / math.sqrt(2 * 0.6375 * pressure / DENSITY))**2  # less the calm
    assert lifts == pytest.approx([pressure * 0.0255 * tail.control_lift * 0.1, 0], 0.02, 1e-6)


def test_a_fuselage_has_munks_moment_and_a_little_drag():
    body = ('<xacro:fuselage name="body" parent="airframe" xyz="0 0 0" length="1" width="0.1" '
            'height="0.1" mass="1e-9"/>')
    force, torque = WindTunnel(described(CENTER, [], body), (3,)).loads(
        [(15, 0, 0), (15, 0, -0.15), (15, 0.15, 0)], 0)
    # Lamb gives 0.939 for a spheroid that is ten times as long as it is thick.
    munk = 0.939 * DENSITY * math.pi / 600 * 15 * 0.15
    assert [torque[1, 1], torque[2, 2]] == pytest.approx([-munk, -munk], rel=0.05)
    assert 0.1 < -force[0, 0] / (DENSITY / 2 * 15**2 * math.pi * 0.05**2) < 0.25


def test_from_shapes_leaves_out_the_wings_and_the_fuselage():
    center, parts = AIRFRAMES['V-tail']
    rest = ('<xacro:fuselage name="body" parent="airframe" xyz="0 0 0" length="1" width="0.1" '
            'height="0.1" mass="0.1"/><xacro:sphere_link name="camera" parent="airframe" '
            'radius="0.03" mass="0.1"/>')
    drag = '<drone_sim><drag from_shapes="true"/></drone_sim>'
    vehicle = described(center, parts, rest + drag)
    assert_allclose(vehicle.constants['drag.parasitic'], DENSITY / 2 * 0.75 * math.pi * 0.03**2)
    assert coefficients(vehicle, parts[0])['CL'] == pytest.approx(
        coefficients(described(center, parts, rest), parts[0])['CL'], rel=1e-3)


def test_a_tumble_through_every_angle_stays_finite_and_only_loses_energy():
    vehicle, random = described(*AIRFRAMES['flying wing']), np.random.default_rng(0)
    sim = Simulation(vehicle, 64)
    sim['gravity'] = 0
    sim.reset((0, 0, 500), velocity=random.normal(0, 10, (64, 3)),
              angular_velocity=random.normal(0, 5, (64, 3)))

    def energy():
        rate = sim.state.angular_velocity
        velocity = sim.state.velocity
        return (velocity**2).sum(axis=1) + np.einsum('ni,ij,nj->n', rate, vehicle.inertia, rate)

    before = energy()
    sim.step(steps=2000)
    assert (energy() < before).all()


@pytest.mark.parametrize(('settings', 'said'), [
    ('<wing link="body" span="1" chord="0.2" sweep="0.3"/>', 'sweep needs the outline'),
    ('<wing link="body" span="1" chord="0.2" planform="lft"/>', 'left'),
    ('<wing link="body" span="1" chord="0.2" planform="left" sweep="25"/>', 'not degrees'),
    ('<wing link="body" span="1" chord="0.2" planform="left" aspect_ratio="9"/>', 'remove that'),
    ('<fuselage link="body" length="0.1" width="0.5" height="0.1"/>', 'check the sizes')])
def test_a_mistake_is_refused_with_its_remedy(settings, said):
    with pytest.raises(DescriptionError, match=said):
        quad(settings)


@pytest.mark.parametrize(('part', 'axis', 'start'), [
    (Part('fin', 'fin', (0, 0, 0), 0.15, 0.15), 1, 0.3),
    (Part('fin', 'fin', (0, 0, 0), 0.15, 0.15), 1, 0.75),
    (Part('fin', 'fin', (0, 0.4, 0), 0.15, 0.15), 2, -0.1),
    (Part('panel', 'canard', (0.35, 0, 0), 0.4, 0.1), 1, 0.1),
    (Part('panel', 'tip', (0, 0, 0), 0.3, 0.2), 1, 0.925)])
def test_a_surface_that_is_moved_along_another_changes_it_little_by_little(part, axis, start):
    found = []
    for place in start + np.arange(0, 0.052, 0.0037):
        moved = replace(part, xyz=np.add(part.xyz, place * np.eye(3)[axis]))
        vehicle = described(CENTER, [WING, moved])
        found.append([coefficients(vehicle, WING)['CL'],
                      coefficients(vehicle, WING, alpha=0, p=0.01)['Cl']])
    # The largest step is where a fin counts as being at the tip.
    assert abs(np.diff(found, axis=0) / found[0]).max() < 0.05


def test_panels_that_continue_each_other_fly_as_one_wing():
    pieces = [Part('panel', f'p{n}', (0, y, 0), span, 0.2)
              for n, (y, span) in enumerate([(0.65, 0.3), (0, 1), (-0.65, 0.3)])]
    rest = ''.join(part.as_xacro().replace('/>', ' cl0="0.3"/>') for part in pieces)
    whole = WING.as_xacro().replace('/>', ' cl0="0.3"/>')
    one, other = (coefficients(described(CENTER, [], text), WING) for text in (rest, whole))
    assert [one['CL'], one['CD']] == pytest.approx([other['CL'], other['CD']], rel=0.03)


def test_a_wing_that_lies_on_another_is_warned_of_and_left_to_itself():
    vehicle = described(CENTER, [TAIL, replace(TAIL, name='twin')])
    assert any('"twin" lies on that on "tail"' in warning for warning in vehicle.warnings)
    assert coefficients(vehicle, TAIL)['CL'] == pytest.approx(
        2 * coefficients(described(CENTER, [TAIL]), TAIL)['CL'])
