"""The properties that JSBSim works out from the motion and the air, as formulas of ours."""

import re

from drone_sim.quantity import STANDARD_GRAVITY
from drone_sim.vehicle.importers.jsbsim.reading.units import FOOT, KNOT, POUND, POUND_FORCE, SLUG
from drone_sim.vehicle.importers.jsbsim.translating.expressions import root, total
from drone_sim.vehicle.importers.jsbsim.translating.formulas import Formulas, Stage
from drone_sim.vehicle.importers.jsbsim.translating.rotations import cross

COMPASS = ('north', 'east', 'down')
_SURFACE = re.compile(
    r'fcs/(mag-)?(left-aileron|right-aileron|elevator|rudder|flap|speedbrake|spoiler)'
    r'-pos-(rad|deg|norm)')
_LEVER = re.compile(r'fcs/(throttle|mixture|advance|feather)-(cmd|pos)-norm(\[\d+\])?')
_COMMAND = re.compile(
    r'fcs/(aileron|elevator|rudder|flap|speedbrake|spoiler|(pitch|roll|yaw)-trim|steer'
    r'|(left|right|center)-brake)-cmd-norm|gear/tailhook-pos-norm|fcs/wing-fold-pos-norm')
_SIZE = re.compile(r'metrics/(bw|cbarw|iw|S[hv]|l[hv]|vbar[hv])-(ft|sqft|rad|deg|norm)$')
_RATES = [f'velocities/{axis}-rad_sec' for axis in 'pqr']
_SPEEDS = [f'velocities/{axis}-fps' for axis in 'uvw']
_G = STANDARD_GRAVITY / FOOT
_X, _Y, _Z, _W = (f'earth.orientation.{axis}' for axis in 'xyzw')


def view_of(path: str) -> tuple[str, str] | None:
    """If it only shows a surface's angle in another way: that property, and the way."""
    surface = _SURFACE.fullmatch(path)
    if surface and (surface[1] or surface[3] == 'deg'):
        return f'fcs/{surface[2]}-pos-rad', 'abs' if surface[1] else 'degrees'
    return None


def command_of(path: str) -> str | None:
    """An engine's lever takes on its command at the start of each step."""
    lever = _LEVER.fullmatch(path)
    return path.replace('-pos-', '-cmd-') if lever and lever[2] == 'pos' else None


def first_value(path: str) -> float | None:
    """Of the pilot's commands, and of whatever else JSBSim lets anyone write."""
    if path in ('gear/gear-cmd-norm', 'gear/gear-pos-norm'):
        return 1.0
    return 0.0 if any(kind.fullmatch(path) for kind in (_SURFACE, _LEVER, _COMMAND)) else None


def is_ours(path: str) -> bool:
    """Whether it is no property of JSBSim's, but only a step towards some."""
    return path.startswith(('axes/', 'pitot/')) and (path in _VALUES or path in _DERIVATIVES)


def is_read_only(path: str) -> bool:
    """Whether a write leaves it as it is. JSBSim's settings among them get a warning."""
    if is_ours(path):
        return False
    return bool(_SIZE.match(path)) or any(path in known for known in (
        _VALUES, _DERIVATIVES, _ANGLE_RATES))


def define_builtin(formulas: Formulas, path: str) -> None:
    """If it is one."""
    name = formulas.read(path)
    if path in _VALUES:
        formulas.define(name, _VALUES[path])
    elif view := view_of(path):
        formulas.define(name, f'{view[1]}({view[0]})')
    elif command := command_of(path):
        formulas.define(name, command)
    elif path in _DERIVATIVES:
        last, now = formulas.new_name(f'{_DERIVATIVES[path]}-last'), _DERIVATIVES[path]
        formulas.state(name, f'({now} - {last}) / dt', stage=Stage.FIRST)
        formulas.state(last, now, now, stage=Stage.FIRST)
    elif path in _ANGLE_RATES:
        # A state, so that it is 0 in trim, as the differences that it comes from are.
        text = formulas.expression(_ANGLE_RATES[path])
        for derivative in (_U_DOT, _V_DOT, _W_DOT):
            if formulas.read(derivative) not in formulas.definitions:
                define_builtin(formulas, derivative)
        formulas.state(name, text, stage=Stage.FIRST)


