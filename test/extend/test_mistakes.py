"""What a user hears about a model that is declared, passed or installed wrongly."""

import re

import pytest

from drone_sim import Airspace, DescriptionError, InputError, Simulation, load_vehicle
from drone_sim.extend import (
    FINITE,
    FORCES,
    POSITIVE,
    XYZ,
    Model,
    Part,
    Phase,
    Quantity,
    lanes,
    sensor_model,
)
from support import quad
from support.example_package import forget_entry_points


def idle(tile, phase):
    pass


def derive_mass(tile):
    for i in lanes(tile):
        tile.mass[i] = 1.0


def measure_airspeed(tile, sensor, i):
    return tile.air_speed[i]


def constant(name, **more):
    return Quantity(name, '1', 'A number', FINITE, **more)


def model(**declared):
    return Model(idle, FORCES, **declared)


@pytest.mark.parametrize('take', [
    lambda models: Simulation(quad(), models=models), lambda models: Airspace(models=models),
    lambda models: load_vehicle('f450', models=models)])
@pytest.mark.parametrize(('models', 'said'), [
    (model(), 'put it in a list'), ('tether', 'give a list of Models'),
    (None, 'give a list of Models'), ([idle], 'models[0] is <function'),
    ([model(), 'tether'], "models[1] is 'tether'"), ([Model], 'models[0] is <class')])
def test_a_bad_argument_is_refused(take, models, said):
    with pytest.raises(InputError, match=re.escape(said)):
        take(models)


@pytest.mark.parametrize('take', [
    lambda models: Simulation(quad(), models=models),
    lambda models: Simulation(load_vehicle('f450', models=models))])
@pytest.mark.parametrize(('wrong', 'said'), [
    (Model(idle), 'it has no phases'),
    (Model(idle, (Phase.STAGE_0,)), 'in all four stages'),
    (Model(idle, (Phase.AFTER,), integrated={'heat': 1}), 'in all four stages'),
    (model(quantities=(Quantity('heat', 'J', 'Heat', (0, 1)),)), 'give a Range'),
    (model(quantities=(Quantity('heat', 'J', 'Heat', FINITE, 2.0),)), 'components of heat are 2'),
    (model(quantities=(Quantity('heat', 'J', 'Heat', POSITIVE, default=-1),)), 'more than 0'),
    (model(quantities=(constant('my heat'),)), '"my heat" cannot be a name'),
    (model(quantities=(constant('a.b'),), switches=('a.b',)), 'Did you mean "a_b"?'),
    (model(derive=derive_mass), 'derive writes "mass"'),
    (sensor_model('vane', 'vanes', measure_airspeed, (Quantity('vane.speed', 'm/s', 'Speed'),)),
     'work that out from airspeed_body'),
    (model(needs=('map',)), 'needs names "map"'),
    (model(state={'motor.heat': 1}), 'write "motor_heat"'),
    (model(quantities=(constant('rotor.ice'),)), 'per_part=True'),
    (model(state={'a_b': 2}, quantities=(constant('a.b', components=XYZ),)), 'a_b has 2 rows'),
    (model(quantities=(Quantity('heat', 'J', 'Heat', default=1),)), 'a reset sets it to 0'),
    (model(quantities=(constant('mass'),)), 'property "mass" is taken by the standard models'),
    (model(quantities=(constant('wind.x'),)), 'property "wind.x" is taken'),
    (model(quantities=(constant('position.x'),)), "taken by the vehicle's state"),
    (model(quantities=(constant('a.b'), constant('a.b'))), 'property "a.b" twice'),
    (model(quantities=(constant('a.b'), constant('a_b'))), 'field "a_b" twice'),
    (model(state={'force_body': 3}), 'field "force_body" is taken'),
    (model(state={'dt': 1}), 'field "dt" is taken'),
    (model(parts=(Part('camera', 'cameras'),)), 'part "camera" is taken'),
    (sensor_model('imu', 'my_imus', idle, (Quantity('imu.heat', 'J', 'Heat'),)),
     'part "imu" is taken'),
    (sensor_model('battery', 'batteries', idle, (Quantity('battery.heat', 'J', 'Heat'),)),
     'part "battery" is taken'),
], ids=lambda value: value if isinstance(value, str) else '')
def test_a_wrong_declaration_is_refused(take, wrong, said):
    with pytest.raises(InputError, match='^The model .*' + re.escape(said)):
        take([wrong])


@pytest.mark.parametrize(('declared', 'said'), [
    ({'run': 'idle'}, 'give a function'),
    ({'phases': Phase.AFTER}, 'give a tuple of Phase'),
    ({'switches': 'heat'}, 'with a comma after a single one'),
    ({'quantities': constant('heat')}, 'give a tuple of Quantity'),
    ({'parts': ('fin',)}, 'give a tuple of Part'),
    ({'state': ('heat',)}, 'give a dict of names and their sizes'),
    ({'state': {'heat': 0}}, 'give a dict of names and their sizes')])
