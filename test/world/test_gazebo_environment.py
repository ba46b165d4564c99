"""A Gazebo world's site, gravity, air, field and wind hold for whatever flies in it."""

import copy

import pytest

from drone_sim import Airspace, Simulation
from drone_sim.scenario import load_scenario, run_scenario
from drone_sim.world import load_world, make_world
from support import need, quad, scenario_file, vector
from support.gazebo_worlds import GROUND, box, gazebo_world, model, world_file

SENSORS = ('<gnss link="body" rate="10" home_latitude="47" home_longitude="8"/>'
           '<magnetometer link="body" rate="10" earth_field="1e-6 2e-5 -4e-5"/>')
MARS = '<gravity>0 0 -3.7</gravity><wind><linear_velocity>5 2 0</linear_velocity></wind>'


def site(latitude=-16.5, longitude=-68.2, more=''):
    return (f'<spherical_coordinates><latitude_deg>{latitude}</latitude_deg><longitude_deg>'
            f'{longitude}</longitude_deg>{more}</spherical_coordinates>')


def px4_wind(**values):
    return ('<plugin name="wind" filename="libgazebo_wind_plugin.so">'
            + ''.join(f'<{name}>{value}</{name}>' for name, value in values.items()) + '</plugin>')


@pytest.mark.parametrize('engine', ['native', 'pybullet'])
@pytest.mark.parametrize('stated', ['<gravity>0 0 -3.7</gravity>',
                                    '<physics><gravity>0 0 -3.7</gravity></physics>'])
def test_a_vehicle_falls_by_the_worlds_gravity(tmp_path, caplog, stated, engine):
    if engine == 'pybullet':
        need('pybullet')
    sim = Simulation(quad(), world=gazebo_world(tmp_path, GROUND, stated), engine=engine)
    sim.reset(position=(0, 0, 10))
    sim.step(steps=500)
    assert sim['velocity.z'][0] == pytest.approx(-3.7 * 0.5)
    assert caplog.text == ''


def test_a_receiver_at_the_origin_reads_the_site(tmp_path):
    world = gazebo_world(tmp_path, GROUND, site(more='<elevation>4000</elevation>'))
    sim = Simulation(quad(SENSORS), world=world)
    fix = [sim[f'gnss.{name}'][0] for name in ('latitude', 'longitude', 'altitude')]
    assert fix == pytest.approx([-16.5, -68.2, 4000], abs=1e-3)
    assert sim['atmosphere.density'][0] == pytest.approx(0.8194, abs=2e-4)  # the standard's table


def test_the_zeros_that_gazebo_saves_are_no_site(tmp_path):
    sim = Simulation(quad(SENSORS), world=gazebo_world(tmp_path, GROUND, site(0, 0)))
    assert sim['gnss.home_latitude'][0] == 47


def test_the_air_at_sea_level_is_the_stated_one(tmp_path):
    sim = Simulation(quad(), world=gazebo_world(
        tmp_path, GROUND, '<atmosphere type="adiabatic"><temperature>310</temperature>'
        '<pressure>70000</pressure></atmosphere>'))
    assert (sim['atmosphere.temperature'][0], sim['atmosphere.pressure'][0]) == pytest.approx(
        (310, 70000))
    assert sim['atmosphere.density'][0] == pytest.approx(70000 / (287.053 * 310), rel=1e-4)


def test_a_magnetometer_reads_the_stated_field(tmp_path):
    world = gazebo_world(tmp_path, GROUND, site(), '<magnetic_field>1e-5 0 0</magnetic_field>')
    sim = Simulation(quad(SENSORS), world=world)
    assert vector(sim, 'magnetometer.field').ravel() == pytest.approx([1e-5, 0, 0], abs=1e-12)


def test_the_site_gives_the_field_in_place_of_gazebos_stock_one(tmp_path):
    model = need('pygeomag').GeoMag(base_year=2026).calculate(-35.4, 149.2, 0, 2026)
    sim = Simulation(quad(SENSORS), world=gazebo_world(
        tmp_path, GROUND, site(-35.4, 149.2),
        '<magnetic_field>6e-06 2.3e-05 -4.2e-05</magnetic_field>'))
    assert 1e9 * vector(sim, 'magnetometer.field').ravel() == pytest.approx(
        [model.y, model.x, -model.z], abs=1)


