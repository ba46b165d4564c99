"""The control surfaces that the aerodynamics read, as servos.

JSBSim has no such parts: a surface is a property, which only its name tells from any other.
"""

import math
import re
from collections.abc import Collection, Iterable

from drone_sim.kernel.expression import CONSTANTS, KEYWORDS
from drone_sim.vehicle.importers.jsbsim.aircraft import BODY, Aircraft
from drone_sim.vehicle.importers.jsbsim.control.travel import Travel
from drone_sim.vehicle.importers.jsbsim.translating.expressions import times
from drone_sim.vehicle.importers.jsbsim.translating.formulas import Formulas
from drone_sim.vehicle.importers.jsbsim.translating.linking import names_behind
from drone_sim.vehicle.importers.writing import add, add_joint
from drone_sim.vehicle.parts.servo import MAX_SERVOS
from drone_sim.vehicle.pose import Pose

_STANDARD = [f'fcs/{surface}-pos-{unit}' for surface in (
    'left-aileron', 'right-aileron', 'elevator', 'rudder', 'flap', 'speedbrake', 'spoiler')
    for unit in ('rad', 'norm')]
_OTHER = re.compile(r'fcs/(?!mag-|.*cmd)((?=.*(pos|ail|elev|rud|flap)).*[-_](rad|deg)'
                    r'|(?=.*(aileron|elevon|rudder|flap)).*-pos-norm)', re.IGNORECASE)
_NAME = re.compile(r'(?<![\w.])[A-Za-z_][\w.]*(?![\w.(])')
_USUAL_THROW = 0.35  # in rad: that of a surface which only goes from -1 to 1
_RAD_PER_UNIT = {'rad': 1.0, 'deg': math.pi / 180, 'orm': _USUAL_THROW}  # by a name's last letters
_MOST_THROW = math.pi / 2  # where the control system has no limit
_MAY_STOP = ('The servos of these surfaces stop at the <range> of an <aerosurface_scale>, and '
             'JSBSim goes beyond it if the input leaves its domain: {}. Give each a <clipto>.')
_MOST_TRACED = 50  # surfaces, since each takes a search through the control system


def add_surfaces(aircraft: Aircraft) -> None:
    formulas = aircraft.formulas
    usual, widest = (Travel(aircraft.writers, trusts_domains) for trusts_domains in (True, False))
    paths = _surfaces(aircraft)
    # Where one surface is written in both forms, the normalised one follows its servo.
    angles = {path for path in paths if path.endswith('-rad')}
    followers = {path for path in paths
                 if path not in angles and path.replace('-norm', '-rad') in angles}
    paths = [path for path in paths if path not in followers]
    aircraft.remarks.warn_of(
        f'These surfaces are past the limit of {MAX_SERVOS} servos, so only the control system '
        'moves them: {}.', paths[MAX_SERVOS:])
    for index, path in enumerate(paths[:MAX_SERVOS]):
        scale, angle = _RAD_PER_UNIT[path[-3:]], f'servo.{index}.angle'
        if path in aircraft.writers:
            command = times(scale, formulas.redirect(path, times(1 / scale, angle)))
            formulas.drive(f'servo.{index}.command', command)
            low, high = (scale * end for end in usual.of(path))
            if usual.of(path) != widest.of(path):
                aircraft.remarks.gather(_MAY_STOP, path)
        else:
            formulas.define(formulas.read(path), times(1 / scale, angle))
            command, low, high = '0', -_USUAL_THROW, _USUAL_THROW
        throw = _add_servo(aircraft, path, low, high)
        if (follower := path.replace('-rad', '-norm')) in followers:
            _follow(aircraft, follower, f'({angle} - {command}) / {throw}')


def _add_servo(aircraft: Aircraft, path: str, low: float, high: float) -> float:
    """Return its largest angle. The picture gives its joint a place and an axis."""
    low, high = (min(low, 0) if math.isfinite(low) else -_MOST_THROW,
                 max(high, 0) if math.isfinite(high) else _MOST_THROW)
    if low == high:
        low, high = -_USUAL_THROW, _USUAL_THROW
    name = re.sub(r'\W', '_', re.sub(r'^fcs/(pos(?=[A-Z]))?|([-_]pos)?[-_]\w{3,4}$', '', path))
    while aircraft.robot.find(f'link[@name="{name}"]') is not None:
        name += '_'
    add(aircraft.robot, 'link', name=name)
    joint = add_joint(aircraft.robot, name, 'revolute', BODY, name, Pose())
    add(joint, 'limit', lower=low, upper=high, effort=0, velocity=0)
    add(aircraft.entries, 'servo', joint=name)
    return max(-low, high)


def _follow(aircraft: Aircraft, path: str, added: str) -> None:
    formulas, name = aircraft.formulas, aircraft.formulas.read(path)
    own = formulas.redirect(path, '0') if path in aircraft.writers else '0'
    formulas.define(name, f'{own} + {added}')


def _surfaces(aircraft: Aircraft) -> list[str]:
    """Those that act at once. One that is only another form of others is left to follow them."""
    formulas = aircraft.formulas
    read = [formulas.read(path) for path in sorted(aircraft.aero_reads)]
    names_behind(formulas, read)  # It defines the built-in properties on the way.
    standard = [formulas.read(path) for path in _STANDARD]
    others = [formulas.read(path) for path in aircraft.writers
              if _OTHER.fullmatch(path) and path not in _STANDARD]
    reached, nearest = _behind(formulas, read, ()), _behind(formulas, read, {*standard, *others})
    found = dict.fromkeys([*(name for name in standard if name in reached),
                           *(name for name in others if name in nearest)])

    def is_derived(name: str) -> bool:
        behind = _behind(formulas, _sources(formulas, name), found)
        path = formulas.properties[name]
        if path.endswith('-norm') and formulas.read(f'{path[:-4]}rad') in behind:
            return True
        ends = {end for end in behind if end in found or not _is_value(formulas, end)}
        return bool(ends) and ends <= {*found} - {name}

    derived = set(filter(is_derived, list(found)[:_MOST_TRACED]))
    return [formulas.properties[name] for name in found if name not in derived]


def _is_value(formulas: Formulas, name: str) -> bool:
    return name in formulas.definitions and formulas.definitions[name].kind == 'value'


def _sources(formulas: Formulas, name: str) -> list[str]:
    """What it follows at once."""
    if not _is_value(formulas, name):
        return []
    return [source for source in _NAME.findall(formulas.definitions[name].text)
            if source not in (*CONSTANTS, *KEYWORDS)]


def _behind(formulas: Formulas, names: Iterable[str], ends: Collection[str]) -> set[str]:
    """These names, and all that they follow at once. The search does not pass the ends."""
    found: set[str] = set()
    waiting = list(names)
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            if name not in ends:
                waiting += _sources(formulas, name)
    return found