def to_body(vector: list[str]) -> list[str]:
    """From north, east and down."""
    return [total(f'axes/{axis}-{way} * ({value})' for way, value in zip(
        COMPASS, vector, strict=True) if value != '0') for axis in 'xyz']


def _each(path: str, names: str | tuple[str, ...], texts: list[str]) -> dict[str, str]:
    return {path.format(name): text for name, text in zip(names, texts, strict=True)}


def _compass(name: str) -> list[str]:
    return [f'{name}.y / {FOOT}', f'{name}.x / {FOOT}', f'-{name}.z / {FOOT}']


def _bearing(east: str, north: str) -> str:
    """From 0 to 2π. Rounding does not turn due north into the latter."""
    return f'atan2({east}, {north}) + where({east} < -1e-12, 2 * pi, 0)'


def _altitude(ratio: str, exponent: float, at_tropopause: float) -> str:
    """In ft, where the standard atmosphere has this share of its value. It holds up to 20 km."""
    return (f'where({ratio} > {at_tropopause}, 145442.16 * (1 - {ratio}**{exponent}), '
            f'36089.24 - 20805.83 * log({ratio} / {at_tropopause}))')


def _shock_mach(guess: str) -> str:
    """One step towards the solution of Rayleigh's pitot formula."""
    return f'0.88128485 * sqrt(pitot/ratio * (1 - 1 / (7 * max({guess}, 1)**2))**2.5)'


