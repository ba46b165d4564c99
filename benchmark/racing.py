"""Force errors on four racing flights, each left out of the fit in turn, beside NeuroBEM's.

Give the folder that holds racer.urdf and the flights, which have NeuroBEM's forces as columns.
"""

import sys
from pathlib import Path

import numpy as np

from drone_sim import Simulation, load_vehicle
from drone_sim.fit.estimate import Fit
from drone_sim.fit.physical.stages import fit_physical
from drone_sim.fit.unknowns import Unknowns, usual_names
from drone_sim.logs.flights import read_flights
from drone_sim.logs.units import Hints
from drone_sim.quantity import RADPS_PER_RPM, Array
from drone_sim.vehicle.summary import table


def fit_without(folder: Path, left_out: Path) -> Fit:
    """The centre of mass stays at the origin, where the simulator reports the force."""
    vehicle = load_vehicle(folder / 'racer.urdf')
    flights = read_flights(sorted({*folder.glob('*.csv')} - {left_out}), vehicle, Hints(), 0.5)
    return fit_physical(vehicle, {}, flights, flights.usable, Unknowns(
        Simulation(vehicle), usual_names(flights, True), [], ['center_of_mass']), lambda _: None)


def errors(folder: Path, left_out: Path, fit: Fit) -> dict[str, Array]:
    """By model: the error of the force at each sample, in N."""
    vehicle = load_vehicle(folder / 'racer.urdf')
    log = np.genfromtxt(left_out, delimiter=',', names=True)

    def columns(form: str, parts: str = 'xyz') -> Array:
        return np.column_stack([log[form.format(part)] for part in parts])

    # Nothing comes from the flight that is left out, not even its delay.
    speeds = [np.interp(log['t'] - np.nanmedian(fit.delays), log['t'], rpm)
              for rpm in columns('m{}_rads', '1234').T / RADPS_PER_RPM]
    sim, rate = Simulation(vehicle, len(log)), columns('w{}')
    sim.update({**fit.values, 'ground.height': -100})
    sim.reset(columns('{}'), columns('q{}', 'xyzw'), columns('v{}'), rate, np.transpose(speeds))
    measured = vehicle.mass * columns('a{}_body')
    at_centre = vehicle.mass * sim.state.specific_force - measured
    place = np.zeros(3) if fit.imu_position is None else fit.imu_position
    lever = np.cross(columns('dw{}'), place) + np.cross(rate, np.cross(rate, place))
    return {'NeuroBEM': columns('ref_f{}') - measured, 'ours': at_centre + vehicle.mass * lever,
            'ours, at the centre of mass': at_centre}


def in_plane_and_axial(error: Array) -> Array:
    return np.sqrt([np.mean(error[:, :2]**2), np.mean(error[:, 2]**2)])


def all_errors(folder: Path) -> dict[str, dict[str, Array]]:
    """By flight, and then for all."""
    paths = sorted(folder.glob('*.csv'), key=lambda path: (len(path.name), path.name))
    flights = {path.stem: errors(folder, path, fit_without(folder, path)) for path in paths}
    models = [*flights[paths[0].stem]]
    flights['all'] = {name: np.vstack([by_model[name] for by_model in flights.values()])
                      for name in models}
    return flights


def main(folder: Path) -> None:
    flights = all_errors(folder)
    models = [*flights['all']]
    rows = [('RMS in N, in plane / axial', *models)]
    for flight, by_model in flights.items():
        sizes = [in_plane_and_axial(by_model[name]) for name in models]
        rows.append((flight, *('{:.3f} / {:.3f} ({:.2f} / {:.2f})'.format(*size, *size / sizes[0])
                               for size in sizes)))
    print(*table(rows), sep='\n')


if __name__ == '__main__':
    main(Path(sys.argv[1]))
