"""What the live view's controls do, and what it tells. No browser is needed for that."""

import contextlib
import math
import re
import signal
import subprocess
import sys
import time
import urllib.request

import numpy as np
import pytest

from drone_sim import Airspace, Simulation, load_vehicle
from drone_sim.display import LiveView
from drone_sim.display.live.crash import CrashDetector
from drone_sim.display.live.goal import goal_at, stop_before
from drone_sim.display.live.host import host_of
from drone_sim.display.meshes import meshes_of
from drone_sim.display.surfaces import Surfaces
from drone_sim.ros.sandbox import running
from drone_sim.vehicle.geometry.drawing import radius_of
from drone_sim.world import load_world, make_world
from support import need
from support.example_package import TETHERED_QUAD
from support.live import (
    browser_of,
    change,
    click,
    controls_of,
    free_port,
    messages_to,
    send,
    update_until,
    wait_for,
)

need('viser')

WALL_X = 3.9  # the near face of the yard's wall, which is 2 m high


def hovering():
    vehicle = load_vehicle('f450')
    sim = Simulation(vehicle, controller='position', world='yard')
    sim.reset((0, 0, 1), rpm=vehicle.hover_rpm)
    return sim


class Page:
    """It takes each request and draws each frame at once, whatever the clock says."""

    def __init__(self, view, browser):
        self.view, self.browser, self.panel = view, browser, view._panel
        wait_for(lambda: view._is_watched)
        self.draw()

    def draw(self):
        self.view._frame_at = self.view._full_at = 0
        self.view._serve()

    def send(self, message):
        send(self.browser, message)
        wait_for(lambda: not self.panel.requests.empty())
        self.draw()

    def set(self, label, value=True):
        self.send(change(controls_of(self.view)[label], value))

    def click(self, camera, target):
        self.send(click(np.add(camera, self.panel._scene.root.position).tolist(),
                        np.subtract(target, camera).tolist()))

    def fly(self, source, seconds):
        for _ in range(round(seconds / 0.05)):
            source.step(steps=50)
            self.draw()

    @property
    def picture(self):
        return self.panel._scene.pictures[self.panel.chosen]

    @property
    def plots(self):
        return self.panel._instruments._plots


@contextlib.contextmanager
def page_of(source):
    with LiveView(source, free_port()) as view, browser_of(view.url) as browser:
        yield Page(view, browser)


@pytest.fixture(scope='module')
def yard():
    return Surfaces(meshes_of(load_world('yard').visuals, 10_000), 0.0)


def unit(vector):
    return np.array(vector) / np.linalg.norm(vector)


@pytest.mark.parametrize(('camera', 'target', 'goal'), [
    ((0, -5, 3), (1, -4, 0), (1, -4, 1)),  # the ground
    ((0, 0, 3), (2, 0, 0.5), (2, 0, 1.5)),  # the platform's top
    ((0, 1, 3), (WALL_X, 1, 1.6), (WALL_X - 0.5, 1, 1.6)),
    ((0, 1, 3), (WALL_X, 1, 0.1), (WALL_X - 0.5, 1, 1)),
    ((9, 1, 3), (4.1, 1, 1.6), (4.6, 1, 1.6))])
def test_a_goal_is_over_a_floor_and_before_a_wall(yard, camera, target, goal):
    hit = yard.first_hit(np.array(camera, float), unit(np.subtract(target, camera)))
    assert hit.point == pytest.approx(target)
    assert goal_at(yard, hit, height=1, radius=0.2) == pytest.approx(goal)


@pytest.mark.parametrize('direction', [(0, 0, 1), (1, 0, 0), (0, -1, 0.01)])
def test_a_click_on_the_sky_hits_nothing(yard, direction):
    assert yard.first_hit(np.array([0.0, 0, 5]), unit(direction)) is None


def test_a_goal_behind_a_wall_is_brought_before_it(yard):
    start = np.array([0.0, 0, 1])
    assert stop_before(yard, start, np.array([7.8, 2, 1]), 0.2) == pytest.approx(
        (WALL_X - 0.5, (WALL_X - 0.5) * 2 / 7.8, 1))
    assert stop_before(yard, start, np.array([7.8, 0, 4]), 0.2) is None
    assert stop_before(yard, start, np.array([-2.0, -2, 0]), 0.2) is None  # a landing


@pytest.mark.parametrize(('aside', 'stop_x'), [(0.3, 3.9 - 0.4), (0.4, None)])
def test_a_goal_is_brought_before_an_edge_that_only_the_rotors_would_touch(aside, stop_x):
    world = make_world([{'box': [0.2, 2, 2], 'position': [4, -1, 1]}])
    stop = stop_before(Surfaces(meshes_of(world.visuals, 100), 0.0), np.array([0, aside, 1]),
                       np.array([8, aside, 1]), 0.2)
    assert stop == (stop_x and pytest.approx((stop_x, aside, 1)))


