"""The cost of the links, beside that of the real firmwares at their other end."""

import contextlib
import math
import os
import time

from common import children_seconds, figure, machine, table, write_section

from drone_sim import Airspace, load_vehicle
from drone_sim.autopilot.firmwares import FIRMWARES
from drone_sim.autopilot.link import step_with
from drone_sim.autopilot.missions.items import TAKEOFF, WAYPOINT, Item
from drone_sim.autopilot.options import Options
from drone_sim.autopilot.program import find_program, variable_of
from drone_sim.share import share_directory
from drone_sim.world import make_world

MISSION = (Item(TAKEOFF, place=(math.nan, math.nan, 10)), Item(WAYPOINT, place=(2000, 0, 10)))
# With every reading. It hovers over a marker, so that each image is rendered and searched.
EQUIPPED = share_directory() / 'examples' / 'autopilot_quad.urdf.xacro'
HOVER = (Item(TAKEOFF, place=(math.nan, math.nan, 5)), Item(WAYPOINT, numbers=(99, 0, 0, 0)))
PAD_AND_WALL = [{'name': 'pad', 'marker': {'family': 'apriltag_36h11', 'id': 7, 'size': 0.8},
                 'position': [1, 0, 0.01]},
                {'name': 'wall', 'box': [0.5, 6, 12], 'position': [10, 0, 6]}]
ROUND_STEPS, ROUNDS = 5000, 8


def measure(firmware: str, cores: set[int], is_equipped: bool) -> list[str]:
    os.sched_setaffinity(0, cores)  # The firmware inherits it.
    kind = FIRMWARES.load(firmware)
    airspace = Airspace(world=make_world(PAD_AND_WALL) if is_equipped else None)
    vehicle = load_vehicle(EQUIPPED if is_equipped else 'f450')
    handle = airspace.add('f450', kind.prepare(vehicle)[0])
    mission = HOVER if is_equipped else MISSION
    options = Options(program=find_program(firmware), is_scripted=True,
                      mission=() if kind.HAS_STICKS else mission)
    before_s, physics_s, rounds = children_seconds(), 0.0, []

    def advance(steps: int) -> None:
        nonlocal physics_s
        start = time.perf_counter()
        airspace.step(steps)
        physics_s += time.perf_counter() - start

    with contextlib.closing(kind(handle, options, lambda _: None)) as link:
        while not link.status.is_armed:
            handle['rc.arm'] = link.status.is_ready
            step_with([link], advance, 100)
        for _ in range(ROUNDS):
            physics_s, left = 0.0, ROUND_STEPS
            real, cpu = time.perf_counter(), time.process_time()
            while left:
                left -= step_with([link], advance, left)
            rounds.append((time.process_time() - cpu - physics_s, physics_s,
                           time.perf_counter() - real))
    link_us, physics_us, real_us = (1e6 * sorted(times)[ROUNDS // 2] / ROUND_STEPS
                                    for times in zip(*rounds, strict=True))
    firmware_us = 1e3 * (children_seconds() - before_s) / airspace.time
    return [kind.NAME, figure(link_us), figure(physics_us), figure(firmware_us),
            f'{link_us / firmware_us:.2f}', f'{1000 / real_us:.1f}']


def main() -> None:
    if missing := [variable_of(name) for name in FIRMWARES.names if not find_program(name)]:
        print(f'The autopilots are left out; set {", ".join(missing)} to include them.')
        return
    cores = os.sched_getaffinity(0)
    rows = []
    for firmware in FIRMWARES.names:
        for is_equipped in (False, True) if FIRMWARES.load(firmware).READINGS else (False,):
            for chosen, label in (({min(cores)}, 'one core'), (cores, 'all cores')):
                name, *figures = measure(firmware, chosen, is_equipped)
                readings = ' with every reading' if is_equipped else ''
                rows.append([f'{name}{readings}, {label}', *figures])
    write_section('autopilot', table(
        ['Case', 'The link, µs', 'The physics, µs', 'The firmware, µs', 'Link over firmware',
         'Times real time'], rows), machine('pymavlink'))


if __name__ == '__main__':
    main()
