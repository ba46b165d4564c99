"""The simulator beside real measurements. Each function gives what was measured, and our values.

The models were fitted to the first, third, fifth and so on of the flights by name. These functions
take the others.
"""

import csv

import numpy as np

from drone_sim import Airspace, Simulation, load_vehicle
from drone_sim.analysis.performance import performance
from drone_sim.fit.battery import fit_battery
from drone_sim.logs.discharges import read_discharges
from drone_sim.logs.units import Hints
from drone_sim.vehicle.loader import vehicle_from_text
from support import G, shared_file

GRAM, INCH = G / 1000, 0.0254
# The RMS error in grams of the network of Neural-Swarm2.
NETWORK = {'small_on_small': 1.78, 'large_on_small': 2.48, 'small_on_large': 2.80,
           'large_on_large': 3.82, 'small': 0.77, 'large': 1.08}
_Z_AT_REST = {'small': 0.05, 'large': 0.06}
# The data give neither sizes nor motors, so these are guesses: the arm and the body in m, the
# cells, and a motor's KV, resistance and idle current.
_DRONES = {'iris': (0.275, '0.2 0.1 0.07', 3, 850, 0.136, 0.6),
           'matrice100': (0.325, '0.25 0.2 0.1', 6, 350, 0.21, 0.35),
           'mavic2': (0.177, '0.2 0.08 0.06', 4, 1040, 0.1, 0.6),
           'phantom4rtk': (0.175, '0.16 0.12 0.09', 4, 800, 0.12, 0.5),
           'solo': (0.23, '0.25 0.11 0.08', 4, 880, 0.11, 0.7)}


def multirotor(parameters, settings=''):
    return vehicle_from_text(
        '<robot name="a" xmlns:xacro="http://www.ros.org/wiki/xacro">'
        '<xacro:include filename="$(find drone_sim)/urdf/multirotor.xacro"/>'
        f'<xacro:multirotor {parameters}/><drone_sim>{settings}</drone_sim></robot>', 'a.xacro')


def _vehicle(size):
    """The large one's sizes are those of a Parrot Mambo's frame, with hubs 3 cm up."""
    return load_vehicle('crazyflie') if size == 'small' else multirotor(
        'arm_length="0.0625" body_mass="0.047" body_size="0.05 0.03 0.047" motor_mass="0.005" '
        'diameter="0.065" kf_per_rpm2="8e-10"')


def _rpm(vehicle, grams):
    return np.sqrt(grams * GRAM / (4 * vehicle.rotors[0].kf_per_rpm2))


def _held_out(name):
    rows = np.genfromtxt(shared_file(f'measurements/{name}.csv'), delimiter=',', names=True,
                         dtype=None, encoding='utf-8')
    return rows[np.isin(rows['flight'], np.unique(rows['flight'])[1::2])]


def _columns(rows, prefix, names):
    return np.column_stack([rows[prefix + name] for name in names.split()])


def downwash(pair):
    """The distance sideways, and the forces in grams, where that is under 15 cm."""
    rows = _held_out(f'downwash/{pair}')
    aside = np.hypot(rows['o_x'] - rows['x'], rows['o_y'] - rows['y'])
    is_in_wake = (rows['o_z'] > rows['z']) & (aside < 0.15)
    rows = rows[is_in_wake]
    airspace, states = Airspace(), {}
    for prefix, size in zip(('o_', ''), pair.split('_on_'), strict=True):
        handle = airspace.add(f'{prefix}drone', vehicle := _vehicle(size),
                              properties={'collision.with_vehicles': 0})
        states[handle] = (*(_columns(rows, prefix, names) for names in
                            ('x y z', 'qx qy qz qw', 'vx vy vz')),
                          _rpm(vehicle, rows[f'{prefix}thrust_g']))
    ours = []
    for index in range(len(rows)):
        for handle, (position, orientation, velocity, rpm) in states.items():
            handle.reset(position[index], orientation[index], velocity[index], rpm=rpm[index])
        ours.append(handle['downwash.force'][0] / GRAM)
    return aside[is_in_wake], -rows['force_g'], np.array(ours)


def ground_effect(size):
    """The height over that at rest, and the extra thrust in grams, under z = 0.15."""
    rows, vehicle = _held_out(f'ground_effect/{size}'), _vehicle(size)
    rows = rows[rows['z'] < 0.15]
    sim, lift = Simulation(vehicle, len(rows)), []
    heights = rows['z'] - _Z_AT_REST[size]
    for rise in (sim['position.z'][0], 100):
        sim.reset(np.outer(heights + rise, (0, 0, 1)), _columns(rows, '', 'qx qy qz qw'),
                  _columns(rows, '', 'vx vy vz'),
                  rpm=np.outer(_rpm(vehicle, rows['thrust_g']), np.ones(4)))
        lift.append(vehicle.mass * sim.state.specific_force[:, 2] / GRAM)
    return heights, rows['force_g'], lift[0] - lift[1]


def _figures(row, with_motors):
    """From the tutorial's inputs, or else from the propeller and the battery alone."""
    arm, body, cells, kv, ohms, idle = _DRONES[row['vehicle'].partition('_')[0]]
    mass, chemistry = float(row['mass_kg']), 'lihv' if row.get('lihv') == '1' else 'lipo'
    motor = f'kv="{kv}" resistance="{2 * ohms}" idle_current="{idle}"' * with_motors
    losses = f'resistance="{0.005 * cells}" idle_power="8"' * with_motors
    return performance(multirotor(
        f'arm_length="{arm}" body_mass="{0.8 * mass}" body_size="{body}" {motor} '
        f'motor_mass="{0.05 * mass}" diameter="{INCH * float(row["diameter_in"])}" '
        f'pitch="{INCH * float(row["pitch_in"])}"',
        f'<battery capacity_ah="{row.get("capacity_ah", 4)}" cells="{cells}" {losses} '
        f'chemistry="{chemistry}"/><drag from_shapes="true"/>'))


def _table(name):
    with shared_file(f'measurements/{name}.csv').open() as file:
        return list(csv.DictReader(file))


def endurance(with_motors):
    """The makers' flight times and ours, in minutes."""
    return np.transpose([(float(row['published_min']), _figures(row, with_motors).endurance / 60)
                         for row in _table('power/endurance')])


def power(with_motors):
    """By source: the speeds, the watts that were measured, and ours."""
    found, curves = {}, {}
    for row in _table('power/power'):
        if (key := (row['vehicle'], row['mass_kg'])) not in curves:
            curves[key] = _figures(row, with_motors)
        speed, curve = float(row['speed']), curves[key]
        found.setdefault(row['vehicle'], []).append(
            (speed, float(row['power_w']), np.interp(speed, curve.speeds, curve.powers)))
    return {name: np.transpose(sorted(rows)) for name, rows in found.items()}


def battery(name):
    """For each held-out flight, from full: the A·h that were drawn, a cell's volts, and ours."""
    flights = read_discharges(shared_file(f'measurements/battery/{name}.csv'), Hints(), [])
    fit, found = fit_battery(flights[::2], 'lipo', None, None), []
    for flight in flights[1::2]:
        used = np.cumsum(flight.amperes * np.diff(flight.times, prepend=0)) / 3600
        ours = np.interp(1 - used / fit.capacity_ah, *fit.table.T)
        found.append((used, flight.volts / fit.cells,
                      ours - fit.resistance * flight.amperes / fit.cells))
    return found


def x8_reference():
    return {row['derivative']: float(row['reference']) for row in _table('wings/x8')}


def rms(measured, ours):
    return float(np.sqrt(np.mean((ours - measured)**2)))
