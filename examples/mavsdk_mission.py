"""Fly a mission with MAVSDK 4, and exit with 1 unless it passes each waypoint and lands.

    drone-sim sitl px4 x500 --program PX4-Autopilot/build/px4_sitl_default/bin/px4
    python examples/mavsdk_mission.py [CONNECTION]
"""

import math
import sys
import time

from mavsdk import Autopilot, ComponentType, Configuration, ConnectionResult, Mavsdk, MavsdkError
from mavsdk.plugins.action import Action
from mavsdk.plugins.mission_raw import MissionItem, MissionRaw
from mavsdk.plugins.telemetry import Telemetry

CORNERS = [(20, 0), (20, 20), (0, 20)]  # north and east of the start, in m. It lands at the last.
HEIGHT, TOLERANCE = 8.0, 3.0  # m
METRES_PER_DEGREE = 111_200
WAYPOINT, LAND, TAKEOFF, ABOVE_HOME = 16, 21, 22, 6  # MAVLink's commands, and a frame


def wait_until(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            sys.exit(f'Waited {seconds} s in vain for {what}.')
        time.sleep(0.1)


def fly(system):
    """Return the positions on the way: north, east and up from the start."""
    telemetry, mission = Telemetry(system), MissionRaw(system)
    telemetry.set_rate_position(10)  # ArduPilot sends only what it is asked for.
    telemetry.set_rate_home(1)
    telemetry.set_rate_health(1)
    wait_until(telemetry.health_all_ok, 'the vehicle to be ready')
    start = telemetry.position()
    east_per_degree = METRES_PER_DEGREE * math.cos(math.radians(start.latitude_deg))

    steps = [(TAKEOFF, (0, 0)), *((WAYPOINT, corner) for corner in CORNERS), (LAND, CORNERS[-1])]
    if system.autopilot_type() == Autopilot.ARDUPILOT:
        steps.insert(0, (WAYPOINT, (0, 0)))  # Its first item stands for home.
    mission.upload_mission([
        MissionItem(seq=index, frame=ABOVE_HOME, command=command, current=int(index == 0),
                    autocontinue=1, param4=math.nan, z=0 if command == LAND else HEIGHT,
                    x=round(1e7 * (start.latitude_deg + north / METRES_PER_DEGREE)),
                    y=round(1e7 * (start.longitude_deg + east / east_per_degree)))
        for index, (command, (north, east)) in enumerate(steps)])

    track = []
    telemetry.subscribe_position(lambda position, _: track.append((
        (position.latitude_deg - start.latitude_deg) * METRES_PER_DEGREE,
        (position.longitude_deg - start.longitude_deg) * east_per_degree,
        position.relative_altitude_m)))
    Action(system).arm()
    mission.start_mission()
    wait_until(telemetry.armed, 'it to arm')
    wait_until(lambda: not telemetry.armed(), 'it to land and disarm')
    return list(track)


connection = sys.argv[1] if sys.argv[1:] else 'udpin://127.0.0.1:14540'
with Mavsdk(Configuration.create_with_component_type(ComponentType.GROUND_STATION)) as mavsdk:
    if mavsdk.add_any_connection(connection) != ConnectionResult.SUCCESS:
        sys.exit(f'{connection} cannot be opened.')
    if not (system := mavsdk.first_autopilot(30)):
        sys.exit(f'No autopilot answers on {connection}; start drone-sim sitl first.')
    try:
        track = fly(system)
    except MavsdkError as error:
        sys.exit(f'The autopilot refuses: {error}')

misses = [min(math.dist(place, (*corner, HEIGHT)) for place in track) for corner in CORNERS]
landing = math.dist(track[-1], (*CORNERS[-1], 0))
print(f'It passed within {max(misses):.1f} m of each waypoint, and landed {landing:.1f} m off.')
sys.exit(0 if max(*misses, landing) < TOLERANCE else 1)
