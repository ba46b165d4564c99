"""A vehicle's figures, for people and for programs."""

import math
from collections.abc import Iterator, Sequence

from drone_sim.quantity import Array
from drone_sim.vehicle.optics.scan import Grid, Pattern
from drone_sim.vehicle.parts.contact import contact_constants
from drone_sim.vehicle.parts.optics import Optic
from drone_sim.vehicle.parts.rotor import ROTOR_CONSTANTS, Rotor
from drone_sim.vehicle.parts.wing import WING_CONSTANTS, Surface
from drone_sim.vehicle.vehicle import Vehicle
from drone_sim.vehicle.xml.remarks import listing

_COLUMNS = ('kf_per_rpm2', 'km_per_rpm2', 'max_rpm')

Row = Sequence[str]


def finite_or_none(value: float) -> float | None:
    return value if math.isfinite(value) else None


def as_json(vehicle: Vehicle, dt: float) -> dict[str, object]:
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
             **{constant.name: finite_or_none(getattr(rotor, constant.name))
                for constant in ROTOR_CONSTANTS}}
            for rotor in vehicle.rotors],
        'servos': [{name: finite_or_none(value) if isinstance(value, float) else value
                    for name, value in vars(servo).items()} for servo in vehicle.servos],
        'wings': [{'link': wing.link, 'position': wing.position.tolist(),
                   **{constant.name: getattr(wing, constant.name) for constant in WING_CONSTANTS}}
                  for wing in vehicle.wings.panels],
        'hover_rpm': vehicle.hover_rpm.tolist(),
        'thrust_to_weight': finite_or_none(vehicle.thrust_to_weight),
        'constants': {name: value.tolist() for name, value in vehicle.constants.items()},
        'estimated': list(vehicle.estimated),
        'optics': {optic.prefix: _optic_json(optic) for optic in vehicle.optics},
        'contact': {'dt': dt, 'points': len(vehicle.contact_points),
                    **contact_constants(vehicle.mass, dt, vehicle.constants)},
        'warnings': list(vehicle.warnings),
        'notes': list(vehicle.notes),
    }


def _optic_json(optic: Optic) -> dict[str, object]:
    figures: dict[str, object] = {'frame': optic.frame, 'rows': optic.rows,
                                  'columns': optic.columns, **optic.constants}
    if lens := optic.lens:
        figures |= {'intrinsics': [lens.fx, lens.fy, lens.cx, lens.cy],
                    'distortion_model': lens.model, 'distortion': list(lens.distortion),
                    'stereo_with': optic.stereo_with}
    else:
        spin = optic.scan.spin if isinstance(optic.scan, Grid) else ''
        figures |= {'spin': spin or None, 'scan_count': optic.scan_count}
    return figures


def as_text(vehicle: Vehicle, dt: float) -> str:
    """The summary, without the warnings."""
    lines = [f'{vehicle.name} ({vehicle.source})', *table(list(_figures(vehicle, dt)))]
    if vehicle.rotors:
        lines += ['', *table(list(_rotors(vehicle))), *_estimates(vehicle.rotors)]
    if vehicle.servos:
        lines += ['', *table(list(_servos(vehicle)))]
    if vehicle.wheels:
        lines += ['', *table(list(_wheels(vehicle)))]
    wings = vehicle.wings
    for kind, surfaces in (('wing', wings.panels), ('lift_drag', wings.lift_drags)):
        if surfaces:
            lines += ['', *table(list(_surfaces(kind, surfaces)))]
    return '\n'.join(lines)


def _figures(vehicle: Vehicle, dt: float) -> Iterator[Row]:
    yield 'body frame', vehicle.body_frame
    yield 'mass', f'{vehicle.mass:.6g} kg'
    yield 'centre of mass', f'{_vector(vehicle.center_of_mass)} m'
    yield from _tensor('inertia', vehicle.inertia, 'kg·m², about the centre of mass')
    yield from _tensor('', vehicle.inertia_about_origin, 'kg·m², about the origin')
    if not vehicle.is_aeroplane:
        yield 'thrust to weight', f'{vehicle.thrust_to_weight:.4g}'
    contact = contact_constants(vehicle.mass, dt, vehicle.constants)
    yield 'ground contact', (
        f'{len(vehicle.contact_points)} points of {contact["stiffness"]:.4g} N/m and '
        f'{contact["damping"]:.4g} N/(m/s), friction {contact["friction"]:g}, '
        f'at a step of {dt:g} s')
    for name, value in vehicle.constants.items():
        if not name.startswith('contact.'):
            mark = ' (estimated)' if name in vehicle.estimated else ''
            yield name, _vector(value.reshape(-1)) + mark
    for optic in vehicle.optics:
        yield optic.prefix, (f'{optic.columns} by {optic.rows} at {optic.constants["rate"]:g} Hz, '
                             f'up to {optic.constants["max_range"]:g} m, in the frame '
                             f'{optic.frame}')
        for line in _optic_details(optic):
            yield '', line


