"""A mistake in a description's formulas names its place and its remedy."""

import re

import pytest

from drone_sim import DescriptionError
from drone_sim.physics.model_set import models_of
from support import quad
from support.parts import joint

TABLE = '<lookup name="t" rows="0 1" values="2 3"/>'
WING = '<aerodynamics link="body" area="1" span="1" chord="1" {}>{}</aerodynamics>'
MISTAKES = {
    '<formula name="f" value="2 +"/>': 'formula "f": value: the expression ends where it needs',
    '<formula name="f" value="air.sped"/>':
        'formula "f": value: there is no input, formula or property "air.sped". Did you mean '
        '"air.speed"',
    '<force link="body" y="gian"/><input name="gain" value="1"/>':
        'force 0: y: there is no input, formula or property "gian". Did you mean "gain"',
    '<formula name="f" next="0" initial="nothing"/>': 'formula "f": initial: there is no input',
    '<formula name="p" value="barometer.pressure"/><formula name="f" next="f" initial="p"/>':
        'formula "f": initial: "barometer.pressure" has no reading yet',
    '<formula name="f" rate="0" initial="imu.orientation.w"/>': 'has no reading yet',
    '<force link="body" x="specific_force.x"/>': 'is only known once the forces are',
    '<formula name="f" value="f + 1"/>': 'formula "f": value: it depends on itself; make one',
    '<formula name="f" value="g"/><formula name="g" value="f"/>': 'depends on itself, through g',
    '<force link="body" x="alpha"/>': 'Did you mean "air.angle_of_attack"',
    '<term of="lift" value="1"/>': 'belongs in <aerodynamics>',
    '<formula name="f"/>': 'give it one of value, rate and next',
    '<formula name="f" value="1" next="1"/>': 'give it one of value, rate and next',
    '<formula name="f" value="1" initial="1"/>': 'only a state has an initial value',
    '<formula name="a-b" value="1"/>': 'that cannot be a name',
    '<formula name="time" value="1"/>': 'has a meaning in every expression',
    TABLE + '<input name="t" value="1"/>': 'has that name already',
    '<input name="k" value="2" max="1"/>': 'input "k": value is "2"; it must be',
    TABLE + '<formula name="f" value="t"/>': 'give its arguments, as in t(x)',
    TABLE + '<formula name="f" value="t(1, 2)"/>': 't has 2 arguments; give it 1',
    '<lookup name="t" rows="0 0" values="1 2"/>': 'lookup "t": rows has 0 after 0',
    '<lookup name="t" rows="0 1" columns="0 1" values="1 2 3"/>':
        'values has 3 numbers, and 2 rows by 2 columns need 4',
    '<lookup name="t" rows="0 1" pages="0 1" values="1 2 3 4"/>': 'columns is missing',
    '<lookup name="t" rows="0 1" values="1,5 2"/>': 'with a decimal point',
    '<force link="body"/>': 'give it x, y or z',
    '<force link="body" frame="wrld" x="1"/>': 'Did you mean "world"',
    '<force link="body" frame="wind" rpy="0 0 1" x="1"/>': 'rpy does not turn the frame',
    '<servo joint="a"/><torque link="a" x="1"/>': 'torque 0: a servo moves its link',
    '<drive property="mass" value="1"/>': '"mass" cannot be driven',
    '<drive property="rotor.0.rpm" value="1"/>' * 2: 'drive 1: value: "rotor.0.rpm" has a drive',
    WING.format('', '<term of="lfit" value="1"/>'): 'term 0: of is "lfit". Did you mean "lift"',
    WING.format('from_formulas="true"', '<lift alpha="5"/>'): 'its <lift> would have no effect',
}
PAST_LIMITS = {
    '5000 elements': '<force link="body" x="1"/>' * 5001,
    '300 parts': f'<force link="body" x="{"1 + " * 100_000}1"/>',
    '150 levels': f'<force link="body" x="{"-" * 298}mass"/>',
    '1000 entries': f'<lookup name="t" rows="{"1 " * 1001}" values="1"/>',
    '200000 values': '<lookup name="t" rows="{0}" columns="{0}" values="1"/>'.format(
        ' '.join(map(str, range(500)))),
    '20000 operations': ''.join(
        f'<force link="body" x="{" + ".join(f"{n}.{k} * mass" for k in range(70))}"/>'
        for n in range(200)),
}


@pytest.mark.parametrize('settings', MISTAKES)
def test_a_mistake_names_its_place(settings):
    with pytest.raises(DescriptionError, match=f'^quad.urdf: .*{re.escape(MISTAKES[settings])}'):
        models_of(quad(settings, rest=joint('a')))


@pytest.mark.parametrize('limit', PAST_LIMITS)
def test_what_is_past_a_limit_is_refused(limit):
    with pytest.raises(DescriptionError, match=f'past the limit of {limit}'):
        models_of(quad(PAST_LIMITS[limit]))


@pytest.mark.parametrize(('element', 'count'), [
    ('<formula name="s{0}" next="s{0} + 1"/>', 2000),
    ('<force link="body" frame="wind" x="{0}"/>', 300)], ids=['states', 'forces'])
def test_what_is_slow_to_compile_counts_as_more_operations(element, count):
    with pytest.raises(DescriptionError, match='past the limit of 20000 operations'):
        models_of(quad(''.join(map(element.format, range(count)))))


@pytest.mark.parametrize('text', [
    "__import__('os').getpid()", 'tile.mass', 'np.pi', 'exec(1)', 'mass.__class__', '[1][0]',
    'lambda: 1', '1; 2', 'call(1)', 'inf', 'v0'])
def test_a_formula_reaches_no_python(text):
    with pytest.raises(DescriptionError, match='force 0: x: '):
        models_of(quad(f'<force link="body" x="{text}"/>'))


def test_no_name_or_label_becomes_code():
    vehicle = quad('<input name="__import__" value="1" meaning="\'); print(1)"/>'
                   '<lookup name="exec" rows="0 1" values="2 3"/>'
                   '<force link="body" x="exec(__import__)"/>')
    names = {name for model in models_of(vehicle).ordered for name in model.run.__code__.co_names}
    assert 'along_row' in names and not {'exec', '__import__', 'print'} & names