# Paths that begin with axes/ or pitot/ are not JSBSim's. The others need them.
_AIR = {
    'atmosphere/rho-slugs_ft3': f'atmosphere.density * {FOOT**3 / SLUG}',
    'atmosphere/P-psf': f'atmosphere.pressure * {FOOT**2 / POUND_FORCE}',
    'atmosphere/T-R': '1.8 * atmosphere.temperature',
    'atmosphere/a-fps': 'sqrt(1.4 * atmosphere/P-psf / atmosphere/rho-slugs_ft3)',
    'atmosphere/delta-T': '1.8 * atmosphere.temperature_offset',
    'atmosphere/T-sl-R': '518.67 + atmosphere/delta-T',
    'atmosphere/P-sl-psf': f'(101325 + atmosphere.pressure_offset) * {FOOT**2 / POUND_FORCE}',
    'atmosphere/rho-sl-slugs_ft3': 'atmosphere/P-sl-psf / (1716.557 * atmosphere/T-sl-R)',
    'atmosphere/a-sl-fps': 'sqrt(1.4 * 1716.557 * atmosphere/T-sl-R)',
    'atmosphere/theta': 'atmosphere/T-R / atmosphere/T-sl-R',
    'atmosphere/delta': 'atmosphere/P-psf / atmosphere/P-sl-psf',
    'atmosphere/sigma': 'atmosphere/rho-slugs_ft3 / atmosphere/rho-sl-slugs_ft3',
    'atmosphere/a-ratio': 'atmosphere/a-fps / atmosphere/a-sl-fps',
    'atmosphere/pressure-altitude': _altitude('(atmosphere.pressure / 101325)', 0.190263, 0.223361)
    + ' * (1 + position/h-sl-ft / 20855531.5)',
    'atmosphere/density-altitude': _altitude('(atmosphere.density / 1.225)', 0.234969, 0.297076)
    + ' * (1 + position/h-sl-ft / 20855531.5)',
    **_each('atmosphere/wind-{}-fps', COMPASS, _compass('wind')),
    **_each('atmosphere/total-wind-{}-fps', COMPASS, _compass('wind.total')),
}
_AIRFLOW = {
    'velocities/vt-fps': f'air.speed * {1 / FOOT}',
    'velocities/vtrue-fps': 'velocities/vt-fps',
    'velocities/vtrue-kts': f'air.speed / {KNOT}',
    'aero/alpha-rad': 'air.angle_of_attack',
    'aero/beta-rad': 'air.sideslip',
    'aero/alpha-deg': 'degrees(aero/alpha-rad)',
    'aero/beta-deg': 'degrees(aero/beta-rad)',
    'aero/mag-beta-rad': 'abs(aero/beta-rad)',
    'aero/mag-beta-deg': 'abs(aero/beta-deg)',
    'aero/alpha-wing-rad': 'aero/alpha-rad + metrics/iw-rad',
    'aero/alphadot-deg_sec': 'degrees(aero/alphadot-rad_sec)',
    'aero/betadot-deg_sec': 'degrees(aero/betadot-rad_sec)',
    'velocities/u-aero-fps': 'velocities/vt-fps * cos(aero/beta-rad) * cos(aero/alpha-rad)',
    'velocities/v-aero-fps': 'velocities/vt-fps * sin(aero/beta-rad)',
    'velocities/w-aero-fps': 'velocities/vt-fps * cos(aero/beta-rad) * sin(aero/alpha-rad)',
    'aero/qbar-psf': '0.5 * atmosphere/rho-slugs_ft3 * velocities/vt-fps**2',
    'aero/qbarUW-psf': 'aero/qbar-psf * cos(aero/beta-rad)**2',
    'aero/qbarUV-psf': '0.5 * atmosphere/rho-slugs_ft3 '
                       '* (velocities/u-aero-fps**2 + velocities/v-aero-fps**2)',
    'aero/qbar-area': 'aero/qbar-psf * metrics/Sw-sqft',
    'aero/bi2vel': 'metrics/bw-ft * (0.5 / max(velocities/vt-fps, 1e-6))',
    'aero/ci2vel': 'metrics/cbarw-ft * (0.5 / max(velocities/vt-fps, 1e-6))',
    # With Sutherland's law for the viscosity.
    'aero/Re': 'velocities/vt-fps * metrics/cbarw-ft * atmosphere/rho-slugs_ft3 '
               '* (atmosphere/T-R + 198.72) / (2.26969e-8 * atmosphere/T-R '
               '* sqrt(atmosphere/T-R))',
    'velocities/mach': 'velocities/vt-fps / atmosphere/a-fps',
    'velocities/machU': 'velocities/u-aero-fps / atmosphere/a-fps',
    'velocities/ve-fps': 'velocities/vt-fps * sqrt(atmosphere.density / 1.225)',
    'velocities/ve-kts': f'velocities/ve-fps * {FOOT / KNOT}',
    'propulsion/tat-r': 'atmosphere/T-R * (1 + 0.2 * velocities/mach**2)',
    'propulsion/tat-c': 'propulsion/tat-r / 1.8 - 273.15',
    'propulsion/pt-lbs_sqft': (
        'atmosphere/P-psf * where(velocities/mach < 1, (1 + 0.2 * velocities/mach**2)**3.5, '
        '166.92158 * velocities/mach**7 / (7 * max(velocities/mach, 1)**2 - 1)**2.5)'),
    'pitot/ratio': '1 + (propulsion/pt-lbs_sqft - atmosphere/P-psf) / 2116.228',
    'pitot/mach-squared': f'5 * (pitot/ratio**{2 / 7} - 1)',
    'pitot/mach': root('pitot/mach-squared'),
    'velocities/vc-fps': '1116.45 * where(pitot/mach < 1, pitot/mach, '
                         f'{_shock_mach(_shock_mach(_shock_mach("pitot/mach")))})',
    'velocities/vc-kts': f'velocities/vc-fps * {FOOT / KNOT}',
}
_MOTION = {
    'axes/x-north': f'2 * ({_X} * {_Y} + {_W} * {_Z})',
    'axes/x-east': f'1 - 2 * ({_Y}**2 + {_Z}**2)',
    'axes/x-down': f'2 * ({_W} * {_Y} - {_X} * {_Z})',
    'axes/y-north': f'2 * ({_X}**2 + {_Z}**2) - 1',
    'axes/y-east': f'2 * ({_W} * {_Z} - {_X} * {_Y})',
    'axes/y-down': f'2 * ({_Y} * {_Z} + {_W} * {_X})',
    'axes/z-north': f'2 * ({_W} * {_X} - {_Y} * {_Z})',
    'axes/z-east': f'-2 * ({_X} * {_Z} + {_W} * {_Y})',
    'axes/z-down': f'1 - 2 * ({_X}**2 + {_Y}**2)',
    'attitude/phi-rad': 'atan2(axes/y-down, axes/z-down)',
    'attitude/theta-rad': 'atan2(-axes/x-down, hypot(axes/x-north, axes/x-east))',
    'attitude/psi-rad': _bearing('axes/x-east', 'axes/x-north'),
    'attitude/roll-rad': 'attitude/phi-rad',
    'attitude/pitch-rad': 'attitude/theta-rad',
    'attitude/heading-true-rad': 'attitude/psi-rad',
    **{f'attitude/{angle}-deg': f'degrees(attitude/{angle}-rad)'
       for angle in ('phi', 'theta', 'psi')},
    **_each('velocities/{}-rad_sec', 'pqr',
            ['angular_velocity.x', '-angular_velocity.y', '-angular_velocity.z']),
    **_each('velocities/{}-aero-rad_sec', 'pqr', _RATES),
    **_each('velocities/{}i-rad_sec', 'pqr', _RATES),
    'velocities/thetadot-rad_sec': 'velocities/q-rad_sec * cos(attitude/phi-rad) '
                                   '- velocities/r-rad_sec * sin(attitude/phi-rad)',
    'velocities/psidot-rad_sec': '(velocities/q-rad_sec * sin(attitude/phi-rad) + '
                                 'velocities/r-rad_sec * cos(attitude/phi-rad)) '
                                 '/ max(cos(attitude/theta-rad), 1e-9)',
    'velocities/phidot-rad_sec': 'velocities/p-rad_sec '
                                 '+ velocities/psidot-rad_sec * sin(attitude/theta-rad)',
    **_each('velocities/v-{}-fps', COMPASS, _compass('earth.velocity')),
    **_each('velocities/{}-fps', 'uvw', to_body([f'velocities/v-{way}-fps' for way in COMPASS])),
    'velocities/h-dot-fps': '-velocities/v-down-fps',
    'velocities/vg-fps': root('velocities/v-north-fps**2 + velocities/v-east-fps**2'),
    'velocities/ned-velocity-mag-fps': root('velocities/vg-fps**2 + velocities/v-down-fps**2'),
    'flight-path/gamma-rad': 'atan2(velocities/h-dot-fps, velocities/vg-fps)',
    'flight-path/gamma-deg': 'degrees(flight-path/gamma-rad)',
    'flight-path/psi-gt-rad': _bearing('velocities/v-east-fps', 'velocities/v-north-fps'),
}
_PLACE = {
    'position/h-sl-meters': 'earth.altitude',
    'position/h-sl-ft': f'earth.altitude * {1 / FOOT}',
    'position/geod-alt-ft': 'position/h-sl-ft',
    'position/geod-alt-km': 'earth.altitude / 1000',
    'position/terrain-elevation-asl-ft': f'(atmosphere.elevation + ground.height) * {1 / FOOT}',
    'position/h-agl-ft': 'position/h-sl-ft - position/terrain-elevation-asl-ft',
    'position/h-agl-km': f'position/h-agl-ft * {FOOT / 1000}',
    'position/lat-geod-deg': 'earth.latitude',
    'position/long-gc-deg': 'earth.longitude',
    'position/lat-geod-rad': 'radians(earth.latitude)',
    'position/long-gc-rad': 'radians(earth.longitude)',
    'position/lat-gc-rad': 'atan(0.99330562 * tan(position/lat-geod-rad))',
    'position/lat-gc-deg': 'degrees(position/lat-gc-rad)',
    'position/from-start-neu-n-ft': f'position.y / {FOOT}',
    'position/from-start-neu-e-ft': f'position.x / {FOOT}',
    'position/from-start-neu-u-ft': 'position/h-sl-ft',
    'position/distance-from-start-lat-mt': 'abs(position.y)',
    'position/distance-from-start-lon-mt': 'abs(position.x)',
    'position/distance-from-start-mag-mt': root('position.x**2 + position.y**2'),
    'inertial/sea-level-radius_ft': '20925646.3 - 70159.7 * sin(position/lat-geod-rad)**2',
    'position/radius-to-vehicle-ft': 'inertial/sea-level-radius_ft + position/h-sl-ft',
}
_ACCELERATIONS = {
    'accelerations/gravity-ft_sec2': f'gravity / {FOOT}',
    # The specific force. JSBSim too has it from the step before.
    **{f'accelerations/N{axis}': f'({felt}) / {sign * _G}'
       for axis, sign, felt in zip('xyz', (1, 1, -1), to_body([
           'axes/north-dot', 'axes/east-dot', 'axes/down-dot - accelerations/gravity-ft_sec2']),
           strict=True)},
    **{f'accelerations/n-pilot-{axis}-norm': f'accelerations/a-pilot-{axis}-ft_sec2 / {_G}'
       for axis in 'xyz'},
    **{f'accelerations/{axis}idot-rad_sec2': f'accelerations/{axis}dot-rad_sec2'
       for axis in 'pqr'},
    **{f'forces/fb{axis}-weight-lbs': f'mass * gravity / {POUND_FORCE} * axes/{axis}-down'
       for axis in 'xyz'},
}
_VALUES = {
    **_AIR, **_AIRFLOW, **_MOTION, **_PLACE, **_ACCELERATIONS,
    'inertia/mass-slugs': f'mass / {SLUG}',
    'inertia/weight-lbs': f'mass / {POUND}',
    **{f'inertia/i{axes}-slugs_ft2': f'inertia.{axes} / {SLUG * FOOT**2}'
       for axes in ('xx', 'yy', 'zz')},
    'forces/load-factor': 'forces/fwz-aero-lbs / inertia/weight-lbs',
    'simulation/sim-time-sec': 'time',
    'simulation/dt': 'dt',
    'simulation/channel-dt': 'dt',
    'simulation/frame': 'floor(time / dt + 1e-6)',
}
_DERIVATIVES = {**_each('accelerations/{}dot-ft_sec2', 'uvw', _SPEEDS),
                **_each('accelerations/{}dot-rad_sec2', 'pqr', _RATES),
                **{f'axes/{way}-dot': f'velocities/v-{way}-fps' for way in COMPASS}}
