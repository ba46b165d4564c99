"""Functions, tables and built-in properties, beside JSBSim's."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from drone_sim import load_vehicle
from support import scaled
from support.jsbsim_files import (
    LEVEL,
    Held,
    aircraft_file,
    hold,
    in_jsbsim,
    keeping,
    random_states,
)

INPUTS = ('test/a', 'test/b', 'test/c')
ANY = {**dict.fromkeys(('abs', 'sin', 'cos', 'atan', 'floor', 'ceil', 'sign', 'integer',
                        'fraction', 'toradians', 'todegrees'), (1,)),
       **dict.fromkeys(('lt', 'le', 'gt', 'ge', 'eq', 'nq', 'atan2'), (2,)),
       **dict.fromkeys(('sum', 'product', 'difference', 'avg', 'min', 'max'), (1, 2, 3, 9))}
BUILT_IN = """
    aero/alpha-deg aero/beta-deg aero/mag-beta-rad aero/mag-beta-deg aero/alpha-wing-rad
    aero/Re aero/qbar-area aero/qbarUW-psf aero/qbarUV-psf aero/bi2vel aero/ci2vel
    aero/h_b-cg-ft aero/h_b-mac-ft atmosphere/T-R atmosphere/P-psf atmosphere/a-fps
    atmosphere/T-sl-R atmosphere/P-sl-psf atmosphere/rho-sl-slugs_ft3 atmosphere/a-sl-fps
    atmosphere/theta atmosphere/sigma atmosphere/delta atmosphere/a-ratio
    atmosphere/pressure-altitude atmosphere/density-altitude attitude/phi-deg
    attitude/theta-deg attitude/psi-deg attitude/roll-rad attitude/pitch-rad
    attitude/heading-true-rad flight-path/gamma-deg flight-path/psi-gt-rad inertia/weight-lbs
    inertia/mass-slugs inertia/empty-weight-lbs inertia/cg-x-in inertia/cg-y-in inertia/cg-z-in
    inertia/iyy-slugs_ft2 metrics/iw-deg metrics/lh-norm metrics/lv-norm metrics/vbarh-norm
    metrics/vbarv-norm metrics/eyepoint-y-in metrics/aero-rp-z-in position/h-sl-ft
    position/h-sl-meters position/h-agl-km position/radius-to-vehicle-ft propulsion/tat-r
    propulsion/tat-c propulsion/pt-lbs_sqft velocities/u-fps velocities/v-fps velocities/w-fps
    velocities/u-aero-fps velocities/v-aero-fps velocities/w-aero-fps velocities/v-north-fps
    velocities/v-east-fps velocities/v-down-fps velocities/h-dot-fps velocities/vg-fps
    velocities/ned-velocity-mag-fps velocities/vtrue-kts velocities/ve-kts velocities/vc-kts
    velocities/mach velocities/machU velocities/p-aero-rad_sec velocities/q-aero-rad_sec
    velocities/ri-rad_sec velocities/phidot-rad_sec velocities/thetadot-rad_sec
    velocities/psidot-rad_sec
