"""The engines of <propulsion>. Electric ones become rotors, and the others are left out."""

from drone_sim.vehicle.importers.jsbsim.aircraft import FROM_BODY, Aircraft
from drone_sim.vehicle.importers.jsbsim.propulsion.motors import Electric, read_motor
from drone_sim.vehicle.importers.jsbsim.propulsion.propeller import add_propeller
from drone_sim.vehicle.importers.jsbsim.propulsion.thruster import (
    DENSITY_RATIO,
    Thruster,
    read_thruster,
)
from drone_sim.vehicle.importers.jsbsim.reading.part import Part
from drone_sim.vehicle.importers.jsbsim.reading.units import FOOT, HORSEPOWER, POUND_FORCE
from drone_sim.vehicle.importers.jsbsim.translating.expressions import root, times
from drone_sim.vehicle.parts.rotor import MAX_ROTORS
from drone_sim.vehicle.xml.remarks import listing

_ENGINES = {'electric_engine': 'electric', 'brushless_dc_motor': 'brushless',
            'piston_engine': 'piston', 'turbine_engine': 'turbine',
            'turboprop_engine': 'turboprop', 'rocket_engine': 'rocket'}
_THRUSTERS = ('propeller', 'nozzle', 'rotor', 'direct')
_DIRECT_RPM = 10_000  # A direct thruster has no speed. Its rotor has this one at full thrust.
# Each is an input at 0, where no engine gives it.
_READINGS = (
    'thrust-lbs', 'power-hp', 'propeller-rpm', 'engine-rpm', 'advance-ratio', 'blade-angle',
    'thrust-coefficient', 'prop-induced-velocity_fps', 'propeller-torque-ftlb', 'n1', 'n2',
    'fuel-flow-rate-pps', 'fuel-flow-rate-gph', 'set-running', 'reverser-angle-rad')


def add_engines(aircraft: Aircraft) -> None:
    section = aircraft.section('propulsion')
    wrenches: list[list[str]] = []
    left_out: dict[int, str] = {}
    for index, engine in enumerate(section.all('engine') if section else ()):
        for name in _READINGS:
            aircraft.formulas.declare(f'propulsion/engine[{index}]/{name}', 0)
        added = _add_engine(aircraft, engine, index)
        if isinstance(added, str):
            left_out[index] = added
        else:
            wrenches.append(added)
    if left_out:
        outcome = 'It flies on the others.' if wrenches else 'It flies as a glider.'
        aircraft.remarks.warnings.append(
            f'Engine {listing(left_out)} is left out ({listing(left_out.values())}): only '
            f'electric ones are simulated, with a propeller or direct thrust. {outcome}')
    paths = [*(f'forces/fb{axis}-prop-lbs' for axis in 'xyz'),
             *(f'moments/{axis}-prop-lbsft' for axis in 'lmn')]
    factors = [*FROM_BODY / POUND_FORCE, *FROM_BODY / (POUND_FORCE * FOOT)]
    for row, (path, factor) in enumerate(zip(paths, factors, strict=True)):
        whole = aircraft.formulas.sum_of(path, [wrench[row] for wrench in wrenches])
        aircraft.formulas.provide(path, times(factor, whole))


def _add_engine(aircraft: Aircraft, engine: Part, index: int) -> list[str] | str:
    """Return its force and torque; or what it is, if it is left out."""
    definition = _definition(aircraft, engine, tuple(_ENGINES))
    motor, kind = read_motor(definition), _ENGINES[definition.xml.tag]
    if motor is None or not motor.top_speed(1.0):
        _skip(engine, definition)
        return f'{kind}, with no power' if motor else kind
    mount = engine.required('thruster')
    part = _definition(aircraft, mount, _THRUSTERS)
    if len(aircraft.entries.findall('rotor')) == MAX_ROTORS:
        raise engine.error(f'there are more electric engines than the limit of {MAX_ROTORS}; '
                           'merge those that always run together.')
    thruster = read_thruster(aircraft, mount, index)
    if part.xml.tag == 'propeller':
        wrench = add_propeller(thruster, motor, mount, part)
    elif part.xml.tag == 'direct' and isinstance(motor, Electric):
        wrench = _add_direct(thruster, motor)
        mount.skip('sense', 'p_factor')
    else:
        _skip(engine, definition, part)
        return f'{kind}, with a <{part.xml.tag}>'
    engine.skip('location', 'orient', 'feed')  # JSBSim has no use for these either.
    return wrench


def _definition(aircraft: Aircraft, holder: Part, tags: tuple[str, ...]) -> Part:
    """It is the top of the file that the holder names, or else a child of the holder."""
    found = [aircraft.files.document_of(holder)] if holder.attribute('file') else holder.all(*tags)
    if not found or found[0].xml.tag not in tags:
        raise holder.error(f'it has none of {listing(f"<{tag}>" for tag in tags)}; add one, or '
                           'name a file that has one.')
    return found[0]


def _skip(*parts: Part) -> None:
    for part in parts:
        part.skip('*')


def _add_direct(thruster: Thruster, motor: Electric) -> list[str]:
    """JSBSim takes the power in ft·lbf/s for a thrust in lbf, at once and in any air."""
    full_thrust = motor.power / FOOT
    thruster.add_rotor(spin='ccw', kf_per_rpm2=full_thrust / _DIRECT_RPM**2, km_per_rpm2=0,
                       max_rpm=_DIRECT_RPM)
    rpm = thruster.of_rotor('rpm')
    throttle = thruster.throttle(
        f'{DENSITY_RATIO} * (max({thruster.of_rotor("command_rpm")}, 0) / {_DIRECT_RPM})**2')
    share = thruster.value('share', f'{throttle} / {DENSITY_RATIO}')
    thruster.aircraft.formulas.drive(rpm, f'{_DIRECT_RPM} * {root(share)}')
    thruster.provide('power-hp', times(motor.power / HORSEPOWER, throttle))
    thrust = thruster.value('thrust', times(
        thruster.of_rotor('kf_per_rpm2'), thruster.of_rotor('efficiency'), DENSITY_RATIO,
        f'{rpm}**2'))
    return thruster.wrench(thrust, ['0'] * 3)
