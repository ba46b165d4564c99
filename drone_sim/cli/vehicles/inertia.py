"""Print the <inertial> of a solid or a mesh. With no arguments, it asks."""

import argparse
import inspect
import re
import sys
from pathlib import Path
from typing import Any

import numpy as np

from drone_sim.angles import warn_of_degrees
from drone_sim.cli.arguments import print_remarks
from drone_sim.errors import InputError, suggest
from drone_sim.quantity import MODERATE, Range
from drone_sim.vehicle.geometry.mesh_solid import mesh_solid
from drone_sim.vehicle.geometry.solids import SOLIDS
from drone_sim.vehicle.mass import INERTIA_ENTRIES, MassProperties, inertia_entries
from drone_sim.vehicle.pose import Pose, rotation_from_rpy
from drone_sim.vehicle.summary import without_rounding

_SIZE, _AMOUNT = Range(0, 1e9), Range(0, 1e9, includes_low=False)
# How many numbers, their range, and what they are.
_OPTIONS = {
    'size': (3, _SIZE, 'the outer sides x y z, in m'),
    'radii': (3, _SIZE, 'the radii along x y z, in m'),
    'radius': (1, _SIZE, 'the radius, in m'),
    'inner_radius': (1, _SIZE, 'the inner radius, in m'),
    'length': (1, _SIZE, "the length along z (a capsule's without its ends), in m"),
    'thickness': (1, _SIZE, 'the thickness of the walls, in m'),
    'start': (3, MODERATE, 'one end x y z, in m'),
    'end': (3, MODERATE, 'the other end x y z, in m'),
    'mass': (1, _AMOUNT, 'the mass, in kg'),
    'density': (1, _AMOUNT, 'the density, in kg/m³'),
    'xyz': (3, MODERATE, 'where it is in its link, in m'),
    'rpy': (3, MODERATE, 'how it is turned in its link, in rad'),
}


def _number(text: str, valid: Range) -> float:
    try:
        value = float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(
            f'"{text}" is not a number; use a decimal point, and no unit.') from None
    if not valid.holds(value):
        raise argparse.ArgumentTypeError(f'{text} is out of range; it must be {valid}.')
    return value


def _option(name: str) -> dict[str, Any]:
    """The keywords of argparse's add_argument."""
    count, valid, meaning = _OPTIONS[name]
    return {'type': lambda text: _number(text, valid), 'nargs': count if count > 1 else None,
            'metavar': 'N', 'help': meaning}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    solids = parser.add_subparsers(metavar='SOLID', dest='solid')
    for name in (*SOLIDS, 'mesh'):
        takes = 'an STL, OBJ, DAE or glTF file' if name == 'mesh' else ', '.join(_dimensions(name))
        options = solids.add_parser(name, help=takes or 'a mass alone')
        # Before Python 3.13, argparse takes -1e-2 for an option.
        options._negative_number_matcher = re.compile(r'-\.?\d')
        amount = options.add_mutually_exclusive_group(required=True)
        amount.add_argument('--mass', **_option('mass'))
        amount.add_argument('--density', **_option('density'))
        if name == 'mesh':
            options.add_argument('file', type=Path, metavar='FILE')
            options.add_argument('--scale', type=_scale, default=[1.0], metavar='N',
                                 help='0.001 for mm; or one for each axis, as in "1 1 2"')
            options.add_argument('--hull', action='store_true', help='use the convex hull')
        for dimension, required in _dimensions(name).items():
            options.add_argument(f'--{dimension.replace("_", "-")}', required=required, default=0,
                                 **_option(dimension))
        for place in ('xyz', 'rpy'):
            options.add_argument(f'--{place}', default=[0, 0, 0], **_option(place))


def _dimensions(solid: str) -> dict[str, bool]:
    """Whether each is required."""
    parameters = inspect.signature(SOLIDS[solid]).parameters if solid in SOLIDS else {}
    return {name: size.default is size.empty for name, size in parameters.items()}


def run(arguments: argparse.Namespace) -> None:
    given = arguments if arguments.solid else _ask()
    warnings: list[str] = []
    if given.solid == 'mesh':
        solid = mesh_solid(given.file, given.scale, given.hull, warnings)
    else:
        solid = SOLIDS[given.solid](**{name: getattr(given, name)
                                       for name in _dimensions(given.solid)})
    if (size := np.sqrt(6 * solid.shape.inertia.max())) > 10:
        remedy = 'add --scale 0.001' if given.solid == 'mesh' else 'give it in metres'
        warnings.append(f'It is about {size:.3g} m across; if that is millimetres, {remedy}.')
    print_remarks('warning', warnings)
    mass = given.mass or given.density * solid.volume
    if mass == 0:
        raise InputError('It has no volume, so a density gives no mass; give --mass.')
    warn_of_degrees('--rpy', given.rpy)
    xyz, rpy = np.array([given.xyz, given.rpy], float)
    print(_inertial(solid.weighing(mass).moved(Pose(rotation_from_rpy(rpy), xyz))))


def _scale(text: str) -> list[float]:
    factors = [_number(word, MODERATE) for word in text.split()]
    if len(factors) not in (1, 3) or not all(factors):
        raise argparse.ArgumentTypeError('give one number, or three in quotes, and no 0.')
    return factors


def _inertial(body: MassProperties) -> str:
    entries = inertia_entries(body.inertia)
    size = np.sqrt(entries.max() / body.mass)
    center = without_rounding(body.center, size)
    entries = without_rounding(entries, entries.max())
    tensor = sorted(zip(INERTIA_ENTRIES, entries, strict=True))
    return '\n'.join([
        '<inertial>',
        f'  <origin xyz="{" ".join(f"{x:.9g}" for x in center)}" rpy="0 0 0"/>',
        f'  <mass value="{float(body.mass):.9g}"/>',
        '  <inertia {}/>'.format(' '.join(f'i{axes}="{value:.9g}"' for axes, value in tensor)),
        '</inertial>'])


def _ask() -> argparse.Namespace:
    if not sys.stdin.isatty():
        raise InputError(f'Name a solid: {", ".join(SOLIDS)} or mesh. For example: '
                         'drone-sim inertia box --mass 1 --size 0.05 0.05 0.05')
    while (solid := _answer(f'Which solid ({", ".join(SOLIDS)})').lower()) not in SOLIDS:
        print(suggest(solid, SOLIDS), file=sys.stderr)
    given = argparse.Namespace(solid=solid, xyz=[0, 0, 0], rpy=[0, 0, 0])
    for name in ('mass', *_dimensions(solid)):
        count, valid, meaning = _OPTIONS[name]
        while name not in given:
            try:
                values = [_number(word, valid) for word in _answer(f'Give {meaning}').split()]
            except argparse.ArgumentTypeError as error:
                print(error, file=sys.stderr)
                continue
            if len(values) == count:
                setattr(given, name, values if count > 1 else values[0])
            else:
                print('That takes 1 number.' if count == 1 else f'That takes {count} numbers.',
                      file=sys.stderr)
    return given


def _answer(question: str) -> str:
    # On standard error, so that the result can be redirected.
    print(f'{question}: ', end='', file=sys.stderr, flush=True)
    if not (line := sys.stdin.readline()):
        raise InputError('The input ended before the last answer.')
    return line.strip()
