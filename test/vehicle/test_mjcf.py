import numpy as np
import pytest
from numpy.testing import assert_allclose

from drone_sim import DescriptionError, load_vehicle
from drone_sim.vehicle.loader import vehicle_from_text
from support import CASES, G, aloft, need

mujoco = need('mujoco')

LOPSIDED = f"""<mujoco><option gravity="0 0 -{G}" integrator="RK4" timestep="0.001"/>
<default><motor ctrlrange="0 8"/><geom density="300"/></default>
<worldbody><geom type="plane" size="1 1 1"/><body name="frame" pos="0 0 100"><freejoint/>
  <geom type="box" size="0.1 0.05 0.02" pos="0.02 0 0" euler="10 20 30"/>
  <geom type="capsule" fromto="-0.2 0.2 0 0.2 -0.2 0" size="0.02"/>
  <site name="a" pos="0.2 -0.2 0" euler="5 0 0"/><site name="b" pos="-0.2 0.2 0.03"/>
  <body pos="0 0.1 0" axisangle="0 1 1 40"><geom type="sphere" size="0.04" pos="0 0 0.05"/>
    <site name="c" pos="0.2 0.1 0"/></body>
</body></worldbody>
<actuator><motor site="a" gear="0 0 1 0 0 -0.02"/><motor site="b" gear="0 0 2 0 0 0.05"/>
  <general site="c" gear="0.3 0 1 0.006 0 0.02" gainprm="1.5" ctrlrange="0 4"/></actuator>
</mujoco>"""


def test_a_quad_has_its_spins_thrust_and_torque():
    vehicle = load_vehicle(CASES / 'files' / 'quad_mjcf.xml')
    assert (vehicle.mass, vehicle.warnings) == (1, ())
    assert [(each.spin, each.kf_per_rpm2 * each.max_rpm**2, each.km_per_rpm2 / each.kf_per_rpm2)
            for each in vehicle.rotors] == [(spin, pytest.approx(10), pytest.approx(0.02))
                                            for spin in ('ccw', 'ccw', 'cw', 'cw')]


def test_a_control_that_runs_below_zero_is_the_same_rotor():
    other = LOPSIDED.replace('"0 0 1 0 0 -0.02"', '"0 0 -1 0 0 0.02" ctrlrange="-8 0"')
    assert_allclose(*(vehicle_from_text(text, 'a.xml').allocation for text in (other, LOPSIDED)),
                    atol=1e-20)


def test_it_flies_as_in_mujoco():
    data = mujoco.MjData(model := mujoco.MjModel.from_xml_string(LOPSIDED))
    shares = np.array([0.3, 0.1, 0.2])
    data.ctrl = shares * model.actuator_ctrlrange[:, 1]
    mujoco.mj_step(model, data, 200)
    vehicle = vehicle_from_text(vehicle_from_text(LOPSIDED, 'a.xml').urdf, 'robot_description')
    sim = aloft(vehicle, rpm=shares**0.5 * vehicle.max_rpm)
    sim.step(steps=200)
    assert abs(data.qvel[3:]).max() > 3
    assert_allclose(sim.state.position[0], data.qpos[:3], atol=1e-5)
    assert_allclose(sim.state.angular_velocity[0], data.qvel[3:], atol=1e-4)


@pytest.mark.parametrize(('old', 'new', 'said'), [
    ('gear="0 0 2 0 0 0.05"', 'name="m" gear="0 0 0 1 0 0"', 'are no rotors, and are left out: m'),
    ('"0 4"', '"-4 4"', 'pull backwards'), ('<option', '<option density="1.2"', 'the air'),
    ('<geom type="sphere"', '<joint name="tilt"/><geom type="sphere"', 'held still: tilt'),
    ('"sphere" size="0.04"', '"ellipsoid" size="0.1 0.1 0.2"', 'neither touch the ground'),
    ('<option', '<option actuatorgroupdisable="0"', 'ignored: disabled actuator groups'),
    ('density="300"', 'density="300" friction="0.1"', "ignored: the geoms' friction"),
    ('<actuator>', '<sensor><gyro site="a"/></sensor><actuator>', 'left out: sensors'),
    ('<site name="c"', '<camera/><site name="c"', 'left out: cameras'),
    ('<geom type="plane"', '<geom type="box"', "left out: the world's geoms"),
    ('<freejoint/>', '<joint type="free" armature="0.1"/>', 'missing: armature')])
def test_what_is_left_out_is_said(old, new, said):
    assert said in ' '.join(vehicle_from_text(LOPSIDED.replace(old, new), 'a.xml').warnings)


@pytest.mark.parametrize(('new', 'said'), [
    ('<geom type="cube"/>', 'a.xml: MuJoCo cannot compile it'),
    ('<replicate count="999"><replicate count="999"><site/></replicate></replicate>', 'limit of'),
    ('<texture builtin="checker" width="12000" height="12000"/>', 'limit of .* pixels')])
def test_a_broken_or_huge_one_is_refused(new, said):
    with pytest.raises(DescriptionError, match=said):
        vehicle_from_text(LOPSIDED.replace('<freejoint/>', '<freejoint/>' + new), 'a.xml')


def test_a_material_gives_its_colour_and_its_texture_is_warned_of():
    text = LOPSIDED.replace('<worldbody>', (
        '<asset><texture name="t" builtin="flat" width="4" height="4"/>'
        '<material name="m" rgba="1 0 0 1" texture="t"/></asset><worldbody>'))
    vehicle = vehicle_from_text(text.replace('type="sphere"', 'material="m"'), 'a.xml')
    assert 'rgba="1 0 0 1"' in vehicle.urdf
    assert 'left out: textures' in ' '.join(vehicle.warnings)
