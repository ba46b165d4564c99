"""Constants that a description leaves to follow from its other parts."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from drone_sim.quantity import STANDARD_DENSITY, Array, frozen
from drone_sim.vehicle.geomagnetism import earth_field
from drone_sim.vehicle.geometry.shapes import Shape, read_shapes
from drone_sim.vehicle.parts.battery import usual_efficiency
from drone_sim.vehicle.parts.coaxial import USUAL_LOSS, upper_rotors
from drone_sim.vehicle.parts.contact import readable
from drone_sim.vehicle.parts.motor import STALLS, motor_line, stalls, top_speed, usual_lag
from drone_sim.vehicle.parts.rotor import LAGS, NEEDS_BATTERY, Rotor
from drone_sim.vehicle.parts.wings import Wings
from drone_sim.vehicle.tree import Tree
from drone_sim.vehicle.vehicle import Vehicle
from drone_sim.vehicle.xml.element import Element

# Of blunt bodies, below the Reynolds number at which their drag collapses.
_DRAG_COEFFICIENTS = {'box': 1.1, 'cylinder': 1.1, 'sphere': 0.5, 'mesh': 1.1}
# Shapes leave out motors, wires and antennas, and parts disturb each other's flow. A racing
# quad's logs show more than this still.
_CLUTTER = 1.5


def with_estimates(vehicle: Vehicle, robot: Element, tree: Tree, wants_drag: bool) -> Vehicle:
    volts = float(vehicle.constants.get('battery.voltage_full', 0))
    rotors = []
    uppers = upper_rotors(vehicle.rotors)
    for index, (rotor, upper) in enumerate(zip(vehicle.rotors, uppers, strict=True)):
        place = f'rotor {index} (link "{rotor.link}")'
        if rotor.kv and not volts:
            raise robot.error(f'{place}: {NEEDS_BATTERY}')
        if stalls(rotor.resistance, rotor.idle_current, volts):
            raise robot.error(f'{place}: at {volts:g} V {STALLS}')
        if not rotor.diameter and any(vehicle.constants.get(f'wake.{name}')
                                      for name in ('downwash', 'ground_effect')):
            raise robot.error(f'{place}: <wake> needs its diameter; give that too.')
        if rotor.coaxial_loss and upper == index:
            raise robot.error(f'{place}: coaxial_loss is for the lower rotor of a pair, and no '
                              'rotor is right above this one; remove it, or check the positions.')
        if upper != index and rotor.feels_airflow and 'coaxial_loss' not in rotor.stated:
            rotor = replace(rotor, coaxial_loss=USUAL_LOSS,
                            estimated=(*rotor.estimated, 'coaxial_loss'))
        rotors.append(_with_top_speed(rotor, volts))
    vehicle = _with_efficiency(_with_earth_fields(replace(vehicle, rotors=tuple(rotors))))
    if any(rotor.kv for rotor in rotors):
        lagging = map(_with_lag, rotors, vehicle.hover_rpm.tolist())
        vehicle = replace(vehicle, rotors=tuple(lagging))
    if not wants_drag:
        return vehicle
    shapes = readable(read_shapes(tree, 'collision', {}), [])
    drag = _parasitic_drag([shape for shape in shapes if not _has_own_drag(shape, vehicle.wings)],
                           rotors)
    if not drag.any() and not (shapes and vehicle.wings):
        raise robot.error('<drag>: from_shapes needs collision shapes on the body, and there are '
                          'none; add them, or give parasitic.')
    return replace(vehicle, constants={**vehicle.constants, 'drag.parasitic': drag},
                   estimated=(*vehicle.estimated, 'drag.parasitic'))


def _with_top_speed(rotor: Rotor, volts: float) -> Rotor:
    """max_rpm is the speed on a stand at this voltage, unless one within reach is stated."""
    if not rotor.kv or rotor.max_rpm < rotor.kv * volts:
        return rotor
    line = motor_line(rotor.kv, rotor.resistance, rotor.idle_current)
    return replace(rotor, max_rpm=float(top_speed(line, rotor.km_per_rpm2, volts)),
                   estimated=(*rotor.estimated, 'max_rpm'))


def _with_lag(rotor: Rotor, hover_rpm: float) -> Rotor:
    if LAGS[0] not in rotor.estimated:
        return rotor
    line = motor_line(rotor.kv, rotor.resistance, rotor.idle_current)
    lag = float(usual_lag(line, rotor.km_per_rpm2, rotor.spin_inertia, hover_rpm, rotor.max_rpm))
    return replace(rotor, time_constant_up=lag, time_constant_down=lag)


def _with_efficiency(vehicle: Vehicle) -> Vehicle:
    constants, name = vehicle.constants, 'battery.efficiency'
    if 'battery.capacity_ah' not in constants or name in constants:
        return vehicle
    usual = usual_efficiency(constants['battery.capacity_ah'],
                             sum(rotor.kv for rotor in vehicle.rotors))
    return replace(vehicle, constants={**constants, name: frozen(usual)},
                   estimated=(*vehicle.estimated, name))


def _with_earth_fields(vehicle: Vehicle) -> Vehicle:
    """A magnetometer that states no field has that at the home of the first GNSS receiver."""
    constants = vehicle.constants
    names = [f'{prefix}.earth_field' for sensor in vehicle.sensors.get('magnetometer', ())
             for prefix in sensor.prefixes]
    fields = {name: earth_field(float(constants['gnss.home_latitude']),
                                float(constants['gnss.home_longitude']))
              for name in names if name not in constants}
    return replace(vehicle, constants={**constants, **fields},
                   estimated=(*vehicle.estimated, *fields))


def with_propellers_stated(vehicle: Vehicle) -> Vehicle:
    """As if it stated its propellers' constants, so that writing one moves no other."""
    names = ('kf_per_rpm2', 'km_per_rpm2', 'spin_inertia', 'coaxial_loss')
    return replace(vehicle, rotors=tuple(
        replace(rotor, stated={**rotor.stated, **{name: getattr(rotor, name) for name in names}})
        for rotor in vehicle.rotors))


