"""No item of a mission is lost or changed in silence on its way to a firmware."""

import math

import pytest

from drone_sim import load_vehicle
from drone_sim.autopilot.ardupilot.link import ArduPilotLink
from drone_sim.autopilot.ardupilot.missions import for_ardupilot
from drone_sim.autopilot.ground_station.mission_upload import changes
from drone_sim.autopilot.missions.items import Item
from drone_sim.autopilot.px4.missions import for_px4
from drone_sim.physics.geodesy import world_from_geodetic
from drone_sim.scenario import load_scenario, run_scenario
from support import scenario_file
from support.autopilots import HOP, toy_program

HOME, START, THERE = (47.0, 8.0, 400.0), (0.0, 0.0, 0.0), (47.001, 8.002)
COPTER, PLANE, VTOL = (ArduPilotLink.airframe_of(load_vehicle(name))
                       for name in ('f450', 'aeroplane', 'quadplane'))


def row(command, *numbers, place=(0, 0, 0), frame=3):
    """As Mission Planner saves it."""
    return Item(command, frame, place, (*numbers, 0, 0, 0, 0)[:4])


def test_zeros_mean_here_for_px4():
    items = for_px4([row(22, place=(0, 0, 10)), row(16, place=(*THERE, 420), frame=0), row(19, 5),
                     row(16, place=(math.nan, math.nan, 30)), row(21)], HOME, START, COPTER)
    assert [(item.frame, *item.place) for item in items] == [
        (3, 47, 8, 10), (0, *THERE, 420), (0, *THERE, 420), (3, *THERE, 30), (3, *THERE, 0)]


def test_px4_gets_commands_without_a_frame():
    items = for_px4([row(178, 1, 3), row(177, 1, 2), row(189, place=(*THERE, 5)), row(20)],
                    HOME, START, COPTER)
    assert [(item.command, item.frame, *item.numbers[:2]) for item in items] == [
        (178, 2, 1, 3), (177, 2, 0, 2), (189, 2, 0, 0), (20, 2, 0, 0)]


def test_px4_does_not_take_a_region_of_interest_for_none():
    items = for_px4([row(201, place=(*THERE, 2)), row(201)], HOME, START, COPTER)
    assert [(item.command, item.frame, *item.place) for item in items] == [
        (195, 3, *THERE, 2), (197, 2, 0, 0, 0)]


def test_a_cameras_command_is_not_scaled_as_a_latitude():
    _, shot, landing = for_ardupilot([row(203, place=(1, 0, 0)), row(189, place=(*THERE, 5))],
                                     HOME, START, COPTER)
    assert (shot.frame, shot.place, landing.frame) == (2, (1, 0, 0), 3)


def test_only_our_own_hold_becomes_a_loiter_under_arduplane():
    ours, written = Item(16, numbers=(8, 0, 0, math.nan)), row(16, 8, place=(*THERE, 50))
    _, hold, waypoint = for_ardupilot([ours, written], HOME, START, PLANE)
    assert (hold.command, hold.numbers[0], waypoint) == (19, 8, written)


@pytest.mark.parametrize(('held', 'found'), [
    (Item(16, 6, (47.00000004, 8, 9.99), (2, 5, 1, 270), False), []),
    (Item(16, 3, (47, 8, 10), (0, 0, 0, -90)),
     ['param1 is 0, not 2', 'autocontinue is 1, not 0']),
    (Item(19, 3, (47, 8, 10), (2, 0, 0, -90), False), ['the command is 19, not 16'])])
def test_rounding_and_defaults_are_no_changes(held, found):
    assert changes(Item(16, 3, (47, 8, 10), (2, 0, math.nan, -90), False), held) == found


def test_what_the_firmware_did_not_keep_is_told(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv('DRONE_SIM_ARDUPILOT', str(toy_program(tmp_path)))
    assert run_scenario(load_scenario(scenario_file(tmp_path, HOP), {
        'autopilot.mission': '[{takeoff: 1}, {hold: 2.5}, land]', 'duration': 0.1})).passed
    assert ('all of the mission: in item 2, command 16 (MAV_CMD_NAV_WAYPOINT), param1 is 2, not '
            '2.5.') in caplog.text


@pytest.mark.parametrize('takeoff', [Item(22, place=(math.nan, math.nan, 20)),
                                     row(22, place=(0, 0, 20))], ids=['ours', 'of a file'])
def test_px4s_aeroplane_takes_off_straight_ahead(takeoff):
    item, = for_px4([takeoff], HOME, START, PLANE, yaw=math.pi / 2)
    east, north, _ = world_from_geodetic(HOME, (*item.place[:2], HOME[2]))
    assert (abs(east) < 0.01, north > 50, item.place[2]) == (True, True, 20)


def test_a_files_takeoff_keeps_its_place_under_px4():
    assert for_px4([row(22, place=(*THERE, 20))], HOME, START, PLANE)[0].place == (*THERE, 20)


def test_our_mission_goes_on_the_wings_toward_its_first_waypoint_under_px4():
    takeoff, *_ = for_px4([Item(22, place=(math.nan, math.nan, 20)), Item(16, place=(0, 300, 30))],
                          HOME, START, VTOL)
    east, north, _ = world_from_geodetic(HOME, (*takeoff.place[:2], HOME[2]))
    assert (takeoff.command, round(east), round(north)) == (84, 0, 150)


def test_a_files_vtol_stays_on_its_rotors_under_px4_unless_it_says_otherwise():
    items = [row(22, place=(*THERE, 20)), row(16, 5, place=(*THERE, 30))]
    assert for_px4(items, HOME, START, VTOL) == items


@pytest.mark.parametrize('airframe', [PLANE, VTOL], ids=['aeroplane', 'quadplane'])
def test_our_hold_after_the_takeoff_circles_over_the_start_under_px4(airframe):
    _, hold, _ = for_px4([Item(22, place=(math.nan, math.nan, 20)), Item(16, numbers=(9, 0, 0, 0)),
                          Item(16, place=(0, 300, 30))], HOME, START, airframe)
    assert (hold.command, hold.place) == (19, pytest.approx((*HOME[:2], 20)))