""".split()  # noqa: SIM905


def tag(name, *children):
    return f'<{name}>{"".join(children)}</{name}>'


def value(number):
    return tag('v', repr(float(number)))


def line(numbers):
    return ' '.join(map(str, numbers)) + '\n'


def random_table(random, count):
    def rising(least=1):
        return np.sort(random.choice(np.arange(-12, 13) / 4, random.integers(least, 5), False))

    def page(attribute=''):
        columns = rising() if count > 1 else [None]
        rows = ''.join(line([row, *random.normal(size=len(columns)).round(3)]) for row in rising())
        return f'<tableData {attribute}>{line(columns) if count > 1 else ""}{rows}</tableData>'

    def pages(depth):
        return ''.join(page(f'breakPoint="{point}"') if depth == 3 else
                       f'<tableData breakPoint="{point}">{pages(depth - 1)}</tableData>'
                       for point in rising(2))

    variables = [f'<independentVar lookup="{axis}">{random.choice(["", "-"])}{path}'
                 '</independentVar>' for axis, path in zip(
                     ('row', 'column', 'table', 'axis4')[:count], 2 * INPUTS, strict=False)]
    return tag('table', *random.permutation(variables), pages(count) if count > 2 else page())


def random_tree(random, depth):
    """Each operand stays where its operation is defined."""
    def some(count=1):
        return ''.join(random_tree(random, depth - 1) for _ in range(count))

    def positive():
        return tag('sum', tag('abs', some()), value(1.25))

    def truth():
        return tag('lt', some(2))

    def leaf():
        return tag('p', random.choice(['', '-']) + random.choice(INPUTS))

    def angles(count):
        return ''.join(tag('product', leaf(), value(random.uniform(5, 25))) for _ in range(count))

    if depth == 0:
        return random.choice([leaf(), leaf(), value(random.normal()), '<pi/>', value(0)],
                             p=[0.4, 0.4, 0.14, 0.03, 0.03])
    special = {
        **dict.fromkeys(('sqrt', 'ln', 'log2', 'log10'), positive),
        **dict.fromkeys(('exp', 'tan', 'asin', 'acos'),
                        lambda: tag('product', value(0.9), tag('sin', some()))),
        **dict.fromkeys(('quotient', 'fmod', 'mod', 'roundmultiple'), lambda: some() + positive()),
        **dict.fromkeys(('and', 'or'), lambda: truth() + truth() + truth()),
        **dict.fromkeys((f'rotation_{name}_local' for name in ('alpha', 'beta', 'gamma')),
                        lambda: angles(6)),
        **dict.fromkeys(('rotation_bf_to_wf', 'rotation_wf_to_bf'),
                        lambda: some(3) + angles(3) + value(random.integers(1, 4))),
        'pow': lambda: positive() + tag('sin', some()), 'not': truth,
        'ifthen': lambda: truth() + some(2),
        'switch': lambda: tag('product', value(2.4), tag('abs', tag('sin', some()))) + some(3),
        'interpolate1d': lambda: some() + ''.join(value(x) + some() for x in (-1, 0.3, 2))}
    name = random.choice([*ANY, *special, *'1234'])
    if name.isdigit():
        return random_table(random, int(name))
    return tag(name, special[name]() if name in special else some(random.choice(ANY[name])))


def with_functions(folder, bodies, extra=''):
    paths = [f'test/f{index}' for index in range(len(bodies))]
    functions = [f'<function name="{path}">{body}</function>'
                 for path, body in zip(paths, bodies, strict=True)]
    declared = [f'<property>{path}</property>' for path in INPUTS]
    return paths, aircraft_file(folder, tag('system', *declared, extra, *functions)
                                + keeping([*INPUTS, *paths]))


def evaluated(path, inputs):
    held = Held(load_vehicle(path), {name: np.resize(values, len(inputs))
                                     for name, values in LEVEL.items()})
    held.update(dict(zip(INPUTS, np.transpose(inputs), strict=True)))
    held.observe()
    return held


@pytest.mark.parametrize('seed', range(scaled(2, 60)))
def test_random_functions_give_jsbsims_values(tmp_path, seed):
    random = np.random.default_rng(seed)
    bodies = [random_tree(random, depth) for depth in 120 * [1] + 30 * [2] + 4 * [3]]
    paths, path = with_functions(tmp_path, bodies)
    inputs, fdm, theirs = random.uniform(-3.5, 3.5, (12, 3)), in_jsbsim(path), []
    for row in inputs:
        for name, number in zip(INPUTS, row, strict=True):
            fdm[name] = number
        hold(fdm, LEVEL, 0)
        theirs.append([fdm[name] for name in paths])
    held = evaluated(path, inputs)
    for name, body, wanted in zip(paths, bodies, np.transpose(theirs), strict=True):
        got = held[name] if name in held else 0  # noqa: SIM401 (What is always 0 is left out.)
        assert_allclose(got, wanted, rtol=1e-9, atol=1e-9, err_msg=body)


@pytest.mark.parametrize(('body', 'wanted'), [
    ('<quotient><v>-2</v><p>test/a</p></quotient>', 1e30), ('<ln><p>test/a</p></ln>', -1e30),
    ('<fmod><v>2</v><p>test/a</p></fmod>', 1e30), ('<sqrt><p>test/b</p></sqrt>', -1e30),
    ('<random mean="3" stddev="2"/>', 3), ('<urandom lower="1" upper="2"/>', 1.5)])
def test_what_is_infinite_or_random_in_jsbsim_has_a_fixed_value(tmp_path, body, wanted):
    paths, path = with_functions(tmp_path, [body])
    assert evaluated(path, [(0, -1, 0)])[paths[0]] == wanted


def test_a_template_is_applied_to_each_property(tmp_path):
    template = ('<function name="twice" type="template"><product><v>2</v><p>#</p></product>'
                '</function>')
    paths, path = with_functions(
        tmp_path, ['<sum><p apply="twice">test/a</p><p apply="twice">-test/b</p></sum>'], template)
    assert evaluated(path, [(5, 1, 0)])[paths[0]] == 8


def test_a_very_long_sum_is_split_into_short_expressions(tmp_path):
    paths, path = with_functions(tmp_path, [tag('sum', *900 * ['<p>test/a</p>'])])
    assert evaluated(path, [(2, 0, 0)])[paths[0]] == 1800


def test_the_built_in_properties_are_jsbsims(tmp_path):
    path = aircraft_file(tmp_path, keeping(BUILT_IN))
    states = random_states(np.random.default_rng(0), 40, (5, 700), (2, 19_000))
    fdm, theirs = in_jsbsim(path), []
    for index in range(40):
        hold(fdm, states, index)
        theirs.append([fdm[name] for name in BUILT_IN])
    held = Held(load_vehicle(path), states)
    held.start()
    held.observe()
    for name, wanted in zip(BUILT_IN, np.transpose(theirs), strict=True):
        assert_allclose(held[name], wanted, rtol=3e-4, atol=2e-4 * np.median(abs(wanted)) + 1e-4,
                        err_msg=name)