def test_a_heading_is_warned_of_and_leaves_all_where_the_file_puts_it(tmp_path, caplog):
    world = gazebo_world(tmp_path, GROUND, MARS, site(more='<heading_deg>90</heading_deg>'),
                         model('crate', box(), '3 0 0.5 0 0 0'))
    assert world.collisions[0].pose.position == pytest.approx([3, 0, 0.5])
    assert (world.properties['wind.x'], world.properties['wind.y']) == pytest.approx((5, 2))
    assert 'heading of 90° is left out' in caplog.text


def test_px4s_wind_plugin_blows_with_its_gust_and_its_ramp(tmp_path, caplog):
    sim = Simulation(quad(), dt=0.01, world=gazebo_world(tmp_path, GROUND, px4_wind(
        windVelocityMean=9, windVelocityMax=6, windDirectionMean='0 2 0', windGustStart=1,
        windGustDuration=1, windGustVelocityMean=3, windGustDirectionMean='1 0 0',
        windRampStart=2, windChangeRampDuration=2, windRampWindVectorComponents='0 4 0')))
    winds = []
    for steps in (50, 60, 190, 200):
        sim.step(steps=steps)
        winds.append((sim['wind.total.x'][0], sim['wind.total.y'][0]))
    assert winds == [pytest.approx(wind) for wind in ((0, 6), (3, 6), (0, 8), (0, 10))]
    assert caplog.text == ''


@pytest.mark.parametrize(('stated', 'said'), [
    ('<gravity>1 0 -9.8</gravity>', 'x and y of <gravity>'),
    ('<gravity>0 0 9.8</gravity>', 'gravity of -9.8 is left out'),
    (site(90, 0), 'home_latitude of 90 is left out'),
    (site(more='<surface_model>MOON_SCS</surface_model>'), 'not as MOON_SCS'),
    ('<atmosphere><temperature_gradient>0.1</temperature_gradient></atmosphere>', 'gradient'),
    (px4_wind(windVelocityVariance=2), 'variances')])
def test_what_cannot_be_applied_is_named(tmp_path, caplog, stated, said):
    Simulation(quad(SENSORS), world=gazebo_world(tmp_path, GROUND, stated))
    assert said in caplog.text


def test_a_world_that_is_only_an_obstacle_says_that_its_gravity_is_left_out(tmp_path, caplog):
    world = make_world([{'urdf': str(world_file(tmp_path, MARS, model('crate', box())))}])
    assert not world.properties and 'left out: gravity, wind.x' in caplog.text


def test_a_written_property_wins_through_a_reset_and_a_copy(tmp_path):
    sim = Simulation(quad(), world=gazebo_world(tmp_path, GROUND, MARS))
    sim['wind.x'] = 1
    sim.reset()
    for kept in (sim, copy.deepcopy(sim)):
        assert [kept[name][0] for name in ('gravity', 'wind.x', 'wind.y')] == [3.7, 1, 2]


def test_each_vehicle_that_joins_an_airspace_gets_the_worlds_properties(tmp_path):
    air, vehicle = Airspace(world=gazebo_world(tmp_path, GROUND, MARS)), quad()
    first = air.add('first', vehicle, properties={'gravity': 1})
    second = air.add('second', vehicle, position=(3, 0, 0))
    assert [first['gravity'][0], second['gravity'][0], first['wind.y'][0]] == [1, 3.7, 2]


def test_a_vehicle_takes_the_properties_of_the_layout_that_it_moves_to(tmp_path):
    sim = Simulation(quad(), count=2, world=[gazebo_world(tmp_path, GROUND, MARS),
                                             load_world('yard')])
    assert sim['gravity'].tolist() == [3.7, 9.80665]
    sim['world.layout'] = [1, 0]
    assert (sim['gravity'].tolist(), sim['wind.x'].tolist()) == ([9.80665, 3.7], [0, 5])


@pytest.mark.parametrize(('properties', 'gravity'), [('{}', 3.7), ('{gravity: 2}', 2)])
def test_a_scenario_has_the_worlds_gravity_unless_it_sets_its_own(tmp_path, properties, gravity):
    world_file(tmp_path, GROUND, MARS)
    outcome = run_scenario(load_scenario(scenario_file(tmp_path, (
        f'world: a.sdf\nduration: 0.01\nproperties: {properties}\n'
        f'expect: [{{at_end: gravity == {gravity} and wind.y == 2}}]'))))
    assert outcome.passed
