"""All that gives a vehicle lift from its airspeed, and which way that makes it fly."""

import functools
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from drone_sim.quantity import Array, frozen
from drone_sim.vehicle.lattice.interference import with_interference
from drone_sim.vehicle.parts.aerodynamics import Aerodynamics, read_aerodynamics
from drone_sim.vehicle.parts.fuselage import Fuselage, read_fuselage
from drone_sim.vehicle.parts.lift_drag import LiftDrag, read_lift_drag
from drone_sim.vehicle.parts.servo import Linkage
from drone_sim.vehicle.parts.wing import MAX_WINGS, Surface, Wing, read_wing
from drone_sim.vehicle.tree import Tree
from drone_sim.vehicle.xml.element import Element

WING_TAGS = ('wing', 'lift_drag', 'aerodynamics', 'fuselage')


@dataclass(frozen=True, eq=False)
class Wings:
    """It is false for a vehicle that has none."""

    panels: tuple[Wing, ...]
    lift_drags: tuple[LiftDrag, ...]
    whole: Aerodynamics | None
    fuselages: tuple[Fuselage, ...]
    coupling: Array  # what each panel's lift coefficient gains from the own one of each

    def __bool__(self) -> bool:
        return bool(self.panels or self.lift_drags or self.whole)

    @property
    def coefficients(self) -> Aerodynamics | None:
        """The whole aircraft's, unless formulas give its forces."""
        return None if self.whole is None or self.whole.from_formulas else self.whole

    @property
    def surfaces(self) -> list[Surface]:
        """The whole aircraft's coefficients count as one."""
        surfaces: list[Surface] = [*self.panels, *self.lift_drags]
        if self.whole:
            forward, _, upward = self.whole.pose.rotation.T
            surfaces.append(Surface('', self.whole.pose.position, forward, upward,
                                    area=self.whole.area))
        return surfaces

    @functools.cached_property
    def body_from_nose(self) -> Array:
        """Its columns are the body's axes that are nearest to forward, left and up in flight."""
        axes, surfaces = np.vstack([np.eye(3), -np.eye(3)]), self.surfaces
        if not surfaces:
            return frozen(np.eye(3))
        ahead = sum(surface.area * surface.forward for surface in surfaces)
        forward = axes[np.argmax(axes @ ahead)]
        axes = axes[axes @ forward == 0]
        lift = sum(surface.area * (axes @ surface.upward) for surface in surfaces)
        # A fin alone doesn't lay a vehicle on its side.
        up = np.eye(3)[2] if forward[2] == 0 else axes[np.argmax(lift)]
        return frozen(np.column_stack([forward, np.cross(up, forward), up]) + 0.0)

    @property
    def mean_chord(self) -> float:
        """Of the main wing. It is 0 where no chord is stated."""
        if self.whole:
            return self.whole.chord
        areas = np.array([panel.area * abs(panel.upward @ self.body_from_nose[:, 2])
                          for panel in self.panels])
        if not areas.any():
            return 0.0
        return float(np.average([panel.chord for panel in self.panels],
                                weights=areas * (areas > 0.6 * areas.max())))


def read_wings(
    robot: Element, tree: Tree, linkage: Linkage, spinning: Collection[str | None],
    warnings: list[str],
) -> Wings:
    panels, lift_drags = robot.numbered('drone_sim/wing'), robot.numbered('drone_sim/lift_drag')
    whole = [Element(xml, f'{robot.place}: aerodynamics')
             for xml in robot.xml.iterfind('drone_sim/aerodynamics')]
    if whole[1:]:
        raise whole[1].error('there is one already, for the whole aircraft; add them up.')
    bodies = robot.numbered('drone_sim/fuselage')
    for element in (*panels[MAX_WINGS:], *lift_drags[MAX_WINGS:], *bodies[MAX_WINGS:]):
        raise element.error(f'there are more than the limit of {MAX_WINGS}; merge neighbours.')
    for element in (*panels, *lift_drags):
        if any(joint.name in spinning for joint in tree.joints_over(element.text('link'))):
            raise element.error('its link spins with a rotor, whose constants already stand for '
                                'its blades; put it on another link.')
    wings, coupling = with_interference([read_wing(element, tree, linkage) for element in panels],
                                        warnings)
    return Wings(wings, tuple(read_lift_drag(element, tree, linkage) for element in lift_drags),
                 read_aerodynamics(whole[0], tree, linkage) if whole else None,
                 tuple(read_fuselage(element, tree) for element in bodies), coupling)
