"""A Gazebo world's sun, shadows and fog."""

import math

import pytest

from drone_sim import Simulation
from support import quad
from support.gazebo_worlds import GROUND, gazebo_world

SUN = ('<light name="sun" type="directional"><cast_shadows>true</cast_shadows>'
       '<direction>0 -1 -1</direction>{}</light>')


@pytest.mark.parametrize(('stated', 'azimuth', 'elevation'), [
    (SUN.format(''), math.pi / 2, math.pi / 4),
    (SUN.format('<pose>0 0 9 0 0 0.5</pose>'), math.pi / 2 + 0.5, math.pi / 4),
    ('<include><uri>model://sun</uri></include>', -0.1974, 1.0553)])
def test_the_sun_is_where_the_directional_light_comes_from(tmp_path, caplog, stated, azimuth,
                                                           elevation):
    sim = Simulation(quad(), world=gazebo_world(tmp_path, GROUND, '<light type="point"/>', stated))
    assert [sim[f'sun.{name}'][0] for name in ('azimuth', 'elevation', 'shadows')] == (
        pytest.approx([azimuth, elevation, 1], abs=1e-4))
    assert caplog.text == ''


@pytest.mark.parametrize('stated', [SUN.format('').replace('true', 'false'),
                                    SUN.format('') + '<scene><shadows>0</shadows></scene>'])
def test_the_light_or_the_scene_turns_shadows_off(tmp_path, stated):
    assert gazebo_world(tmp_path, GROUND, stated).properties['sun.shadows'] == 0


def test_a_second_sun_is_named(tmp_path, caplog):
    gazebo_world(tmp_path, GROUND, SUN.format(''), SUN.format('').replace('"sun"', '"fill"'))
    assert 'directional lights are left out: fill' in caplog.text


@pytest.mark.parametrize(('kind', 'density', 'is_warned_of'), [
    ('none', None, False), ('exp', 0.02, False), ('linear', math.log(2) / 20, True),
    ('soup', None, True)])
def test_fog_gives_a_density(tmp_path, caplog, kind, density, is_warned_of):
    world = gazebo_world(tmp_path, GROUND, f'<scene><fog><type>{kind}</type><density>0.02'
                                           '</density><start>10</start><end>30</end></fog></scene>')
    assert world.properties.get('fog.density') == density
    assert ('<fog>' in caplog.text) == is_warned_of
