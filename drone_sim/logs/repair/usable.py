"""Which samples of a log can be fitted. Each reason to leave some out gets a note."""

from dataclasses import dataclass, replace

import numpy as np

from drone_sim.logs.recording import Recording
from drone_sim.logs.repair import faults, weight
from drone_sim.logs.repair.cable import Swing
from drone_sim.logs.repair.rotor_faults import after_lost_thrust, rotor_glitches
from drone_sim.physics.models.motion.report import ANGULAR_VELOCITY
from drone_sim.quantity import Array, Mask
from drone_sim.vehicle import Vehicle

_DROP_S = 0.15  # on each side of a change of mass


@dataclass(frozen=True, eq=False)
class Samples:
    """A log's signals on an even grid of times."""

    grid: Array
    period: float
    motion: Array
    rpm: Array
    specific_force: Array
    covered: Mask  # where no signal has a gap
    swing: Swing | None
    commands: Array | None
    servo_angles: Array


def usable_samples(recording: Recording, vehicle: Vehicle, samples: Samples) -> Mask:
    if recording.mass:
        masses = weight.logged_mass(recording.mass, vehicle, samples.grid, recording.notes)
        return _usable(recording, vehicle, samples, masses)
    trial = replace(recording, notes=[])
    usable = _usable(trial, vehicle, samples, np.ones(len(samples.grid)))
    if recording.has_position and not samples.swing and not vehicle.wings:
        # A hover after a drop has less thrust than the flight before, and looks like standing.
        flying = usable | (samples.covered & weight.hovers(vehicle, samples.rpm))
        masses = weight.inferred_mass(vehicle, samples.motion, samples.rpm, flying, samples.period,
                                      recording.notes)
        if weight.is_another_mass(masses).any():
            return _usable(recording, vehicle, samples, masses)
    recording.notes.extend(trial.notes)
    return usable


def _usable(recording: Recording, vehicle: Vehicle, samples: Samples, masses: Array) -> Mask:
    """`masses` are as multiples of the one that is to be used."""
    grid, period, notes = samples.grid, samples.period, recording.notes
    usable = grid <= recording.position.times[-1] + 1e-6
    for what, mask in _flaws(recording, vehicle, samples, masses).items():
        if (lost := (usable & mask).sum() * period) >= 0.05:
            notes.append(f'{lost:.3g} s are {what}, and are left out.')
        usable &= ~mask
    if resets := recording.estimator_resets:
        usable &= ~faults.around(resets, grid, period)
        notes.append(f'Its estimator was reset {len(resets)} times; those moments are left out.')
    usable &= ~after_lost_thrust(recording, vehicle, samples.motion[:, ANGULAR_VELOCITY],
                                 samples.rpm, usable, period)
    if usable.any() and not recording.is_commanded:
        usable &= ~rotor_glitches(recording, vehicle, samples.rpm, usable, period)
    return usable


def _flaws(
    recording: Recording, vehicle: Vehicle, samples: Samples, masses: Array,
) -> dict[str, Mask]:
    motion, period, swing = samples.motion, samples.period, samples.swing
    # Without its load it flies on less thrust, which is not to be taken for standing.
    weights = masses + ~swing.is_free * vehicle.slung_mass / vehicle.mass if swing else masses
    rpm = samples.rpm / np.sqrt(weights)[:, None]
    if recording.has_position:
        rests = faults.on_ground(motion, rpm, samples.covered, period, bool(vehicle.wings))
        jumps = np.append(faults.jumps(motion[:-1], period), False)
    else:
        rate = motion[:, ANGULAR_VELOCITY]
        rests = faults.on_ground_by_imu(rate, samples.specific_force, rpm, period)
        jumps = faults.impacts(rate, samples.specific_force, period)
    hits = jumps & samples.covered
    flaws = {'in gaps': ~samples.covered, 'on or near the ground': rests,
             'part of a crash': faults.crashes(motion, hits, period),
             'around jumps or impacts': jumps | faults.bounces(rests, hits, period),
             'flown with another mass': faults.near(weight.is_another_mass(masses),
                                                    _DROP_S / period)}
    if recording.has_position:
        flaws['logged with a position that is frozen'] = faults.frozen(motion, rpm, period)
    if swing:
        flaws['flown with a load that neither hangs nor is free'] = ~swing.is_known
    return flaws
