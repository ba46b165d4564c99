"""Gazebo's own materials, such as Gazebo/Red, for when its script of them is not on disk."""

import re

from drone_sim.vehicle.appearance.patterns import Pattern
from drone_sim.vehicle.appearance.stated import TRANSLUCENCY, StatedMaterial

_COLORS = {
    'Black': (0, 0, 0), 'FlatBlack': (0.1, 0.1, 0.1), 'DarkGrey': (0.175, 0.175, 0.175),
    'Grey': (0.7, 0.7, 0.7), 'White': (1, 1, 1), 'Red': (1, 0, 0), 'Green': (0, 1, 0),
    'Blue': (0, 0, 1), 'Yellow': (1, 1, 0), 'Purple': (1, 0, 1), 'Turquoise': (0, 1, 1),
    'RedBright': (0.87, 0.26, 0.07), 'SkyBlue': (0.13, 0.44, 0.7), 'Indigo': (0.33, 0, 0.5),
    'ZincYellow': (0.97, 0.95, 0.21), 'DarkYellow': (0.7, 0.7, 0), 'Gold': (0.8, 0.65, 0.12),
    'Orange': (1, 0.51, 0.05), 'DarkOrange': (0.6, 0.3, 0.03), 'DarkMagenta': (0.6, 0, 0.6),
    'LightOn': (0, 1, 0), 'LightOff': (1, 0, 0), 'Pioneer2Body': (0.68, 0, 0),
}
_ROADS = ('Road', 'Residential', 'Tertiary', 'Secondary', 'Primary', 'Trunk', 'Motorway', 'Runway',
          'Lane_1', 'Lanes_2', 'Lanes_4', 'Lanes_6')
# For those with an image: the pattern of ours that is most like it, and a mean colour.
_STAND_INS = {
    'Grass': ('grass', (0.33, 0.42, 0.21)), 'Wood': ('wood', (0.63, 0.46, 0.3)),
    'WoodFloor': ('wood', (0.63, 0.46, 0.3)), 'WoodPallet': ('wood', (0.7, 0.58, 0.42)),
    'PaintedWall': ('plaster', (0.83, 0.81, 0.76)), 'CeilingTiled': ('plaster', (0.8, 0.8, 0.8)),
    'Bricks': ('concrete', (0.58, 0.33, 0.26)),
    **dict.fromkeys(('Pedestrian', 'Footway', 'Steps'), ('concrete', (0.6, 0.6, 0.58))),
    **dict.fromkeys(_ROADS, ('concrete', (0.3, 0.3, 0.31))),
}
_NAME = re.compile(r'Gazebo/(\w+?)(Glow|GlowOutline|Transparent|TransparentOverlay)?')


def stock_material(name: str) -> StatedMaterial | None:
    """With a pattern, its colour is the mean."""
    found = _NAME.fullmatch(name.replace('Gray', 'Grey'))
    if found is None:
        return None
    base, manner = found[1], found[2] or ''
    if base in _STAND_INS:
        pattern, mean = _STAND_INS[base]
        return StatedMaterial((*mean, 1.0), Pattern(pattern))
    if base not in _COLORS:
        return None
    stated = StatedMaterial(tuple(map(float, (*_COLORS[base], 1))),
                            is_lit=not (manner.startswith('Glow') or base.startswith('Light')))
    if manner.startswith('Transparent'):
        stated.left_out.append(TRANSLUCENCY)
    return stated
