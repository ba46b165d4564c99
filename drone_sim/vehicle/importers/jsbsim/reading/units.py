"""JSBSim's units, in SI."""

import math
import re

from drone_sim.quantity import STANDARD_GRAVITY

FOOT, INCH, POUND = 0.3048, 0.0254, 0.45359237
POUND_FORCE = POUND * STANDARD_GRAVITY
SLUG = POUND_FORCE / FOOT
KNOT = 1852 / 3600
HORSEPOWER = 550 * FOOT * POUND_FORCE
FRAME_RATE = 120  # JSBSim's steps in a second, unless a script says otherwise

# The units of one kind can stand for each other.
KINDS: tuple[dict[str, float], ...] = (
    {'M': 1, 'CM': 0.01, 'KM': 1000, 'FT': FOOT, 'IN': INCH},
    {'M2': 1, 'CM2': 1e-4, 'FT2': FOOT**2, 'IN2': INCH**2},
    {'KG': 1, 'LBS': POUND, 'SLUG': SLUG, 'N': 1 / STANDARD_GRAVITY},
    {'KG*M2': 1, 'SLUG*FT2': SLUG * FOOT**2},
    {'RAD': 1, 'DEG': math.pi / 180},
    {'RAD/SEC': 1, 'DEG/SEC': math.pi / 180},
    {'M/S': 1, 'M/SEC': 1, 'FT/S': FOOT, 'FT/SEC': FOOT, 'KTS': KNOT},
    {'N/M': 1, 'LBS/FT': POUND_FORCE / FOOT},
    {'N/M/SEC': 1, 'LBS/FT/SEC': POUND_FORCE / FOOT},
    {'N/M2/SEC2': 1, 'LBS/FT2/SEC2': POUND_FORCE / FOOT**2},
    {'N*M': 1, 'FT*LBS': POUND_FORCE * FOOT},
    {'WATTS': 1, 'HP': HORSEPOWER},
    {'KG/L': 1000, 'LBS/GAL': POUND / (231 * INCH**3)},
    {'VOLTS': 1}, {'OHMS': 1}, {'AMPERES': 1})

# JSBSim ends a property's name with its unit.
_BY_ENDING = {
    **{name: name for name in ('rad', 'deg', 'ft', 'in', 'km', 'hp', 'rpm')},
    'rad_sec': 'rad/s', 'deg_sec': 'deg/s', 'rad_sec2': 'rad/s²', 'fps': 'ft/s', 'kts': 'kn',
    'ft_sec2': 'ft/s²', 'sqft': 'ft²', 'psf': 'lbf/ft²', 'lbs': 'lbf', 'lbsft': 'lbf·ft',
    'ftlb': 'lbf·ft', 'slugs': 'slug', 'slugs_ft2': 'slug·ft²', 'slugs_ft3': 'slug/ft³',
    'sec': 's', 'meters': 'm', 'R': '°R', 'amperes': 'A'}


def unit_of(path: str) -> str:
    """Of one of JSBSim's properties, or '1' if its name doesn't tell."""
    _, dash, ending = re.sub(r'\[\d+\]$', '', path).rpartition('-')
    return _BY_ENDING.get(ending, '1') if dash else '1'
