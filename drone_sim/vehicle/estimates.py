"""Constants that a description leaves to follow from its other parts."""

from dataclasses import replace

from drone_sim.vehicle.geomagnetism import earth_field
from drone_sim.vehicle.geometry.shapes import read_shapes
from drone_sim.vehicle.parts.coaxial import USUAL_LOSS, upper_rotors
from drone_sim.vehicle.parts.contact import readable
from drone_sim.vehicle.parts.drag import parasitic_drag
from drone_sim.vehicle.parts.motor import STALLS, stalls, with_lag, with_top_speed
from drone_sim.vehicle.parts.rotor import NEEDS_BATTERY, Rotor
from drone_sim.vehicle.tree import Tree
from drone_sim.vehicle.vehicle import Vehicle
from drone_sim.vehicle.xml.element import Element


def with_estimates(vehicle: Vehicle, robot: Element, tree: Tree, wants_drag: bool) -> Vehicle:
    volts = float(vehicle.constants.get('battery.voltage_full', 0))
    rotors = []
    uppers = upper_rotors(vehicle.rotors)
    for index, (rotor, upper) in enumerate(zip(vehicle.rotors, uppers, strict=True)):
        for problem in _problems(rotor, volts, upper != index):
            raise robot.error(f'rotor {index} (link "{rotor.link}"): {problem}')
        if upper != index and rotor.feels_airflow and 'coaxial_loss' not in rotor.stated:
            rotor = replace(rotor, coaxial_loss=USUAL_LOSS,
                            estimated=(*rotor.estimated, 'coaxial_loss'))
        rotors.append(with_top_speed(rotor, volts))
    vehicle = _with_earth_fields(replace(vehicle, rotors=tuple(rotors)))
    if any(rotor.kv for rotor in rotors):
        vehicle = replace(vehicle, rotors=tuple(map(with_lag, rotors, vehicle.hover_rpm.tolist())))
    if not wants_drag:
        return vehicle
    drag = parasitic_drag(readable(read_shapes(tree, 'collision', {}), []), rotors)
    if not drag.any():
        raise robot.error('<drag>: from_shapes needs collision shapes on the body, and there are '
                          'none; add them, or give parasitic.')
    return replace(vehicle, constants={**vehicle.constants, 'drag.parasitic': drag},
                   estimated=(*vehicle.estimated, 'drag.parasitic'))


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


def _problems(rotor: Rotor, volts: float, is_lower: bool) -> list[str]:
    return [problem for problem, holds in (
        (NEEDS_BATTERY, rotor.kv and not volts),
        (f'at {volts:g} V {STALLS}', stalls(rotor.resistance, rotor.idle_current, volts)),
        ('coaxial_loss is for the lower rotor of a pair, and no rotor is right above this one; '
         'remove it, or check the positions.', rotor.coaxial_loss and not is_lower)) if holds]
