"""Landing gear, beside the `jsbsim` package on the same file."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from drone_sim import Simulation, load_vehicle
from support import need
from support.jsbsim_flights import FOOT, input_name, opened, place

DT = 1 / 120
BODY = """<metrics><wingarea>170</wingarea><wingspan>35</wingspan><chord>5</chord></metrics>
<mass_balance><emptywt>2000</emptywt><ixx>950</ixx><iyy>1300</iyy><izz>1950</izz>
  <location name="CG"><x>0</x></location></mass_balance>"""
FORCES = """<external_reactions><force name="thrust" frame="BODY"><location><x>0</x></location>
  <direction><x>1</x></direction></force></external_reactions><aerodynamics>{}</aerodynamics>
""".format(''.join(
    f'<axis name="{axis}"><function><product><p>aero/qbar-psf</p><v>{area}</v></product>'
    '</function></axis>' for axis, area in (('LIFT', 150), ('DRAG', 10))))
SPRING = '<spring_coeff>5000</spring_coeff><damping_coeff>600</damping_coeff>'
STEERED = '<max_steer unit="DEG">10</max_steer>'
CORNERING = ('<table name="CORNERING_COEFF" type="internal"><tableData>-90 -0.7\n-30 -0.7\n0 0\n'
             '30 0.7\n90 0.7</tableData></table>')
BRAKES = {'fcs/left-brake-cmd-norm': 0.6, 'fcs/right-brake-cmd-norm': 0.6}
LEFT_BRAKE, STEER = {'fcs/left-brake-cmd-norm': 0.1}, {'fcs/steer-cmd-norm': 0.3}


def contact(x, y, extra, kind='BOGEY', z=-45):
    return (f'<contact type="{kind}" name="leg"><location><x>{x}</x><y>{y}</y><z>{z}</z>'
            '</location><static_friction>0.8</static_friction><dynamic_friction>0.5'
            f'</dynamic_friction><rolling_friction>0.03</rolling_friction>{extra}</contact>')


def strut_force(spring):
    rate = '<p>gear/unit/compression-velocity-fps</p>'
    return (f'<strut_force><function><sum>{spring}<product>{rate}<ifthen><ge>{rate}<v>0</v></ge>'
            '<v>-200</v><v>-500</v></ifthen></product></sum></function></strut_force>')


def writing(paths):
    """A system that sets these to 0.5 while the left wheel touches."""
    outputs = ''.join(f'<output>{path}</output>' for path in paths)
    return ('<system name="a"><channel name="a"><pure_gain name="fcs/a"><input>gear/unit[1]/WOW'
            f'</input><gain>0.5</gain>{outputs}</pure_gain></channel></system>')


def plane(folder, nose=SPRING, mains=SPRING, more='', systems='', nose_at=-60):
    gear = contact(nose_at, 0, nose + STEERED) + ''.join(
        contact(15 * np.sign(-nose_at), y, f'{mains}<brake_group>{side}</brake_group>')
        for y, side in ((-45, 'LEFT'), (45, 'RIGHT')))
    path = folder / 'plane' / 'plane.xml'
    path.parent.mkdir()
    path.write_text(f'<fdm_config name="plane" version="2.0">{BODY}<ground_reactions>{gear}{more}'
                    f'</ground_reactions>{FORCES}{systems}</fdm_config>')
    return path


def run_both(path, seconds, speed=0, inputs=None, height=1.15):
    """For JSBSim and for us: rows of east, north, height, speed, pitch and heading."""
    fdm = opened(need('jsbsim'), path, path.parents[1], DT)
    sim = Simulation(load_vehicle(path), dt=DT)
    place(fdm, height, speed)
    for name, value in (inputs or {}).items():
        fdm[name] = sim[input_name(name)] = value
    sim.reset((0, 0, height), (0, 0, 0, 1), (speed, 0, 0))
    theirs, ours = [], []
    for _ in range(round(10 * seconds)):
        for _ in range(12):
            fdm.run()
        sim.step(steps=12)
        theirs.append([*(FOOT * fdm[f'position/{name}-ft'] for name in (
            'from-start-neu-e', 'from-start-neu-n', 'h-sl')), FOOT * fdm['velocities/vg-fps'],
            -fdm['attitude/theta-rad'], np.pi / 2 - fdm['attitude/psi-rad']])
        ours.append([*sim.state.position[0], np.hypot(*sim.state.velocity[0, :2]),
                     sim['attitude.pitch'][0], sim['attitude.yaw'][0]])
    return np.array(theirs), np.array(ours)


@pytest.mark.parametrize('options', [
    {}, {'nose_at': 160, 'nose': SPRING.replace('5000', '200')},
    {'mains': SPRING + '<orientation unit="DEG"><pitch>25</pitch></orientation>'},
    {'more': contact(-90, 0, SPRING, 'STRUCTURE', -50)},
    {'more': contact(-90, 0, '', 'STRUCTURE', -50)},
    {'nose': strut_force('<product><v>-3000</v><p>gear/unit/compression-ft</p></product>')}],
    ids=['tricycle', 'tail wheel', 'leaning struts', 'skid', 'no spring', 'strut_force'])
def test_it_comes_to_the_same_stance(options, tmp_path):
    theirs, ours = run_both(plane(tmp_path, **options), 12, height=1.35)
    assert_allclose(ours[-1, [2, 4]], theirs[-1, [2, 4]], atol=1e-3)


@pytest.mark.parametrize('dampers', [
    '<damping_coeff>300</damping_coeff><damping_coeff_rebound>1500</damping_coeff_rebound>',
    '<damping_coeff type="SQUARE">300</damping_coeff>'], ids=['rebound', 'square'])
def test_a_drop_bounces_alike(dampers, tmp_path):
    spring = f'<spring_coeff>5000</spring_coeff>{dampers}'
    theirs, ours = run_both(plane(tmp_path, spring, spring), 1.5, height=1.3)
    assert_allclose(ours[:, 2], theirs[:, 2], atol=0.012)


def test_the_take_off_run_agrees(tmp_path):
    runs = run_both(plane(tmp_path), 25, inputs={'external_reactions/thrust/magnitude': 500})
    theirs, ours = (run[np.argmax(run[:, 2] > 1.3)] for run in runs)
    assert theirs[0] > 200
    assert_allclose(ours[[0, 3]], theirs[[0, 3]], rtol=0.01)


@pytest.mark.parametrize(('more', 'inputs'), [
    ('', BRAKES), (contact(-90, 0, SPRING, 'STRUCTURE', -52), {})], ids=['brakes', 'skid'])
def test_it_stops_in_the_same_distance(more, inputs, tmp_path):
    theirs, ours = run_both(plane(tmp_path, more=more), 20, 12, inputs)
    assert theirs[-1, 3] < 0.01
    assert ours[-1, 0] == pytest.approx(theirs[-1, 0], rel=0.03)


@pytest.mark.parametrize(('options', 'inputs'), [
    ({}, STEER), ({'nose': SPRING + CORNERING}, STEER), ({'nose_at': 160}, STEER),
    ({'nose': SPRING + '<castered>1</castered>'}, LEFT_BRAKE)],
    ids=['nose wheel', 'cornering table', 'tail wheel', 'caster'])
def test_it_turns_alike(options, inputs, tmp_path):
    theirs, ours = run_both(plane(tmp_path, **options), 5, 9, inputs)
    assert abs(theirs[-1, 5]) > 0.2
    assert ours[-1, 5] == pytest.approx(theirs[-1, 5], rel=0.02)
    assert_allclose(ours[-1, :2], theirs[-1, :2], atol=0.4)


def test_retracted_gear_lets_it_down_onto_its_structure(tmp_path):
    leg = SPRING + '<retractable>1</retractable>'
    belly = ''.join(contact(x, y, SPRING, 'STRUCTURE', -20)
                    for x, y in ((-50, 0), (50, 30), (50, -30)))
    theirs, ours = run_both(plane(tmp_path, leg, leg, belly), 5, inputs={'gear/gear-pos-norm': 0})
    assert ours[-1, 2] == pytest.approx(theirs[-1, 2], abs=1e-3)
    assert ours[-1, 2] < 0.5


def test_a_control_system_can_brake_once_the_wheels_touch(tmp_path):
    theirs, ours = run_both(plane(tmp_path, systems=writing(BRAKES)), 6, 10, height=1.3)
    assert theirs[-1, 3] < 0.05
    assert ours[-1, 0] == pytest.approx(theirs[-1, 0], rel=0.02)


@pytest.mark.parametrize(('options', 'said'), [
    ({'nose': strut_force('<product><v>-9000</v><pow><p>gear/unit/compression-ft</p><v>2</v>'
                          '</pow></product>')}, 'match it only at rest: leg'),
    ({'nose': strut_force('<p>aero/qbar-psf</p>')}, 'a usual spring takes its place: leg'),
    ({'nose': STEERED}, 'no <spring_coeff>, so they carry nothing at rest: leg'),
    ({'systems': writing(['ground/bumpiness'])}, 'the wheels ignore them: ground/bumpiness')])
def test_what_is_not_followed_is_named(options, said, tmp_path):
    assert said in ' '.join(load_vehicle(plane(tmp_path, **options)).warnings)