def test_an_argument_of_the_wrong_type_is_refused_at_once(declared, said):
    with pytest.raises(InputError, match=said):
        Model(**declared)


@pytest.mark.parametrize(('readings', 'said'), [
    ((), 'one Quantity or more'), (Quantity('sonar.depth', 'm', 'Depth'), 'with a comma'),
    ((Quantity('depth', 'm', 'Depth'),), 'names begin with "sonar."'),
    ((constant('sonar.depth'),), 'a reading has no range')])
def test_a_sensors_readings_are_checked(readings, said):
    with pytest.raises(InputError, match=said):
        sensor_model('sonar', 'sonars', idle, readings)


def one_number(tile, sensor, i):
    return 1.0


@pytest.mark.parametrize(('measure', 'components', 'said'), [
    (idle, [()], 'return a number for sonar.r0.'),
    (one_number, [XYZ], 'return a tuple of 3 for sonar.r0.'),
    (one_number, [(), ()], 'return a tuple of these: a number for sonar.r0, a number for')])
def test_a_sensor_must_return_its_readings(measure, components, said):
    readings = [Quantity(f'sonar.r{n}', 'm', 'A reading', components=parts)
                for n, parts in enumerate(components)]
    with pytest.raises(InputError, match=r'must take \(tile, sensor, i\), and ' + said):
        Simulation(quad(), models=[sensor_model('sonar', 'sonars', measure, readings)])


def test_a_model_that_is_still_off_may_not_write_the_fields_of_others():
    def diet(tile, _):
        for i in lanes(tile):
            tile.mass[i] = 0.5

    line = diet.__code__.co_firstlineno + 2
    with pytest.raises(InputError, match=rf'test_mistakes\.py, line {line}: .*not write "mass"'):
        Simulation(quad(), models=[Model(diet, FORCES, ('k',), quantities=(constant('k'),))])


@pytest.mark.parametrize(('values', 'said'), [
    ({'a.b': 1}, 'Did you mean "a_b"'), ({'curve': [[0, 1, 2], [3, 4, 5]]}, 'the 2 columns')])
def test_what_a_model_describes_must_fit_its_declaration(values, said):
    wrong = model(quantities=(constant('a.b'),), tables={'curve': 2}, describe=lambda *_: values)
    with pytest.raises(InputError, match=f'describe gives .*{said}'):
        Simulation(quad(), models=[wrong])


def test_two_models_may_not_have_one_name():
    with pytest.raises(InputError, match='"heat" is taken by the model "idle"'):
        Simulation(quad(), models=[model(state={'heat': 1}), model(outputs={'heat': 1})])


def test_the_element_of_a_package_that_is_not_installed():
    with pytest.raises(DescriptionError, match=r'unknown element <winch>.*another package'):
        quad('<winch length="1"/>')


@pytest.fixture
def offer(tmp_path, monkeypatch, request):
    """Install a module that offers its WINCH for <winch>."""
    def install(source):
        name = f'winch_{abs(hash(request.node.name))}'
        (tmp_path / f'{name}.py').write_text(f'from drone_sim.extend import *\n{source}\n')
        (info := tmp_path / 'winches-1.dist-info').mkdir()
        (info / 'METADATA').write_text('Name: winches\nVersion: 1\n')
        (info / 'entry_points.txt').write_text(f'[drone_sim.models]\nwinch = {name}:WINCH\n')
        monkeypatch.syspath_prepend(tmp_path)
        forget_entry_points()

    yield install
    forget_entry_points()


@pytest.mark.parametrize(('source', 'said'), [
    ('import no_such_library', "does not load (ModuleNotFoundError: No module named 'no_such"),
    ('WINCH = (', 'does not load (SyntaxError'),
    ('WINCH = lanes', 'is not a Model or a list of them')])
def test_a_broken_package_is_named(offer, source, said):
    offer(source)
    with pytest.raises(DescriptionError, match=r'quad\.urdf.*from winches.*' + re.escape(said)):
        quad('<winch/>')


@pytest.mark.parametrize('source', ['WINCH = POSITVE', 'WINCH = Model(lanes, Phase.AFTER)'])
def test_the_line_that_broke_a_package_is_named(offer, source):
    offer(source)
    with pytest.raises(DescriptionError, match=r'does not load.*winch_\d+\.py, line 2'):
        quad('<winch/>')


def test_a_broken_package_troubles_no_vehicle_without_its_element(offer):
    offer('raise RuntimeError')
    assert quad().models == ()
    with pytest.raises(DescriptionError, match='Did you mean "winch"'):
        quad('<wynch/>')


def test_a_package_may_offer_several_models_for_one_element(offer):
    offer("WINCH = [Model(quantities=(Quantity(f'winch.{name}', 'm', name, FINITE),))\n"
          "         for name in ('length', 'radius')]")
    sim = Simulation(quad('<winch length="2" radius="3"/>'))
    assert [sim['winch.length'], sim['winch.radius']] == [2, 3]
