"""Finding an aircraft's files, and what is said of those that are wrong or ask too much."""

import re
import time

import numpy as np
import pytest

from drone_sim import DescriptionError, load_vehicle
from drone_sim.export import casadi_model
from drone_sim.vehicle.loader import vehicle_from_text
from support import need
from support.jsbsim_files import BODY, LEVEL, Held, aircraft_file, keeping

SYSTEM = ('<system><property value="2">test/gain</property><channel name="c"><pure_gain name="Big '
          'Flap"><input>test/gain</input><gain>3</gain></pure_gain></channel></system>')
USING = keeping(['fcs/big-flap'])
ALPHA = '<independentVar>aero/alpha-rad</independentVar>'


def lift(body):
    return f'<aerodynamics><axis name="LIFT"><function name="a/b">{body}</function></axis>' \
           '</aerodynamics>'


def channel(components, paths=()):
    return f'{keeping(paths)}<system><channel name="c">{components}</channel></system>'


def table(data):
    return f'<table>{ALPHA}<tableData>{data}</tableData></table>'


def value_of(path, name):
    held = Held(load_vehicle(path), LEVEL)
    held.start()
    held.observe()
    return held[name][0]


@pytest.mark.parametrize('place', ['aircraft/plane', 'aircraft/plane/Systems', 'systems'])
def test_a_system_is_found_where_jsbsim_looks(tmp_path, place):
    path = aircraft_file(tmp_path, USING + '<system file="flap"/>')
    (tmp_path / place).mkdir(exist_ok=True)
    (tmp_path / place / 'flap.xml').write_text(SYSTEM)
    assert value_of(path, 'fcs/big-flap') == 6


def test_a_section_overrides_the_properties_of_its_file(tmp_path):
    path = aircraft_file(tmp_path, USING + '<system file="flap.xml"><property value="5">test/gain'
                                           '</property></system>')
    path.with_name('flap.xml').write_text(SYSTEM)
    assert value_of(path, 'fcs/big-flap') == 15


def test_a_number_may_be_an_entity(tmp_path):
    path = aircraft_file(tmp_path, USING + '<system file="flap"/>')
    path.with_name('flap.xml').write_text(
        '<!DOCTYPE system [<!ENTITY on "4">]>' + SYSTEM.replace('>3<', '>&on;<'))
    assert value_of(path, 'fcs/big-flap') == 8


def test_a_folder_stands_for_the_file_that_has_its_name(tmp_path):
    assert load_vehicle(aircraft_file(tmp_path, '').parent).name == 'plane'


def test_a_missing_file_is_named_with_the_folders_that_were_searched(tmp_path):
    (tmp_path / 'systems').mkdir()
    with pytest.raises(DescriptionError, match=r'plane.xml: <system>: there is no file "flap.xml" '
                                               r'in \S+/plane, \S+/systems; put it there, or '
                                               r'copy the folder systems/ of'):
        load_vehicle(aircraft_file(tmp_path, '<system file="flap"/>'))


def test_a_mistake_in_an_included_file_names_both_files(tmp_path):
    path = aircraft_file(tmp_path, '<system file="flap"/>')
    path.with_name('flap.xml').write_text(SYSTEM.replace('>3<', '>3,5<'))
    with pytest.raises(DescriptionError, match=r'plane.xml: .*flap.xml: channel "c": pure_gain '
                                               r'"Big Flap": <gain>: .* decimal point'):
        load_vehicle(path)


@pytest.mark.parametrize('exists', [True, False])
@pytest.mark.parametrize('naming', ['<system file="{}"/>',
                                    '<propulsion><engine file="{}"/></propulsion>'])
def test_a_description_from_the_network_learns_nothing_of_other_files(tmp_path, naming, exists):
    if exists:
        (tmp_path / 'flap.xml').write_text(SYSTEM)
    path = aircraft_file(tmp_path, naming.format(tmp_path / 'flap.xml'))
    with pytest.raises(DescriptionError, match=r'names another file, and .* over the network'):
        vehicle_from_text(path.read_text(), str(path), may_run_xacro=False)


def test_inputs_and_outputs_are_only_noted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = aircraft_file(tmp_path, '<input port="5137"/><output file="missing" name="log.csv"/>')
    vehicle = load_vehicle(path)
    assert 'open no socket' in ' '.join(vehicle.notes)
    assert [file for file in tmp_path.rglob('*') if file.is_file()] == [path]