@pytest.mark.parametrize(('start', 'goal'), [
    ((2, 0, 0.499), (-3, 0, 1)), ((0, 0, 3), (2, 0, 0.5)), ((2, 0, 0.5), (2, 0, 3)),
    ((3.65, 1, 1), (0, 1, 1))], ids=['off a roof', 'onto a roof', 'straight up', 'off a wall'])
def test_what_it_stands_on_or_leaves_is_not_in_the_way(yard, start, goal):
    assert stop_before(yard, np.array(start, float), np.array(goal, float), 0.2) is None


def test_no_click_in_a_forest_leads_into_a_tree(f450):
    sim = Simulation(f450, 64, controller='position', world='forest')
    forest = Surfaces(meshes_of(load_world('forest').visuals, 500_000), 0.0)
    start, camera, radius = np.array([0, 0, 1.0]), np.array([-2, -3, 3.0]), radius_of(f450)
    goals = []
    for target in np.random.default_rng(1).uniform((-8, -8, 0), (8, 8, 1), (64, 3)):
        goal = goal_at(forest, forest.first_hit(camera, unit(target - camera)), 1, radius)
        stop = stop_before(forest, start, goal, radius)
        goals.append(goal if stop is None else stop)
    sim.reset(start, rpm=f450.hover_rpm)
    sim.update({f'setpoint.position.{axis}': column
                for axis, column in zip('xyz', np.transpose(goals), strict=True)})
    sim.step(steps=5000)
    assert not sim['collision.count'].any()
    assert np.median(np.linalg.norm(sim.state.position - start, axis=1)) > 2


def test_a_click_on_a_wall_ends_before_it_and_a_reset_takes_the_marker_away():
    sim = hovering()
    with page_of(sim) as page:
        page.click((-2, 0, 3), (WALL_X, 0, 1.5))
        assert page.picture._goal.visible
        sim.step(steps=6000)
        assert sim.state.position[0] == pytest.approx(
            (WALL_X - 0.3 - radius_of(sim.vehicle), 0, 1.5), abs=0.01)
        page.click((9, 0, 9), (7, 0, 0))
        assert 'in the way' in page.panel._notice.content
        sim.step(steps=3000)
        assert sim['collision.count'] == 0
        page.set('Time', 'Reset')
        assert not page.picture._goal.visible

        page.click((-2, 0, 3), (0, -2, 0))
        page.set('Time', 'Reset')  # with no time between them
        assert not page.picture._goal.visible
        page.click((-2, 0, 3), (0, -2, 0))
        page.fly(sim, 0.1)
        sim.reset()  # by the program
        page.draw()
        assert not page.picture._goal.visible


@pytest.mark.parametrize('in_airspace', [False, True])
def test_a_slider_shows_that_the_controller_is_off_until_it_is_handed_back(f450, in_airspace):
    source = flown = hovering()
    if in_airspace:
        source = Airspace()
        flown = source.add('a', f450, position=(0, 0, 1), properties={'control.mode': 1})
    with page_of(source) as page:
        def shown():
            return page.panel._flown_by.value, page.panel._hand_back.visible

        page.set('Rotor 2, rpm', 1000)
        assert shown() == ('the sliders; the controller is off', True)
        page.set('Hand back to the controller')
        assert shown() == ('the built-in controller', False) and flown['control.mode'] == 1

        page.set('Rotor 2, rpm', 1001)
        page.fly(source, 1.5)
        assert 'crashed' in page.panel._crash.content
        page.set('Time', 'Reset')
        assert shown() == ('the built-in controller', False) and page.panel._crash.content == ''


@pytest.mark.parametrize('frame_steps', [10, 33, 150])
@pytest.mark.parametrize(('start', 'crashed_at'), [
    ({'position': (0, 0, 1)}, math.sqrt(2 / 9.81)),
    ({'position': (0, 0, 0.1)}, None),
    ({'position': (0, -5, 0.05), 'velocity': (8, 0, 0)}, None),  # as an aeroplane lands
    ({'position': (3, 0, 1.8), 'velocity': (4, 0, 0)}, 0.17),
    ({'position': (0, 0, 0.1), 'orientation': (1, 0, 0, 0)}, 0.12)])
def test_a_crash_is_a_hard_hit_or_lying_upside_down(f450, start, crashed_at, frame_steps):
    sim = Simulation(f450, world='yard')
    sim.reset(**start)
    detector = CrashDetector(host_of(sim).handles()[0])
    while sim.time < 0.7:
        detector.observe()
        sim.step(steps=frame_steps)
    assert detector.crashed_at == pytest.approx(crashed_at, abs=0.05 + frame_steps * sim.dt)


