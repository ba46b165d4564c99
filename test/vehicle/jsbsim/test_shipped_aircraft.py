"""Every aircraft that comes with the jsbsim package, beside JSBSim itself.

Both get the same states and the same commands from the pilot, and each works out the rest. Only
the rates of the two airflow angles are copied from JSBSim, since a held state has no history. For
the same reason, so are the surfaces' angles of the six whose control laws have a feedback with
memory. JSBSim gets each without its engines, whose slipstream some of them feel.
"""

import zlib
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_less

from drone_sim import DescriptionError, load_vehicle
from drone_sim.kernel.expression import names_in
from drone_sim.vehicle.loader import vehicle_from_text
from support.jsbsim_files import (
    LEVEL,
    POUND,
    Held,
    hold,
    inertia_of,
    ours,
    random_states,
    shipped,
    shipped_glider,
)

AGREE = """
    737 787-8 A320 A4 B17 B747 Boeing314 C130 Camel Concorde DHC6 F450 F4N F80C J246 J3Cub L17
    L410 MD11 OV10 Pterosaur SGS Short_S23 Shuttle T37 T38 X15 XB-70 ah1s ball c172p c172r
    c172x c182 c310 dr1 f104 f15 f16 f22 fokker100 fokker50 global5000 minisgs mk82 p51d pa28
    paraglider pc7 pogo-jsbsim sgs126 sgs233 t6texan2 wrightFlyer1903 x24b ballx
""".split()  # noqa: SIM905
REFUSED = {'Submarine_Scout': '<gas_cell>', 'ZLT-NT': '<gas_cell>',
           'weather-balloon': '<gas_cell>', 'blank': '<FDM_CONFIG>'}
COMMANDS = {**{f'fcs/{name}-cmd-norm': (-1, 1) for name in ('aileron', 'elevator', 'rudder')},
            **{f'fcs/{name}-trim-cmd-norm': (-0.2, 0.2) for name in ('roll', 'pitch', 'yaw')},
            **{f'fcs/{name}-cmd-norm': (0, 1) for name in ('flap', 'speedbrake', 'spoiler')},
            'gear/gear-cmd-norm': (0, 1)}
WITH_FEEDBACK = ('Shuttle', 'X15', 'x24b', 'f16', 'f22', 'Pterosaur')
SLOW_TO_SETTLE = ('ah1s', *WITH_FEEDBACK)
RATES = ('aero/alphadot-rad_sec', 'aero/betadot-rad_sec')
LOADS = (*(f'forces/fb{axis}-aero-lbs' for axis in 'xyz'),
         *(f'moments/{axis}-aero-lbsft' for axis in 'lmn'))


def test_every_one_is_listed():
    folders = [path.name for path in (shipped() / 'aircraft').iterdir() if path.is_dir()]
    assert sorted(folders) == sorted([*AGREE, *REFUSED])


@pytest.mark.parametrize('name', REFUSED)
def test_the_others_are_refused_with_the_element_that_they_need(name):
    with pytest.raises(DescriptionError, match=REFUSED[name]):
        load_vehicle(shipped() / 'aircraft' / name)


@pytest.fixture(scope='module', params=AGREE)
def both(request, tmp_path_factory):
    name = request.param
    return (load_vehicle(shipped() / 'aircraft' / name),
            shipped_glider(name, tmp_path_factory.mktemp('aircraft')), name)


def with_surfaces_as_inputs(vehicle, fdm):
    """Return it, and the control system's properties that the aerodynamics then take as given."""
    robot = ElementTree.fromstring(vehicle.urdf)
    paths = {ours(line.split()[0]): line.split()[0] for line in fdm.get_property_catalog()}
    read = {name for formula in vehicle.formulas.values if formula.name.startswith('aero.')
            for name in names_in(formula.value.tree) if name.startswith('fcs.')}
    for formula in robot.iterfind('drone_sim/formula'):
        if formula.get('name') in read:
            formula.tag, formula.attrib = 'input', {'name': formula.get('name'), 'value': '0'}
    return (vehicle_from_text(ElementTree.tostring(robot), 'cut.urdf'),
            [paths[name] for name in sorted(read)])


def test_the_aerodynamic_forces_and_moments_are_jsbsims(both):
    vehicle, fdm, name = both
    copied = list(RATES)
    if name in WITH_FEEDBACK:
        vehicle, surfaces = with_surfaces_as_inputs(vehicle, fdm)
        copied += surfaces
    random, count = np.random.default_rng(zlib.crc32(name.encode())), 20
    lowest = 1.1 * np.linalg.norm(vehicle.contact_points, axis=1).max(initial=1)
    states = random_states(random, count, (15, 400), (lowest, 10_000))
    commands = {path: random.uniform(*ends, count) for path, ends in COMMANDS.items()}
    fdm.set_trim_status(True)  # Its flaps and actuators get there at once.
    rows = []
    for index in range(count):
        for path, values in commands.items():
            fdm[path] = values[index]
        hold(fdm, states | {'alpha': np.zeros(count)}, index)  # which ends an earlier stall
        hold(fdm, states, index, runs=1000 if name in SLOW_TO_SETTLE else 3)
        rows.append([fdm[path] for path in (*copied, *LOADS)])
    theirs = dict(zip((*copied, *LOADS), np.transpose(rows), strict=True))

    held = Held(vehicle, states)
    held.update(commands)
    held.start()
    held.update({path: theirs[path] for path in copied})
    held.observe()
    for paths in (LOADS[:3], LOADS[3:]):
        wanted, got = (np.array([source[path] for path in paths]) for source in (theirs, held))
        assert_array_less(np.linalg.norm(got - wanted, axis=0),
                          1e-3 * np.linalg.norm(wanted, axis=0) + 1e-9)


def test_the_mass_and_the_inertia_are_jsbsims(both):
    vehicle, fdm, _ = both
    hold(fdm, LEVEL, 0)
    assert vehicle.mass == pytest.approx(fdm['inertia/weight-lbs'] * POUND, rel=1e-6)
    inertia = inertia_of(fdm)
    assert_allclose(vehicle.inertia, inertia, rtol=0, atol=2e-4 * inertia.max())


def test_its_urdf_loads_again_as_the_same_vehicle(both):
    vehicle = both[0]
    again = vehicle_from_text(vehicle.urdf, 'again.urdf')
    assert again.formulas == vehicle.formulas
    assert again.constants.keys() == vehicle.constants.keys()
    for name in ('mass', 'inertia', 'contact_points', 'rotors', 'servos'):
        assert repr(getattr(again, name)) == repr(getattr(vehicle, name))


def test_its_forces_are_finite_at_rest(both):
    held = Held(both[0], LEVEL | {'vt': np.zeros(1)})
    held.start()
    held.run_forces()
    assert np.isfinite([held.tiles.read('force_body'), held.tiles.read('torque_body')]).all()
