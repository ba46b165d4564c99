"""Setting up the runs of a scenario: their values, their simulation and their start."""

import statistics
import threading
from collections.abc import Callable, Mapping

import numpy as np

from drone_sim.analysis.trim import trim
from drone_sim.errors import warn
from drone_sim.kernel import noise
from drone_sim.physics.models.control.settings import POSITION, mode_number
from drone_sim.quantity import Array
from drone_sim.scenario.definition import Scenario, Variation
from drone_sim.scenario.director import Director, is_wind, write_each
from drone_sim.scenario.flight_test import FlightTest
from drone_sim.scenario.outcome import Mark
from drone_sim.scenario.reading.names import INITIAL_PARTS, is_command
from drone_sim.simulation import Simulation
from drone_sim.simulation.batch import Batch
from drone_sim.simulation.cautions import check_sensor_rates
from drone_sim.simulation.rigs.formulas import offset_drives
from drone_sim.simulation.rigs.wind_tunnel import set_servos
from drone_sim.simulation.start import level_start
from drone_sim.vehicle.mass import INERTIA_ENTRIES, breaks_triangle, inertia_matrix
from drone_sim.vehicle.pose import quaternion_from_rpy


def draw(scenario: Scenario, runs: range) -> dict[str, Array]:
    """What each run of the sweep varies. It depends on the seed, the run and the name alone."""
    numbers, stride, values = np.array(runs), scenario.runs, {}
    for variation in reversed(scenario.variations):
        if variation.kind == 'grid':
            values[variation.name] = np.take(variation.numbers, numbers // stride, mode='wrap')
            stride *= len(variation.numbers)
        else:
            key = np.uint64(noise.mix(noise.mix(scenario.seed + 1)
                                      ^ noise.channel(variation.name)))
            values[variation.name] = _from_shares(variation, noise.shares(key, numbers))
    return dict(reversed(values.items()))


def _from_shares(variation: Variation, shares: Array) -> Array:
    first, second = variation.numbers
    if variation.kind == 'uniform':
        return first + shares * (second - first)
    inverse = statistics.NormalDist(first, second).inv_cdf if variation.kind == 'normal' else (
        lambda share: first * (second / first)**share)
    return np.array([inverse(share) for share in shares.tolist()])


def stage(
    scenario: Scenario, runs: range | None, on_event: Callable[[Mark], None] | None = None,
    stop: threading.Event | None = None,
) -> Director:
    """Make these runs of the sweep ready, or else the scenario as written. Close it after."""
    streams, others = list(runs or [0]), len(scenario.neighbours)
    simulation = Simulation(scenario.vehicle, len(streams) + others, scenario.dt, scenario.seed,
                            threads=1, shared_air=others > 0, engine=scenario.engine,
                            world=scenario.world,
                            streams=[*streams, *range(2**40, 2**40 + others)])
    values = {name: np.full(len(streams), value) for name, value in scenario.values.items()}
    values |= draw(scenario, runs) if runs else {}
    values.setdefault('control.mode', np.full(len(streams), mode_number(scenario.controller)))
    batch = simulation.batch
    director = director_of(scenario, batch, len(streams), on_event, stop)
    try:
        director.begin(values, set_up(scenario, batch, values))
    except BaseException:
        director.close()
        raise
    check_sensor_rates(batch)
    if streams[0] == 0 and any(name.startswith('inertia.') for name in values):
        _check_inertias(scenario, batch, len(streams))
    return director


def _check_inertias(scenario: Scenario, batch: Batch, runs: int) -> None:
    """They fly as they are given, as those of a description do."""
    inertias = np.column_stack([batch[f'inertia.{part}'][:runs] for part in INERTIA_ENTRIES])
    impossible = breaks_triangle(inertia_matrix(inertias)).sum()
    if impossible:
        which = f'in {impossible} of the first {runs} runs, ' if runs > 1 else ''
        warn(f'{scenario.source}: {which}one moment of inertia is above the sum of the other two, '
             'as in no real body; narrow or correct the values of inertia.')


def director_of(
    scenario: Scenario, batch: Batch, runs: int, on_event: Callable[[Mark], None] | None,
    stop: threading.Event | None = None,
) -> Director:
    if scenario.autopilot:
        return FlightTest(scenario, scenario.autopilot, batch, on_event, stop)
    return Director(scenario, batch, runs, on_event)


def set_up(scenario: Scenario, batch: Batch, values: Mapping[str, Array]) -> dict[int, str]:
    """Write the properties and the initial state. Return why, for runs that cannot start."""
    others = len(scenario.neighbours)

    def column(name: str, of_others: float = np.nan) -> Array:
        of_runs = values.get(name, np.zeros(batch.count - others))
        return np.concatenate([of_runs, np.full(others, of_others)])

    def write(names: list[str]) -> dict[int, str]:
        return write_each(batch, {name: column(name, values[name][0] if is_wind(name) else np.nan)
                                  for name in names})

    properties = [name for name in values if name in batch.catalogue]
    # A reset overwrites these, and the mode refuses commands, so they come after it.
    late = [name for name in properties if is_command(name) or batch.is_state(name)]
    errors = write([name for name in properties if name not in late])
    position, attitude, velocity, rate = (
        np.column_stack([column(f'initial.{name}.{part}', 0) for part in parts])
        for name, parts in INITIAL_PARTS.items())
    rpm = np.zeros((batch.count, len(scenario.vehicle.rotors)))
    for index in range(rpm.shape[1]):
        rpm[:, index] = column(f'initial.rpm.{index}', scenario.vehicle.hover_rpm[index])
    if others:
        position[-others:] = scenario.neighbours
        write_each(batch, {'control.mode': np.where(
            np.arange(batch.count) >= batch.count - others, POSITION, np.nan)})
    position, attitude = level_start(batch, position, attitude)
    if scenario.is_trimmed:
        found = trim(batch, position, attitude, velocity, others)
        runs = slice(batch.count - others)
        attitude[runs], velocity[runs], rpm[runs] = (
            found.attitude[runs], found.velocity[runs], found.rpm[runs])
        suspects = 'the mass and the airspeed' if scenario.vehicle.wings else 'the mass'
        controls = 'rotor speeds' if scenario.vehicle.rotors else 'servo angles'
        for run in np.flatnonzero(~found.is_steady[runs]).tolist():
            errors.setdefault(run, f'no {controls} hold it steady, so it cannot be trimmed; '
                                   f'check {suspects}.')
    batch.reset(position, quaternion_from_rpy(attitude), velocity, rate, rpm)
    if scenario.is_trimmed and found.servo_angles.any():
        set_servos(batch, found.servo_angles)
        batch.settle()
    if scenario.is_trimmed:
        offset_drives(batch)
    return write(late) | errors