_U_DOT, _V_DOT, _W_DOT = list(_DERIVATIVES)[:3]
_ANGLE_RATES = {
    'aero/alphadot-rad_sec': (
        f'(velocities/u-aero-fps * {_W_DOT} - velocities/w-aero-fps * {_U_DOT}) '
        '/ max(velocities/u-aero-fps**2 + velocities/w-aero-fps**2, 1e-6)'),
    'aero/betadot-rad_sec': (
        f'(cos(aero/beta-rad) * {_V_DOT} - sin(aero/beta-rad) * (cos(aero/alpha-rad) * {_U_DOT} '
        f'+ sin(aero/alpha-rad) * {_W_DOT})) / max(velocities/vt-fps, 1e-3)')}


def specific_force_at(arm_ft: list[str]) -> list[str]:
    """In ft/s², along JSBSim's body axes, at this offset from the centre of mass."""
    at_center = [f'accelerations/N{axis} * {sign * _G}'
                 for axis, sign in zip('xyz', (1, 1, -1), strict=True)]
    turning = cross([f'accelerations/{axis}dot-rad_sec2' for axis in 'pqr'], arm_ft)
    inward = cross(_RATES, cross(_RATES, arm_ft))
    return [total(terms) for terms in zip(at_center, turning, inward, strict=True)]