def _optic_details(optic: Optic) -> Iterator[str]:
    if lens := optic.lens:
        left, right = optic.horizontal
        axis = _vector(optic.body_from_sensor.rotation[:, 0].round(3))
        yield (f'{"fisheye" if lens.is_fisheye else "pinhole"}, {math.degrees(left - right):.1f}° '
               f'wide, looking along {axis}; fx {lens.fx:g}, fy {lens.fy:g}, cx {lens.cx:g}, '
               f'cy {lens.cy:g}')
        if any(lens.distortion):
            yield f'{lens.model} distortion {" ".join(f"{k:g}" for k in lens.distortion)}'
    if optic.stereo_with is not None and optic.rectification:
        yield (f'a stereo pair with {optic.stereo_with}, at a baseline of '
               f'{math.hypot(*optic.rectification.offset):.4g} m')
    if isinstance(optic.scan, Pattern):
        yield (f'a pattern of {len(optic.scan.azimuths):,} rays, which makes {optic.scan_count} '
               'scans')
    elif optic.scan and optic.scan.spin:
        yield f'it spins {optic.scan.spin}'


def _rotors(vehicle: Vehicle) -> Iterator[Row]:
    hovers = not vehicle.is_aeroplane
    yield ('rotor', 'link', 'position, m', 'axis', 'spin', 'kf, N/rpm²', 'km, N·m/rpm²', 'max rpm',
           'hover rpm' if hovers else '')
    for index, rotor in enumerate(vehicle.rotors):
        yield (str(index), rotor.link, _vector(rotor.position, 4), _vector(rotor.axis, 3),
               rotor.spin, *(_marked(rotor, name) for name in _COLUMNS),
               f'{vehicle.hover_rpm[index]:.2f}' if hovers else '')


def _estimates(rotors: Sequence[Rotor]) -> Iterator[str]:
    """Those that have no column. Rotors with the same ones share a line."""
    if any(rotor.estimated for rotor in rotors):
        yield '  ~ marks an estimate.'
    alike: dict[str, list[int]] = {}
    for index, rotor in enumerate(rotors):
        said = [f'{name} {_marked(rotor, name)}' for name in rotor.estimated
                if name not in _COLUMNS]
        if said:
            alike.setdefault(', '.join(said), []).append(index)
    for text, indices in alike.items():
        yield f'  Rotor {listing(indices, 16)}: {text}'


def _servos(vehicle: Vehicle) -> Iterator[Row]:
    yield 'servo', 'joint', 'range, rad', 'lag, s', 'top rate, rad/s', ''
    for index, servo in enumerate(vehicle.servos):
        yield (str(index), servo.joint, f'{servo.lower:.4g} to {servo.upper:.4g}',
               f'{servo.time_constant:g}', f'{servo.max_rate or math.inf:g}',
               'it steers the yaw' if vehicle.steering[index] else '')


def _wheels(vehicle: Vehicle) -> Iterator[Row]:
    yield 'wheel', 'link', 'type', 'hub, m', 'radius, m', 'stiffness, N/m'
    for index, wheel in enumerate(vehicle.wheels):
        yield (str(index), wheel.link, wheel.type, _vector(wheel.position, 4),
               f'{wheel.radius:.4g}', f'{wheel.stiffness:.4g}')


def _surfaces(kind: str, surfaces: Sequence[Surface]) -> Iterator[Row]:
    yield kind, 'link', 'position, m', 'normal', 'area, m²', 'servo'
    for index, surface in enumerate(surfaces):
        yield (str(index), surface.link, _vector(surface.position, 4), _vector(surface.upward, 3),
               f'{surface.area:.4g}', str(surface.control.servo) if surface.control else '')


def _marked(rotor: Rotor, name: str) -> str:
    value = getattr(rotor, name)
    return f'~{float(f"{value:.3g}"):g}' if name in rotor.estimated else f'{value:.6g}'


def table(rows: Sequence[Row]) -> list[str]:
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
