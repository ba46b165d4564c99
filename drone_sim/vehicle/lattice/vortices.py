"""A lattice of horseshoe vortices on some wings, in a flow of unit speed against the nose."""

import math
from collections.abc import Sequence

import numpy as np

from drone_sim.quantity import Array
from drone_sim.vehicle.lattice.joints import Outline

_ROWS = 4  # along the chord
_CORE_GROWTH = 0.2  # over the distance behind a wing


class Lattice:
    """Its arrays have one row for each panel. Chords lie along the nose, as in thin-wing theory.

    `groups` labels the outlines. Those of one wing have the same label.
    """

    def __init__(self, outlines: Sequence[Outline], groups: Sequence[int], nose: Array) -> None:
        self._nose, self._outlines = nose, outlines
        parts = [_panels(outline, nose) for outline in outlines]
        self.owners = np.repeat(np.arange(len(parts)), [len(part[0]) for part in parts])
        self._lefts, self._rights, self.points, self.controlled = map(
            np.concatenate, zip(*parts, strict=True))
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

    def _wake_cores(self) -> Array:
        """(points, vortices). Without them, a tail's downwash would depend on which legs it meets.

        They are the same all over a wing, so that the legs of neighbours still cancel.
        """
        ahead, widths = self.points @ self._nose, np.linalg.norm(self.lifts, axis=1) / 2
        cores = np.zeros((len(ahead), len(self._outlines)))
        for number, outline in enumerate(self._outlines):
            is_own = self.owners == number
            behind, full = ahead[is_own].min() - ahead, np.maximum(widths[is_own].mean(), widths)
            # A fin that stands on it has to feel its legs sharply.
            cores[:, number] = np.where(
                abs(self.normals @ outline.normal) > 0.7, full * (behind > 0),
                np.clip(_CORE_GROWTH * (behind - outline.planform.root_chord), 0, full))
        return cores[:, self.owners] * ~self._is_same_wing

    def _velocities(self) -> Array:
        """(points, vortices, 3), by the law of Biot and Savart."""
        to_left, to_right = self.points[:, None] - self._lefts, self.points[:, None] - self._rights
        # No vortex counts as nearer than a point's own legs, or than a thin wing's thickness.
        own = np.minimum(*(np.linalg.norm(np.cross(self.points - ends, self._nose), axis=1)
                           for ends in (self._lefts, self._rights)))[:, None]
        thickness = np.array([0.03 * outline.chord for outline in self._outlines])[self.owners]
        across, bound = np.cross(to_left, to_right), self._rights - self._lefts
        seen = np.einsum('ijk,jk->ij', _unit(to_left) - _unit(to_right), bound)
        squares = np.maximum((across * across).sum(axis=-1),
                             np.minimum(own, thickness)**2 * (bound * bound).sum(axis=-1))
        cores = self._wake_cores()
        return (across * (seen / squares)[..., None] + self._leg(to_right, own, cores)
                - self._leg(to_left, own, cores)) / (4 * math.pi)

    def _leg(self, offsets: Array, least: Array, cores: Array) -> Array:
        """From its start to far behind."""
        across = np.cross(offsets, self._nose)
        squares = np.maximum((across * across).sum(axis=-1) + cores * cores, least * least)
        return np.asarray(across * ((1 - _unit(offsets) @ self._nose) / squares)[..., None])


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-300))


def _panels(outline: Outline, nose: Array) -> tuple[Array, ...]:
    """The ends of the bound vortices, the points, and the control's share."""
    planform, edges, rows = outline.planform, outline.edges(), np.arange(_ROWS)
    rights, middles, lefts = edges[:-1:2], edges[1::2], edges[2::2]

    def at(places: Array, of_chord: Array) -> Array:
        ahead = np.outer(planform.chords(places), 0.25 - of_chord)
        points = outline.quarter_chord(places)[:, None] + ahead[..., None] * nose
        return np.reshape(points, (-1, 3))

    bound = (rows + 0.25) / _ROWS
    return (at(lefts, bound), at(rights, bound), at(middles, (rows + 0.75) / _ROWS),
            np.repeat(planform.controlled(rights, lefts), _ROWS))
