"""The friction and the masks of a Gazebo world's shapes."""

import math

import numpy as np
import pytest

from drone_sim import Airspace, Simulation
from drone_sim.vehicle.loader import vehicle_from_text
from support import HOVER, need, quad
from support.gazebo_worlds import GROUND, box, gazebo_world, model, part
from support.worlds import BEAM, BOX

GRAVITY = 9.80665


@pytest.fixture(params=['native', 'pybullet'])
def engine(request):
    if request.param == 'pybullet':
        need('pybullet')
    return request.param


def friction(mu):
    return f'<surface><friction><ode><mu>{mu}</mu><mu2>{mu}</mu2></ode></friction></surface>'


def contact(tag, value):
    return f'<surface><contact><{tag}>{value}</{tag}></contact></surface>'


def gazebo_vehicle(collision='', sensor='', more=''):
    return vehicle_from_text(
        '<sdf version="1.9"><model name="v"><link name="body"><inertial><mass>1</mass><inertia>'
        '<ixx>0.1</ixx><iyy>0.1</iyy><izz>0.1</izz></inertia></inertial>'
        f'{part("collision", box("0.4 0.4 0.1"), collision)}{sensor}</link>{more}</model></sdf>',
        'v.sdf')


def deceleration(sim, positions):
    sim.reset(position=positions, velocity=(3, 0, 0))
    sim.step(steps=50)
    before = sim['velocity.x']
    sim.step(steps=200)
    return (before - sim['velocity.x']) / 0.2


def test_a_vehicle_slides_down_an_icy_ramp(tmp_path, engine):
    world = gazebo_world(tmp_path, GROUND, model('ramp', box('10 10 0.2'), '0 0 2 0 0.2 0',
                                                 friction(0.01)))
    sim = Simulation(quad(link=BOX), world=world, engine=engine)
    sim.reset(position=(0, 0, 2 + 0.15 / math.cos(0.2)),
              orientation=(0, math.sin(0.1), 0, math.cos(0.1)))
    sim.step(steps=1500)
    along = GRAVITY * (math.sin(0.2) - 0.01 * math.cos(0.2)) * 1.5**2 / 2
    assert sim['position.x'][0] == pytest.approx(along * math.cos(0.2), rel=0.01)


def test_the_smaller_friction_applies_on_the_ground_and_on_each_obstacle(tmp_path, engine):
    def slowing(ground, smooth, own):
        world = gazebo_world(tmp_path, model('ground', '<plane/>', more=ground),
                             model('smooth', box('9 2 1'), '0 5 0.5 0 0 0', smooth),
                             model('plain', box('9 2 1'), '0 10 0.5 0 0 0'))
        sim = Simulation(quad(link=BOX), count=6, world=world, engine=engine)
        sim['contact.friction'] = own
        return deceleration(sim, [(0, 0, 0.05), (0, 5, 1.05), (0, 10, 1.05)] * 2) / GRAVITY

    smaller = [0.1, 0.3, 0.5, 0.05, 0.2, 0.2]
    found = slowing(friction(0.1), friction(0.3), [0.5, 0.5, 0.5, 0.05, 0.2, 0.2])
    # Bullet's own sliding is some percent off Coulomb's law.
    assert found == pytest.approx(smaller if engine == 'native' else slowing('', '', smaller),
                                  rel=0.005)


def test_the_ground_keeps_its_friction_beside_an_obstacle(tmp_path):
    world = gazebo_world(tmp_path, model('ground', '<plane/>', more=friction(0.1)),
                         model('wall', box('9 1 1'), '0 0.69999 0.5 0 0 0', friction(0)))
    sim = Simulation(quad(link=BOX), world=world)
    sim['external.force.y'] = 1
    assert deceleration(sim, (0, 0, 0.05))[0] == pytest.approx(0.1 * GRAVITY, rel=0.03)
    assert sim['collision.active'][0] == 1


@pytest.mark.parametrize(('wall', 'own', 'collides'), [
    ('', '', True), (contact('collide_bitmask', '0x00'), '', False),
    (contact('collide_without_contact', 'true'), '', False),
    (contact('collide_bitmask', '0x02'), '', True),
    (contact('collide_bitmask', '0x02'), contact('collide_bitmask', 1), False),
    (contact('collide_bitmask', '0x03'), contact('collide_bitmask', 1), True)])
def test_shapes_collide_only_if_their_masks_share_a_bit(tmp_path, engine, wall, own, collides):
    world = gazebo_world(tmp_path, GROUND, model('wall', box('0.2 4 4'), '1 0 2 0 0 0', wall))
    sim = Simulation(gazebo_vehicle(own), world=world, engine=engine)
    sim.reset(position=(0, 0, 3), velocity=(5, 0, 0))
    sim.step(steps=400)
    assert (sim['collision.count'][0] > 0, sim['position.x'][0] < 1) == (collides, collides)


