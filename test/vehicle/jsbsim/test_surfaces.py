"""The servos that an aircraft's surfaces become, and its picture."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from drone_sim import load_vehicle
from drone_sim.analysis.flight_controls import flight_controls
from drone_sim.vehicle.geometry.shapes import shapes_of
from support import ROOT
from support.jsbsim_files import LEVEL, Held, aircraft_file

TRAINER = ROOT / 'examples' / 'jsbsim_trainer.xml'
STICK, RAD, NORM = 'fcs/elevator-cmd-norm', 'fcs/elevator-pos-rad', 'fcs/elevator-pos-norm'
RANGE, CLIP = (f'<{tag}><min>-0.2</min><max>0.3</max></{tag}>' for tag in ('range', 'clipto'))
TRAVERSE = '<traverse>{}</traverse>'.format(''.join(
    f'<setting><position>{position}</position><time>1</time></setting>' for position in (0, 30)))


def component(tag, output, content='', inputs=(STICK,)):
    return (f'<{tag} name="{tag}-{output[4:]}">{"".join(f"<input>{i}</input>" for i in inputs)}'
            f'{content}<output>{output}</output></{tag}>')


SCALED = component('aerosurface_scale', RAD, RANGE)
SMALL = '<gain>0.1</gain>'


def plane(folder, components, *read):
    terms = ''.join(f'<function name="aero/term-{index}"><p>{path}</p></function>'
                    for index, path in enumerate(read))
    return load_vehicle(aircraft_file(folder, (
        f'<flight_control name="a"><channel name="a">{components}</channel></flight_control>'
        f'<aerodynamics><axis name="PITCH">{terms}</axis></aerodynamics>')))


@pytest.mark.parametrize(('components', 'read', 'joint', 'limits'), [
    (SCALED, 'fcs/elevator-pos-deg', 'elevator', (-0.2, 0.3)),
    (component('pure_gain', RAD, f'<gain>2</gain>{CLIP}'), RAD, 'elevator', (-0.2, 0.3)),
    (component('pure_gain', NORM), NORM, 'elevator', (-0.35, 0.35)),
    (component('kinematic', 'fcs/flap-pos-deg', TRAVERSE), 'fcs/flap-pos-deg', 'flap',
     (0, np.pi / 6)),
    (component('aerosurface_scale', 'fcs/asked', RANGE)
     + component('actuator', 'fcs/posElev_rad', '<lag>9</lag>', ['-fcs/asked']),
     'fcs/posElev_rad', 'Elev', (-0.3, 0.2)),
    (component('summer', 'fcs/sum', inputs=(STICK, 'fcs/pitch-trim-cmd-norm'))
     + component('aerosurface_scale', RAD, RANGE, ['fcs/sum']), RAD, 'elevator', (-0.4, 0.6)),
    (component('pure_gain', RAD, inputs=['aero/alpha-rad']), RAD, 'elevator',
     (-np.pi / 2, np.pi / 2)),
    (component('pure_gain', RAD, '<gain>0.1</gain>', ['ap/own-cmd-norm']), RAD, 'elevator',
     (-np.pi / 2, np.pi / 2)),
    ('', 'fcs/rudder-pos-rad', 'rudder', (-0.35, 0.35)),
    (f'{SCALED}</channel><channel execute="ap/on">' + component('pure_gain', RAD, SMALL), RAD,
     'elevator', (-0.2, 0.3)),
    (SCALED + component('pure_gain', RAD, SMALL), RAD, 'elevator', (-0.1, 0.1)),
    (component('summer', RAD, SMALL), RAD, 'elevator', (-1, 1)),
    (component('summer', RAD, '<bias>-5</bias>' + CLIP.replace('o>', 'o type="cyclic">', 1)), RAD,
     'elevator', (-0.2, 0.3)),
    (component('pure_gain', RAD, '<clipto><max>0.1</max></clipto>'), RAD, 'elevator', (-1, 1)),
    (component('aerosurface_scale', RAD, f'{RANGE}<zero_centered>0</zero_centered><domain>'
               '<min>0</min><max>1</max></domain>'), RAD, 'elevator', (-0.7, 0.3)),
    (component('scheduled_gain', 'fcs/felt', '<table><independentVar>velocities/mach'
               '</independentVar><tableData>0 2\n1 0.5</tableData></table>')
     + component('aerosurface_scale', RAD, RANGE, ['fcs/felt']), RAD, 'elevator', (-0.4, 0.6))],
    ids=['range', 'clipto', 'normalised', 'degrees', 'own name', 'trim', 'no limit',
         'own command', 'unwritten', 'sometimes overwritten', 'overwritten', 'ignored gain',
         'cyclic', 'ignored clipto', 'beyond the domain', 'scheduled'])
def test_a_servo_has_the_travel_that_the_control_system_gives(components, read, joint, limits,
                                                              tmp_path):
    servo, = plane(tmp_path, components, read).servos
    assert servo.joint == joint
    assert (servo.lower, servo.upper) == pytest.approx(limits)


@pytest.mark.parametrize(('clip', 'is_named'), [('', True), (CLIP, False)])
def test_a_servo_that_may_stop_short_of_jsbsims_surface_is_named(clip, is_named, tmp_path):
    scale = component('aerosurface_scale', RAD, RANGE + clip, ['aero/alpha-deg'])
    warnings = ' '.join(plane(tmp_path, scale, RAD).warnings)
    assert (f'leaves its domain: {RAD}' in warnings) == is_named


@pytest.mark.parametrize('normalised', [
    component('pure_gain', NORM, f'<gain>{1 / 0.3}</gain>', [RAD]), component('pure_gain', NORM)],
    ids=['from the angle', 'from the stick'])
def test_both_forms_of_a_surface_follow_its_one_servo(normalised, tmp_path):
    held = Held(plane(tmp_path, SCALED + normalised, RAD, NORM), LEVEL)
    held.update({STICK: 0.25})
    held.start()
    held.tiles.write('servo.angle', held.tiles.read('servo.angle') + 0.15)
    held.observe()
    assert len(held.vehicle.servos) == 1
    assert_allclose([held[RAD][0], held[NORM][0]], [0.225, 0.75])


def test_a_surface_that_mirrors_another_has_no_servo_of_its_own(tmp_path):
    left, right = (f'fcs/{side}-aileron-pos-rad' for side in ('left', 'right'))
    components = component('pure_gain', left) + component('pure_gain', right, inputs=[f'-{left}'])
    assert [servo.joint for servo in plane(tmp_path, components, left, right).servos] == [
        'left_aileron']


def test_one_aileron_is_enough_for_the_autopilots_to_find_all_three_controls():
    assert_allclose(flight_controls(load_vehicle(TRAINER)).mix, np.eye(3))


def test_in_the_picture_each_surface_moves_as_jsbsim_means_it():
    vehicle, motions = load_vehicle(TRAINER), {}
    for shape in shapes_of(vehicle, 'visual'):
        for hinge in vehicle.linkage.above(shape.link):
            motion = hinge.multiplier * np.cross(hinge.axis, shape.pose.position - hinge.position)
            side = np.sign(shape.pose.position[1])
            motions[vehicle.servos[hinge.servo].joint, side] = np.sign(motion.round(9)).tolist()
    down, up, left = [0, 0, -1], [0, 0, 1], [0, 1, 0]
    assert motions == {('left_aileron', 1): down, ('left_aileron', -1): up, ('elevator', 1): down,
                       ('elevator', -1): down, ('rudder', 0): left}


def test_the_picture_has_no_mass_and_no_collision_shape():
    vehicle = load_vehicle(TRAINER)
    assert vehicle.mass == pytest.approx(2.2)
    assert_allclose(vehicle.inertia, np.diag([0.13, 0.16, 0.27]))
    assert not shapes_of(vehicle, 'collision')
