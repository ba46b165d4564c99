"""A vehicle's figures, for people and for programs."""

import math
from typing import Any

from drone_sim.quantity import Array
from drone_sim.vehicle.parts.contact import contact_constants
from drone_sim.vehicle.parts.rotor import ROTOR_CONSTANTS, Rotor
from drone_sim.vehicle.parts.wing import WING_CONSTANTS
from drone_sim.vehicle.vehicle import Vehicle
from drone_sim.vehicle.xml.remarks import listing

_COLUMNS = ('kf_per_rpm2', 'km_per_rpm2', 'max_rpm')


def finite_or_none(value: float) -> float | None:
    return value if math.isfinite(value) else None


def as_json(vehicle: Vehicle, dt: float) -> dict[str, Any]:
    return {
        'name': vehicle.name,
        'body_frame': vehicle.body_frame,
        'mass': vehicle.mass,
        'center_of_mass': vehicle.center_of_mass.tolist(),
        'inertia': vehicle.inertia.tolist(),
        'inertia_about_origin': vehicle.inertia_about_origin.tolist(),
        'rotors': [
            {'link': rotor.link, 'joint': rotor.joint, 'position': rotor.position.tolist(),
             'axis': rotor.axis.tolist(), 'spin': rotor.spin, 'estimated': list(rotor.estimated),
             **{each.name: finite_or_none(getattr(rotor, each.name)) for each in ROTOR_CONSTANTS}}
            for rotor in vehicle.rotors],
        'servos': [{name: finite_or_none(value) if isinstance(value, float) else value
                    for name, value in vars(servo).items()} for servo in vehicle.servos],
        'wings': [{'link': wing.link, 'position': wing.position.tolist(),
                   **{each.name: getattr(wing, each.name) for each in WING_CONSTANTS}}
                  for wing in vehicle.wings.panels],
        'hover_rpm': vehicle.hover_rpm.tolist(),
        'thrust_to_weight': finite_or_none(vehicle.thrust_to_weight),
        'constants': {name: value.tolist() for name, value in vehicle.constants.items()},
        'estimated': list(vehicle.estimated),
        'optics': {each.prefix: {'frame': each.frame, 'rows': each.rows, 'columns': each.columns,
                                 **each.constants} for each in vehicle.optics},
        'contact': {'dt': dt, 'points': len(vehicle.contact_points),
                    **contact_constants(vehicle.mass, dt, vehicle.constants)},
        'warnings': list(vehicle.warnings),
        'notes': list(vehicle.notes),
    }


def as_text(vehicle: Vehicle, dt: float) -> str:
    """The summary, without the warnings."""
    contact = contact_constants(vehicle.mass, dt, vehicle.constants)
    rows = [
        ('body frame', vehicle.body_frame),
        ('mass', f'{vehicle.mass:.6g} kg'),
        ('centre of mass', f'{_vector(vehicle.center_of_mass)} m'),
        *_tensor('inertia', vehicle.inertia, 'kg·m², about the centre of mass'),
        *_tensor('', vehicle.inertia_about_origin, 'kg·m², about the origin'),
        *[('thrust to weight', f'{vehicle.thrust_to_weight:.4g}')] * (not vehicle.is_aeroplane),
        ('ground contact',
         f'{len(vehicle.contact_points)} points of {contact["stiffness"]:.4g} N/m and '
         f'{contact["damping"]:.4g} N/(m/s), friction {contact["friction"]:g}, '
         f'at a step of {dt:g} s'),
        *((name, _vector(value.reshape(-1)) + ' (estimated)' * (name in vehicle.estimated))
          for name, value in vehicle.constants.items() if not name.startswith('contact.')),
        *((each.prefix, f'{each.columns} by {each.rows} at {each.constants["rate"]:g} Hz, up to '
           f'{each.constants["max_range"]:g} m, in the frame {each.frame}')
          for each in vehicle.optics),
    ]
    lines = [f'{vehicle.name} ({vehicle.source})', *table(rows)]
    if vehicle.rotors:
        lines += ['', *table([
            ('rotor', 'link', 'position, m', 'axis', 'spin', 'kf, N/rpm²', 'km, N·m/rpm²',
             'max rpm', 'hover rpm' * (not vehicle.is_aeroplane)),
            *((str(index), rotor.link, _vector(rotor.position, 4), _vector(rotor.axis, 3),
               rotor.spin, *(_marked(rotor, name) for name in _COLUMNS),
               '' if vehicle.is_aeroplane else f'{vehicle.hover_rpm[index]:.2f}')
              for index, rotor in enumerate(vehicle.rotors))])]
    if any(rotor.estimated for rotor in vehicle.rotors):
        others: dict[str, list[int]] = {}
        for index, rotor in enumerate(vehicle.rotors):
            said = ', '.join(f'{name} {_marked(rotor, name)}' for name in rotor.estimated
                             if name not in _COLUMNS)
            others.setdefault(said, []).append(index)
        lines += ['  ~ marks an estimate.', *(f'  Rotor {listing(indices, 16)}: {said}'
                                              for said, indices in others.items() if said)]
    if vehicle.servos:
        lines += ['', *table([
            ('servo', 'joint', 'range, rad', 'lag, s', 'top rate, rad/s', ''),
            *((str(index), servo.joint, f'{servo.lower:.4g} to {servo.upper:.4g}',
               f'{servo.time_constant:g}', f'{servo.max_rate or math.inf:g}',
               'it steers the yaw' * bool(vehicle.steering[index]))
              for index, servo in enumerate(vehicle.servos))])]
    for kind, own in (('wing', vehicle.wings.panels), ('lift_drag', vehicle.wings.lift_drags)):
        lines += ['', *table([
            (kind, 'link', 'position, m', 'normal', 'area, m²', 'servo'),
            *((str(index), each.link, _vector(each.position, 4), _vector(each.upward, 3),
               f'{each.area:.4g}', str(each.control.servo) if each.control else '')
              for index, each in enumerate(own))])] * bool(own)
    return '\n'.join(lines)


def _marked(rotor: Rotor, name: str) -> str:
    value = getattr(rotor, name)
    return f'~{float(f"{value:.3g}"):g}' if name in rotor.estimated else f'{value:.6g}'


def table(rows: list[Any]) -> list[str]:
    """Lines of left-aligned columns."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ['  ' + '  '.join(map(str.ljust, row, widths)).rstrip() for row in rows]


def without_rounding(values: Array, scale: float) -> Array:
    """What is only a rounding error beside `scale` becomes 0."""
    return values * (abs(values) > 1e-12 * scale) + 0.0


def _vector(values: Array, digits: int = 6) -> str:
    return ' '.join(f'{value:.{digits}g}' for value in without_rounding(values, 1e-3))


def _tensor(label: str, tensor: Array, note: str) -> list[tuple[str, str]]:
    lines = [''.join(f'{value:<14.6g}' for value in row)
             for row in without_rounding(tensor, abs(tensor).max())]
    return list(zip((label, '', ''), (lines[0] + note, *lines[1:]), strict=True))
