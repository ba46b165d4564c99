import json
import re

import numpy as np
import pytest

from drone_sim import load_vehicle
from drone_sim.analysis.performance import performance
from drone_sim.analysis.trim import trim
from drone_sim.cli.main import main
from support import HOVER, KF, KM, RADPS, G, aloft, drone_sim, quad, quad_text


def test_it_has_the_closed_forms_of_a_plain_quad():
    found = performance(quad('<drag parasitic="0.03"/><battery capacity_ah="2" voltage_full="16" '
                             'voltage_empty="14" efficiency="1"/>'))
    thrust, watts = 4 * KF * 8000**2, 4 * KM * HOVER**3 * RADPS
    assert [found.top_speed, found.climb_rate, found.hover_power, found.hover_current,
            found.endurance] == pytest.approx(
        [(thrust**2 - G**2)**0.25 / 0.03**0.5, ((thrust - G) / 0.03)**0.5, watts, watts / 16,
         7200 * 15 / watts], rel=1e-3)
    # Power goes as (W² + D²)^¾, so over the speed it is least where D² = W²/2.
    best = (G / 2**0.5 / 0.03)**0.5
    assert [found.best_range_speed, found.range] == pytest.approx(
        [best, best * found.endurance / 1.5**0.75], rel=2e-3)
    assert found.powers == pytest.approx(watts * (1 + (0.03 * found.speeds**2 / G)**2)**0.75)


def test_endurance_ends_where_the_battery_gets_too_weak():
    found = performance(quad('<battery capacity_ah="2" voltage_full="16" voltage_empty="8"/>'))
    least = 16 * HOVER / 8000
    assert found.endurance == pytest.approx(
        7200 * (16 - least) / 8 * (16 + least) / 2 / found.hover_power, rel=2e-3)
    assert performance(quad('<payload mass="2" position="0 0 0"/>')) is None


def test_the_racer_flies_as_its_figures_say():
    vehicle = load_vehicle('racer')
    found, full = performance(vehicle), {'battery.capacity_ah': 1e6}
    assert 35 < found.top_speed < 45 and 35 < found.climb_rate < found.top_speed
    sim = aloft(vehicle, full, count=2)
    sim.reset((0, 0, 100), rpm=[[0] * 4, vehicle.hover_rpm])
    sim.step([[1e6] * 4, vehicle.hover_rpm], 6000)
    assert sim['velocity.z'][0] == pytest.approx(found.climb_rate, rel=1e-3)
    assert sim['battery.current'][1] == pytest.approx(found.hover_current)

    position, velocity = np.full((2, 3), 100.0), np.outer([0.99, 1.01], (found.top_speed, 0, 0))
    attitude, rpm, _, is_steady, _ = vars(trim(sim.batch, position, 0 * position,
                                               velocity)).values()
    assert [*is_steady] == [True, False]
    sim.update({'mass': 1e9, 'gravity': 0, **{f'inertia.{entry}': 1e9
                                               for entry in ('xx', 'yy', 'zz')}})
    sim.reset(position, [(0, np.sin(pitch / 2), 0, np.cos(pitch / 2)) for pitch in attitude[:, 1]],
              velocity, rpm=rpm)
    sim.step(steps=500)
    assert [*(sim.state.rpm > rpm - 1).all(axis=1)] == [True, False]


def test_a_pusher_is_left_stopped():
    pusher = ('<rotor link="body" xyz="-0.2 0 0" rpy="0 1.5707963 0" spin="cw" diameter="0.2" '
              'pitch="0.1" max_rpm="9000"/>')
    vehicle = quad(f'{pusher}<drag parasitic="0.03"/>')
    found, plain = performance(vehicle), performance(quad('<drag parasitic="0.03"/>'))
    assert 0.9 * plain.top_speed < found.top_speed < plain.top_speed  # Its blades only brake.
    assert 0.9 * plain.climb_rate < found.climb_rate <= plain.climb_rate
    velocity = np.array([(3, 0, 0), (0, 0, 3), (-8, 4, -1)], float)
    assert trim(aloft(vehicle, count=3).batch, 100 + 0 * velocity, 0 * velocity,
                velocity).is_steady.all()


def test_info_warns_of_a_battery_that_sags_too_far_to_hover(tmp_path, capsys):
    (tmp_path / 'a.urdf').write_text(quad_text(
        '<battery capacity_ah="2" voltage_full="16" voltage_empty="14" resistance="1"/>'))
    assert main(['info', str(tmp_path / 'a.urdf')]) == 0
    assert 'even a full battery sags too far' in capsys.readouterr().out


def test_info_marks_estimates_and_says_when_nothing_limits_the_speed():
    racer, x500 = (drone_sim('info', name).stdout for name in ('racer', 'x500'))
    assert '~1.54e-08' in racer and '(estimated)' in racer and 'too easily' not in racer
    assert 'nothing limits it' in x500 and 'give them a pitch' in x500 and '~' not in x500
    figures = json.loads(drone_sim('info', 'x500', '--json').stdout)['performance']
    assert figures['climb_rate'] is None and figures['endurance'] is None
    assert figures['hover_power'] == figures['powers'][0] == pytest.approx(249.2, abs=0.05)


def test_info_gives_a_range_for_what_rests_on_estimates(capsys):
    found = performance(load_vehicle('racer'))
    assert found.hover_power_range / found.hover_power == pytest.approx([0.8, 1.25], rel=0.01)
    assert found.endurance_range[0] < found.endurance < found.endurance_range[1]
    assert performance(quad('<battery capacity_ah="2" cells="4" efficiency="0.7"/>')
                       ).hover_power_range is None
    assert main(['info', 'racer']) == 0
    assert re.search(r'no reserve; likely [\d.]+ to [\d.]+ min', capsys.readouterr().out)
