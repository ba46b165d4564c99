"""What propellers in moving air, motors and a battery cost a batch, beside the plain `f450`."""

import os
import tempfile
from pathlib import Path

import numpy as np
from common import Round, best_rates, figure, machine, table, write_section
from flights import warm_up

from drone_sim import Simulation, load_vehicle

COUNT = 4096


def climb(source: object) -> Round:
    vehicle = load_vehicle(source)
    sim = Simulation(vehicle, COUNT, threads=1)
    warm_up(sim)

    def run() -> int:
        sim.reset((0, 0, 500), velocity=(3, 0, 5), rpm=vehicle.hover_rpm)
        sim.step(1.1 * vehicle.hover_rpm, 500)
        return 500 * COUNT

    return run


def main() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    racer = load_vehicle('racer').urdf
    curves = ' '.join(f'{name}_table="' + ' '.join(
        f'{ratio} {static * (1 - ratio**2)}' for ratio in np.linspace(0, 1, 21)) + '"'
        for name, static in (('ct', 0.16), ('cp', 0.1)))
    with tempfile.TemporaryDirectory() as folder:
        reversible, tabled = Path(folder, 'a.urdf'), Path(folder, 'b.urdf')
        reversible.write_text(racer.replace('<rotor ', '<rotor reversible="true" '), 'utf-8')
        tabled.write_text(racer.replace(f'pitch="{4.3 * 0.0254}"', curves), 'utf-8')
        assert load_vehicle(tabled).rotors[0].table is not None
        rates = best_rates({
            '`f450`': climb('f450'),
            '`racer`, with pitch, KV, battery, drag and reversible rotors': climb(reversible),
            'The same, with tables of 21 rows in place of the pitch': climb(tabled)}, 15)
    write_section('airflow', table(
        [f'{COUNT} vehicles, climbing', 'Vehicle-steps/s', 'Ratio'],
        [(name, figure(rate), figure(rate / rates['`f450`'])) for name, rate in rates.items()]),
        machine('numba', 'numpy'))


if __name__ == '__main__':
    main()
