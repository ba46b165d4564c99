"""The picture of a flight along a trajectory."""

from typing import TYPE_CHECKING

import numpy as np

from drone_sim.quantity import XYZ, Array

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def draw_flight(figure: 'Figure', times: Array, flown: Array, wanted: Array) -> None:
    figure.set_size_inches(11, 4.6)
    axes = figure.subplot_mosaic([['above', 'position'], ['above', 'error']])
    above, position, error = axes['above'], axes['position'], axes['error']
    above.plot(wanted[:, 0], wanted[:, 1], color='0.82', linewidth=6, label='trajectory')
    above.plot(flown[:, 0], flown[:, 1], label='flown')
    above.plot(*flown[-1, :2], 'o', color='C3', label='landed')
    above.set(title='From above', xlabel='x, m', ylabel='y, m')
    above.axis('equal')
    above.legend(loc='upper center', ncol=3)
    position.plot(times, flown, label=XYZ)
    position.set(title='Position', ylabel='m', xlim=(0, times[-1]))
    position.legend(loc='lower left', ncol=3)
    error.plot(times, 100 * np.linalg.norm(flown - wanted, axis=1), color='C3')
    error.set(title='Distance from the trajectory', xlabel='time, s', ylabel='cm',
              xlim=(0, times[-1]), ylim=(0, None))