@pytest.mark.parametrize(('sections', 'message'), [
    (lift('<prodcut/>'), 'function "a/b": <prodcut>: there is no such operation.*"product"'),
    (lift('<pow><v>1</v></pow>'), '<pow>: it has 1 operands; give it 2'),
    (lift('<p>a b</p>'), '<p>: it has "a b"; give the name of one property'),
    (lift(table('0 1\n0 2')), 'the row 0 after 0; make each higher'),
    (lift(table('0 1\n1 x')), 'the line "1 x"; give 2 finite numbers'),
    (lift(table('0 1\n0 1 2')), 'its data have 2 inputs; .* lookup="column"'),
    (lift('<p apply="none">a/c</p>'), 'there is no template function "none"'),
    (lift('<v name="a/b">1</v>').replace('<function name="a/b">', '<function><sum><v name="a/b">2'
                                         '</v>').replace('</function>', '</sum></function>'),
     'another function or table has that name'),
    ('<aerodynamics><axis name="LIFTS"/></aerodynamics>', 'name is "LIFTS".*"LIFT"'),
    (channel('<lag_filter name="f"><input>a/b</input></lag_filter>'), '"f": <c1> is missing'),
    (channel('<switch name="s"><test value="1">a/b = 1</test></switch>'), '"=" is no comparison'),
    (channel('<kinematic name="k"><input>a/b</input><traverse/></kinematic>'), 'fewer than two'),
    ('<propulsion><tank><capacity unit="LB">1</capacity></tank></propulsion>', 'unit is "LB"'),
    ('<child file="rocket"/>', '<child>: aircraft that carry others')])
def test_a_mistake_names_its_place_and_the_remedy(tmp_path, sections, message):
    with pytest.raises(DescriptionError, match=f'plane.xml: .*{message}'):
        load_vehicle(aircraft_file(tmp_path, sections))


@pytest.mark.parametrize(('sections', 'warning'), [
    ('<planet/>' + channel('<filter name="f"/>'), '<planet> in <fdm_config>; <filter> in <ch'),
    (lift('<p>/controls/spoiler</p>'), 'an input that starts at 0: /controls/spoiler'),
    (lift('<random/>'), 'Random numbers are left out, .*: a/b'),
    (channel('<sensor name="s"><input>aero/alpha-rad</input><noise>1</noise></sensor>', ['fcs/s']),
     'Random numbers are left out, .*: fcs/s'),
    (channel('<magnetometer name="m"/>', ['fcs/m']), 'magnetometers read 0.*: fcs/m'),
    (channel('<summer name="inertia/pointmass-weight-lbs"/>'), 'stand for: inertia/pointmass'),
    (channel('<summer name="atmosphere/cosine-gust/start"/>'), 'stand for: atmosphere/cosine'),
    ('<propulsion><engine><electric_engine/><thruster><pointing><x>1</x><z>1</z></pointing>'
     '<direct/></thruster></engine></propulsion>', '<pointing> of engine 0 is taken as')])
def test_what_affects_the_flight_and_is_not_used_is_named(tmp_path, sections, warning):
    assert re.search(warning, '\n'.join(load_vehicle(aircraft_file(tmp_path, sections)).warnings))


def test_what_cannot_affect_the_flight_is_left_out_in_silence(tmp_path):
    gauge = ('<sensor name="gauge"><input>/panel/volts</input><lag>2</lag><noise>1</noise>'
             '</sensor>')
    vehicle, plain = (load_vehicle(aircraft_file(tmp_path, channel(text))) for text in (gauge, ''))
    assert (vehicle.formulas, vehicle.warnings) == (plain.formulas, plain.warnings)


def test_a_property_cannot_take_the_place_of_one_of_ours(tmp_path):
    path = aircraft_file(tmp_path, keeping(['air/speed', 'velocities/vt-fps']))
    assert value_of(path, 'velocities/vt-fps') == pytest.approx(30 / 0.3048)


def test_a_function_that_reads_itself_has_the_value_of_the_step_before(tmp_path):
    vehicle = load_vehicle(aircraft_file(tmp_path, lift('<sum><p>a/b</p><v>1</v></sum>')))
    assert [state.name for state in vehicle.formulas.states] == ['a.b_before', 'a.b_kept']


def test_the_stall_angle_is_where_the_table_of_the_lift_peaks(tmp_path):
    curve = table('-0.2 -1\n0 0.2\n0.27 1.4\n0.4 0.9\n0.7 1.5')
    by_pitch_rate = table('0 20\n0.1 30\n0.2 25')
    path = aircraft_file(tmp_path, lift(f'<sum>{curve}{by_pitch_rate}</sum>'))
    assert 'stall_angle="0.27"' in load_vehicle(path).urdf


def test_without_lift_it_is_no_aeroplane(tmp_path):
    path = aircraft_file(tmp_path, lift('<product><v>0</v><p>aero/alpha-rad</p></product>'))
    assert not load_vehicle(path).wings


