"""A whole aircraft's coefficients, from the derivatives and tables of an <aerodynamics> element.

Signs are the textbooks': about axes that point forward, right and down.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from drone_sim.errors import suggest
from drone_sim.quantity import POSITIVE, Array, Range, frozen
from drone_sim.vehicle.parts.servo import Linkage, Pushrod, read_pushrod
from drone_sim.vehicle.pose import Pose
from drone_sim.vehicle.tree import Tree
from drone_sim.vehicle.xml.curve import read_curve
from drone_sim.vehicle.xml.element import Element

COEFFICIENTS = ('lift', 'drag', 'side', 'roll', 'pitch', 'yaw')
_LINEAR_TERMS = ('constant', 'alpha', 'beta', 'p', 'q', 'r')
_OTHER_TERMS = {'lift': ('alpha_rate',), 'drag': ('lift_squared',), 'pitch': ('alpha_rate',)}
TERMS = {name: (*_LINEAR_TERMS, *_OTHER_TERMS.get(name, ())) for name in COEFFICIENTS}
VARIABLES = (*_LINEAR_TERMS, 'lift_squared')  # of tables, besides joints
AXES = ('wind', 'stability', 'gazebo')
STALL_RANGE = Range(0, 4, includes_low=False)
MAX_ENTRIES = 100
_USUAL_STALL_RAD = 0.3


@dataclass(frozen=True, eq=False)
class Table:
    """It adds its value, at one variable and times another, to a coefficient."""

    coefficient: str
    against: str | Pushrod
    times: str | Pushrod
    rows: Array


@dataclass(frozen=True, eq=False)
class Aerodynamics:
    pose: Pose  # in the body frame: the point of the moments, with x forward and z up
    area: float
    span: float
    chord: float
    stall_angle: float
    axes: str
    derivatives: Mapping[str, Array]  # by coefficient, in the order of its TERMS
    surfaces: tuple[tuple[Pushrod, Array], ...]  # with each coefficient over the joint's angle
    tables: tuple[Table, ...]
    from_formulas: bool  # It only states the sizes, and <force> and <torque> do the rest.


def read_aerodynamics(element: Element, tree: Tree, linkage: Linkage) -> Aerodynamics:
    element.allow_only(('link', 'xyz', 'rpy', 'area', 'span', 'chord', 'stall_angle', 'axes',
                        'from_formulas'), (*COEFFICIENTS, 'surface', 'table', 'term'))
    from_formulas = 'from_formulas' in element and element.flag('from_formulas')
    if from_formulas and len(element.xml):
        raise element.error(f'with from_formulas it adds no force, so its <{element.xml[0].tag}> '
                            'would have no effect; remove one of the two.')
    if len(element.xml) > MAX_ENTRIES:
        raise element.error(f'it has more entries than the limit of {MAX_ENTRIES}; add up those '
                            'that have the same variables.')
    pose = element.link_pose(tree.body_from_link)
    if element.text('link') in linkage.hinge_of:
        raise element.error('a servo moves its link; name one that is fixed to the body, or '
                            'describe that part as a <wing>.')
    if (axes := element.xml.get('axes', AXES[0]).strip()) not in AXES:
        raise element.error(f'axes is "{axes[:80]}". {suggest(axes, AXES)}')
    tables = tuple(_read_table(table, linkage) for table in element.numbered('table'))
    # A table of the lift has a stall of its own.
    reach = [abs(table.rows[:, 0]).max() for table in tables
             if (table.coefficient, table.against) == ('lift', 'alpha')]
    area, span, chord = (element.number(name, POSITIVE) for name in ('area', 'span', 'chord'))
    return Aerodynamics(
        pose, area, span, chord,
        stall_angle=element.number_or('stall_angle', float(max(reach, default=_USUAL_STALL_RAD)),
                                      STALL_RANGE), axes=axes,
        derivatives={name: _read_terms(element.find(name), TERMS[name]) for name in COEFFICIENTS},
        surfaces=tuple((read_pushrod(surface, 'joint', linkage),
                        _read_terms(surface, COEFFICIENTS, 'joint'))
                       for surface in element.numbered('surface')), tables=tables,
        from_formulas=from_formulas)


def _read_terms(element: Element | None, names: tuple[str, ...], *others: str) -> Array:
    if element is None:
        return frozen(np.zeros(len(names)))
    element.allow_only((*names, *others))
    return frozen([element.number_or(name, 0) for name in names])


def _read_table(element: Element, linkage: Linkage) -> Table:
    element.allow_only(('of', 'against', 'times', 'rows'))
    if (coefficient := element.text('of')) not in COEFFICIENTS:
        raise element.error(f'of is "{coefficient[:80]}". {suggest(coefficient, COEFFICIENTS)}')
    names = [name for name in VARIABLES[1:] if (coefficient, name) != ('lift', 'lift_squared')]
    known = [*names, *linkage.by_joint]

    def variable(attribute: str) -> str | Pushrod:
        if (name := element.text(attribute)) not in known:
            raise element.error(f'{attribute} is "{name[:80]}", which is neither a variable nor a '
                                f'joint that a servo turns. {suggest(name, known)}')
        return name if name in names else read_pushrod(element, attribute, linkage)

    against, symbol = variable('against'), element.text('against')
    rows = read_curve(element, 'rows', symbol, f'{symbol} and the coefficient')
    if against not in VARIABLES[3:] and abs(rows[:, 0]).max() > 1.1 * math.pi:
        raise element.error(f'{symbol} reaches {abs(rows[:, 0]).max():g}, which looks like '
                            'degrees; give it in rad.')
    return Table(coefficient, against, variable('times') if 'times' in element else 'constant',
                 frozen(rows))
