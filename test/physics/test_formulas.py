"""A description's formulas in flight, beside closed forms, numpy and the built-in models."""

import copy
import math
import pickle
import random

import numpy as np
import pytest

from drone_sim import Airspace, DivergenceError, InputError, Simulation
from drone_sim.physics.model_set import STANDARD, models_of
from drone_sim.simulation.rigs.wind_tunnel import WindTunnel
from drone_sim.vehicle.pose import rotation_from_quaternion, rotation_from_rpy
from support import HOVER, G, aloft, need, quad, record, vector, whole_state, words, wrench
from support.parts import FORMULAS, joint

TUMBLING = {'orientation': (0.1, -0.2, 0.3, 0.9), 'velocity': (7, -2, 3),
            'angular_velocity': (0.5, -1, 2)}
FORMS = [*(f'({{}} {sign} {{}})' for sign in ('+', '-', '*', '&lt;', '>=', '!=')),
         '({} / 4)', '({} % 1.5)', '({})**2', '(1 + abs({}))**-3', 'abs({})**1.5', '2**sin({})',
         'sqrt(abs({}))', 'cos({})', 'tan(sin({}))', 'asin(cos({}) / 2)', 'acos(sin({}) / 2)',
         'atan({})', 'atan2({}, 0.5 + {})', 'exp(-abs({}))', 'log(1 + abs({}))', 'min({}, {})',
         'max({}, {})', 'hypot({}, {})', 'where({} > 0, {}, {})', 'clamp({}, -1, 2)']
PYTHON = {**vars(math), 'where': lambda condition, a, b: a if condition else b,
          'clamp': lambda x, low, high: min(max(x, low), high)}
INPUTS = ''.join(f'<input name="{name}" value="0"/>' for name in 'abc')


def random_text(rng, depth):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(['a', 'b', 'c', str(rng.randint(1, 9) / 2)])
    form = rng.choice(FORMS)
    return form.format(*(random_text(rng, depth - 1) for _ in range(form.count('{}'))))


def with_inputs(settings, arguments):
    sim = Simulation(quad(INPUTS + settings), len(arguments))
    sim.update({f'input.{name}': column
                for name, column in zip('abc', np.transpose(arguments), strict=True)})
    return sim


def test_random_expressions_mean_what_they_do_in_python():
    rng = random.Random(1)
    texts = [random_text(rng, 3) for _ in range(40)]
    arguments = np.random.default_rng(1).normal(0, 2, (11, 3))
    sim = with_inputs(''.join(f'<formula name="f{n}" value="{text}"/>'
                              for n, text in enumerate(texts)), arguments)
    for n, text in enumerate(texts):
        expected = [eval(text.replace('&lt;', '<'), PYTHON | dict(zip('abc', row, strict=True)))
                    for row in arguments.tolist()]
        np.testing.assert_allclose(sim[f'formula.f{n}'], expected, 1e-11, 1e-12, err_msg=text)


def test_random_lookups_are_scipys_within_and_hold_their_ends_beyond():
    interpolate, rng = need('scipy.interpolate'), np.random.default_rng(2)
    settings, tables = '', []
    for n, shape in enumerate([(7,), (2,), (5, 3), (2, 6), (4, 3, 5), (2, 2, 2)]):
        axes = [np.sort(rng.uniform(-2, 2, size)) for size in shape]
        tables.append((axes, rng.normal(size=shape)))
        listed = np.moveaxis(tables[-1][1], 2, 0) if len(shape) == 3 else tables[-1][1]
        stated = ' '.join(f'{name}="{words(points)}"'
                          for name, points in zip(('rows', 'columns', 'pages'), axes))  # noqa: B905
        settings += (f'<lookup name="t{n}" {stated} values="{words(listed)}"/>'
                     f'<formula name="f{n}" value="t{n}({", ".join("abc"[:len(shape)])})"/>')
    arguments = np.vstack([rng.uniform(-2.5, 2.5, (60, 3)), [[1e300] * 3, [-1e300] * 3],
                           np.transpose([points[:3] for points in tables[4][0]])])
    sim = with_inputs(settings, arguments)
    for n, (axes, values) in enumerate(tables):
        held = np.transpose([np.clip(column, points[0], points[-1])
                             for column, points in zip(arguments.T, axes, strict=False)])
        np.testing.assert_allclose(sim[f'formula.f{n}'],
                                   interpolate.interpn(axes, values, held), atol=1e-12)


