"""Electric engines and their propellers, beside the `jsbsim` package on the same file."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

from drone_sim import DescriptionError, load_vehicle
from drone_sim.physics.model import Phase
from support import G
from support.jsbsim_files import (
    FOOT,
    LEVEL,
    POUND,
    Held,
    aircraft_file,
    hold,
    in_jsbsim,
    keeping,
    random_states,
)
from support.jsbsim_flights import spin_up

THROTTLE, RPM = 'fcs/throttle-cmd-norm', 'propulsion/engine/propeller-rpm'
ELECTRIC = '<electric_engine><power unit="WATTS">600</power></electric_engine>'
BRUSHLESS = """<brushless_dc_motor><maxvolts>15</maxvolts><velocityconstant>800</velocityconstant>
  <coilresistance>0.08</coilresistance><noloadcurrent>1.5</noloadcurrent></brushless_dc_motor>"""
ASKEW = '<orient unit="DEG"><roll>20</roll><pitch>30</pitch><yaw>-15</yaw></orient>'
POINTING = '<pointing><x>0.6</x><y>0.48</y><z>-0.64</z></pointing>'
TOTALS = [*(f'forces/fb{axis}-prop-lbs' for axis in 'xyz'),
          *(f'moments/{axis}-prop-lbsft' for axis in 'lmn')]
READINGS = [f'propulsion/engine/{name}' for name in (
    'thrust-lbs', 'engine-rpm', 'advance-ratio', 'thrust-coefficient', 'helical-tip-Mach',
    'prop-induced-velocity_fps', 'propeller-power-ftlbps', 'propeller-torque-ftlb', 'power-hp')]


def table(name, rows):
    return f'<table name="{name}" type="internal"><tableData>{rows}</tableData></table>'


FIXED = table('C_THRUST', '0 0.11\n0.4 0.08\n1 -0.03') + table('C_POWER', '0 0.05\n1.2 0.01')
MACH = table('CT_MACH', '0.2 1\n0.6 0.7') + table('CP_MACH', '0.2 1\n0.6 1.5')
VARIABLE = ('<minpitch>12</minpitch><maxpitch>30</maxpitch>'
            + table('C_THRUST', '10 30\n0 0.07 0.15\n1 -0.05 0.06')
            + table('C_POWER', '10 30\n0 0.03 0.12\n1 0.01 0.08'))
GOVERNED = f'{VARIABLE}<minrpm>6000</minrpm><maxrpm>9000</maxrpm>'


def propeller(content=FIXED, version=1.1, inertia=1e-4):
    return (f'<propeller version="{version}"><ixx>{inertia}</ixx><diameter unit="IN">12</diameter>'
            f'{content}</propeller>')


def engine(motor=ELECTRIC, thruster=None, mount=''):
    return (f'<engine>{motor}<thruster><location><x>-8</x><y>6</y><z>1</z></location>{mount}'
            f'{thruster or propeller()}</thruster></engine>')


def plane(folder, *engines, kept=()):
    return aircraft_file(folder, f'<propulsion>{"".join(engines)}</propulsion>{keeping(kept)}')


def advance(held, steps=1):
    """Its rotors, while the body is held."""
    for _ in range(steps):
        held.run_forces()
        held._run('update_formulas', Phase.BEFORE)
        held.tiles.write('rotor.rpm', held.tiles.read('rotor.driven_rpm'))
    held.run_forces()
    return held.tiles.read('rotor.rpm')[:, 0]


def wrench(held):
    """In JSBSim's axes and units."""
    force, torque = (held.tiles.read(f'{name}_body') * (1, -1, -1) / (POUND * G)
                     for name in ('force', 'torque'))
    return np.hstack([force, torque / FOOT])


@pytest.mark.parametrize('described', [
    engine(), engine(BRUSHLESS, mount=f'{ASKEW}<sense>-1</sense><p_factor>3</p_factor>'),
    engine(thruster=propeller(version=1), mount=f'{POINTING}<p_factor>3</p_factor>'),
    engine(thruster=propeller(f'{FIXED}{MACH}<ct_factor>1.2</ct_factor><cp_factor>0.9</cp_factor>'
                              '<gearratio>2</gearratio>'), mount=ASKEW),
    engine(thruster=propeller(GOVERNED))],
    ids=['electric', 'brushless with p-factor', 'old gyroscopic sign', 'Mach', 'governed'])
def test_in_steady_running_it_has_jsbsims_speed_loads_and_readings(described, tmp_path):
    path = plane(tmp_path, described, kept=TOTALS + READINGS)
    angle = 'propulsion/engine/blade-angle'
    states = random_states(np.random.default_rng(0), 4, (3, 25), (100, 3000))
    fdm, rows = in_jsbsim(path, 0.002), []
    for index in range(4):
        hold(fdm, states, index)
        for _ in range(4):
            spin_up(fdm, {THROTTLE: 0.8}, is_gentle=not fdm[RPM])
        hold(fdm, states, index)
        rows.append([fdm[name] for name in (RPM, angle, *TOTALS, *READINGS)])
    rpm, angles, *theirs = np.transpose(rows)
    held = Held(load_vehicle(path), states)
    held.start()
    held.update({THROTTLE: 0.8, angle: angles})
    held.tiles.write('rotor.rpm', rpm[:, None])
    assert_allclose(advance(held), rpm, rtol=2e-4)
    assert_allclose(wrench(held).T, theirs[:6], rtol=2e-3, atol=3e-4)
    held.observe()
    assert_allclose([held[name] for name in TOTALS + READINGS], theirs, rtol=2e-3, atol=3e-4)


