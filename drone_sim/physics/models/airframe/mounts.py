"""Rotors and sensors on links that servos move."""

from collections.abc import Sequence

from numpy.typing import ArrayLike

from drone_sim.kernel.lanes import Tile, lanes, row_at
from drone_sim.kernel.layout import ROW_SHIFT
from drone_sim.kernel.tiles import Tiles
from drone_sim.kernel.vectors import quaternion_product, rotate
from drone_sim.physics.geometry.tables import columns_at, vector_at
from drone_sim.physics.model import Model, Phase
from drone_sim.physics.models.airframe.servos import MOVING, moved_point
from drone_sim.physics.models.rotor.rotor_inertia import aim_momentum
from drone_sim.physics.models.rotor.thrust import aim_rotor
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.parts.optics import Optic
from drone_sim.vehicle.parts.sensors import Sensor

# A row of the table of sensors. Until it is prepared, two of the places hold a kind and an index.
_HINGE, _POSITION_PLACE, _TURN_PLACE, _RATE_PLACE, _POSITION = range(5)
_TURN, _COLUMNS = _POSITION + 3, _POSITION + 7


def rotor_mounts(tile: Tile, _: int) -> None:
    for rotor in tile.rotors:
        if rotor.is_moved[0] > 0.0:
            hinge = tile.hinges[int(rotor.hinge[0])]
            for i in lanes(tile):
                rotor.position[i] = moved_point(hinge, i, rotor.rest_position[i])
                rotor.axis[i] = rotate(hinge.turn[i], rotor.rest_axis[i])
                aim_rotor(tile, rotor, i)
                aim_momentum(rotor, i)


def sensor_mounts(tile: Tile, _: int) -> None:
    table = tile.sensor_mounts
    for row in range(len(table)):
        hinge = tile.hinges[int(table[row, _HINGE])]
        for i in lanes(tile):
            position = moved_point(hinge, i, vector_at(table, row, _POSITION))
            turn = quaternion_product(hinge.turn[i], columns_at(table, row, _TURN, 4))
            for part in range(4):
                row_at(tile, int(table[row, _TURN_PLACE]) + (part << ROW_SHIFT))[i] = turn[part]
            for part in range(3):
                step = part << ROW_SHIFT
                row_at(tile, int(table[row, _POSITION_PLACE]) + step)[i] = position[part]
                if table[row, _RATE_PLACE] > 0.0:
                    row_at(tile, int(table[row, _RATE_PLACE]) + step)[i] = hinge.rate[i][part]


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


def sensor_mounts_model(sensor_kinds: Sequence[str]) -> Model:
    kinds = (*sensor_kinds, 'optic')

    def describe(vehicle: Vehicle, _: float) -> dict[str, ArrayLike]:
        hinge_of = vehicle.linkage.hinge_of
        by_kind: list[Sequence[Sensor | Optic]] = [*map(vehicle.sensors_of, sensor_kinds),
                                                   vehicle.optics]
        return {'sensor_mounts': [
            (hinge_of[sensor.link], kind, index, 0, *sensor.body_from_sensor.position,
             *sensor.body_from_sensor.quaternion)
            for kind, sensors in enumerate(by_kind)
            for index, sensor in enumerate(sensors) if sensor.link in hinge_of]}

    def find_places(tiles: Tiles) -> None:
        for row in tiles.tables['sensor_mounts']:
            kind, index = kinds[int(row[_POSITION_PLACE])], int(row[_TURN_PLACE])
            row[_POSITION_PLACE] = tiles.place(f'{kind}.position', index)
            row[_TURN_PLACE] = tiles.place(f'{kind}.body_from_sensor', index)
            row[_RATE_PLACE] = tiles.place('imu.mount_rate', index) if kind == 'imu' else 0

    return Model(
        sensor_mounts, (Phase.AFTER, Phase.START), needs=('sensor_mounts',),
        outputs={'imu.mount_rate': 3, **{f'{kind}.position': 3 for kind in kinds},
                 **{f'{kind}.body_from_sensor': 4 for kind in kinds}},
        tables={'sensor_mounts': _COLUMNS}, describe=describe, prepare=find_places)
