"""A battery: an open-circuit voltage that falls linearly with charge, behind a resistance."""

from drone_sim.physics.kernel.lanes import Tile, lanes, maximum, minimum, sqrt, where
from drone_sim.physics.model import INSTANTS, Model, Phase
from drone_sim.physics.tiles import Tiles
from drone_sim.quantity import FRACTION, RADPS_PER_RPM, Quantity

# The speed limit follows the voltage this slowly, or sag and load would chase each other.
_LIMIT_LAG_S = 0.02
_TINY = 1e-12
_AFTER, _START = int(Phase.AFTER), int(Phase.START)


def battery(tile: Tile, phase: int) -> None:
    for i in lanes(tile):
        shaft = 0.0
        for index in range(tile.rotor_count):
            rotor = tile.rotors[index]
            rpm = rotor.rpm[i]
            shaft += rotor.efficiency[i] * rotor.km_per_rpm2[i] * rpm * rpm * rpm
        watts = (shaft * tile.density_ratio[i] * RADPS_PER_RPM / tile.battery_efficiency[i]
                 + tile.battery_idle_power[i])

        present, full = tile.battery_capacity_ah[i] > 0.0, tile.battery_voltage_full[i]
        charge = maximum(tile.battery_initial_charge[i] - tile.charge_used[i], 0.0)
        empty = tile.battery_voltage_empty[i]
        source = where(charge > 0.0, empty + charge * (full - empty), 0.0)
        # V = E - R·I and P = V·I. Past E²/4R the battery can give no more.
        margin = source * source - 4.0 * tile.battery_resistance[i] * watts
        volts = 0.5 * (source + sqrt(maximum(margin, 0.0)))
        amperes = where(present & (charge > 0.0), watts / maximum(volts, _TINY), 0.0)
        tile.battery_charge[i], tile.battery_voltage[i] = charge, volts
        tile.battery_current[i] = amperes

        sag, lagging = where(present, 1.0 - volts / maximum(full, _TINY), 0.0), tile.supply_sag[i]
        if phase == _AFTER:
            capacity_as = 3600.0 * maximum(tile.battery_capacity_ah[i], _TINY)
            tile.charge_used[i] += amperes * tile.dt / capacity_as
            share = minimum(tile.dt / _LIMIT_LAG_S, 0.2)
            tile.supply_sag[i] = where(charge > 0.0, lagging + share * (sag - lagging), sag)
        elif phase == _START:
            tile.supply_sag[i] = where(tile.step_count[i] == 0.0, sag, lagging)


def _no_sag_while_off(tiles: Tiles) -> None:
    tiles.write('supply_sag', tiles.read('supply_sag') * (tiles.read('battery_capacity_ah') > 0))


BATTERY = Model(
    battery, (Phase.AFTER, *INSTANTS), switches=('battery_capacity_ah',),
    quantities=(
        Quantity('battery.initial_charge', '1', 'Charge at a reset; a change also acts at once',
                 FRACTION, default=1),
        Quantity('battery.charge', '1', 'Charge that is left', needs='battery.capacity_ah'),
        Quantity('battery.voltage', 'V', 'Voltage under the load', needs='battery.capacity_ah'),
        Quantity('battery.current', 'A', 'Current drawn', needs='battery.capacity_ah')),
    state={'charge_used': 1, 'supply_sag': 1},
    derive=_no_sag_while_off, derived_from=('battery_capacity_ah',))