@pytest.mark.parametrize('described', [
    engine(motor, propeller(content, inertia=5e-4)) for motor, content in (
        (ELECTRIC, FIXED), (BRUSHLESS, FIXED), (ELECTRIC, GOVERNED))],
    ids=['electric', 'brushless', 'governed'])
def test_its_speed_follows_the_throttle_as_in_jsbsim(described, tmp_path):
    path = plane(tmp_path, described)
    fdm, held = in_jsbsim(path), Held(load_vehicle(path), LEVEL)
    hold(fdm, LEVEL, 0)
    spin_up(fdm, {THROTTLE: 0.2})
    held.start()
    held.tiles.write('rotor.rpm', [[fdm[RPM]]])
    for throttle in (1, 1, 1, 0.1):
        held.update({THROTTLE: throttle})
        spin_up(fdm, {THROTTLE: throttle}, seconds=29 / 120, is_gentle=False)
        # JSBSim's thrust in a step is that of the speed before it.
        assert advance(held, 30)[0] == pytest.approx(fdm[RPM], rel=0.01)
        spin_up(fdm, {}, seconds=1 / 120, is_gentle=False)


@pytest.mark.parametrize('motor', [ELECTRIC, BRUSHLESS], ids=['electric', 'brushless'])
def test_a_propeller_without_inertia_reaches_a_commanded_speed_in_any_airflow(motor, tmp_path):
    states = random_states(np.random.default_rng(1), 20, (1, 40), (1, 3000))
    held = Held(load_vehicle(plane(tmp_path, engine(motor, propeller(inertia=0)))), states)
    held.tiles.write('rotor.command_rpm', np.full((20, 1), 5000))
    assert_allclose(advance(held, 30), 5000, rtol=1e-6)


@pytest.mark.parametrize('motor', [ELECTRIC, BRUSHLESS], ids=['electric', 'brushless'])
def test_a_command_and_a_throttle_together_reach_only_its_top_speed(motor, tmp_path):
    vehicle = load_vehicle(plane(tmp_path, engine(motor, propeller(inertia=0))))
    held = Held(vehicle, LEVEL | {'vt': np.zeros(1), 'height': np.zeros(1)})
    held.update({THROTTLE: 0.5})
    held.tiles.write('rotor.command_rpm', [[1e5]])
    assert_allclose(advance(held, 30), vehicle.max_rpm, rtol=1e-5)


def test_a_direct_thruster_has_jsbsims_thrust_in_thin_air(tmp_path):
    path = plane(tmp_path, engine(ELECTRIC.replace('600', '9'), '<direct/>', ASKEW))
    fdm, held = in_jsbsim(path), Held(load_vehicle(path), LEVEL)
    fdm[THROTTLE] = 0.6
    hold(fdm, LEVEL, 0)
    held.update({THROTTLE: 0.6})
    advance(held)
    assert fdm[TOTALS[0]] > 3
    assert_allclose(wrench(held)[0], [fdm[name] for name in TOTALS], rtol=1e-5)


@pytest.mark.parametrize(('engines', 'rotors', 'said'), [
    ([engine('<piston_engine><maxhp>9</maxhp></piston_engine>')], 0, 'piston.* as a glider'),
    ([engine(thruster='<rotor><diameter>3</diameter></rotor>')], 0, 'with a <rotor>.* a glider'),
    ([engine(ELECTRIC.replace('600', '0'))], 0, 'no power.* as a glider'),
    ([engine('<rocket_engine/>'), engine()], 1, 'rocket.* on the others')])
def test_another_engine_is_left_out_with_one_warning(engines, rotors, said, tmp_path):
    vehicle = load_vehicle(plane(tmp_path, *engines, kept=READINGS[:4]))
    assert len(vehicle.rotors) == rotors
    assert re.match(f'Engine 0 is left out.*{said}', vehicle.warnings[0])
    assert not any('not read' in text or 'depends on' in text for text in vehicle.warnings)


@pytest.mark.parametrize(('described', 'said'), [
    (engine(motor=''), '<engine>: it has none of <electric_engine>'),
    (engine(thruster=propeller(table('C_THRUST', '0 1\n1 0'))), 'no <table name="C_POWER">'),
    (engine(thruster=propeller(FIXED.replace('0.11', '0'))), '"C_THRUST": it is not positive'),
    (engine(BRUSHLESS.replace('0.08', '0')), '<coilresistance>: .* more than 0'),
    (engine(mount='<pointing><x>0</x></pointing>'), '<pointing>: it is zero'),
    (engine() * 17, 'more electric engines than the limit of 16')])
def test_a_mistake_names_its_place(described, said, tmp_path):
    with pytest.raises(DescriptionError, match=said):
        load_vehicle(plane(tmp_path, described))
