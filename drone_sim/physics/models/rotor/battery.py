"""A battery: an open-circuit voltage that falls with the charge, behind a resistance."""

from drone_sim.kernel.elementary import power
from drone_sim.kernel.lanes import (
    Lane,
    Real,
    Tile,
    any_lane,
    lanes,
    maximum,
    minimum,
    sqrt,
    where,
)
from drone_sim.physics.curves import curve_at
from drone_sim.physics.model import INSTANTS, Model, Phase, refusing
from drone_sim.physics.models.rotor.dc_motor import motor_watts
from drone_sim.physics.models.rotor.motors import within_limits
from drone_sim.quantity import FRACTION, Quantity
from drone_sim.vehicle.constants import CONFLICTS, constants_of
from drone_sim.vehicle.xml.curve import corners_of

# The speed limit follows the voltage this slowly, or sag and load would chase each other.
_LIMIT_LAG_S = 0.02
_TINY, _ROUNDS = 1e-12, 12


def rotor_watts(tile: Tile, i: Lane, as_commanded: bool, share: Real) -> Real:
    watts, supply = 0.0, 1.0 - tile.battery_sag[i]
    for rotor in tile.rotors:
        rpm = within_limits(rotor, i, supply) if as_commanded else rotor.rpm[i]
        watts += motor_watts(tile, rotor, i, share * abs(rpm))
    return watts / tile.battery_efficiency[i]


def source_of(tile: Tile, i: Lane) -> tuple[Real, Real]:
    """The charge, and the open-circuit voltage E."""
    charge = maximum(tile.battery_initial_charge[i] - tile.battery_charge_used[i], 0.0)
    full, empty = tile.battery_voltage_full[i], tile.battery_voltage_empty[i]
    share = curve_at(tile.battery_curve, 0, len(tile.battery_curve), 0.0, charge)
    return charge, where(charge > 0.0, empty + share * (full - empty), 0.0)


def brown_out(tile: Tile, _: int) -> None:
    """No source gives more than E²/4R, so all speeds are cut alike to what that can drive."""
    for i in lanes(tile):
        source, load = source_of(tile, i)[1], 4.0 * tile.battery_resistance[i]
        spare = maximum(source * source - load * tile.battery_idle_power[i], 0.0)
        wanted = load * rotor_watts(tile, i, True, 1.0)
        is_short, cut = (tile.battery_capacity_ah[i] > 0.0) & (wanted > spare), 0.0
        if any_lane(is_short):
            share = 1.0
            # A propeller's power goes as the cube, and only a motor's losses take more rounds.
            for _round in range(_ROUNDS):
                wanted = maximum(load * rotor_watts(tile, i, True, share), _TINY)
                share = minimum(share * power(maximum(spare / wanted, 1e-30), 1 / 3), 1.0)
            cut = where(is_short, 1.0 - share, 0.0)
        tile.brownout[i] = cut


def battery(tile: Tile, phase: int) -> None:
    for i in lanes(tile):
        watts = rotor_watts(tile, i, False, 1.0) + tile.battery_idle_power[i]
        present, full = tile.battery_capacity_ah[i] > 0.0, tile.battery_voltage_full[i]
        (charge, source), resistance = source_of(tile, i), tile.battery_resistance[i]
        # V = E - R·I and P = V·I. What rotors take past E²/4R comes from their slowing down.
        margin = source * source - 4.0 * resistance * watts
        volts = 0.5 * (source + sqrt(maximum(margin, 0.0)))
        amperes = where(margin < 0.0, volts, watts) / maximum(
            where(margin < 0.0, resistance, volts), _TINY)
        amperes = where(present & (charge > 0.0), amperes, 0.0)
        tile.battery_charge[i], tile.battery_voltage[i] = charge, volts
        tile.battery_current[i] = amperes

        sag, lagging = where(present, 1.0 - volts / maximum(full, _TINY), 0.0), tile.battery_sag[i]
        if phase == Phase.AFTER:
            capacity_as = 3600.0 * maximum(tile.battery_capacity_ah[i], _TINY)
            tile.battery_charge_used[i] += amperes * tile.dt / capacity_as
            share = minimum(tile.dt / _LIMIT_LAG_S, 0.2)
            tile.battery_sag[i] = where(charge > 0.0, lagging + share * (sag - lagging), sag)
        elif phase == Phase.START:
            tile.battery_sag[i] = where(tile.step_count[i] == 0.0, sag, lagging)


def _no_sag_while_off(tile: Tile) -> None:
    for i in lanes(tile):
        present = tile.battery_capacity_ah[i] > 0.0
        tile.battery_sag[i] = where(present, tile.battery_sag[i], 0.0)
        tile.brownout[i] = where(present, tile.brownout[i], 0.0)


BROWNOUT = Model(brown_out, (Phase.BEFORE,), switches=('battery_capacity_ah',),
                 state={'brownout': 1})
BATTERY = Model(
    battery, (Phase.AFTER, *INSTANTS), switches=('battery_capacity_ah',),
    quantities=(
        Quantity('battery.initial_charge', '1', 'Charge at a reset; a change also acts at once',
                 FRACTION, default=1),
        Quantity('battery.charge', '1', 'Charge that is left', needs='battery.capacity_ah'),
        Quantity('battery.charge_used', '1', 'Charge that was drawn since the reset'),
        Quantity('battery.sag', '1', "Share of voltage_full that the rotors' limits have lost"),
        Quantity('battery.voltage', 'V', 'Voltage under the load', needs='battery.capacity_ah'),
        Quantity('battery.current', 'A', 'Current drawn', needs='battery.capacity_ah')),
    state={'battery_charge_used': 1, 'battery_sag': 1},
    tables={'battery_curve': 2},
    describe=lambda vehicle, _: {'battery_curve': corners_of(vehicle.battery_curve)},
    derive=_no_sag_while_off,
    rules=(refusing(CONFLICTS['battery'], constants_of('battery')),))