def test_a_lookup_may_have_one_entry_along_an_argument():
    sim = with_inputs('<lookup name="t" rows="1" columns="0 2" values="3 5"/>'
                      '<formula name="f" value="t(a, b)"/>', [(-9, 1, 0), (9, 7, 0)])
    assert sim['formula.f'].tolist() == [4, 5]


@pytest.mark.parametrize('is_round', [0, 1])
def test_a_formula_reads_each_property_as_python_does(is_round):
    names = ['time', 'position.y', 'velocity.z', 'orientation.w', 'attitude.roll', 'mass',
             'attitude.pitch', 'attitude.yaw', 'angular_velocity.y', 'air.speed', 'air.sideslip',
             'air.angle_of_attack', 'wind.total.x', 'rotor.2.rpm', 'atmosphere.density',
             'earth.altitude', 'earth.latitude', 'earth.longitude', 'earth.velocity.z',
             'earth.orientation.x']
    vehicle = quad(''.join(f'<formula name="f{n}" value="{name}"/>'
                           for n, name in enumerate(names)), center=(0.1, 0.02, -0.05))
    sim = aloft(vehicle, {'wind.gust.x': 3, 'atmosphere.follows_height': 1,
                          'earth.round': is_round}, **TUMBLING)
    sim.step([4000, 4100, 4200, 4300], 300)
    assert [sim[f'formula.f{n}'][0] for n in range(len(names))] == pytest.approx(
        [sim[name][0] for name in names], rel=1e-12)


def test_a_spring_and_a_force_in_time_follow_their_closed_forms():
    sim = aloft(quad('<force link="body" frame="world" x="-9 * position.x" y="cos(2 * time)"/>'),
                dt=0.01, position=(1, 0, 100), orientation=TUMBLING['orientation'])
    sim.step(steps=200)
    np.testing.assert_allclose(sim.state.position[0, :2], [math.cos(6), (1 - math.cos(4)) / 4],
                               atol=1e-7)


def test_a_force_acts_at_its_place_along_its_links_axes():
    place = 'link="body" rpy="0.3 -0.2 1"'
    sim = aloft(quad(f'<force {place} xyz="0.1 0.2 0.3" x="1" z="2"/><torque {place} y="0.1"/>'))
    axes = rotation_from_rpy(np.array([0.3, -0.2, 1]))
    force, torque = wrench(sim)
    np.testing.assert_allclose(force, axes @ (1, 0, 2), atol=1e-12)
    np.testing.assert_allclose(torque, np.cross((0.1, 0.2, 0.3), force) + 0.1 * axes[:, 1],
                               atol=1e-3)


def test_the_winds_frame_has_drag_along_the_path_and_lift_in_the_plane_of_symmetry():
    tunnel = WindTunnel(quad('<force link="body" frame="wind" x="-1" y="2" z="5"/>'), (2,))
    (force, at_rest), _ = tunnel.loads([(7, -2, -3), (0, 0, 0)], 0)
    path, lift = np.array([7, -2, -3]) / 62**0.5, np.array([3, 0, 7]) / 58**0.5
    np.testing.assert_allclose(force, -path + 2 * np.cross(lift, path) + 5 * lift, atol=1e-12)
    np.testing.assert_allclose(at_rest, (-1, 2, 5), atol=1e-12)