def test_an_aircraft_at_rest_has_finite_gradients(tmp_path):
    casadi = need('casadi')
    terms = ''.join(f'<p>{path}</p>' for path in (
        'aero/ci2vel', 'aero/beta-rad', 'aero/alphadot-rad_sec', 'aero/cl-squared',
        'velocities/vc-kts', 'velocities/vg-fps', 'flight-path/gamma-rad'))
    ratio = '<quotient><p>aero/alpha-rad</p><sqrt><p>aero/qbar-psf</p></sqrt></quotient>'
    drag = lift(f'<product><p>aero/qbar-area</p><sum>{terms}{ratio}</sum></product>')
    model = casadi_model(load_vehicle(aircraft_file(tmp_path, drag.replace('LIFT', 'DRAG'))))
    x = casadi.SX.sym('x', len(model.states))
    after = model.step(x, [], [])
    at_rest = [float(name in ('orientation.w', 'position.z')) for name in model.states]
    slopes = casadi.Function('f', [x], [casadi.jacobian(after, x)])(at_rest).full()
    assert np.isfinite(slopes).all()


def _pages(count):
    """Each has breakpoints of its own, so that the table grows with the cube of their number."""
    variables = ''.join(f'<independentVar lookup="{axis}">a/c</independentVar>'
                        for axis in ('row', 'column', 'table'))
    return '<table>{}{}</table>'.format(variables, ''.join(
        f'<tableData breakPoint="{page}">{page}\n{page} 1</tableData>' for page in range(count)))


@pytest.mark.parametrize(('sections', 'limit'), [
    (lambda: lift(table('\n'.join(f'{row} 1' for row in range(1001)))), '1000 entries'),
    (lambda: lift(_pages(100)), '200000 in all'),
    (lambda: lift(f'<sum>{5 * _pages(55)}</sum>'), '500000 numbers'),
    (lambda: channel(700 * '<actuator name="a"><input>a/b</input><delay>9</delay></actuator>'),
     '20000 properties'),
    (lambda: lift('<sum>{}</sum>'.format(''.join(
        f'<abs name="a/f{index}"><p>a/f{index}</p></abs>' for index in range(51)))), 'of 50;'),
    (lambda: '<system><function name="t" type="template"><p apply="t">#</p></function></system>'
     + lift('<p apply="t">a/c</p>'), 'may not apply another'),
    (lambda: channel('<switch><test value="1">{}</test></switch>'.format(60_000 * 'a/b > 1\n')),
     '500000 numbers')],
    ids=['rows', 'pages', 'numbers', 'properties', 'loops', 'templates', 'comparisons'])
def test_too_much_is_refused_quickly(tmp_path, sections, limit):
    path, began = aircraft_file(tmp_path, sections()), time.process_time()
    with pytest.raises(DescriptionError, match=limit):
        load_vehicle(path)
    assert time.process_time() - began < 3


@pytest.mark.parametrize(('declared', 'sections', 'limit'), [
    (lambda: '<!ENTITY a "123456789012">', lambda: 700_000 * '&a;', '150000 elements'),
    (lambda: f'<!ATTLIST a b CDATA "{1001 * "x"}">', lambda: '<a/>', '1000 characters')],
    ids=['entity', 'default'])
def test_a_doctype_cannot_make_much_of_a_small_file(tmp_path, declared, sections, limit):
    path = aircraft_file(tmp_path, sections())
    path.write_text(f'<!DOCTYPE fdm_config [{declared()}]>{path.read_text()}')
    with pytest.raises(DescriptionError, match=limit):
        load_vehicle(path)


def test_a_long_name_that_looks_like_a_surface_is_read_quickly(tmp_path):
    path = aircraft_file(tmp_path, channel(f'<summer name="fcs/{20_000 * "pos"}"/>'))
    began = time.process_time()
    load_vehicle(path)
    assert time.process_time() - began < 3


@pytest.mark.parametrize(('old', 'new', 'warning'), [
    ('<wingspan>9</wingspan>', '', 'aeroplane without these in <metrics>: <wingspan>.'),
    ('name="CG"', 'name="cg"', 'a <location> named "cg" has no effect, here or in JSBSim. Its '
                               'names are CG.')], ids=['span', 'location'])
def test_a_slip_that_jsbsim_passes_over_is_named(tmp_path, old, new, warning):
    path = aircraft_file(tmp_path, lift('<p>aero/alpha-rad</p>'), BODY.replace(old, new))
    assert warning in ' '.join(load_vehicle(path).warnings)


def test_a_property_shows_its_path_and_the_unit_that_its_name_gives(tmp_path):
    formulas = load_vehicle(aircraft_file(tmp_path, lift('<p>aero/qbar-area</p>'))).formulas
    labels = {item.name: (item.unit, item.meaning) for item in formulas.values + formulas.inputs}
    assert labels['aero.qbar_psf'] == ('lbf/ft²', "JSBSim's aero/qbar-psf")
    assert labels['metrics.Sw_sqft'] == ('ft²', "JSBSim's metrics/Sw-sqft")
    assert labels['a.b'] == ('1', "JSBSim's a/b")


def test_a_missing_section_is_named(tmp_path):
    with pytest.raises(DescriptionError, match='<metrics> is missing'):
        load_vehicle(aircraft_file(tmp_path, '', BODY[BODY.index('<mass_balance'):]))
