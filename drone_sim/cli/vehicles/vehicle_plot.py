"""A vehicle from above and from the side, and the power that it takes at each speed."""

import math
from typing import TYPE_CHECKING

import numpy as np

from drone_sim.analysis.performance import Performance
from drone_sim.cli.vehicles.info_performance import power_source
from drone_sim.quantity import Array
from drone_sim.vehicle import Rotor, Vehicle
from drone_sim.vehicle.geometry.drawing import SPIN_COLORS, rim_of
from drone_sim.vehicle.parts.wheel import wheel_points

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def draw_vehicle(figure: 'Figure', vehicle: Vehicle, figures: Performance | None) -> None:
    figure.set_size_inches((16, 5.8) if figures else (12, 6.6))
    figure.suptitle(f'{vehicle.name}, {vehicle.mass:.4g} kg', parse_math=False)
    above, side, *rest = figure.subplots(1, 3 if figures else 2)
    if figures:
        _draw_power(rest[0], vehicle, figures)
    hubs, outline = wheel_points(vehicle.wheels)[:, :3], _outline_of_wing(vehicle)
    size = max([abs(np.vstack([vehicle.contact_points[:, :3], hubs, outline])).max(), 1e-3,
                *(abs(rotor.position).max() for rotor in vehicle.rotors)])
    floor = min(vehicle.contact_points[:, 2].min(), vehicle.center_of_mass[2], 0) - 0.03 * size
    # From above the nose is up the page, so y runs to the left.
    for axes, shown, title, labels in ((above, [1, 0], 'From above, nose up', 'yx'),
                                       (side, [0, 2], 'From the right, nose to the right', 'xz')):
        axes.plot(*vehicle.contact_points[:, shown].T, '.', color='0.6', label='contact points')
        _draw_surfaces(axes, vehicle, shown)
        if len(outline):
            axes.fill(*outline[:, shown].T, fill=False, color='#2a9d5c')
        if len(hubs):
            axes.plot(*hubs[:, shown].T, 's', color='0.2', label='wheels and skids')
        _draw_rotors(axes, vehicle, shown, size, None if axes is above else floor)
        axes.plot(0, 0, '+', color='black', markersize=14, label='origin')
        axes.plot(*vehicle.center_of_mass[shown], 'o', color='#d02a20', label='centre of mass')
        axes.set(title=title, xlabel=f'{labels[0]}, m', ylabel=f'{labels[1]}, m', aspect='equal',
                 xlim=(-1.4 * size, 1.4 * size), ylim=(-1.4 * size, 1.4 * size))
    above.invert_xaxis()
    side.legend(loc='upper right')


def _outline_of_wing(vehicle: Vehicle) -> Array:
    """A rectangle of the span and the chord, for an aircraft that is described as a whole."""
    if not (whole := vehicle.wings.whole):
        return np.zeros((0, 3))
    corners = np.array([(0.25, 0.5, 0), (0.25, -0.5, 0), (-0.75, -0.5, 0), (-0.75, 0.5, 0)])
    return whole.pose.position + corners * (whole.chord, whole.span, 0) @ whole.pose.rotation.T


def _draw_rotors(
    axes: 'Axes', vehicle: Vehicle, shown: list[int], size: float, floor: float | None,
) -> None:
    """Each is named at its hub or, from the side, on the floor. Near ones share a label."""
    labels: dict[tuple[float, float], list[str]] = {}
    for index, rotor in enumerate(vehicle.rotors):
        x, y = rotor.position[shown]
        place = (x, y if floor is None else floor)
        place = next((spot for spot in labels if math.dist(spot, place) < 0.1 * size), place)
        sharing = labels.setdefault(place, [])
        _draw_rotor(axes, rotor, shown, size, shrink=0.82**len(sharing) if floor is None else 0)
        sharing.append(f'{index} {rotor.spin}')
    for place, lines in labels.items():
        axes.annotate('\n'.join(lines), place, (0, -7), weight='bold', textcoords='offset points',
                      ha='center', va='top')


def _draw_surfaces(axes: 'Axes', vehicle: Vehicle, shown: list[int]) -> None:
    """Each is marked where its force acts, with a line along the way that it lifts."""
    for index, surface in enumerate(vehicle.wings.surfaces):
        line = surface.position + np.outer([0, 0.5 * surface.area**0.5], surface.upward)
        axes.plot(*line[:, shown].T, marker='D', markevery=[0], color='#2a9d5c',
                  label=None if index else 'lifting surfaces')
    for wing in vehicle.wings.panels:
        if wing.planform:
            axes.fill(*wing.planform.corners()[:, shown].T, fill=False, color='#2a9d5c')


def _draw_power(axes: 'Axes', vehicle: Vehicle, figures: Performance) -> None:
    axes.plot(figures.speeds, figures.powers)
    for label, speed, style in (('best range', figures.best_range_speed, ':'),
                                ('top speed', figures.top_speed, '--')):
        if speed and np.isfinite(speed):
            axes.axvline(speed, color='0.3', linestyle=style, label=f'{label}, {speed:.3g} m/s')
            axes.legend(loc='upper left')
    axes.set(title='Power in level flight, estimated', xlabel='speed, m/s', xlim=(0, None),
             ylabel=f'W {power_source(vehicle)}', ylim=(0, 1.1 * figures.powers.max() or 1))


def _draw_rotor(axes: 'Axes', rotor: Rotor, shown: list[int], size: float, shrink: float) -> None:
    """With a `shrink`, an arrow on the disc shows the spin. Without, one shows the thrust."""
    def arrow(start: Array, end: Array) -> None:
        axes.annotate('', tuple(end[shown]), tuple(start[shown]), arrowprops={
            'arrowstyle': '-|>', 'color': color, 'mutation_scale': 20, 'shrinkA': 0, 'shrinkB': 0})

    color = SPIN_COLORS[rotor.spin]
    rim = rim_of(rotor, (rotor.diameter / 2 or 0.3 * size) * (shrink or 1), 61)
    axes.plot(*np.array([np.zeros(3), rotor.position])[:, shown].T, color='0.75', zorder=1)
    axes.plot(*rim[:, shown].T, color=color)
    axes.plot(*rotor.position[shown], 'o', color=color, markersize=4)
    if shrink:
        arrow(rim[0], rim[2])
        arrow(rim[30], rim[32])
    else:
        arrow(rotor.position, rotor.position + 0.3 * size * rotor.axis)
