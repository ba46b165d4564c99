"""The atmospheric check cases 1 to 10 of the NASA Engineering and Safety Center (NESC).

They are from its "Check-Cases for Verification of Six-Degree-of-Freedom Flight Vehicle
Simulations", as the repository nasa/simupy-flight has them. Each starts over 0° N, 0° E.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from drone_sim import Simulation
from drone_sim.kernel.vectors import rotate_back
from drone_sim.physics.frames import swap_enu_ned, swap_flu_frd, swap_orientation
from drone_sim.vehicle.loader import vehicle_from_text
from drone_sim.vehicle.pose import quaternion_from_rpy, rpy_from_quaternion
from support import vector

FOOT = 0.3048
SLUG = 0.45359237 * 9.80665 / FOOT
DURATION_S = 30
COLUMNS = ('altitude', 'longitude', 'latitude', 'north', 'east', 'down', 'yaw', 'pitch', 'roll',
           'p', 'q', 'r')


def _body(slugs, moments, settings=''):
    xx, yy, zz = (moment * SLUG * FOOT**2 for moment in moments)
    return (f'<robot name="body"><link name="body"><inertial><mass value="{slugs * SLUG}"/>'
            f'<inertia ixx="{xx}" iyy="{yy}" izz="{zz}" ixy="0" ixz="0" iyz="0"/></inertial>'
            f'</link><drone_sim><earth round="true"/>{settings}</drone_sim></robot>')


_BRICK = (0.155404754, (0.001894220, 0.006211019, 0.007194665))
_SPAN, _CHORD = 0.33333 * FOOT, 0.66667 * FOOT
# Each of the three damping derivatives is -1. <aerodynamics> would add a flat plate's forces.
_DAMPING = '<torque link="body" {}/>'.format(' '.join(
    f'{axis}="{-0.22222 * FOOT**2 * length**2 / 4} * atmosphere.density * air.speed '
    f'* angular_velocity.{axis}"' for axis, length in (('x', _SPAN), ('y', _CHORD), ('z', _SPAN))))
_SPHERE = (1, (3.6, 3.6, 3.6))
_BALL = _body(*_SPHERE, f'<drag parasitic="{0.5 * 1.225 * 0.1 * 0.1963495 * FOOT**2}"/>')
_SPHERICAL = {'earth.radius': 20902255.199 * FOOT, 'earth.flattening': 0, 'earth.j2': 0}
_TUMBLING = (10, 20, 30)


@dataclass(frozen=True)
class Case:
    description: str
    properties: dict = field(default_factory=dict)
    rates: tuple | None = (0, 0, 0)  # in deg/s against the stars; None turns with the Earth
    altitude: float = 30_000  # ft
    velocity: tuple = (0, 0, 0)  # in ft/s: north, east and down
    heading: float = 0  # deg


CASES = {
    1: Case(_body(*_SPHERE)),
    2: Case(_body(*_BRICK), rates=_TUMBLING),
    3: Case(_body(*_BRICK, _DAMPING), rates=_TUMBLING),
    4: Case(_BALL, {**_SPHERICAL, 'earth.rate': 0}, _TUMBLING),
    5: Case(_BALL, _SPHERICAL, _TUMBLING),
    6: Case(_BALL),
    7: Case(_BALL, {'wind.x': 20 * FOOT}),
    8: Case(_BALL, {'wind.x': -20 * FOOT, 'wind.gradient.x': 90 / 30_000}),
    9: Case(_BALL, {'ground.height': -1}, None, 0, (0, 1000, -1000), 90),
    10: Case(_BALL, {'ground.height': -1}, None, 0, (1000, 0, -1000)),
}


def started(case, dt=0.001):
    sim = Simulation(vehicle_from_text(case.description, 'nasa.urdf'), dt=dt)
    sim.update(case.properties)
    rates = np.zeros(3)
    if case.rates:  # It faces north on the equator, so its nose is along the Earth's axis.
        rates = np.radians(case.rates) - (sim['earth.rate'][0], 0, 0)
    attitude = quaternion_from_rpy(np.array([0, 0, math.radians(90 - case.heading)]))
    sim.reset((0, 0, case.altitude * FOOT), attitude,
              np.multiply(swap_enu_ned(case.velocity), FOOT), swap_flu_frd(rates))
    return sim


def figures(sim):
    """The COLUMNS, in feet and degrees. The rates are against the stars."""
    orientation = swap_orientation([sim[f'earth.orientation.{part}'][0] for part in 'xyzw'])
    earth = rotate_back(sim.state.orientation[0], (0, sim['earth.rate'][0], 0))
    return np.array([
        sim['earth.altitude'][0] / FOOT, sim['earth.longitude'][0], sim['earth.latitude'][0],
        *swap_enu_ned(vector(sim, 'earth.velocity')[0] / FOOT),
        *np.degrees(rpy_from_quaternion(np.array(orientation))[::-1]),
        *np.degrees(swap_flu_frd(sim.state.angular_velocity[0] + earth))])


# After 30 s: the least and the greatest of each of the COLUMNS, among NASA's four to six
# simulators. They are rounded to 12 decimals, below which the zeros are only noise.
SPREADS = {
    1: [(15598.90389, 15598.9059736), (5.74e-05, 5.7455222e-05), (0, 0), (0, 0),
        (2.100310896, 2.1010111459), (960.292948985, 960.2930953), (0, 0), (0, 0),
        (-0.125399681708, -0.125399593), (0, 0), (0, 0), (0, 0)],
    2: [(15598.90389, 15598.9059736), (5.74e-05, 5.7455222e-05), (0, 0), (0, 0),
        (2.100310896, 2.101011090838), (960.292948985, 960.2930953), (-4.28935504226, -4.146742),
        (-3.821955266388, -3.505810107), (-59.85663392, -56.150304320773),
        (12.618390775668, 12.620844062703), (-17.3974747619, -17.394550197091),
        (31.1195888868, 31.120738311485)],
    3: [(15598.90389, 15598.9046837), (5.74e-05, 5.7455223e-05), (0, 0), (0, 0),
        (2.100310896, 2.101011090838), (960.293064504496, 960.2930953),
        (-111.669676583953, -111.3557517321), (-39.35000687, -38.699669076607),
        (-5.152247846247, -5.083261585), (-0.001187561045, 0), (-1.598552e-06, 0.003790049812),
        (1.7355824e-05, 0.001314489084)],
    4: [(16231.3059243, 16249.4161), (0, 0), (0, 7.83e-07), (0, 0.008571058), (0, 0),
        (866.0413481, 867.104924472), (36.608577, 37.453220797659), (17.7466327886, 22.09608392),
        (15.55956172, 17.925302172553), (9.999999988559, 10), (19.999999977118, 20),
        (29.999999999957, 30.000000022973)],
    5: [(16276.3845488, 16294.5521), (5.33e-05, 5.3469982e-05), (0, 7.83e-07), (0, 0.008576469),
        (1.841124276, 1.84389833728), (863.4125752, 864.480181529), (36.567845, 37.421282681467),
        (17.8228598765, 22.17433087), (15.44352197, 17.820738532314),
        (9.999999988559, 10.000000001118), (19.999999977118, 20),
        (29.999999999957, 30.000000022973)],
    6: [(16283.8269023858, 16284.7227329), (5.3370021e-05, 5.34e-05), (0, 0), (-1.22e-09, 3e-12),
        (1.842320739, 1.843189160773), (863.969620489, 864.110749213807), (-2e-12, 0), (0, 1e-09),
        (-0.125395604661, -0.125395527), (0, 0), (0, 0), (0, 0)],
    7: [(16284.5440914928, 16285.440553), (0.00012847448, 0.000128580723), (0, 0), (0, 1.22e-09),
        (4.705957128089, 4.70984159128), (863.925662411, 864.066837532362), (0, 0), (0, 0),
        (-0.125470807212, -0.125470625), (0, 0), (0, 0), (0, 0)],
    8: [(16290.3865269795, 16291.2806475), (0.000273363591, 0.000273727032), (0, 0), (0, 1.22e-09),
        (8.73099985197, 8.73715566), (863.652682656, 863.793422913652), (0, 0), (0, 0),
        (-0.125615953521, -0.125615694), (0, 0), (0, 0), (0, 0)],
    9: [(10156.7197821401, 10160.9897645), (0.061634343354, 0.061647850714), (0, 0), (0, 2e-12),
        (610.549656587, 610.746581927), (181.748229037, 181.903793657), (89.99999999959, 90),
        (0.061635522688, 0.061653874), (0, 0), (0, 0), (-0.004178074132, -0.004176862326), (0, 0)],
    10: [(10110.5511553473, 10114.8055114), (-7.85e-05, -7.845282e-05),
         (0.061715205, 0.062135626697), (611.339698913, 611.535615912),
         (-1.063793456, -1.06312777869), (184.446484675, 184.601600166), (-1.49e-08, 0),
         (0.061707532101, 0.062135626697), (7.8326331e-05, 7.8475905e-05),
         (0.004176862326, 0.004178074132), (0, 0), (0, 0)],
}