def _has_own_drag(shape: Shape, wings: Wings) -> bool:
    """Whether it is a fuselage's, or is a wing's: flat as that wing is, and near it."""
    if any(shape.link == body.link for body in wings.fuselages):
        return True
    for surface in wings.surfaces:
        up, forward = surface.upward, surface.forward
        flat, *edges = _frontal_areas(shape, np.array([up, forward, np.cross(forward, up)]))
        gap = np.linalg.norm(shape.pose.position - surface.position)
        if flat > 2 * max(edges) and (shape.link == surface.link or gap**2 < 4 * surface.area):
            return True
    return False


def _parasitic_drag(shapes: Sequence[Shape], rotors: Sequence[Rotor]) -> Array:
    """½·ρ·C_D·area for each body axis. No shape shields another, and propellers don't count."""
    turning = {rotor.link for rotor in rotors if rotor.joint}
    return frozen(0.5 * STANDARD_DENSITY * _CLUTTER * sum(
        (_DRAG_COEFFICIENTS[shape.kind] * _frontal_areas(shape, np.eye(3))
         for shape in shapes if shape.link not in turning), np.zeros(3)))


def _frontal_areas(shape: Shape, axes: Array) -> Array:
    rotation, (x, y, z) = axes @ shape.pose.rotation, shape.size
    if shape.kind == 'box':
        return np.asarray(abs(rotation) @ (y * z, x * z, x * y))
    if shape.kind == 'mesh':
        a, b, c = shape.triangles().swapaxes(0, 1)
        # Half of the surface faces forward.
        return np.asarray(abs(np.cross(b - a, c - a) @ rotation.T).sum(axis=0) / 4)
    disc = math.pi * x * x / 4
    if shape.kind == 'sphere':
        return np.full(3, disc)
    return np.asarray(disc * abs(rotation[:, 2]) + x * z * np.hypot(*rotation[:, :2].T))
