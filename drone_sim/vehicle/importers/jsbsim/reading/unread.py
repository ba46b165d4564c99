"""Naming what an aircraft's files say and the converted vehicle does not do."""

import collections
import re
from collections.abc import Collection

from drone_sim.vehicle.importers.jsbsim.aircraft import Aircraft
from drone_sim.vehicle.importers.jsbsim.reading.part import PROSE
from drone_sim.vehicle.xml.marked_xml import MarkedXml
from drone_sim.vehicle.xml.remarks import listing

_MOST_NAMES = 40
# Writing one of these changes JSBSim's own models, whether or not a function reads it.
_SETTINGS = re.compile(
    r'inertia/pointmass|propulsion/(tank.*/(contents-lbs|external|.-position)|refuel|fuel_dump)'
    r'|atmosphere/(wind|gust|turb|delta-T|P-sl|override|psiw|cosine-gust|SL-graded|RH|dew|vapor)'
    r'|position/(h-(sl|agl)-(ft|meters|km)$|lat-|long-|terr)|metrics/aero-rp|forces/hold-down'
    r'|simulation/(gravit|reset|terminate|pause|do_simple_trim|models/)'
    r'|.*/(malfunction/fail_|initial-integrator-value)')
_OF_WHEELS = re.compile(r'(gear|contact)/unit(\[\d+\])?/([xyz]-position|.*_coeff|pos-norm)')
_OF_ENGINES = re.compile(
    r'propulsion/engine(\[\d+\])?/(.*-(angle|ctrl)-rad|[xyz]-position|propeller-sense'
    r'|constant-speed-mode)$|fcs/feather-')
_BLADE_ANGLE = re.compile(r'propulsion/engine(\[\d+\])?/blade-angle$')


def warn_of_unread(aircraft: Aircraft) -> None:
    by_holder: dict[str, list[str]] = collections.defaultdict(list)
    waiting = list(aircraft.files.documents)
    for xml in waiting:
        for child in xml:
            if child.tag in PROSE or not isinstance(child, MarkedXml) or child.is_skipped:
                continue
            if child.is_read and not child.is_left_out:
                waiting.append(child)
            else:
                by_holder[xml.tag[:80]].append(f'<{child.tag[:80]}>')
    groups = [f'{listing(tags, _MOST_NAMES)} in <{holder}>' for holder, tags in by_holder.items()]
    if groups:
        aircraft.remarks.warnings.append('These are not read, and have no effect here: '
                                         f'{listing(groups, _MOST_NAMES, "; ")}.')


def warn_of_lost_writes(aircraft: Aircraft, kept: Collection[str]) -> None:
    has_rotors = aircraft.entries.find('rotor') is not None
    lost = []
    for path in (*aircraft.formulas.overrides, *aircraft.writers):
        is_setting = _SETTINGS.match(path) or (has_rotors and _OF_ENGINES.match(path))
        may_be_used = _OF_WHEELS.match(path) or (has_rotors and _BLADE_ANGLE.match(path))
        if is_setting or (may_be_used and path not in kept):
            lost.append(path)
    aircraft.remarks.warn_of('Its files write these properties, and here that does not change '
                             'what they stand for: {}.', lost)
