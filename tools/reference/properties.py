"""The properties, from the catalogues of vehicles that have every kind of part between them."""

import re
from collections.abc import Iterator

from drone_sim import load_vehicle
from drone_sim.simulation.properties import catalogue
from tools.reference import EVERY_SENSOR, ROOT
from tools.reference.markdown import code, table

_VEHICLES = (EVERY_SENSOR, 'aeroplane', *sorted((ROOT / 'test' / 'data' / 'gazebo').glob('*.sdf')))
_BODY = 'The vehicle as a whole'
_OF_THE_BODY = ('position', 'velocity', 'orientation', 'attitude', 'angular_velocity',
                'specific_force', 'center_of_mass', 'inertia')


def blocks() -> Iterator[str]:
    yield '# Properties'
    yield ('A property is one number of a vehicle, under a dotted name. The same name serves in '
           '[Python](../python.md#properties), in [scenarios](../scenarios.md), with `--set`, and '
           'as a [ROS parameter](../ros.md#parameters). `drone-sim properties VEHICLE` lists '
           'those of one vehicle, and [Equations](../equations.md) explains the constants.')
    yield ('`N` stands for the number of a rotor, servo or wing, from 0, and `NAME` for the name '
           'of a camera or lidar. Any other sensor with a name has its properties under that '
           'name too, as in `imu.tail.rate`.')
    groups = _groups()
    for group in (_BODY, *sorted(groups.keys() - {_BODY})):
        yield f'## {group}'
        yield table(('Name', 'Unit', 'Can be set to', 'Meaning'), (
            (', '.join(map(code, names)), *facts) for (_, *facts), names in groups[group].items()))


def _groups() -> dict[str, dict[tuple[str, ...], list[str]]]:
    """The components of a vector share a row."""
    found = {re.sub(r'\.\d+\b', '.N', name, count=1): location.description
             for source in _VEHICLES for name, location in catalogue(load_vehicle(source)).items()}
    groups: dict[str, dict[tuple[str, ...], list[str]]] = {}
    for name, described in found.items():
        first = name.partition('.')[0]
        stem, _, last = name.rpartition('.')
        rows = groups.setdefault(first if stem and first not in _OF_THE_BODY else _BODY, {})
        unit = '' if described.unit == '1' else described.unit
        valid = str(described.valid or 'read-only')
        names = rows.setdefault((stem, unit, valid, described.meaning), [])
        names.append(f'.{last}' if names else name)
    return groups
