"""What the model's forces and torques leave unexplained, as means over short windows."""

from collections.abc import Mapping

import numpy as np

from drone_sim.errors import import_extra
from drone_sim.fit.physical.balance import Balance
from drone_sim.logs.repair.kinematics import lever_arm_acceleration
from drone_sim.quantity import Array

# The longer is for a force that is derived from the velocity, and is mostly noise up close.
_WINDOW_S, _LONG_WINDOW_S = 0.04, 0.12
_ALIKE_S = 0.5
_USUAL_OFFSET_M, _CLEARLY_WORSE = 0.1, 1.2
_IN_PLANE_AND_AXIAL = np.array([(1, 1, 0), (0, 0, 1)])


class Residuals:
    """Results are (windows, kinds, 3): in the rotors' plane, and along their axis."""

    least = np.array([1e-3, 1e-3, 1e-2, 1e-2])  # of each kind, in m/s² and rad/s²

    def __init__(self, balance: Balance) -> None:
        window_s = _WINDOW_S if balance.has_accelerometer else _LONG_WINDOW_S
        self._balance, length = balance, round(window_s / balance.flights.period)
        self.overlap = _ALIKE_S / window_s  # how many windows share one error
        firsts = np.concatenate([np.arange(span.start, span.stop - length + 1, length // 2)
                                 for span in balance.spans])
        self.samples, shape = balance.samples[firsts], np.hanning(length + 2)[1:-1]
        self._mean = import_extra('scipy.sparse', 'fit').csr_matrix(
            (np.tile(shape / shape.sum(), len(firsts)),
             (firsts[:, None] + np.arange(length)).ravel(), length * np.arange(len(firsts) + 1)),
            (len(firsts), len(balance.samples)))
        self._measured = self._mean @ balance.specific_force
        self._levers = np.stack([self._mean @ lever_arm_acceleration(
            balance.rate, balance.angular_acceleration, axis) for axis in np.eye(3)], axis=-1)
        self.offset = np.zeros(3)

    def shows_offset(self, values: Mapping[str, float], described: Array) -> bool:
        """Whether `offset` explains the forces clearly better than this one does."""
        errors = self.of_forces(values).sum(axis=1)
        others = errors + self._levers @ (described - self.offset)
        sizes = errors.var(axis=0) + self.least[0]**2
        return bool((others.var(axis=0) / sizes).mean() > _CLEARLY_WORSE)

    def of_forces(self, values: Mapping[str, float]) -> Array:
        return self.of_all(values)[:, :2]

    def of_all(self, values: Mapping[str, float]) -> Array:
        self._balance.set_constants(values)
        force, torque = (self._mean @ load for load in self._balance.loads())
        force -= self._measured + self._levers @ self._balance.center_of_mass
        # The motion is that of some point near the origin. Where, is found along with the rest.
        sizes = force.std(axis=0) + self.least[0]
        levers = (self._levers / sizes[:, None]).reshape(-1, 3)
        self.offset = -np.linalg.solve(levers.T @ levers + np.eye(3) * 100 / _USUAL_OFFSET_M**2,
                                       levers.T @ (force / sizes).ravel())
        force += self._levers @ self.offset
        return np.concatenate([load[:, None] * _IN_PLANE_AND_AXIAL for load in (
            force, torque / self._balance.inertia.diagonal())], axis=1)