def test_a_vehicle_starts_within_what_it_passes_through(tmp_path, engine):
    world = gazebo_world(tmp_path, GROUND, model('grass', box('4 4 0.2'), '0 0 0.1 0 0 0',
                                                 contact('collide_bitmask', 2)))
    sim = Simulation(gazebo_vehicle(contact('collide_bitmask', 1)), world=world, engine=engine)
    assert sim['position.z'][0] == pytest.approx(0.05, abs=1e-3)


@pytest.mark.parametrize(('mask', 'height'), [(2, 0.05), (1, -4.95)])
def test_a_ground_plane_holds_only_what_shares_a_bit_with_it(tmp_path, engine, mask, height):
    world = gazebo_world(tmp_path, model('water', '<plane/>', more=contact('collide_bitmask', 2)),
                         model('bed', '<plane/>', '0 0 -5 0 0 0'))
    sim = Simulation(gazebo_vehicle(contact('collide_bitmask', mask)), world=world, engine=engine)
    sim.reset(position=(0, 0, 0.1))
    sim.step(steps=1500)
    assert sim['position.z'][0] == pytest.approx(height, abs=3e-3)


def over_a_table(tmp_path, mask):
    """Hovering at z = 1.1, over a top at 1."""
    world = gazebo_world(tmp_path, GROUND, model('table', box('4 4 1'), '0 0 0.5 0 0 0',
                                                 contact('collide_bitmask', mask)))
    beam = BEAM.replace('/>', f' rpy="0 {math.pi / 2} 0"/>')
    vehicle = quad(beam, rotor='diameter="0.25" ground_effect="4"',
                   link=BOX.replace('<collision', '<collision collide_bitmask="1"'))
    sim = Simulation(vehicle, world=world)
    sim.reset(position=(0, 0, 1.1), rpm=HOVER)
    return sim


@pytest.mark.parametrize(('mask', 'distance'), [(1, 0.1), (2, 1.1)])
def test_the_range_finder_sees_only_what_the_vehicle_can_touch(tmp_path, mask, distance):
    assert over_a_table(tmp_path, mask)['range_finder.range'][0] == pytest.approx(distance)


def test_what_a_vehicle_passes_through_gives_no_ground_effect(tmp_path):
    climbs = []
    for mask in (1, 2, 0):
        sim = over_a_table(tmp_path, mask)
        sim.step(HOVER, steps=20)
        climbs.append(sim['velocity.z'][0])
    assert climbs[0] > 10 * climbs[1] and climbs[1] == climbs[2]


@pytest.mark.parametrize(('mu', 'expected'), [(0.2, 0.2), (100_000, 1), ('inf', 1)])
def test_a_vehicle_slides_with_the_mu_of_what_it_stands_on(mu, expected):
    vehicle = gazebo_vehicle(friction(mu))
    assert not any('mu' in warning.split() for warning in vehicle.warnings)
    assert deceleration(Simulation(vehicle), (0, 0, 0.05))[0] == pytest.approx(
        expected * GRAVITY, rel=0.005)


def test_the_mu_of_a_shape_that_it_does_not_stand_on_is_warned_of():
    mast = part('collision', box('0.1 0.1 0.1'), '<pose>0 0 0.2 0 0 0</pose>' + friction(0.1))
    vehicle = gazebo_vehicle(friction(0.5), mast)
    assert vehicle.constants['contact.friction'] == 0.5
    assert 'one friction' in ' '.join(vehicle.warnings)


def test_a_vehicles_own_contact_friction_counts_over_its_mu():
    vehicle = gazebo_vehicle(friction(0.5), more='<drone_sim version="1"><contact friction="0.3"/>'
                                                 '</drone_sim>')
    assert vehicle.constants['contact.friction'] == 0.3


@pytest.mark.parametrize(('mask', 'height'), [(1, 0.15), (2, 0.05)])
def test_masks_hold_between_vehicles(engine, mask, height):
    air = Airspace(engine=engine)
    air.add('low', gazebo_vehicle(contact('collide_bitmask', 1)))
    high = air.add('high', gazebo_vehicle(contact('collide_bitmask', mask)), position=(0, 0, 0.3))
    air.step(steps=500)
    assert high['position.z'][0] == pytest.approx(height, abs=3e-3)


@pytest.mark.parametrize(('mask', 'distance'), [(7, np.inf), (8, 2.9), (None, 2.9)])
def test_a_lidar_sees_a_visual_only_if_its_mask_shares_a_flag(tmp_path, mask, distance):
    stated = f'<visibility_mask>{mask}</visibility_mask>' if mask else ''
    vehicle = gazebo_vehicle(sensor=(
        '<sensor name="scan" type="gpu_lidar"><lidar><scan><horizontal><samples>1</samples>'
        f'</horizontal></scan><range><min>0.1</min><max>40</max></range>{stated}</lidar></sensor>'))
    sim = Simulation(vehicle, world=gazebo_world(tmp_path, GROUND, model(
        'spray', box('0.2 4 4'), '3 0 2 0 0 0', '<visibility_flags>8</visibility_flags>',
        'visual')))
    sim.reset(position=(0, 0, 2))
    assert sim.ranges('scan').item() == pytest.approx(distance)
