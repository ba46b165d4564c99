"""Rotors and sensors on links that servos move."""

from collections.abc import Sequence

from numpy.typing import ArrayLike

from drone_sim.kernel.lanes import Tile, lanes
from drone_sim.kernel.vectors import quaternion_product, rotate
from drone_sim.physics.geometry.tables import columns_at, vector_at
from drone_sim.physics.model import Model, Part, Phase
from drone_sim.physics.models.airframe.servos import MOVING, moved_point
from drone_sim.physics.models.rotor.rotor_inertia import aim_momentum
from drone_sim.physics.models.rotor.thrust import aim_rotor
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.parts.optics import Optic
from drone_sim.vehicle.parts.sensors import Sensor

# A row of the table of sensors, with the place and the attitude at rest.
_HINGE, _KIND, _INDEX, _POSITION, _TURN, _COLUMNS = 0, 1, 2, 3, 6, 10


def rotor_mounts(tile: Tile, _: int) -> None:
    for rotor in tile.rotors:
        if rotor.is_moved[0] > 0.0:
            hinge = tile.hinges[int(rotor.hinge[0])]
            for i in lanes(tile):
                rotor.position[i] = moved_point(hinge, i, rotor.rest_position[i])
                rotor.axis[i] = rotate(hinge.turn[i], rotor.rest_axis[i])
                aim_rotor(tile, rotor, i)
                aim_momentum(rotor, i)


def _describe_rotors(vehicle: Vehicle, _: float) -> dict[str, ArrayLike]:
    hinge_of, rotors = vehicle.linkage.hinge_of, vehicle.rotors
    return {'rotor.is_moved': [rotor.link in hinge_of for rotor in rotors],
            'rotor.hinge': [hinge_of.get(rotor.link, 0) for rotor in rotors],
            'rotor.rest_position': [rotor.position for rotor in rotors],
            'rotor.rest_axis': [rotor.axis for rotor in rotors]}


ROTOR_MOUNTS = Model(
    rotor_mounts, MOVING, ('rotor.is_moved',),
    outputs={'rotor.thrust_per_rpm2': 1, **{f'rotor.{name}': 3 for name in (
        'position', 'axis', 'arm', 'twist', 'force_per_rpm2', 'torque_per_rpm2',
        'momentum_per_rpm')}},
    constants={'rotor.is_moved': 1, 'rotor.hinge': 1, 'rotor.rest_position': 3,
               'rotor.rest_axis': 3}, describe=_describe_rotors, starts=True)


def sensor_mounts_model(kinds: Sequence[Part]) -> Model:
    numbered = tuple((n, kind.plural, kind.name == 'imu') for n, kind in enumerate(kinds))

    def sensor_mounts(tile: Tile, _: int) -> None:
        table = tile.sensor_mounts
        for row in range(len(table)):
            hinge = tile.hinges[int(table[row, _HINGE])]
            for i in lanes(tile):
                position = moved_point(hinge, i, vector_at(table, row, _POSITION))
                turn = quaternion_product(hinge.turn[i], columns_at(table, row, _TURN, 4))
                for number, plural, is_imu in numbered:
                    if table[row, _KIND] == number:
                        sensor = getattr(tile, plural)[int(table[row, _INDEX])]
                        sensor.position[i], sensor.body_from_sensor[i] = position, turn
                        if is_imu:
                            sensor.mount_rate[i] = hinge.rate[i]

    def describe(vehicle: Vehicle, _: float) -> dict[str, ArrayLike]:
        hinge_of = vehicle.linkage.hinge_of
        by_kind: list[Sequence[Sensor | Optic]] = [
            vehicle.optics if kind.name == 'optic' else vehicle.sensors_of(kind.name)
            for kind in kinds]
        return {'sensor_mounts': [
            (hinge_of[sensor.link], kind, index, *sensor.body_from_sensor.position,
             *sensor.body_from_sensor.quaternion)
            for kind, sensors in enumerate(by_kind)
            for index, sensor in enumerate(sensors) if sensor.link in hinge_of]}

    return Model(
        sensor_mounts, (Phase.AFTER, Phase.START), needs=('sensor_mounts',),
        outputs={'imu.mount_rate': 3, **{f'{kind.name}.position': 3 for kind in kinds},
                 **{f'{kind.name}.body_from_sensor': 4 for kind in kinds}},
        tables={'sensor_mounts': _COLUMNS}, describe=describe)