def test_an_added_model_acts_and_is_plotted_and_starts_over_with_a_reset(example_package):
    sim = Simulation(load_vehicle(TETHERED_QUAD), controller='position')
    sim.update({'tether.stiffness': 10, 'tether.slip': 0.1})
    sim.reset((0, 0, 2.5), rpm=sim.vehicle.hover_rpm)
    with page_of(sim) as page:
        page.set('Add a plot', 'tether.slipped')
        page.fly(sim, 0.2)
        chart, slipped = page.plots['tether.slipped']._chart.content, sim['tether.slipped'][0]
        assert slipped > 0.05 and 'tether.slipped, m' in chart and f'{slipped:g} at 0.2 s' in chart
        page.set('Time', 'Reset')
        assert sim['tether.slipped'] == 0


def test_each_of_three_steps_that_come_together_is_taken():
    host = host_of(hovering())
    host.pause(True)
    for _ in range(3):
        host.step()
    assert [host.must_wait() for _ in range(4)] == [False, False, False, True]


def test_the_time_without_a_browser_is_a_gap_in_plot_and_trail():
    sim = hovering()
    sim['setpoint.position.y'] = -20
    with LiveView(sim, free_port()) as view:
        for _ in range(2):
            with browser_of(view.url) as browser:
                page = Page(view, browser)
                page.fly(sim, 0.5)
            update_until(view, lambda: not view._is_watched)
            sim.step(steps=2000)
        line = re.search(r'class="line" d="(.*?)"', page.plots['position.z']._chart.content)[1]
        assert [part.count('L') for part in line.split('M')[1:]] == [10, 10]
        lengths = np.linalg.norm(np.diff(page.picture._trail.points, axis=1), axis=2)
        assert 0 < lengths.max() < 0.05 * sim['control.max_speed'] * 1.5


def test_one_plot_is_removed_and_the_others_stay():
    with page_of(hovering()) as page:
        page.set('Add a plot', 'mass')
        page.set('Add a plot', 'velocity.x')
        assert '1 at 0 s' in page.plots['mass']._chart.content
        page.set('Remove mass')
        assert list(page.plots) == ['position.z', 'velocity.x']
        assert 'Remove mass' not in controls_of(page.view)


def test_a_weak_rotor_is_named_and_only_a_dead_one_has_failed():
    sim = hovering()
    sim.update({'rotor.1.efficiency': 0.95, 'rotor.3.efficiency': 0})
    with page_of(sim) as page:
        assert '>Rotor 1 at 95%\nRotor 3 failed<' in page.panel._weak_rotors.content
        assert [ring.visible for ring in page.picture._failures] == [False, False, False, True]


@contextlib.contextmanager
def waiting_run(folder):
    scenario = folder / 'a.yaml'
    scenario.write_text('version: 1\nvehicle: f450\nduration: 0.05\n'
                        'expect: [{always: position.z > 1}]\n')
    with running([sys.executable, '-m', 'drone_sim', 'run', str(scenario), '--view', '--port',
                  str(free_port()), '--output', str(folder / 'out')], stdout=-1, text=True,
                 ) as process, process.stdout:
        url = process.stdout.readline().split()[-1]
        assert 'starts when that page is open' in process.stdout.readline()
        yield process, url


def test_a_run_waits_for_the_picture_and_keeps_its_verdict_after_ctrl_c(tmp_path):
    with waiting_run(tmp_path) as (process, url), browser_of(url) as browser:
        time.sleep(1)
        assert [path.name for path in (tmp_path / 'out').iterdir()] == ['.in-use']
        urllib.request.urlopen(f'{url}/shown').close()
        assert any('Close the page' in line for line in process.stdout)
        assert any('FAILED: 1 of 1' in str(message) for message in messages_to(browser))
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 1


def test_a_run_that_is_given_up_before_any_browser_leaves_no_results(tmp_path):
    with waiting_run(tmp_path) as (process, _):
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert not any((tmp_path / 'out').iterdir())


def test_a_reset_starts_the_demo_again(domain, tmp_path):
    need('tf2_msgs')
    with running([sys.executable, '-m', 'drone_sim', 'demo', '--real-time-factor', '3'],
                 cwd=tmp_path, stdout=-1, stderr=subprocess.STDOUT, text=True,
                 ) as process, process.stdout:
        url = next(line for line in process.stdout if 'To watch it fly' in line).split()[-1]
        with browser_of(url) as browser:
            buttons = next(message for message in messages_to(browser)
                           if message['type'] == 'GuiButtonGroupMessage')
            assert any('figure of eight' in line for line in process.stdout)
            send(browser, change(buttons['uuid'], 'Reset'))
            assert any('starts again' in line for line in process.stdout)
        said = process.stdout.read()
        assert process.wait(60) == 0, said
    assert 'taking off' in said and float(re.search(r'([\d.]+) cm RMS', said)[1]) < 2
