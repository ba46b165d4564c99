"""Each system of axes, external reactions and masses, as accelerations beside JSBSim's."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from drone_sim import load_vehicle
from support.jsbsim_files import (
    BODY,
    FOOT,
    LEVEL,
    POUND,
    Held,
    aircraft_file,
    hold,
    in_jsbsim,
    inertia_of,
    random_states,
)

POUND_FORCE, FLIP = 4.4482216, np.array([1, -1, -1])
STATES = random_states(np.random.default_rng(1), 8, (15, 60), (5, 3000))
AT = '<location unit="M"><x>0.4</x><y>-0.2</y><z>0.3</z></location>'
SIZE = '<function><product><p>aero/qbar-psf</p><v>0.3</v></product></function>'
WAY = '<direction><x>1</x><y>-2</y><z>3</z></direction>'


def axes(names, frame='', start=0):
    def function(number, attribute=''):
        return (f'<function {attribute}><product><p>aero/qbar-area</p><sum><v>{number}</v>'
                '<p>aero/alpha-rad</p><p>-aero/beta-rad</p></sum></product></function>')

    at_center = function(0.2, 'apply_at_cg="true"') if start == 0 else ''
    return ''.join(
        f'<axis name="{name}" frame="{frame}">{function(0.1 * number)}{at_center}</axis>'
        for number, name in enumerate(names.split(), start))


def assert_loads_agree(path, kind, settings=None):
    fdm, theirs = in_jsbsim(path), []
    paths = [*(f'forces/fb{axis}-{kind}-lbs' for axis in 'xyz'),
             *(f'moments/{axis}-{kind}-lbsft' for axis in 'lmn')]
    for name, value in (settings or {}).items():
        fdm[name] = value
    for index in range(8):
        hold(fdm, STATES, index, runs=20)
        theirs.append([fdm[name] for name in paths])
    held, theirs = Held(load_vehicle(path), STATES), np.array(theirs)
    held.update(settings or {})
    held.start()
    held.run_forces()
    for field, wanted in (('force_body', theirs[:, :3]), ('torque_body', theirs[:, 3:6] * FOOT)):
        assert abs(wanted).max() > 0.1
        assert_allclose(held.tiles.read(field), wanted * FLIP * POUND_FORCE, rtol=1e-4,
                        atol=1e-4 * abs(wanted).max())


@pytest.mark.parametrize(('forces', 'frame', 'moment_frame'), [
    ('DRAG SIDE LIFT', '', ''), ('SIDE AXIAL NORMAL', '', 'STABILITY'), ('X Y Z', '', 'WIND'),
    ('X Y Z', 'STABILITY', 'BODY'), ('X Y Z', 'WIND', '')])
def test_each_system_of_axes_pushes_as_in_jsbsim(tmp_path, forces, frame, moment_frame):
    shift = ('<aero_ref_pt_shift_x><function><p>aero/alpha-rad</p></function>'
             '</aero_ref_pt_shift_x>')
    text = shift + axes(forces, frame) + axes('ROLL PITCH YAW', moment_frame, 3)
    assert_loads_agree(aircraft_file(tmp_path, f'<aerodynamics>{text}</aerodynamics>'), 'aero')


@pytest.mark.parametrize('frame', ['BODY', 'LOCAL', 'WIND'])
def test_external_reactions_push_as_in_jsbsim(tmp_path, frame):
    reactions = (f'<force name="a" frame="{frame}">{SIZE}{AT}{WAY}</force>'
                 f'<moment name="b" frame="{frame}">{SIZE}{WAY}</moment>')
    assert_loads_agree(
        aircraft_file(tmp_path, f'<external_reactions>{reactions}</external_reactions>'),
        'external')


def test_a_reaction_without_a_function_has_inputs(tmp_path):
    path = aircraft_file(tmp_path, f'<external_reactions><force name="tow" frame="BODY">{AT}{WAY}'
                                   '</force></external_reactions>')
    assert_loads_agree(path, 'external', settings={'external_reactions/tow/magnitude': 7,
                                                   'external_reactions/tow/y': 0.9})


def test_the_control_system_can_move_a_reaction(tmp_path):
    gains = ''.join(f'<pure_gain name="external_reactions/a/{name}"><gain>30</gain><input>'
                    'attitude/phi-rad</input></pure_gain>' for name in ('location-x-in', 'z'))
    assert_loads_agree(aircraft_file(
        tmp_path, f'<external_reactions><force name="a" frame="BODY">{SIZE}{AT}{WAY}</force>'
                  '</external_reactions><system><channel name="c">'
                  f'{gains}</channel></system>'), 'external')


@pytest.mark.parametrize('negated', ['true', 'false'])
def test_products_of_inertia_forms_and_tanks_add_up_as_in_jsbsim(tmp_path, negated):
    products = '<ixy>0.1</ixy><ixz unit="KG*M2">-0.2</ixz><iyz>0.15</iyz>'
    masses = ''.join(
        f'<pointmass><weight unit="KG">{weight}</weight>{AT}<form shape="{shape}">'
        '<radius unit="M">0.3</radius><length>2</length></form></pointmass>'
        for weight, shape in enumerate(('tube', 'cylinder', 'sphere', 'ball'), 1))
    masses += f'<pointmass><weight>2</weight>{AT}<ixx>0.5</ixx><ixz>0.05</ixz></pointmass>'
    tanks = ''.join(
        f'<tank type="FUEL">{AT}<capacity>9</capacity><contents>4</contents><radius>11</radius>'
        f'{more}</tank>' for more in (
            '<drain_location><x>-9</x></drain_location><inertia_factor>0.7</inertia_factor>',
            *(f'<grain_config type="{kind}"><length>30</length><bore_diameter>5</bore_diameter>'
              '</grain_config>' for kind in ('CYLINDRICAL', 'ENDBURNING'))))
    body = BODY.replace('<mass_balance>', '<mass_balance negated_crossproduct_inertia='
                                          f'"{negated}">{products}{masses}')
    path = aircraft_file(tmp_path, f'<propulsion>{tanks}</propulsion>', body)
    fdm, vehicle = in_jsbsim(path), load_vehicle(path)
    hold(fdm, LEVEL, 0)
    assert vehicle.mass == pytest.approx(fdm['inertia/weight-lbs'] * POUND)
    assert_allclose(vehicle.inertia, inertia_of(fdm), atol=1e-4)
