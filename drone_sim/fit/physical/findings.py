"""What the stages of a physical fit have found so far."""

import numpy as np

from drone_sim.fit.physical.balance import Balance
from drone_sim.fit.unknowns import Unknowns


class Findings:
    """By unknown: its x, the uncertainty of that, and whether it is fitted or kept as stated."""

    def __init__(self, balance: Balance, unknowns: Unknowns) -> None:
        self.balance, self.unknowns = balance, unknowns
        self.index = {unknown.name: index for index, unknown in enumerate(unknowns.all)}
        self.x, self.stddevs = np.zeros(len(self.index)), np.full(len(self.index), np.inf)
        self.fitted = np.zeros(len(self.index), bool)
        self.notes: list[str] = []

    def apply(self) -> None:
        """Give the balance's model these constants."""
        self.balance.set_constants(self.unknowns.properties(self.x))

    def record(self, name: str, value: float, stddev: float) -> None:
        """Nothing, unless it is free. One that isn't determined goes back to what was stated."""
        if (index := self.index.get(name)) is None:
            return
        unknown = self.unknowns.all[index]
        self.x[index], self.fitted[index] = 0, False
        if unknown.scale or value > 0:
            x, self.stddevs[index] = unknown.x_of(value), stddev / (unknown.scale or value)
            low, high = unknown.bounds
            if unknown.is_determined(x, self.stddevs[index]) and low <= x <= high:
                self.x[index], self.fitted[index] = x, True
