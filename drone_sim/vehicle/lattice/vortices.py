"""A lattice of horseshoe vortices on some wings, in a flow of unit speed against the nose."""

import math
from collections.abc import Sequence

import numpy as np

from drone_sim.quantity import Array
from drone_sim.vehicle.lattice.planform import Planform

_STRIPS, _ROWS = 8, 4  # on each side of a wing, and along its chord
_CORE_GROWTH, _LEAST_CORE = 0.2, 0.003  # over the distance behind a wing, and over a strip's width


class Lattice:
    """Its arrays have one row for each panel. Chords lie along the nose, as in thin-wing theory.

    `groups` labels the planforms. Those of one wing have the same label.
    """

    def __init__(self, planforms: Sequence[Planform], groups: Sequence[int], nose: Array) -> None:
        self._nose = nose
        parts = [_panels(planform, nose) for planform in planforms]
        self.owners = np.repeat(np.arange(len(parts)), [len(part[0]) for part in parts])
        self._lefts, self._rights, self.points, self.controlled = map(
            np.concatenate, zip(*parts, strict=True))
        # Of each panel's wing: its strips' mean width, and where its wake begins to widen.
        self._widths = np.array([each.reach / _STRIPS for each in planforms])[self.owners]
        self._ends = np.array([(part[2] @ nose).min() - each.root_chord
                               for part, each in zip(parts, planforms, strict=True)])[self.owners]
        self.middles = (self._lefts + self._rights) / 2
        # The force of a unit circulation, over the dynamic pressure.
        self.lifts = 2 * np.cross(nose, self._lefts - self._rights)
        self.normals = self.lifts / np.linalg.norm(self.lifts, axis=1, keepdims=True)
        labels = np.array(groups)[self.owners]
        self._is_same_wing = labels[:, None] == labels
        self._downwash = -np.einsum('ijk,ik->ij', self._velocities(), self.normals)

    def circulations(self, upflows: Array, each_alone: bool = False) -> Array:
        """For these speeds of the air through the panels, at `points`. Each column is a case."""
        matrix = self._downwash * self._is_same_wing if each_alone else self._downwash
        return np.linalg.solve(matrix, upflows)

    def torques_in(self, air: Array, about: Array) -> Array:
        """Of each unit circulation in a further flow."""
        return 2 * np.cross(self.middles - about, np.cross(air, self._rights - self._lefts))

    def _velocities(self) -> Array:
        """(points, vortices, 3), by the law of Biot and Savart."""
        to_left, to_right = self.points[:, None] - self._lefts, self.points[:, None] - self._rights
        # A wake has a core, or a tail's downwash would depend on which vortices its points meet.
        # It is the same all over a wing, so that the legs of neighbours still cancel.
        cores = np.where(self._is_same_wing, 1e-6 * self._widths, np.clip(
            _CORE_GROWTH * (self._ends - (self.points @ self._nose)[:, None]),
            _LEAST_CORE * self._widths, self._widths))**2
        across, bound = np.cross(to_left, to_right), self._rights - self._lefts
        seen = np.einsum('ijk,jk->ij', _unit(to_left) - _unit(to_right), bound)
        squares = (across * across).sum(axis=-1) + cores * (bound * bound).sum(axis=-1)
        return (across * (seen / squares)[..., None] + self._leg(to_right, cores)
                - self._leg(to_left, cores)) / (4 * math.pi)

    def _leg(self, offsets: Array, cores: Array) -> Array:
        """From its start to far behind."""
        across = np.cross(offsets, self._nose)
        share = (1 - _unit(offsets) @ self._nose) / ((across * across).sum(axis=-1) + cores)
        return np.asarray(across * share[..., None])


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-300))


def _panels(planform: Planform, nose: Array) -> tuple[Array, ...]:
    """The ends of the bound vortices, the points, and the control's share."""
    edges, rows = planform.edges(_STRIPS), np.arange(_ROWS)
    rights, middles, lefts = edges[:-1:2], edges[1::2], edges[2::2]

    def at(places: Array, of_chord: Array) -> Array:
        ahead = np.outer(planform.chords(places), 0.25 - of_chord)
        points = planform.quarter_chord(places)[:, None] + ahead[..., None] * nose
        return np.reshape(points, (-1, 3))

    bound = (rows + 0.25) / _ROWS
    return (at(lefts, bound), at(rights, bound), at(middles, (rows + 0.75) / _ROWS),
            np.repeat(planform.controlled(rights, lefts), _ROWS))
