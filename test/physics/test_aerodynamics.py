"""The whole aircraft's derivatives and tables, against JSBSim on the same numbers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from drone_sim import DescriptionError, Simulation, find_trim, linearize
from drone_sim.analysis.polar import polar_of
from drone_sim.vehicle.loader import vehicle_from_text
from support import G, jsbsim_plane, need, quad
from support.jsbsim_plane import AREA, KF, MASS, METRES_PER_FOOT, NEWTONS_PER_POUND

PLANE = vehicle_from_text(jsbsim_plane.urdf(), 'plane.urdf')
WHOLE = '<aerodynamics link="body" area="0.5" span="2" chord="0.25" {}>{}</aerodynamics>'


def oscillations(matrix):
    """The period and the damping ratio of the phugoid, the Dutch roll and the short period."""
    roots = np.array(sorted((each for each in np.linalg.eigvals(matrix) if each.imag > 0.05),
                            key=abs))
    assert len(roots) == 3
    return 2 * np.pi / roots.imag, -roots.real / abs(roots)


@pytest.mark.parametrize('airspeed', [18, 27])
def test_trim_and_the_three_oscillations_are_jsbsims(airspeed, tmp_path):
    fdm = jsbsim_plane.flying(need('jsbsim'), tmp_path, airspeed)
    model = linearize(PLANE, airspeed)
    assert (-model.state[7], model.servo_angles[1], KF * model.rpm[0]**2) == pytest.approx((
        fdm['aero/alpha-rad'], fdm['fcs/pitch-trim-cmd-norm'],
        NEWTONS_PER_POUND * fdm['propulsion/engine/thrust-lbs']), rel=1e-3)
    assert_allclose(oscillations(model.a), oscillations(jsbsim_plane.system_matrix(fdm)),
                    rtol=2e-3)


def test_a_manoeuvre_on_all_three_surfaces_follows_jsbsim(tmp_path):
    fdm, sim = jsbsim_plane.flying(need('jsbsim'), tmp_path, 22, dt=2e-4), Simulation(PLANE)
    find_trim(PLANE, 22).start(sim, (0, 0, 1000))
    for index, (name, angle) in enumerate(
            [('aileron', 0.1), ('pitch-trim', -0.25), ('rudder', -0.3)]):
        fdm[f'fcs/{name}-cmd-norm'] = sim[f'servo.{index}.command'] = angle
    sim.step(steps=1500)
    for _ in range(7500):
        fdm.run()
    assert abs(sim['air.sideslip']) > 0.1 < sim['air.angle_of_attack']
    assert_allclose(
        [*(sim[f'air.{name}'][0] for name in ('speed', 'angle_of_attack', 'sideslip')),
         *sim.state.angular_velocity[0] * (1, -1, -1)],
        [fdm['velocities/vt-fps'] * METRES_PER_FOOT, fdm['aero/alpha-rad'], fdm['aero/beta-rad'],
         *(fdm[f'velocities/{axis}-rad_sec'] for axis in 'pqr')], rtol=0.005, atol=0.002)


def test_stall_speed_glide_ratio_and_static_margin_are_the_textbooks():
    polar = polar_of(quad(WHOLE.format('stall_angle="0.25"', (
        '<lift constant="0.2" alpha="5"/><drag constant="0.03" lift_squared="0.05"/>'
        '<pitch alpha="-0.6"/>'))))
    # The stall sets in gently, so the lift rises a little past that angle.
    assert 1.45 < G / (0.5 * 1.225 * 0.5 * polar.stall_speed**2) < 1.52
    assert polar.glide_ratio == pytest.approx(0.5 / (0.03 * 0.05)**0.5, rel=1e-4)
    assert polar.static_margin == pytest.approx(0.6 / 5, rel=1e-4)
    # The elevator's download, which holds the nose up, raises the stall speed.
    assert 1.01 < polar_of(PLANE).stall_speed / (MASS * G / (0.6125 * AREA * 1.45))**0.5 < 1.04


def test_in_stability_axes_the_drag_has_no_sideways_part_and_derivatives_are_properties():
    sims = [Simulation(quad(WHOLE.format(f'axes="{axes}"', '<drag constant="0.1"/>')))
            for axes in ('wind', 'stability')]
    for sim, along in zip(sims, [(0.96, 0.28, 0), (1, 0, 0)], strict=True):
        sim.reset((0, 0, 9), velocity=(9.6, 2.8, 0))
        sim['aerodynamics.drag.constant'] = 0.2
        assert_allclose(sim.state.specific_force[0], -0.2 * 30.625 * np.array(along), atol=1e-12)


@pytest.mark.parametrize(('attributes', 'entries', 'said'), [
    ('', '<table of="lift" against="alpha" rows="0 0 0.2 1 0.1 1"/>',
     'aerodynamics: table 0: in rows, row 3 has alpha = 0.1, after 0.2; sort the rows'),
    ('', '<table of="lift" against="alpha" rows="0 0 15 1"/>', 'looks like degrees'),
    ('', '<table of="lift" against="alpha" rows="0 0 1"/>', 'has 3 numbers'),
    ('', '<table of="lift" against="alfa" rows="0 0 1 1"/>', 'Did you mean "alpha"'),
    ('', '<table of="lift" against="lift_squared" rows="0 0 1 1"/>', 'neither a variable'),
    ('', '<table of="CL" against="alpha" rows="0 0 1 1"/>', 'of is "CL"'),
    ('', '<roll alpha_rate="1"/>', 'unknown attribute "alpha_rate"'),
    ('', '<lift/><lift/>', '2 <lift> elements'),
    ('', '<surface joint="a" lift="1"/>', 'surface 0: no servo turns'),
    ('axes="body"', '', 'axes is "body"')])
def test_coefficients_that_cannot_be_read_are_refused(attributes, entries, said):
    with pytest.raises(DescriptionError, match=said):
        quad(WHOLE.format(attributes, entries))
