"""Steady flight at many speeds at once."""

from dataclasses import dataclass

import numpy as np

from drone_sim.analysis.trim import idle_rotors, solve_trim, trials_for
from drone_sim.analysis.wind_tunnel import WindTunnel
from drone_sim.analysis.wing_trim import TRIALS, solve_wing_trim
from drone_sim.physics.model import Phase
from drone_sim.physics.models.rotor.battery import BATTERY, rotor_watts, source_of
from drone_sim.physics.models.rotor.dc_motor import DC_MOTOR
from drone_sim.physics.models.rotor.motors import top_speed
from drone_sim.quantity import Array, Mask
from drone_sim.vehicle import Vehicle


@dataclass(frozen=True, eq=False)
class SteadyFlight:
    """One entry for each case."""

    is_balanced: Mask
    effort: Array  # the largest share that it takes of a rotor's top speed, or of the most power
    watts: Array  # from the battery; or without one, at the shafts
    amperes: Array

    @property
    def is_possible(self) -> Mask:
        return self.is_balanced & (self.effort <= 1)


def steady_flight(vehicle: Vehicle, velocity: Array, charge: Array,
                  on_wings: bool = False) -> SteadyFlight:
    """In standard air, with the nose along x. Rotors run as fast as it takes."""
    # A pusher stays off. A rotor that could lift may help.
    uses_idle = any(rotor.axis[2] > 0.1 and is_idle for rotor, is_idle in zip(
        vehicle.rotors, idle_rotors(vehicle.hover_rpm), strict=True))
    cases, trials = len(velocity), TRIALS if on_wings else trials_for(vehicle)
    tunnel = WindTunnel(vehicle, (trials, cases))
    tiles, tile = tunnel.tiles, tunnel.tile
    tiles.write('battery_initial_charge', np.tile(charge, trials))

    def by_case(values: Array) -> Array:
        return np.resize(values, cases)  # The first trial is the solution.

    with np.errstate(all='ignore'):  # in lanes that hold no vehicle, and past all limits
        no_top = np.full((cases, len(vehicle.rotors)), np.inf)
        found = solve_wing_trim(tunnel.accelerations, velocity, vehicle, no_top) if on_wings else (
            solve_trim(tunnel.accelerations, velocity, np.zeros(cases), vehicle, uses_idle,
                       no_top))
        BATTERY.run(tile, Phase.START)
        DC_MOTOR.run(tile, Phase.BEFORE)
        watts = by_case(rotor_watts(tile, 0, False, 1.0) + tile.battery_idle_power[0])
        efforts = [own / by_case(top_speed(rotor, 0, 1 - tile.battery_sag[0]))
                   for own, rotor in zip(found.rpm.T, tile.rotors, strict=True)]
        if tiles.any('battery_capacity_ah'):
            efforts.append(watts * by_case(4 * tile.battery_resistance[0]
                                           / source_of(tile, 0)[1]**2))
    return SteadyFlight(found.is_steady, np.nan_to_num(efforts).max(axis=0), watts,
                        by_case(tiles.read('battery_current')))
