"""Which rotors work in the wake of another."""

from collections.abc import Sequence

import numpy as np

from drone_sim.vehicle.parts.rotor import Rotor

# Measured pairs give 20 to 35%, at equal speeds.
USUAL_LOSS = 0.25


def upper_rotors(rotors: Sequence[Rotor]) -> list[int]:
    """For each, the nearest rotor that is ahead of it on its axis; or else its own index."""
    def gap(lower: Rotor, upper: Rotor) -> float:
        offset = upper.position - lower.position
        along = float(offset @ lower.axis)
        aside = np.linalg.norm(offset - along * lower.axis)
        reach = lower.diameter or np.inf
        is_above = 1e-6 < along < reach and aside < 0.1 * (lower.diameter or along)
        return along if is_above and upper.axis @ lower.axis > 0.95 else np.inf

    gaps = [[gap(lower, upper) for upper in rotors] for lower in rotors]
    return [int(np.argmin(row)) if min(row) < np.inf else index for index, row in enumerate(gaps)]