def test_a_term_flies_as_the_derivative_that_it_spells_out():
    def flown(entries):
        sim = aloft(quad('<aerodynamics link="body" area="0.2" span="1" chord="0.2" '
                         f'stall_angle="3"><drag lift_squared="0.1"/>{entries}</aerodynamics>'),
                    velocity=(15, 1, -1))
        sim.step(steps=300)
        return whole_state(sim)

    np.testing.assert_allclose(
        flown('<term of="lift" value="0.2"/><term of="lift" value="4 * air.angle_of_attack"/>'
              '<term of="yaw" value="0.1 * air.sideslip"/>'),
        flown('<lift constant="0.2" alpha="4"/><yaw beta="0.1"/>'), atol=1e-9)


def test_a_rate_is_integrated_from_its_initial_value_after_each_reset():
    sim = aloft(quad('<input name="start" value="2"/>'
                     '<formula name="heat" rate="-heat" initial="start"/>'), dt=0.01)
    sim.step(steps=100)
    sim['input.start'] = 5
    assert sim['formula.heat'][0] == pytest.approx(2 / math.e, rel=1e-9)
    sim.reset()
    assert sim['formula.heat'][0] == 5
    sim['formula.heat'] = 7
    sim.step(steps=100)
    assert sim['formula.heat'][0] == pytest.approx(7 / math.e, rel=1e-9)


def test_states_are_updated_in_the_order_of_the_file():
    sim = aloft(quad('<formula name="before" next="twice"/>'
                     '<formula name="count" next="count + 1"/>'
                     '<formula name="after" next="twice"/>'
                     '<formula name="twice" value="2 * formula.count"/>'))
    sim.step(steps=5)
    assert [sim[f'formula.{name}'][0] for name in ('before', 'count', 'after')] == [8, 5, 10]


def test_a_drive_adds_to_a_servos_command():
    sim = aloft(quad('<servo joint="a"/><input name="stick" value="0.2"/>'
                     '<drive property="servo.0.command" value="2 * stick"/>', rest=joint('a')),
                count=2)
    sim['servo.0.command'] = [0.1, 0.9]
    sim.step()
    np.testing.assert_allclose(sim['servo.0.angle'], [0.5, 1])


def test_driven_rotors_hold_a_hover_whatever_their_commands_and_their_lag():
    sim = aloft(quad(''.join(f'<drive property="rotor.{n}.rpm" value="{HOVER}"/>'
                             for n in range(4)), rotor='time_constant="0.1"'))
    sim.step([0, 100, 8000, 0], 100)
    np.testing.assert_allclose(vector(sim, 'specific_force'), [[0, 0, G]], atol=1e-9)


def test_an_input_is_a_property_with_its_unit_and_range():
    sim = Simulation(quad(FORMULAS))
    assert sim.properties['input.gain'].unit == 'N'
    with pytest.raises(InputError, match=r'input\.gain.*0 or more'):
        sim['input.gain'] = -1
    with pytest.raises(InputError, match='read-only'):
        sim['formula.push'] = 1


def test_no_bit_depends_on_the_batch_on_reading_or_on_specialising():
    def flown(gains, is_read=False, is_specialised=False):
        sim = aloft(quad(FORMULAS), {'input.gain': gains}, len(gains), **TUMBLING)
        if is_specialised:
            sim.batch.executive.specialiser.specialise()
        for _ in range(20):
            sim.step(HOVER, 5)
            if is_read:
                assert sim['formula.push'][-1] > 0
        return whole_state(sim)[-1].tolist()

    alone = flown([0.7])
    assert flown([*np.linspace(0, 2, 36), 0.7], is_read=True) == alone
    assert flown([0.7], is_specialised=True) == alone
    assert flown([0.71]) != alone


def test_a_snapshot_holds_the_states():
    sim = aloft(quad(FORMULAS), **TUMBLING)
    sim.step(HOVER, 50)
    saved = sim.snapshot()
    sim.step(HOVER, 50)
    first = whole_state(sim)
    sim.restore(saved)
    sim.step(HOVER, 50)
    np.testing.assert_array_equal(whole_state(sim), first)


