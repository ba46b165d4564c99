"""The propeller model, from static constants and pitch, against UIUC's wind-tunnel curves.

Give a folder with the database's tables. The model was tuned on the first, third, fifth and so on
of its propellers by name, without the three that the tests use.
"""

import re
import sys
from pathlib import Path

import numpy as np

from drone_sim import Simulation
from drone_sim.fit.stand.propeller_tables import fit_propeller
from drone_sim.quantity import Array
from drone_sim.vehicle.loader import vehicle_from_text
from drone_sim.vehicle.summary import table

TESTED = ('apce_8x4', 'apce_9x4.5', 'apcsf_10x4.7')
RPM, DIAMETER = 6000, 0.25  # The coefficients depend on neither.


def pitch_ratio(name: str) -> float:
    diameter, pitch = map(float, re.split('[_x]', name)[1:3])
    if name.startswith(('ancf', 'apce')):  # Their names leave out the decimal point.
        return pitch / (10 if pitch > 20 else 1) / (diameter / (10 if diameter > 100 else 1))
    return pitch / diameter


def errors(name: str, paths: list[Path]) -> Array | None:
    """RMS of ct and cp over their static values, and the errors of those as estimated."""
    measured = fit_propeller(paths)
    rows = measured.moving
    if not len(rows):
        return None
    given = (f'diameter="{DIAMETER}" pitch="{DIAMETER * pitch_ratio(name)}" '
             f'blades="{name[-2] if name.endswith("b") else 2}"')
    vehicle, estimated = (vehicle_from_text(
        '<robot name="a"><link name="a"><inertial><mass value="1"/><inertia ixx="1" iyy="1" '
        f'izz="1"/></inertial></link><drone_sim><rotor link="a" spin="cw" {given} {static}/>'
        '</drone_sim></robot>', name) for static in (f'ct="{measured.ct}" cp="{measured.cp}"', ''))
    sim = Simulation(vehicle, len(rows), dt=1e-6)
    sim.reset((0, 0, 100), velocity=np.outer(rows[:, 0] * RPM / 60 * DIAMETER, (0, 0, 1)), rpm=RPM)
    thrust = sim.state.specific_force[:, 2]  # The mass and the inertia are 1.
    sim.step()
    found = np.column_stack([thrust, sim.state.angular_velocity[:, 2] / sim.dt])
    static, guess = (np.array([rotor.kf_per_rpm2, rotor.km_per_rpm2])
                     for rotor in (*vehicle.rotors, *estimated.rotors))
    misfit = found / (static * RPM**2) - rows[:, 1:] / (measured.ct, measured.cp)
    return np.append(np.sqrt(np.mean(misfit**2, axis=0)), abs(guess / static - 1))


def main(folder: Path) -> None:
    groups: dict[str, list[Path]] = {}
    for path in sorted(folder.rglob('*.txt')):
        if match := re.fullmatch(r'([a-z0-9]+_[\d.]+x[\d.]+(?:_\db)?)_(static_\w+|[a-z\d]+_\d+)',
                                 path.stem):
            groups.setdefault(match[1], []).append(path)
    found = {name: errors(name, paths) for name, paths in groups.items()
             if any('static' in path.name for path in paths)}
    others = np.array([error for name, error in found.items()
                       if error is not None and name not in TESTED][1::2])
    rows = [(name, found[name]) for name in TESTED]
    if len(others):
        rows += [(f'{len(others)} others: median', np.median(others, axis=0)),
                 ('nine in ten are within', np.quantile(others, 0.9, axis=0)),
                 ('share within 15%', np.mean(others <= 0.15, axis=0))]
    print(*table([('', 'thrust curve', 'torque curve', 'static thrust', 'static torque'), *(
        (name, *(f'{value:.0%}' for value in values)) for name, values in rows)]),
        sep='\n')


if __name__ == '__main__':
    main(Path(sys.argv[1]))
