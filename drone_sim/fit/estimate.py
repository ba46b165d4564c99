"""What a fit gives, and the part of the logs that it is not shown."""

from dataclasses import dataclass, field

import numpy as np

from drone_sim.fit.unknowns import Unknown, Unknowns
from drone_sim.logs.flights import Flights
from drone_sim.quantity import Array, Mask


@dataclass(frozen=True)
class Estimate:
    unknown: Unknown
    value: float
    stddev: float
    is_fitted: bool  # or else it is kept as stated
    is_determined: bool

    @property
    def is_far(self) -> bool:
        stated = self.unknown.stated
        if self.unknown.name.startswith('center_of_mass'):
            return abs(self.value - stated) > 10 * self.unknown.scale
        return stated != 0 and not 1 / 1.5 < self.value / stated < 1.5


@dataclass(frozen=True, eq=False)
class Fit:
    estimates: list[Estimate]
    values: dict[str, float]  # the properties that the fitted ones give
    delays: list[float] = field(default_factory=list)  # by log: how late its motion is, or NaN
    imu_position: Array | None = None  # in the body frame, if it is clearly not as described
    notes: list[str] = field(default_factory=list)


def summarize(
    unknowns: Unknowns, x: Array, stddevs: Array, fitted: Mask,
) -> tuple[list[Estimate], dict[str, float]]:
    estimates, names = [], set[str]()
    for unknown, place, spread, is_free in zip(
            unknowns.all, x.tolist(), stddevs.tolist(), fitted.tolist(), strict=True):
        value = unknown.value(place)
        estimates.append(Estimate(unknown, value, spread * (unknown.scale or value), is_free,
                                  is_free and unknown.is_determined(place, spread)))
        if is_free:
            names.update(unknown.shares)
    return estimates, {name: value for name, value in unknowns.properties(x).items()
                       if name in names}


def held_out(flights: Flights) -> Mask:
    """Every fifth stretch of flight, so that both parts see every kind of manoeuvre."""
    flown = np.cumsum(flights.usable)
    return flown // _stretch(flights) % 5 == 2


def independent_length(flights: Flights) -> int:
    """In samples: how far apart two errors are taken to be unrelated."""
    return max(2 * flights.steps, min(_stretch(flights), int(flights.usable.sum()) // 40))


def _stretch(flights: Flights) -> int:
    return max(min(int(flights.usable.sum()) // 10, round(4 / flights.period)),
               round(1.5 * flights.steps))