@pytest.mark.parametrize('other', ['next="2"', 'rate="1"'])
def test_a_snapshot_of_other_formulas_is_refused(other):
    saved = Simulation(quad('<formula name="f" next="1"/>')).snapshot()
    with pytest.raises(InputError, match='another description'):
        Simulation(quad(f'<formula name="f" {other}/>')).restore(saved)


def test_equal_formulas_share_a_batch_and_the_standard_tile():
    vehicle = quad(FORMULAS)
    airspace = Airspace()
    first, second = (airspace.add(f'v{n}', each, position=(3 * n, 0, 9)) for n, each in enumerate(
        (vehicle, pickle.loads(pickle.dumps(vehicle)))))
    assert first.batch is second.batch
    assert second['formula.heat'] == 0.5
    assert repr(models_of(vehicle).layout) == repr(STANDARD.layout)


def test_numpy_gives_the_forces_that_the_compiled_code_does():
    vehicle = quad(FORMULAS + '<force link="body" y="exp(air.sideslip) * air.speed**0.3"/>')
    sim = aloft(vehicle, **TUMBLING)
    airspeed = rotation_from_quaternion(sim.state.orientation[0]).T @ TUMBLING['velocity']
    tunnel = WindTunnel(vehicle, (2,))
    linear = tunnel.accelerations(sim.state.orientation[0], [TUMBLING['velocity'], airspeed], 0,
                                  0, TUMBLING['angular_velocity'])[0, :3]
    felt = rotation_from_quaternion(sim.state.orientation[0]) @ sim.state.specific_force[0]
    np.testing.assert_allclose(np.add(linear, (0, 0, G)), felt, atol=1e-12)


def test_a_simulation_with_the_longest_sum_can_be_copied():
    sim = Simulation(quad(f'<formula name="f" value="mass{" + mass" * 149}"/>'))
    assert copy.deepcopy(sim)['formula.f'] == 150


def test_a_chain_of_thousands_of_formulas_needs_no_recursion():
    chain = ''.join(f'<formula name="f{n}" value="f{n + 1} + 1"/>' for n in range(3000))
    vehicle = quad(chain + '<formula name="f3000" value="air.speed"/><force link="body" x="f0"/>')
    assert WindTunnel(vehicle, (1,)).loads((2, 0, 0), 0)[0][0, 0] == 3002


@pytest.mark.parametrize(('settings', 'place'), [
    ('<force link="body" x="1"/><force link="body" z="velocity.x / air.speed"/>', 'force 1: z'),
    ('<formula name="f" value="sqrt(0.05 - time)"/><drive property="rotor.0.rpm" value="f"/>',
     'drive 0: value')])
def test_a_divergence_names_the_formula_that_gave_no_number(settings, place):
    with pytest.raises(DivergenceError, match=f'quad.urdf: {place}: this, or a formula'):
        aloft(quad(settings)).step(steps=100)


def test_a_formula_is_not_blamed_for_a_step_that_is_too_long():
    sim = aloft(quad('<drag quadratic="9"/><force link="body" x="air.speed"/>'), dt=0.5,
                velocity=(50, 0, 0))
    with pytest.raises(DivergenceError, match='Use a smaller step'):
        sim.step(steps=100)


def test_driven_rotors_slow_down_with_their_battery_and_stop_when_it_is_flat():
    battery = '<battery capacity_ah="0.003" voltage_full="16" voltage_empty="12"/>'
    sim = aloft(quad(battery + '<drive property="rotor.0.rpm" value="9000"/>'))
    speeds = record(sim, lambda: sim['rotor.0.rpm'][0], 100, 20)
    assert 7000 < speeds[0] <= 8000 and np.all(np.diff(speeds) <= 0) and speeds[-1] == 0
