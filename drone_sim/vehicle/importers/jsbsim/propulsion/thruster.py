"""Where an engine pushes, and the <rotor> that stands for it."""

from dataclasses import dataclass

import numpy as np

from drone_sim.quantity import STANDARD_DENSITY, Array
from drone_sim.vehicle.importers.jsbsim.aircraft import BODY, FROM_BODY, Aircraft
from drone_sim.vehicle.importers.jsbsim.reading.part import Part
from drone_sim.vehicle.importers.jsbsim.reading.units import FOOT, POUND_FORCE
from drone_sim.vehicle.importers.jsbsim.translating.expressions import times, total
from drone_sim.vehicle.importers.jsbsim.translating.rotations import Vector, cross
from drone_sim.vehicle.importers.writing import Value, add, add_joint
from drone_sim.vehicle.pose import Pose, rotation_along, rotation_from_rpy

DENSITY_RATIO = f'(atmosphere.density / {STANDARD_DENSITY})'
_NOT_UNIT = ('The <pointing> of engine {} is taken as a direction, and JSBSim also multiplies the '
             'thrust by its length. Give it the length 1.')


@dataclass(frozen=True, eq=False)
class Thruster:
    aircraft: Aircraft
    engine: int  # its number in JSBSim
    rotor: int  # and ours
    position: Array
    axes: Array  # JSBSim's x, y and z for it, as columns in our body frame. It pushes along x.

    def path(self, name: str) -> str:
        return f'propulsion/engine[{self.engine}]/{name}'

    def provide(self, name: str, text: str) -> str:
        """Define one of its properties in JSBSim."""
        return self.aircraft.formulas.provide(self.path(name), text)

    def value(self, hint: str, text: str) -> str:
        return self.aircraft.formulas.value(self.path(hint), text)

    def of_rotor(self, name: str) -> str:
        return f'rotor.{self.rotor}.{name}'

    def along(self, size: str, axis: int = 0) -> list[str]:
        return [times(share, size) for share in self.axes[:, axis].tolist()]

    def airspeed(self, axis: int) -> str:
        """That of the hub along one of its axes, in m/s."""
        direction = self.axes[:, axis]
        lever = np.cross(self.position, direction)
        return self.value(f'hub-speed-{"xyz"[axis]}', total([
            *(times(share, f'velocities/{name}-aero-fps')
              for name, share in zip('uvw', (FOOT * FROM_BODY * direction).tolist(), strict=True)),
            *(times(share, f'velocities/{name}-aero-rad_sec')
              for name, share in zip('pqr', (FROM_BODY * lever).tolist(), strict=True))]))

    def add_rotor(self, spin: str, **attributes: Value) -> None:
        link, robot = f'propeller_{self.rotor}', self.aircraft.robot
        add(robot, 'link', name=link)
        joint = add_joint(robot, f'{link}_joint', 'continuous', BODY, link,
                          Pose(rotation_along(self.axes[:, 0]), self.position))
        add(joint, 'axis', xyz=(0, 0, 1 if spin == 'ccw' else -1))
        add(self.aircraft.entries, 'rotor', link=link, spin=spin, **attributes)

    def throttle(self, held: str) -> str:
        """The control system's, and as much of the one that holds the user's speed as fits."""
        own = f'fcs/throttle-pos-norm[{self.engine}]'
        return self.value('throttle', f'{own} + min({held}, max(1 - {own}, 0))')

    def wrench(self, thrust: str, torque: Vector) -> list[str]:
        """The force and then the torque about the origin, in our frame."""
        self.aircraft.formulas.shown.append(
            self.provide('thrust-lbs', f'{thrust} / {POUND_FORCE}'))
        force = self.along(thrust)
        levered = cross([times(arm) for arm in self.position.tolist()], force)
        return [*force, *(self.value('moment', total(pair))
                          for pair in zip(levered, torque, strict=True))]


def read_thruster(aircraft: Aircraft, part: Part, engine: int) -> Thruster:
    location = part.one('location')
    if pointing := part.one('pointing'):
        if not (direction := pointing.triplet('')).any():
            raise pointing.error('it is zero; give a direction.')
        if abs(np.linalg.norm(direction) - 1) > 1e-3:
            aircraft.remarks.gather(_NOT_UNIT, str(engine))
        axes = np.roll(rotation_along(direction), 1, axis=1)
    else:
        orient = part.one('orient')
        axes = rotation_from_rpy(orient.triplet('RAD') if orient else np.zeros(3))
    return Thruster(aircraft, engine, len(aircraft.entries.findall('rotor')),
                    aircraft.position(location) if location else aircraft.in_body(np.zeros(3)),
                    (FROM_BODY[:, None] * axes).round(15) + 0.0)
